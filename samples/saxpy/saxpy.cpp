// y = a x + y on the device, from C++.
#include <clstream/clstream.hpp>
#include <cstdio>
#include <numeric>

constexpr const char* source = R"(
  kernel void saxpy(float a, global const float* x, global float* y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
  })";

int main() {
  std::vector<float> x(1000);
  std::vector<float> y(x.size(), 1);
  std::iota(x.begin(), x.end(), 0);

  const auto saxpy = clstream::Program::from_source(source).kernel("saxpy");
  const clstream::Buffer device_x(x);
  const clstream::Buffer device_y(y);
  saxpy(x.size(), 2.0F, device_x, device_y);
  device_y.download(y);

  int wrong = 0;
  for (size_t i = 0; i < x.size(); ++i) wrong += y[i] != 2 * x[i] + 1;
  std::puts(wrong == 0 ? "right" : "WRONG");
  return wrong != 0;
}
