// fft.h.
#include "api/handles.hpp"
#include "ops/fft/plan.hpp"

using namespace clstream::core;

namespace {

using FftPlans = Handles<const fft::Plan>;

void make_plan(clstream_fft_plan** out_plan, clstream_device* device, clstream_type type, auto make,
               auto... arguments) {
  require(out_plan != nullptr, "the place for the plan is null");
  const ElementType element = element_type(type);
  produce(out_plan, [&] {
    return FftPlans::add(std::make_shared<fft::Plan>(make({device_of(device), element}, arguments...)));
  });
}

void run_plan(clstream_stream* stream, const clstream_fft_plan* handle, auto run, auto... arguments) {
  const auto plan = FftPlans::find(handle, "plan");
  std::invoke(run, *plan, *stream_on(plan->device(), stream), arguments...);
}

}  // namespace

clstream_status clstream_fft_plan_1d(clstream_device* device, clstream_type type, int length, int count,
                                     clstream_fft_layout signal, clstream_fft_layout spectrum,
                                     clstream_fft_plan** out_plan) {
  return guarded(__func__,
                 [&] { make_plan(out_plan, device, type, fft::Plan::in_1d, length, count, signal, spectrum); });
}

clstream_status clstream_fft_plan_3d(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                     int count, clstream_fft_plan** out_plan) {
  return guarded(__func__, [&] { make_plan(out_plan, device, type, fft::Plan::in_3d, flags, sizes, count); });
}

clstream_status clstream_fft_plan_sphere(clstream_device* device, clstream_type type, int flags, const int sizes[3],
                                         const int* indices, int index_count, clstream_fft_plan** out_plan) {
  return guarded(__func__,
                 [&] { make_plan(out_plan, device, type, fft::Plan::of_sphere, flags, sizes, indices, index_count); });
}

clstream_status clstream_fft_destroy(clstream_fft_plan* plan) {
  return guarded(__func__, FftPlans::remove, plan, "plan");
}

clstream_status clstream_fft_forward(clstream_stream* stream, const clstream_fft_plan* plan, const void* signal,
                                     void* spectrum) {
  return guarded(__func__, [&] { run_plan(stream, plan, &fft::Plan::run, fft::Direction::forward, signal, spectrum); });
}

clstream_status clstream_fft_backward(clstream_stream* stream, const clstream_fft_plan* plan, const void* spectrum,
                                      void* signal) {
  return guarded(__func__,
                 [&] { run_plan(stream, plan, &fft::Plan::run, fft::Direction::backward, spectrum, signal); });
}

clstream_status clstream_fft_from_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands,
                                         const void* coefficients, int distance, void* grids) {
  return guarded(__func__, [&] {
    run_plan(stream, plan, &fft::Plan::run_bands, fft::Direction::backward, bands, coefficients, distance, grids);
  });
}

clstream_status clstream_fft_to_sphere(clstream_stream* stream, const clstream_fft_plan* plan, int bands, void* grids,
                                       void* coefficients, int distance) {
  return guarded(__func__, [&] {
    run_plan(stream, plan, &fft::Plan::run_bands, fft::Direction::forward, bands, coefficients, distance, grids);
  });
}
