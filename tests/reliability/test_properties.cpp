// Seeded random programs over several streams and threads, with host functions, against the same steps done in turn on
// the host.

#include <algorithm>
#include <cmath>
#include <future>
#include <random>

#include "child.hpp"
#include "lent.hpp"

namespace {

constexpr int longest_side = 6;
constexpr int block_room = longest_side * longest_side;

// Whole numbers, so that every result is exact.
struct Array {
  std::vector<double> model;
  clstream::Buffer<double> memory{model.size()};
  double* data = memory.data();
  TestEvent last_use;
  clstream_stream* last_stream = nullptr;

  explicit Array(size_t count) : model(count) {}
};

class RandomProgram {
public:
  RandomProgram(unsigned seed, std::vector<clstream_stream*> shared) : random_(seed), streams_(std::move(shared)) {
    streams_.push_back(own_);
    for (auto& array : arrays_) replace(array);
  }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      std::ranges::shuffle(arrays_, random_);
      Array& first = *arrays_[0];
      switch (draw(11)) {
        case 0: replace(arrays_[0]); break;
        case 1: upload(first); break;
        case 2: fill(first); break;
        case 3: copy(first, *arrays_[draw(2)]); break;
        case 4: compare(first); break;
        case 5: add_on_host(first); break;
        case 6: work_behind_blocked_function(first, *arrays_[1], *arrays_[2]); break;
        case 7: call_back(first); break;
        default: multiply(first, *arrays_[1], *arrays_[2]);
      }
    }
    for (const auto& array : arrays_) compare(*array);
  }

private:
  int draw(size_t limit) { return static_cast<int>(random_() % limit); }

  // Queues work on any stream, behind the earlier uses of its arrays and by nothing but events.
  template <class Work>
  void in_order(std::initializer_list<Array*> used, const Work& work) {
    clstream_stream* const stream = streams_[draw(streams_.size())];
    for (Array* array : used) {
      if (array->last_stream != stream) OK(clstream_stream_wait(stream, array->last_use));
    }
    work(stream);
    for (Array* array : used) {
      OK(clstream_event_record(array->last_use, stream));
      array->last_stream = stream;
    }
  }

  // The old one is freed while work on it may still be queued.
  void replace(std::unique_ptr<Array>& array) {
    array = std::make_unique<Array>(4 * block_room + draw(draw(4) == 0 ? 20000 : 200));
    upload(*array);
  }

  void upload(Array& to) {
    std::ranges::generate(to.model, [&] { return draw(7) - 3; });
    const size_t bytes = to.model.size() * sizeof(double);
    void* pinned = nullptr;
    if (draw(4) == 0) OK(clstream_pinned_allocate(nullptr, bytes, &pinned));
    if (pinned != nullptr) std::ranges::copy(to.model, static_cast<double*>(pinned));
    in_order({&to}, [&](auto* stream) {
      OK(clstream_memory_upload(stream, to.data, pinned != nullptr ? pinned : to.model.data(), bytes));
    });
    OK(clstream_pinned_free(pinned));
  }

  void fill(Array& to) {
    const int first = draw(to.model.size());
    const int count = draw(to.model.size() - first + 1);
    std::fill_n(to.model.begin() + first, count, 0);
    in_order({&to},
             [&](auto* stream) { OK(clstream_memory_fill(stream, to.data + first, 0, count * sizeof(double))); });
  }

  void copy(Array& to, Array& from) {
    const int count = draw(std::min(to.model.size(), from.model.size()));
    const int source = draw(from.model.size() - count);
    const int target = draw(to.model.size() - count);
    std::ranges::copy(std::vector(from.model.begin() + source, from.model.begin() + source + count),
                      to.model.begin() + target);
    in_order({&to, &from}, [&](auto* stream) {
      OK(clstream_memory_copy(stream, to.data + target, from.data + source, count * sizeof(double)));
    });
  }

  void keep_small(Array& factor) {
    if (std::ranges::any_of(factor.model, [](double x) { return std::abs(x) > 1e5; })) upload(factor);
  }

  void multiply(Array& a, Array& b, Array& c) {
    keep_small(a), keep_small(b);
    std::vector<clstream_task> tasks(1 + draw(40));
    const int n = 1 + draw(longest_side);
    for (clstream_task& t : tasks) {
      const int block = draw(4);
      t = {1 + block,
           n,
           1 + draw(longest_side),
           draw(a.model.size() - block_room),
           draw(b.model.size() - block_room),
           block * block_room};
      for (int e = 0; e < t.m * t.n; ++e) {
        for (int l = 0; l < t.k; ++l)
          c.model[t.c + e] += a.model[t.a + l * t.m + e % t.m] * b.model[t.b + e / t.m * t.k + l];
      }
    }
    in_order({&a, &b, &c}, [&](auto* stream) {
      OK(clstream_batch_multiply_mixed(stream, CLSTREAM_DOUBLE, 0, {1, 0}, a.data, b.data, c.data, tasks.data(),
                                       static_cast<int>(tasks.size())));
    });
  }

  // The function owns the memory that it works in, so that is freed while the upload from it is still to come.
  void add_on_host(Array& to) {
    const size_t count = to.model.size();
    const int step = 1 + draw(3);
    for (double& value : to.model) value += step;
    clstream::Pinned<double> memory(count);
    double* const values = memory.data();
    in_order({&to}, [&](clstream::StreamView stream) {
      std::promise<void> is_all_queued;
      OK(clstream_memory_download(stream.get(), values, to.data, count * sizeof(double)));
      stream.call([=, memory = std::move(memory), queued = is_all_queued.get_future()] {
        queued.wait();
        for (double& value : std::span(values, count)) value += step;
      });
      OK(clstream_memory_upload(stream.get(), to.data, values, count * sizeof(double)));
    });
  }

  // It blocks until this thread has queued more, on any stream, and made and dropped a new one.
  void work_behind_blocked_function(Array& a, Array& b, Array& c) {
    keep_small(a), keep_small(b);
    std::promise<void> is_all_queued;
    in_order({&a}, [&](clstream::StreamView stream) {
      stream.call([queued = is_all_queued.get_future()] { queued.wait(); });
    });
    multiply(a, b, c);
    fill(a);
    copy(b, c);
    OK(clstream_stream_sync(TestStream()));
  }

  // The function frees what it was given, and is refused a wait.
  void call_back(Array& after) {
    void* device = nullptr;
    void* pinned = nullptr;
    OK(clstream_memory_allocate(nullptr, 8, &device));
    OK(clstream_pinned_allocate(nullptr, 8, &pinned));
    in_order({&after}, [&](clstream::StreamView stream) {
      OK(clstream_memory_download(stream.get(), pinned, device, 8));
      stream.call([=] {
        CHECK(clstream_stream_sync(stream.get()) == CLSTREAM_INVALID_ARGUMENT);
        CHECK(clstream_memory_free(device) == CLSTREAM_OK);
        CHECK(clstream_pinned_free(pinned) == CLSTREAM_OK);
      });
    });
  }

  // The host waits in each of the ways that it can.
  void compare(Array& from) {
    const size_t bytes = from.model.size() * sizeof(double);
    std::vector<double> pageable(from.model.size());
    const int way = draw(4);
    double* const seen = way == 0 ? pageable.data() : landing_.data();
    in_order({&from}, [&](auto* stream) { OK(clstream_memory_download(stream, seen, from.data, bytes)); });
    if (way == 1) OK(clstream_stream_sync(from.last_stream));
    if (way == 2) OK(clstream_event_sync(from.last_use));
    while (way == 3 && !from.last_use.done()) std::this_thread::yield();
    REQUIRE(std::equal(from.model.begin(), from.model.end(), seen));
  }

  std::mt19937 random_;
  TestStream own_;
  std::vector<clstream_stream*> streams_;
  clstream::Pinned<double> landing_{4 * block_room + 20000};
  std::array<std::unique_ptr<Array>, 4> arrays_;
};

void run_random_programs(int threads) {
  const std::array<TestStream, 2> shared{TestStream(), TestStream()};
  in_threads(threads, [&](int thread) {
    for (unsigned seed = 100 * thread; seed < 100U * thread + 5; ++seed) {
      CAPTURE(seed);
      RandomProgram(seed, {nullptr, shared[0], shared[1]}).run(100);
    }
  });
}

}  // namespace

// One thread first, because any thread's wait for the whole device could hide another's missing one.
CHILD_CASE("random programs") {
  run_random_programs(1);
  run_random_programs(4);
}

TEST_SUITE_BEGIN("properties");

TEST_CASE("random programs match the model") { run_random_programs(16); }

TEST_CASE("random programs match the model on a driver that holds commands back") {
  for (const char* pose : {"cpu", "gpu", "sm_70"})
    run_passing_child("random programs", posing_as(pose, {"TEST_DRIVER_HOLDS=1"}));
}

TEST_IN_CHILD("an event covers what was put on a lent queue after a download",
              posing_as("sm_70", {"TEST_DRIVER_HOLDS=1"})) {
  const TestStream stream;
  const TestEvent event;
  const OnDevice memory(Bytes(1, 7));
  const clstream::Pinned<char> pinned(1);
  cl_command_queue queue = lent_queue({stream});
  cl_mem buffer = lent_buffer(memory.get());
  OK(clstream_memory_download(stream, pinned.data(), memory.get(), 1));
  char landing = 0;
  REQUIRE(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 1, &landing, 0, nullptr, nullptr) == CL_SUCCESS);
  OK(clstream_event_record(event, stream));
  OK(clstream_event_sync(event));
  CHECK(landing == 7);
}

TEST_IN_CHILD("an upload from pageable memory has arrived when it returns, whatever the driver holds back",
              posing_as("gpu", {"TEST_DRIVER_HOLDS=1"})) {
  const OnDevice memory(Bytes(100, 1));
  const TestStream uploader;
  OK(clstream_memory_upload(uploader, memory.get(), Bytes(100, 2).data(), 100));
  CHECK(memory.read() == Bytes(100, 2));
}

TEST_SUITE_END();
