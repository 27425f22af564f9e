#include "offload/ledger.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <numeric>
#include <thread>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "programs/cache.hpp"
#include "tables.h"

namespace clstream::core {
namespace {

constexpr const char* ledger_folder = "/dev/shm";

// Only processes that know each other by the same numbers, and read a ledger alike, may share one.
std::string start_of_paths() {
#define NAME_OF_PART(name) " " #name
  std::error_code ignored;
  const std::string kin = digest({CLSTREAM_VERSION_TEXT CLSTREAM_PARTS(NAME_OF_PART), std::to_string(sizeof(Ledger)),
                                  std::filesystem::read_symlink("/proc/self/ns/pid", ignored).string()});
  return fmt::format("{}/clstream-{}-{:.8}-", ledger_folder, geteuid(), kin);
}

Ledger* mapped(int file, int flags) {
  void* const memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, flags, file, 0);
  return memory != MAP_FAILED ? static_cast<Ledger*>(memory) : nullptr;
}

// Null if it cannot be had, or others could read it. Its pages are allotted now, since a lack of them would be a signal
// later, as would a size past `ulimit -f`.
Ledger* open_ledger(const std::string& path, int flags) {
  if (limit_of(RLIMIT_FSIZE) < sizeof(Ledger)) return nullptr;
  const Descriptor file(open(path.c_str(), flags | O_RDWR | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & 077) != 0) return nullptr;
  if (posix_fallocate(file.get(), 0, sizeof(Ledger)) == 0) return mapped(file.get(), MAP_SHARED);
  if (status.st_size == 0) unlink(path.c_str());
  return nullptr;
}

// Under its lock. Whoever has opened it meanwhile finds it closed, and makes a new one.
bool close_if_deserted(Ledger& ledger, const std::string& path) {
  if (ledger.is_closed || !ledger.is_deserted()) return false;
  if (!path.empty()) unlink(path.c_str());
  return ledger.is_closed = true;
}

// Before that, its only rank may have died while the others are still to come.
bool is_launch_over(const Ledger& ledger) { return ledger.rank_count > 0 && ledger.age.seconds() > 2; }

bool holds_rank(const Ledger::Seat& seat, int rank) {
  return seat.is_command && seat.rank == rank && seat.holder.is_alive();
}

}  // namespace

long Tally::calls() const { return std::accumulate(kept.begin(), kept.end(), offloaded.load()); }

bool Ledger::is_deserted() const {
  return std::ranges::none_of(seats, [](const Seat& seat) { return seat.holder.is_alive(); });
}

LedgerLock::LedgerLock(Ledger& ledger) : ledger_(ledger) {
  constexpr int spins = 1000;
  constexpr int naps = 10'000;
  const pid_t self = getpid();
  pid_t locker = 0;
  for (int tries = 0; !ledger.locker.compare_exchange_weak(locker, self); ++tries) {
    if (tries == spins + naps) fail(CLSTREAM_INTERNAL_ERROR, "the process {} of this job stands still", locker);
    if (tries >= spins) std::this_thread::sleep_for(std::chrono::microseconds(50));
    const bool has_died = tries % spins == spins - 1 && !Process::with_id(locker).is_alive();
    if (!has_died) locker = 0;
  }
}

Membership::Membership(const std::string& name, bool is_command) : self_(Process::with_id(getpid())) {
  if (!name.empty() && self_.is_alive()) path_ = start_of_paths() + digest({name});
  // It may be closed just as we come, or be one that a killed job has left.
  for (int tries = 0; is_shared() && tries < 3; ++tries) {
    if (join_shared(is_command)) return;
  }
  path_.clear();
  ledger_ = mapped(-1, MAP_PRIVATE | MAP_ANONYMOUS);
  if (ledger_ == nullptr) throw std::bad_alloc();
  take_seat(is_command);
}

bool Membership::join_shared(bool is_command) {
  ledger_ = open_ledger(path_, O_CREAT);
  if (ledger_ == nullptr) return false;
  {
    const LedgerLock lock(*ledger_);
    const bool has_had_our_rank = ledger_->ranks[world_rank().value_or(0) % ledger_->ranks.size()];
    if (has_had_our_rank || is_launch_over(*ledger_)) close_if_deserted(*ledger_, path_);
    if (!ledger_->is_closed && take_seat(is_command)) return true;
  }
  munmap(ledger_, sizeof(Ledger));
  return false;
}

// A process that has changed its program has its seat still.
bool Membership::take_seat(bool is_command) {
  Ledger& ledger = *ledger_;
  const int rank = world_rank().value_or(0);
  if (std::ranges::count(ledger.seats, self_, &Ledger::Seat::holder) > 0) return true;
  if (is_command && std::ranges::any_of(ledger.seats, [&](auto& seat) { return holds_rank(seat, rank); })) return false;
  auto* seat = std::ranges::find(ledger.seats, Process{}, &Ledger::Seat::holder);
  if (seat == ledger.seats.end())
    seat = std::ranges::find_if_not(ledger.seats, &Process::is_alive, &Ledger::Seat::holder);
  if (seat == ledger.seats.end()) return false;
  *seat = {self_, rank, is_command};
  if (ledger.rank_count == 0) ledger.age = {};
  ledger.has_command |= is_command;
  ledger.has_first_rank |= rank == 0;
  ledger.rank_count = static_cast<int>(ledger.ranks.set(rank % ledger.ranks.size()).count());
  return true;
}

bool Membership::leave() {
  const LedgerLock lock(*ledger_);
  for (Ledger::Seat& seat : ledger_->seats) {
    if (seat.holder == self_) seat = {};
  }
  return close_if_deserted(*ledger_, path_);
}

void remove_deserted_ledgers() {
  const std::string start = start_of_paths();
  for_each_file_in(ledger_folder, [&](const std::string& path) {
    Ledger* const ledger = path.starts_with(start) ? open_ledger(path, 0) : nullptr;
    if (ledger == nullptr) return;
    const AtEnd unmap([&] { munmap(ledger, sizeof(Ledger)); });
    // First without its lock, so that nothing waits for another job.
    if (!is_launch_over(*ledger) || !ledger->is_deserted()) return;
    const LedgerLock lock(*ledger);
    close_if_deserted(*ledger, path);
  });
}

}  // namespace clstream::core
