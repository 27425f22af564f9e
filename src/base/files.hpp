// Files, folders and sockets, as the system has them.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <utility>

namespace clstream::core {

// The owner of an open file.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

private:
  int number_;
};

// Repeats transfer(bytes, count), such as a write, after a signal or a part. False if that fails or ends early.
bool transfer_all(const auto& transfer, auto* bytes, size_t count) {
  while (count > 0) {
    const ssize_t moved = transfer(bytes, count);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    if (moved > 0) bytes += moved, count -= moved;
  }
  return true;
}

// As many as can be listed.
void for_each_file_in(const std::filesystem::path& folder, const auto& visit) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error); !error && at != end(at); at.increment(error))
    visit(at->path());
}

// A lock among the processes of one node, or nothing if another holds it. It is a name in Linux's abstract space of
// sockets, through which nothing is ever sent. So it asks nothing of a file system, and ends when its holder does.
// Where the system has no such names, each who asks gets it.
inline std::optional<Descriptor> try_node_lock(const std::string& name) {
  Descriptor lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  ("clstream-" + name).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == EADDRINUSE)
    return std::nullopt;
  return lock;
}

}  // namespace clstream::core
