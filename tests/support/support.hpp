// Shorthands for the tests, over the public API.
#pragma once

#include <clstream/clstream.h>
#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <vector>

#define OK(call)                                                                          \
  do {                                                                                    \
    const int status_of_call = (call);                                                    \
    REQUIRE_MESSAGE(status_of_call == 0, #call ": ", std::string(clstream_last_error())); \
  } while (false)

void check_mentions(const std::string& text, std::initializer_list<std::string> parts);
// The call has failed with this status, and its message holds all of `parts`.
void check_failure(int status, clstream_status expected, std::initializer_list<std::string> parts);
int occurrences(const std::string& text, const std::string& part);

const clstream_device_info& device_info();
std::string family_name(clstream_type type = CLSTREAM_DOUBLE);

class Immovable {
public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

class TestStream : Immovable {
public:
  explicit TestStream(clstream_device* device = nullptr, int flags = 0) {
    OK(clstream_stream_create(device, "test", flags, &handle_));
  }
  ~TestStream() { clstream_stream_destroy(handle_); }
  operator clstream_stream*() const { return handle_; }

private:
  clstream_stream* handle_ = nullptr;
};

class TestEvent : Immovable {
public:
  TestEvent() { OK(clstream_event_create(&handle_)); }
  ~TestEvent() { clstream_event_destroy(handle_); }
  operator clstream_event*() const { return handle_; }
  [[nodiscard]] bool done() const {
    int answer = -1;
    OK(clstream_event_query(handle_, &answer));
    return answer != 0;
  }

private:
  clstream_event* handle_ = nullptr;
};

// A copy of host values on the device. The first `lead` elements of the allocation are left out, which makes the
// pointer an interior one.
template <class T>
class OnDevice : Immovable {
public:
  explicit OnDevice(const std::vector<T>& values, size_t lead = 0, clstream_device* device = nullptr)
      : count_(values.size()), lead_(lead) {
    OK(clstream_memory_allocate(device, (lead + count_) * sizeof(T), &allocation_));
    OK(clstream_memory_upload(nullptr, get(), values.data(), count_ * sizeof(T)));
  }
  ~OnDevice() { clstream_memory_free(allocation_); }

  [[nodiscard]] T* get() const { return static_cast<T*>(allocation_) + lead_; }
  [[nodiscard]] std::vector<T> read(clstream_stream* stream = nullptr) const {
    std::vector<T> values(count_);
    OK(clstream_memory_download(stream, values.data(), get(), count_ * sizeof(T)));
    return values;
  }

private:
  void* allocation_ = nullptr;
  size_t count_;
  size_t lead_;
};

using Bytes = std::vector<unsigned char>;
Bytes random_bytes(size_t count, unsigned seed);

// Work that keeps a device busy for a good fraction of a second, to show what waits for it and what does not.
class SlowWork {
public:
  SlowWork();
  // Adds the same amount to every element of result() each time.
  void queue(clstream_stream* stream) const;
  [[nodiscard]] double amount() const;
  [[nodiscard]] const OnDevice<double>& result() const { return c_; }

private:
  int count_;
  OnDevice<double> ones_;
  OnDevice<double> c_;
  OnDevice<clstream_offsets> entries_;
};
