#include "offload/host_threads.hpp"

#include <dlfcn.h>

#include <algorithm>

// Null in a program without OpenMP.
extern "C" [[gnu::weak]] int omp_in_parallel();
extern "C" [[gnu::weak]] int omp_get_max_threads();

namespace clstream::core {
namespace {

// It is looked up, since libclstream must bring no runtime into a program. LLVM's and Intel's have GCC's entry too.
struct OpenMp {
  void* library = dlsym(RTLD_DEFAULT, "GOMP_parallel") != nullptr ? RTLD_DEFAULT : dlopen("libgomp.so.1", RTLD_LAZY);
  using Parallel = void (*)(void (*)(void*), void*, unsigned threads, unsigned flags);
  Parallel parallel = reinterpret_cast<Parallel>(dlsym(library, "GOMP_parallel"));
  int (*team_size)() = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_threads"));
  int (*own_number)() = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_thread_num"));
};

}  // namespace

// With the whole team, since a smaller one would make the runtime end the other threads.
void for_each_in_openmp(size_t count, const Piecework& work) {
  static const OpenMp openmp;
  const auto take_share = [&](size_t number, size_t among) {
    for (size_t i = count * number / among; i < count * (number + 1) / among; ++i) work(i);
  };
  if (count <= 4 || openmp.parallel == nullptr) return take_share(0, 1);
  auto in_team = [&] { take_share(openmp.own_number(), openmp.team_size()); };
  openmp.parallel([](void* each) { (*static_cast<decltype(in_team)*>(each))(); }, &in_team, 0, 0);
}

bool is_in_parallel_region() { return omp_in_parallel != nullptr && omp_in_parallel() != 0; }

int threads_of_host(int ranks) {
  return omp_get_max_threads != nullptr ? omp_get_max_threads() : std::max(count_of(cores_of_rank()) / ranks, 1);
}

CopyThreads::CopyThreads(double bytes_to_copy, int most) {
  constexpr double bytes_worth_a_thread = 3 << 20;
  constexpr int most_threads = 12;
  const Cores cores = cores_of_rank();
  const int allowed = std::min({count_of(cores), most_threads, most});
  const double wanted = std::min(bytes_to_copy / bytes_worth_a_thread, 1.0 * allowed);
  helpers_.reserve(most_threads);
  try {
    for (int i = 2; i <= wanted; ++i) helpers_.emplace_back([this] { help(); }, cores);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
}

CopyThreads::~CopyThreads() {
  const std::lock_guard lock(mutex_);
  is_ending_ = true;
  changed_.notify_all();
}

void CopyThreads::for_each(size_t count, const Piecework& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  count_ = count;
  next_ = 0;
  changed_.notify_all();
  take_turns(lock);
  changed_.wait(lock, [&] { return busy_ == 0; });
}

void CopyThreads::help() {
  std::unique_lock lock(mutex_);
  while (!is_ending_) next_ < count_ ? take_turns(lock) : changed_.wait(lock);
}

// Turns are short, so that a thread which loses its core holds up little.
void CopyThreads::take_turns(std::unique_lock<std::mutex>& lock) {
  ++busy_;
  while (next_ < count_) {
    const size_t first = next_;
    const size_t end = next_ = std::min(first + 1 + count_ / 48, count_);
    lock.unlock();
    for (size_t i = first; i < end; ++i) (*work_)(i);
    lock.lock();
  }
  if (--busy_ == 0) changed_.notify_all();
}

}  // namespace clstream::core
