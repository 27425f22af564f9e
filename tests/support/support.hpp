// Shorthands for the tests, over the public API.
#pragma once

#include <doctest/doctest.h>

#include <clstream/clstream.hpp>
#include <functional>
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
// The same, for an invalid argument.
void check_refusal(int status, std::initializer_list<std::string> parts);
// The message of the clstream::Error that the call throws for an invalid argument, or "" if it throws none.
std::string refusal_of(const std::function<void()>& call);
int occurrences(const std::string& text, const std::string& part);

using clstream::device_info;
clstream_device* device_at(int index);
size_t free_on_device();
std::string family_name(clstream_type type = CLSTREAM_DOUBLE);

// Runs the body for each index at once, and rethrows what a thread has thrown.
void in_threads(int count, const std::function<void(int)>& body);

class Immovable {
public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

// These two pass for their handles in C's calls.
class TestStream {
public:
  explicit TestStream(clstream_device* device = nullptr, int flags = 0) : stream_("test", flags, device) {}
  operator clstream_stream*() const { return stream_.get(); }

private:
  clstream::Stream stream_;
};

struct TestEvent : clstream::Event {
  operator clstream_event*() const { return get(); }
};

// A copy of host values on the device. The first `lead` elements of the allocation are left out, which makes the
// pointer an interior one.
template <class T>
class OnDevice {
public:
  explicit OnDevice(const std::vector<T>& values, size_t lead = 0, clstream_device* device = nullptr)
      : allocation_(lead + values.size(), device), values_(allocation_.subspan(lead)) {
    values_.upload(values);
  }

  [[nodiscard]] T* get() const { return values_.data(); }
  [[nodiscard]] std::vector<T> read(clstream_stream* stream = nullptr) const { return values_.to_vector(stream); }

private:
  clstream::Buffer<T> allocation_;
  clstream::Span<T> values_;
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
