// Host memory that one process makes, and others of its node and user may map too. It has no name in any folder, so a
// killed job leaves nothing behind, and a container's small /dev/shm does not limit it.
#pragma once

#include <memory>

#include "base/files.hpp"

namespace clstream::core::dense {

class Commons {
public:
  // All that another process needs, as numbers that BLACS can send.
  struct Address {
    double process, file, token, bytes;
    bool operator==(const Address&) const = default;
  };

  Commons() = default;
  // If the system refuses to share it, it is private. Throws if there is no memory.
  static Commons create(size_t bytes, bool is_for_others);
  // Without data if it is on another node, or otherwise out of reach.
  static Commons open(const Address& address);

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] size_t bytes() const { return memory_ ? memory_.get_deleter().bytes : 0; }
  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] bool is_for_others() const { return is_for_others_; }

private:
  struct Unmap {
    size_t bytes;
    void operator()(std::byte* memory) const;
  };

  void map(size_t bytes, int file);

  std::unique_ptr<std::byte, Unmap> memory_;
  Descriptor file_;
  Address address_{};
  bool is_for_others_ = false;
};

// What this node's processes may still take together, with room to spare under any limit of their job.
size_t spare_host_bytes();

}  // namespace clstream::core::dense
