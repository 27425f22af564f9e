// A family of batch kernels: a source file, a rule for its parameters, and a way to launch it.
#pragma once

#include <array>
#include <string_view>

#include "ops/job.hpp"
#include "runtime/kernel.hpp"

namespace clstream {

// What a kernel is compiled for.
struct Variant {
  ElementType type;
  bool fixed_shape = false;
  Shape shape;                // for an any-shape kernel, the size of block that it suits best
  bool b_transposed = false;  // every B is; otherwise an any-shape kernel decides for each record

  auto operator<=>(const Variant&) const = default;
};

// The parameters of a kernel. Each family's source file says what they mean there.
struct Tiling {
  int tile_m = 1, tile_n = 1;    // the piece of C in the registers of one warp or work-item
  int depth = 1;                 // along k, at a time
  int run = 1;                   // the most records that one team takes in a row
  int warps = 1;                 // mma
  int items_m = 1, items_n = 1;  // portable
  int width = 2, edge = 0;       // cpu

  auto operator<=>(const Tiling&) const = default;
};

// A member of Tiling that a tuning file may set, and the values that the kernel is right for.
struct Parameter {
  std::string_view name;
  int Tiling::*field;
  int least, most;
};

class Family {
public:
  [[nodiscard]] virtual const char* name() const = 0;
  // The any-shape kernel for blocks up to this size. There are few, so that a short run compiles little.
  [[nodiscard]] virtual Shape size_class(Shape largest) const = 0;
  [[nodiscard]] virtual Tiling rule(const Hardware& hardware, const Variant& variant) const = 0;
  [[nodiscard]] virtual std::span<const Parameter> parameters() const = 0;
  // Why parameters that are each within their range cannot be used together, or null.
  [[nodiscard]] virtual const char* objection_to(const Hardware& hardware, const Variant& variant,
                                                 const Tiling& tiling) const = 0;
  [[nodiscard]] virtual Source source(Device& device, const Variant& variant, const Tiling& tiling) const = 0;
  virtual void launch(Kernel& kernel, Stream& stream, Job& job, const Tiling& tiling) const = 0;

protected:
  ~Family() = default;
};

const Family& cpu_family();
const Family& portable_family();
// Without `paired_tiles` it keeps to the instruction that sm_80 has.
const Family& mma_family(bool paired_tiles);

// A kernel that is ready to launch.
struct Plan {
  const Family* family;
  Variant variant;
  Tiling tiling;
  Kernel* kernel;

  Plan(Device& device, const Family& family, const Variant& variant, const Tiling& tiling);
  void run(Stream& stream, Job& job) const { family->launch(*kernel, stream, job, tiling); }
};

// A file of src/kernels with the defines of batch.h.
Source batch_source(std::string_view file, const Variant& variant);

// Matches Arguments in kernels/batch.h.
struct KernelArguments {
  int64_t a, b, c, records;
  std::array<std::byte, 16> alpha{};
  int count, stride;
  Shape shape;
  int transposed_up_to, run, teams, bin_width;
  int unused = 0;

  KernelArguments(const Job& job, int run, int teams);
};

template <class... Buffers>
void launch_batch(Kernel& kernel, Stream& stream, Grid grid, const Job& job, int run, int teams,
                  const Buffers&... more) {
  if (is_tracing()) grid.shape = fmt::format("{}, {} products", job.name(), job.count());
  kernel.launch(stream, grid, KernelArguments(job, run, teams), job.records.buffer(), job.a.buffer(), job.b.buffer(),
                job.c.buffer(), more...);
}

// The teams of a GPU kernel that share one run, if each holds a part of C of this size.
int team_count(const Job& job, int part_m, int part_n);
// A run of at most `longest` records that fills a GPU with whole waves of teams, so that none of it idles at the end.
// Throws if the launch would have more teams than an int can count.
int balanced_run(const Hardware& hardware, const Job& job, int teams, int longest);

// The width of the fewest, and then most equal, parts of `total` that are at most `most` wide.
constexpr int even_part(int total, int most) { return ceil_div(total, ceil_div(total, most)); }

}  // namespace clstream
