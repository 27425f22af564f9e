// fft.h: handles, and the translation of errors.
#include <cmath>
#include <variant>

#include "handles.hpp"
#include "sphere.hpp"
#include "suspended_traps.hpp"
#include "transform.hpp"

namespace clstream::fft {
namespace {

// What the summary and the timeline say of a plan.
struct Description {
  const char* kind;
  std::vector<int> sizes;
  int count;
};

struct Plan {
  Target target;
  std::variant<Transform, Sphere> transforms;
  Description description;

  template <class Kind>
  [[nodiscard]] const Kind& as() const {
    require(std::holds_alternative<Kind>(transforms), "the plan is {}a sphere plan",
            std::is_same_v<Kind, Sphere> ? "not " : "");
    return std::get<Kind>(transforms);
  }

  // By convention a complex transform of n points counts as 5 n log2(n) operations, and a real one as half.
  void run_reported(clstream_stream* stream, int count, const auto& run) const {
    double points = 1;
    for (const int size : description.sizes) points *= size;
    const auto name = [&] {
      return fmt::format("{}{} {}, {} at once",
                         target.is_real ? (target.is_double ? "D" : "S") : (target.is_double ? "Z" : "C"),
                         description.kind, fmt::join(description.sizes, "x"), count);
    };
    extras::reported(target.device, stream, name, (target.is_real ? 2.5 : 5) * points * std::log2(points) * count, run);
  }
};

using Plans = extras::Handles<Plan, extras::HandleKind::fft_plan>;

// `describe` is called once the arguments have been checked.
template <class Kind>
void make_plan(clstream_fft_plan** out_plan, clstream_device* device, clstream_type type, const auto& describe,
               auto... arguments) {
  require(out_plan != nullptr, "the place for the plan is null");
  const SuspendedTraps quiet;
  const Target target(device, type);
  const auto plan = std::make_shared<const Plan>(Plan{target, Kind(target, arguments...), describe()});
  *out_plan = static_cast<clstream_fft_plan*>(Plans::add(plan));
}

void transform(clstream_stream* stream, const clstream_fft_plan* handle, Direction direction, const void* from,
               void* to) {
  const auto plan = Plans::find(handle, "plan");
  plan->run_reported(stream, plan->description.count, [&] { plan->as<Transform>().run(stream, direction, from, to); });
}

void transform_bands(clstream_stream* stream, const clstream_fft_plan* handle, Direction direction, int bands,
                     const void* coefficients, int distance, const void* grids) {
  const auto plan = Plans::find(handle, "plan");
  plan->run_reported(stream, bands,
                     [&] { plan->as<Sphere>().run(stream, direction, bands, coefficients, distance, grids); });
}

}  // namespace
}  // namespace clstream::fft

using clstream::extras::guarded;
namespace fft = clstream::fft;

clstream_status clstream_fft_plan_1d(clstream_device* device, clstream_type type, int length, int count,
                                     clstream_fft_layout signal, clstream_fft_layout spectrum,
                                     clstream_fft_plan** out_plan) {
  return guarded(__func__, [&] {
    const auto describe = [&] { return fft::Description{"FFT", {length}, count}; };
    fft::make_plan<fft::Transform>(out_plan, device, type, describe, length, count, signal, spectrum);
  });
}

clstream_status clstream_fft_plan_3d(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                     int count, clstream_fft_plan** out_plan) {
  return guarded(__func__, [&] {
    const auto describe = [&] { return fft::Description{"FFT", {sizes, sizes + 3}, count}; };
    fft::make_plan<fft::Transform>(out_plan, device, type, describe, flags, sizes, count);
  });
}

clstream_status clstream_fft_plan_sphere(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                         const int* indices, int index_count, clstream_fft_plan** out_plan) {
  return guarded(__func__, [&] {
    const auto describe = [&] { return fft::Description{"FFT sphere", {sizes, sizes + 3}, 0}; };
    fft::make_plan<fft::Sphere>(out_plan, device, type, describe, flags, sizes, indices, index_count);
  });
}

clstream_status clstream_fft_destroy(clstream_fft_plan* plan) {
  return guarded(__func__, [&] { fft::Plans::remove(plan, "plan"); });
}

clstream_status clstream_fft_forward(clstream_stream* stream, const clstream_fft_plan* plan, const void* signal,
                                     void* spectrum) {
  return guarded(__func__, [&] { fft::transform(stream, plan, fft::Direction::forward, signal, spectrum); });
}

clstream_status clstream_fft_backward(clstream_stream* stream, const clstream_fft_plan* plan, const void* spectrum,
                                      void* signal) {
  return guarded(__func__, [&] { fft::transform(stream, plan, fft::Direction::backward, spectrum, signal); });
}

clstream_status clstream_fft_from_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands,
                                         const void* coefficients, int distance, void* grids) {
  return guarded(__func__, [&] {
    fft::transform_bands(stream, plan, fft::Direction::backward, bands, coefficients, distance, grids);
  });
}

clstream_status clstream_fft_to_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands, void* grids,
                                       void* coefficients, int distance) {
  return guarded(__func__, [&] {
    fft::transform_bands(stream, plan, fft::Direction::forward, bands, coefficients, distance, grids);
  });
}
