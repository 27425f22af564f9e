// The part `dbcsr`: five procedures around the host driver of a DBCSR that gfortran has compiled. Every thread of its
// team calls them, with a scheduler and a driver of its own.
#include "api/boundary.hpp"
#include "offload/dbcsr/portion.hpp"
#include "preload/dbcsr_host.hpp"
#include "preload/next_symbol.hpp"
#include "preload/parts.hpp"
#include "preload/raw_arguments.hpp"

namespace clstream::core {

Part dbcsr_part{"dbcsr", "DBCSR's products", "the stacks reached past their panels", dbcsr::usual_preparations};

namespace dbcsr {
namespace {

// DBCSR's stack_descriptor_type.
struct StackShape {
  Shape shape, largest;
  int is_uniform;
};

// The arguments of mm_hostdrv_process, in their order.
struct Processing {
  DataArea* driver;
  const void *left, *right;
  const Record* records;
  const int* count;
  const StackShape* descriptor;
  int *success, *used_smm;

  [[nodiscard]] Stack stack() const {
    const bool is_uniform = descriptor->is_uniform != 0;
    return {{records, static_cast<size_t>(*count)}, is_uniform ? descriptor->shape : descriptor->largest, is_uniform};
  }
};

// A multiplication may go to the device once an earlier one of its type has shown every hook and accessor at work.
struct Proof {
  std::atomic<bool> has_read_alike = false, has_fault = false;
};

class Hooks {
public:
  explicit Hooks(const Caught& caught)
      : process_(next_symbol(caught, "__dbcsr_mm_hostdrv_MOD_dbcsr_mm_hostdrv_process")) {
    if (dbcsr_part.mode == Mode::off || dbcsr_part.mode == Mode::estimate) return;
    const std::string version = dbcsr_part.mode == Mode::forced ? "" : objection_to_version(caught);
    if (!version.empty()) {
      give_up(version + " is unknown to clstream (--offload=dbcsr forces it)");
    } else if (guarded("", [&] { accessors_.emplace(caught); }) != CLSTREAM_OK) {
      give_up("this DBCSR lacks the accessors that clstream knows");
    }
  }

  // The scheduler's initialisation calls the driver's.
  void open(const void* scheduler, const DataArea* driver, const int* layers) {
    const std::lock_guard lock(mutex_);
    if (dbcsr_part.mode == Mode::off || (portions_.empty() && !begin_multiplication(driver))) return;
    multiplication_->add_sum(accessors_ && layers != nullptr ? *layers : 1);
    drivers_[scheduler] = driver;
    portions_.try_emplace(driver, *multiplication_,
                          [=, this, type = multiplication_->type()] { return accessors_->array_in(driver, type); });
  }

  void process(const Words& words) {
    const auto call = with_arguments<8>(words, [](auto... each) { return Processing{each...}; });
    const auto on_host = [&] { pass_on(process_, words); };
    if (tick.driver != call.driver) begin_tick(call);
    if (tick.portion == nullptr) return on_host();
    if (!accessors_) return tick.portion->time_on_host(on_host);
    if (is_proving_) return tick.portion->time_on_host([&] { prove(call, on_host); });
    if (tick.portion->process(call.stack(), on_host)) *call.success = *call.used_smm = 1;
  }

  static void end_tick() {
    if (tick.portion != nullptr) tick.portion->end_tick();
    tick = {};
  }

  void close(const void* scheduler) {
    std::unique_lock lock(mutex_);
    const auto driver = drivers_.extract(scheduler);
    if (driver.empty()) return;
    Portion& portion = portions_.at(driver.mapped());
    lock.unlock();
    // The panels may be gone by now.
    require(tick.portion != &portion || is_proving_ || !accessors_, "a tick has ended without DBCSR's barrier");
    if (tick.portion == &portion) proof_.has_fault = true, tick = {};
    portion.finish();
    lock.lock();
    portions_.erase(driver.mapped());
    if (portions_.empty()) end_multiplication();
  }

private:
  struct Tick {
    const DataArea* driver;
    Portion* portion;
  };
  static inline thread_local Tick tick{};

  void give_up(const std::string& cause) {
    is_given_up_ = true;
    warn_of(dbcsr_part, Reason::unknown_host, cause, true);
  }

  bool begin_multiplication(const DataArea* driver) {
    const std::optional<ElementType> type = accessors_ ? accessors_->type_of(driver) : ElementType{};
    if (is_given_up_ || !type) return false;
    is_proving_ = accessors_ && !is_proven_.at(type->index());
    proof_.has_read_alike = false;
    const bool stays = is_proving_ || !accessors_;
    multiplication_.emplace(
        dbcsr_part, *type,
        stays ? std::optional(is_proving_ ? Reason::being_checked : Reason::estimate) : std::nullopt);
    return true;
  }

  void end_multiplication() {
    multiplication_->finish();
    if (is_proving_ && proof_.has_fault) give_up("this DBCSR's host driver does not work as clstream knows it");
    if (is_proving_) is_proven_.at(multiplication_->type().index()) = proof_.has_read_alike;
    multiplication_.reset();
  }

  [[nodiscard]] Operands operands_of(const Processing& call) const {
    const auto multiply_on_host = [call, this](const Stack& stack) {
      const StackShape descriptor{{}, stack.largest, 0};
      const auto count = static_cast<int>(stack.records.size());
      int success = 0;
      int used_smm = 0;
      reinterpret_cast<void (*)(const void*, const void*, const void*, const Record*, const int*, const StackShape*,
                                int*, int*)>(process_)(call.driver, call.left, call.right, stack.records.data(), &count,
                                                       &descriptor, &success, &used_smm);
    };
    const ElementType type = multiplication_->type();
    return {accessors_->panel_of(call.left, type), accessors_->panel_of(call.right, type), multiply_on_host};
  }

  void begin_tick(const Processing& call) {
    end_tick();
    std::unique_lock lock(mutex_);
    const auto found = portions_.find(call.driver);
    tick = {call.driver, found != portions_.end() ? &found->second : nullptr};
    lock.unlock();
    if (tick.portion != nullptr && accessors_) tick.portion->begin_tick(operands_of(call));
  }

  void prove(const Processing& call, const std::function<void()>& on_host) {
    if (proof_.has_read_alike || proof_.has_fault) return on_host();
    const ElementType type = multiplication_->type();
    const auto is_alike =
        reads_alike(call.stack(), operands_of(call), accessors_->array_in(call.driver, type), type, on_host);
    if (is_alike) (*is_alike ? proof_.has_read_alike : proof_.has_fault) = true;
  }

  void* const process_;
  std::optional<Accessors> accessors_;  // none for an estimate, which reads nothing
  std::mutex mutex_;
  bool is_given_up_ = false, is_proving_ = false;
  std::array<bool, 4> is_proven_{};
  Proof proof_;
  std::optional<Multiplication> multiplication_;
  std::map<const void*, const DataArea*> drivers_;  // by their schedulers
  std::map<const DataArea*, Portion> portions_;
};

void with_hooks(const Caught& caught, const std::function<void(Hooks&)>& work) {
  static auto* const hooks = new Hooks(caught);
  or_abort("DBCSR's multiplication", [&] { work(*hooks); });
}

thread_local const DataArea* latest_driver = nullptr;

void initialise_scheduler(const Caught& caught, const Words& words) {
  latest_driver = nullptr;
  pass_on(next_of(caught), words);
  with_hooks(caught, [&](Hooks& hooks) {
    if (latest_driver != nullptr)
      hooks.open(std::bit_cast<void*>(words[0]), latest_driver, std::bit_cast<const int*>(words[2]));
  });
}

void initialise_driver(const Caught& caught, const Words& words) {
  pass_on(next_of(caught), words);
  latest_driver = std::bit_cast<const DataArea*>(words[0]);
}

void process_stack(const Caught& caught, const Words& words) {
  with_hooks(caught, [&](Hooks& hooks) { hooks.process(words); });
}

void pass_barrier(const Caught& caught, const Words& words) {
  with_hooks(caught, [](Hooks&) { Hooks::end_tick(); });
  pass_on(next_of(caught), words);
}

// That clears C, if no stack has. DBCSR filters and reads C next.
void finalise_scheduler(const Caught& caught, const Words& words) {
  pass_on(next_of(caught), words);
  with_hooks(caught, [&](Hooks& hooks) { hooks.close(std::bit_cast<void*>(words[0])); });
}

}  // namespace
}  // namespace dbcsr

// NOLINTBEGIN(bugprone-reserved-identifier)
HANDLER(__dbcsr_mm_sched_MOD_dbcsr_mm_sched_init) = with_words<dbcsr::initialise_scheduler>;
HANDLER(__dbcsr_mm_hostdrv_MOD_dbcsr_mm_hostdrv_init) = with_words<dbcsr::initialise_driver>;
HANDLER(__dbcsr_mm_hostdrv_MOD_dbcsr_mm_hostdrv_process) = with_words<dbcsr::process_stack>;
HANDLER(__dbcsr_mm_sched_MOD_dbcsr_mm_sched_barrier) = with_words<dbcsr::pass_barrier>;
HANDLER(__dbcsr_mm_sched_MOD_dbcsr_mm_sched_finalize) = with_words<dbcsr::finalise_scheduler>;
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace clstream::core
