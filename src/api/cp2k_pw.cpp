// cp2k_pw.h: the checks of the arguments, and the reports.
#include <clstream/cp2k_pw.h>
#include <fmt/ranges.h>

#include <cmath>

#include "api/boundary.hpp"
#include "base/stopwatch.hpp"
#include "offload/pw/local_grid.hpp"
#include "offload/pw/whole_grid.hpp"

namespace clstream::core::pw {
namespace {

constexpr double most_points = 0x1p29;  // of FFTs of any length

Complex* pairs(double* array) { return reinterpret_cast<Complex*>(array); }
const Complex* pairs(const double* array) { return reinterpret_cast<const Complex*>(array); }

// The arguments that every entry has in some form.
struct Call {
  const char* name;
  const int* sizes;
  std::initializer_list<int> other_sizes;  // if there are any, only sizes[0] counts
  std::initializer_list<const void*> arrays;
  int wave_count = 1, map_count = 1;

  [[nodiscard]] std::vector<int> extents() const {
    require(sizes != nullptr, "the sizes are null");
    std::vector<int> all(sizes, sizes + (other_sizes.size() > 0 ? 1 : 3));
    all.insert(all.end(), other_sizes);
    return all;
  }

  // 0 if there is nothing to do.
  [[nodiscard]] size_t checked_points() const {
    double points = 1;
    for (const int size : extents()) {
      require(size >= 0, "there cannot be a size of {}", size);
      points *= size;
    }
    require(points < most_points, "{} points are 2^29 or more", fmt::join(extents(), " x "));
    require(wave_count >= 0 && wave_count < most_points, "{} plane waves are not from 0 to 2^29", wave_count);
    require(map_count == 1 || map_count == 2, "there are {} maps, and not 1 or 2", map_count);
    if (points == 0 || wave_count == 0) return 0;
    for (const void* array : arrays)
      require(array != nullptr && !is_device_address(array), "an array is null, or not in host memory");
    return static_cast<size_t>(points);
  }
};

// `work` returns the product of the lengths that it has transformed.
void serve(const Call& call, const std::function<double(Transformer&, size_t points)>& work) {
  or_abort(call.name, [&] {
    const size_t points = call.checked_points();
    if (points == 0) return;
    const Stopwatch watch;
    double length = 1;
    with_transformer([&](Transformer& transformer) { length = work(transformer, points); });
    const std::string what = fmt::format("PW {} {}", call.name + std::size("pw_gpu"), fmt::join(call.extents(), "x"));
    report_host_call(what, "fft", 5.0 * static_cast<double>(points) * std::log2(length), watch.seconds());
  });
}

Waves waves_of(const int* map, int wave_count, int map_count, double scale) {
  return {{map, size_t{1} * wave_count * map_count}, wave_count, scale};
}

}  // namespace
}  // namespace clstream::core::pw

using namespace clstream::core::pw;
using clstream::core::or_abort;

// A device is opened by the first transform, since CP2K may choose one after this call.
void pw_gpu_init() {}

void pw_gpu_finalize() { or_abort(__func__, drop_idle_transformers); }

void pw_gpu_cfffg(const double* real, double* waves, const int* map, const int* sizes, int wave_count, double scale) {
  serve({__func__, sizes, {}, {real, waves, map}, wave_count}, [&](Transformer& transformer, size_t points) {
    grid_to_waves(transformer, {sizes[0], sizes[1], sizes[2]}, real, waves_of(map, wave_count, 1, scale), pairs(waves));
    return points;
  });
}

void pw_gpu_sfffc(const double* waves, double* real, const int* map, const int* sizes, int wave_count, int map_count,
                  double scale) {
  serve({__func__, sizes, {}, {waves, real, map}, wave_count, map_count}, [&](Transformer& transformer, size_t points) {
    waves_to_grid(transformer, {sizes[0], sizes[1], sizes[2]}, waves_of(map, wave_count, map_count, scale),
                  pairs(waves), real);
    return points;
  });
}

void pw_gpu_cff(const double* real, double* out, const int* sizes) {
  serve({__func__, sizes, {}, {real, out}}, [&](Transformer& transformer, size_t points) {
    LocalGrid(transformer, points).load(real).forward(sizes[2]).forward(sizes[1]).store(pairs(out));
    return sizes[1] * sizes[2];
  });
}

void pw_gpu_ffc(const double* in, double* real, const int* sizes) {
  serve({__func__, sizes, {}, {in, real}}, [&](Transformer& transformer, size_t points) {
    LocalGrid local(transformer, points);
    local.load(pairs(in)).make_own_mirrors_real(sizes[1], sizes[2]);
    local.backward(sizes[1]).backward(sizes[2]).store(real);
    return sizes[1] * sizes[2];
  });
}

void pw_gpu_cf(const double* real, double* out, const int* sizes) {
  serve({__func__, sizes, {}, {real, out}}, [&](Transformer& transformer, size_t points) {
    LocalGrid(transformer, points).load(real).forward(sizes[2]).store(pairs(out));
    return sizes[2];
  });
}

void pw_gpu_fc(const double* in, double* real, const int* sizes) {
  serve({__func__, sizes, {}, {in, real}}, [&](Transformer& transformer, size_t points) {
    LocalGrid(transformer, points).load(pairs(in)).make_own_mirrors_real(sizes[2], 1).backward(sizes[2]).store(real);
    return sizes[2];
  });
}

void pw_gpu_f(const double* in, double* out, int direction, int length, int line_count) {
  serve({__func__, &length, {line_count}, {in, out}}, [&](Transformer& transformer, size_t points) {
    LocalGrid local(transformer, points);
    local.load(pairs(in));
    (direction > 0 ? local.forward(length) : local.backward(length)).store(pairs(out));
    return length;
  });
}

void pw_gpu_fg(const double* in, double* waves, const int* map, const int* sizes, int ray_count, int wave_count,
               double scale) {
  serve({__func__, sizes, {ray_count}, {in, waves, map}, wave_count}, [&](Transformer& transformer, size_t points) {
    const Waves wanted = waves_of(map, wave_count, 1, scale);
    LocalGrid(transformer, points, wave_count).load(pairs(in)).forward(sizes[0]).gather(wanted, pairs(waves));
    return sizes[0];
  });
}

void pw_gpu_sf(const double* waves, double* out, const int* map, const int* sizes, int ray_count, int wave_count,
               int map_count, double scale) {
  serve({__func__, sizes, {ray_count}, {waves, out, map}, wave_count, map_count},
        [&](Transformer& transformer, size_t points) {
          const Waves given = waves_of(map, wave_count, map_count, scale);
          LocalGrid(transformer, points, wave_count).scatter(given, pairs(waves)).backward(sizes[0]).store(pairs(out));
          return sizes[0];
        });
}
