// fft.h: handles, and the translation of errors.
#include <cfenv>
#include <variant>

#include "handles.hpp"
#include "sphere.hpp"
#include "transform.hpp"

namespace clstream::fft {
namespace {

using Plan = std::variant<Transform, Sphere>;
using Plans = extras::Handles<Plan, extras::HandleKind::fft_plan>;

// Hosts such as Fortran programs turn on traps that VkFFT's arithmetic would set off.
class SuspendedTraps {
public:
  SuspendedTraps() { std::feholdexcept(&saved_); }
  SuspendedTraps(const SuspendedTraps&) = delete;
  SuspendedTraps& operator=(const SuspendedTraps&) = delete;
  ~SuspendedTraps() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

template <class Kind>
void make_plan(clstream_fft_plan** out_plan, clstream_device* device, clstream_type type, auto... arguments) {
  require(out_plan != nullptr, "the place for the plan is null");
  const SuspendedTraps quiet;
  const auto plan = std::make_shared<const Plan>(std::in_place_type<Kind>, Target(device, type), arguments...);
  *out_plan = static_cast<clstream_fft_plan*>(Plans::add(plan));
}

template <class Kind>
std::shared_ptr<const Kind> plan_of(const clstream_fft_plan* handle) {
  const auto plan = Plans::find(handle, "plan");
  require(std::holds_alternative<Kind>(*plan), "the plan is {}a sphere plan",
          std::is_same_v<Kind, Sphere> ? "not " : "");
  return {plan, &std::get<Kind>(*plan)};
}

}  // namespace
}  // namespace clstream::fft

using clstream::extras::guarded;
namespace fft = clstream::fft;

clstream_status clstream_fft_plan_1d(clstream_device* device, clstream_type type, int length, int count,
                                     clstream_fft_layout signal, clstream_fft_layout spectrum,
                                     clstream_fft_plan** out_plan) {
  return guarded(__func__,
                 [&] { fft::make_plan<fft::Transform>(out_plan, device, type, length, count, signal, spectrum); });
}

clstream_status clstream_fft_plan_3d(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                     int count, clstream_fft_plan** out_plan) {
  return guarded(__func__, [&] { fft::make_plan<fft::Transform>(out_plan, device, type, flags, sizes, count); });
}

clstream_status clstream_fft_plan_sphere(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                         const int* indices, int index_count, clstream_fft_plan** out_plan) {
  return guarded(__func__,
                 [&] { fft::make_plan<fft::Sphere>(out_plan, device, type, flags, sizes, indices, index_count); });
}

clstream_status clstream_fft_destroy(clstream_fft_plan* plan) {
  return guarded(__func__, [&] { fft::Plans::remove(plan, "plan"); });
}

clstream_status clstream_fft_forward(clstream_stream* stream, const clstream_fft_plan* plan, const void* signal,
                                     void* spectrum) {
  return guarded(__func__,
                 [&] { fft::plan_of<fft::Transform>(plan)->run(stream, fft::Direction::forward, signal, spectrum); });
}

clstream_status clstream_fft_backward(clstream_stream* stream, const clstream_fft_plan* plan, const void* spectrum,
                                      void* signal) {
  return guarded(__func__,
                 [&] { fft::plan_of<fft::Transform>(plan)->run(stream, fft::Direction::backward, spectrum, signal); });
}

clstream_status clstream_fft_from_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands,
                                         const void* coefficients, int distance, void* grids) {
  return guarded(__func__, [&] {
    fft::plan_of<fft::Sphere>(plan)->run(stream, fft::Direction::backward, bands, coefficients, distance, grids);
  });
}

clstream_status clstream_fft_to_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands, void* grids,
                                       void* coefficients, int distance) {
  return guarded(__func__, [&] {
    fft::plan_of<fft::Sphere>(plan)->run(stream, fft::Direction::forward, bands, coefficients, distance, grids);
  });
}
