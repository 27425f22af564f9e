// The one way from a general kernel to a special one. A compile takes 0.1 to 3 s, so the general one serves until the
// special one is in the cache or has paid for a build in the background, and again if that one fails.
#pragma once

#include "base/log.hpp"
#include "programs/background.hpp"
#include "runtime/device.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {

// Kernels that may serve. It remembers why they cannot, so that no failure is paid for twice.
template <class Kernels>
class Candidate : public std::enable_shared_from_this<Candidate<Kernels>> {
public:
  struct Recipe {
    std::function<Kernels()> build_and_test;
    std::function<bool()> is_cached = [] { return false; };
    std::function<Candidate&()> fallback{};  // the more general ones, if there are any
    std::string warning{};                   // said before the cause of a failure; without one, nothing is said
  };

  explicit Candidate(Recipe recipe) : recipe_(std::move(recipe)) {}

  // The device's candidate for a key, which lives as long as the process.
  template <class Key>
  static Candidate& of(const Device& device, const Key& key, const auto& make_recipe) {
    auto& known = state_of<GrowingMap<Key, Once<std::shared_ptr<Candidate>>>>(device)[key];
    return *known.get([&] { return std::make_shared<Candidate>(make_recipe()); });
  }

  // This one or the first fallback that works. It may compile, and throws the failure of the last.
  Candidate& first_working() {
    Candidate* candidate = this;
    for (; !candidate->works(); candidate = &candidate->fallback()) {
      if (!candidate->recipe_.fallback) throw Failure(candidate->failure_.value());
    }
    return *candidate;
  }
  [[nodiscard]] Candidate& fallback() const { return recipe_.fallback(); }
  // Of one that has worked.
  [[nodiscard]] const Kernels& kernels() const { return kernels_.value().value(); }

  // It may compile.
  bool works() {
    const auto build = [&] {
      std::optional<Kernels> tested;
      survives([&] { tested.emplace(recipe_.build_and_test()); });
      return tested;
    };
    return !failure_.ready() && kernels_.get(build).has_value();
  }
  [[nodiscard]] bool is_tried() const { return kernels_.ready(); }
  // Whether `works` would return without a compile.
  bool is_at_hand() { return is_tried() || is_cached_.get(recipe_.is_cached); }

  // Call it after a general kernel has served, since drivers compile one program at a time. The call that completes
  // the price has these built. Ranks that share a GPU have no idle core, so there a compile holds up the whole job.
  void note_missed(double share_of_price) {
    if (is_gpu_shared) share_of_price /= 100;
    const double before = paid_.fetch_add(share_of_price);
    if (before < 1 && before + share_of_price >= 1) in_background([self = this->shared_from_this()] { self->works(); });
  }

  // Gives up for good if `work` shows that the kernels cannot serve.
  bool survives(const auto& work) {
    const auto failure = kernel_failure_in(work);
    if (failure) failure_.get([&] { return announced(*failure); });
    return !failure;
  }

private:
  // A kernel whose test was cut short by an exit has no fault to tell of.
  [[nodiscard]] Failure announced(const Failure& failure) const {
    if (!recipe_.warning.empty() && !is_compiler_closed()) say("{} {}", recipe_.warning, failure.what());
    return failure;
  }

  Recipe recipe_;
  Once<std::optional<Kernels>> kernels_;
  Once<Failure> failure_;
  Once<bool> is_cached_;
  std::atomic<double> paid_ = 0;
};

}  // namespace clstream::core
