// Sweeps by any_length.cl, which is one program for all sheets of a precision.
#include <bit>

#include "fft/kernel_files.hpp"
#include "on_host.hpp"
#include "sweep.hpp"
#include "tested_kernels.hpp"

namespace clstream::fft {
namespace {

// How a work-group holds its lines. A CPU takes them in one vector, and a GPU as many as there is room for.
struct Bunch {
  static constexpr size_t most_lines = 8;
  size_t items, lanes, lines;

  Bunch(clstream_device* device, const Sheet& sheet) {
    const bool is_gpu = device_info(device).is_gpu != 0;
    items = is_gpu ? 128 : 1;
    lanes = is_gpu ? 1 : most_lines;
    lines = std::bit_floor(std::min(local_bytes(device) / bytes_per_line(sheet), most_lines));
  }

  static size_t bytes_per_line(const Sheet& sheet) { return 2 * sheet.length * sheet.point_bytes(); }

  // A driver may take a little for itself.
  static size_t local_bytes(clstream_device* device) {
    cl_device_id id = nullptr;
    cl_context context = nullptr;
    check(clstream_opencl_device(device, &id, &context));
    cl_ulong bytes = 0;
    const cl_int code = clGetDeviceInfo(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
    if (code != CL_SUCCESS)
      extras::fail(CLSTREAM_DRIVER_ERROR, "the driver does not tell its local memory (OpenCL error {})", code);
    return std::min<size_t>(bytes, 256 << 10) / 16 * 15;
  }
};

Kernel kernel_for(clstream_device* device, const Sheet& sheet, const Bunch& bunch) {
  const BuildOptions options{
      .defines = {"ANY_LENGTH", fmt::format("IS_DOUBLE={:d}", sheet.is_double), fmt::format("ITEMS={}", bunch.items),
                  fmt::format("Lanes={}{}", sheet.is_double ? "double" : "float", 2 * bunch.lanes)},
      .device = device};
  using namespace kernel_files;
  return extras::program_of({common_h, access_cl, any_length_cl}, options).kernel("transform_lines");
}

class AnyLengthSweep : public Sweep {
public:
  AnyLengthSweep(clstream_device* device, const Sheet& sheet, Access from, Access to)
      : Sweep(sheet, from, to, 0),
        bunch_(device, sheet),
        forms_{uint32_t(from.form), uint32_t(from.width), uint32_t(to.form), uint32_t(to.width)},
        kernel_(kernel_for(device, sheet, bunch_)),
        roots_(in_precision_of(sheet, roots_of_unity(sheet.length), device)) {}

private:
  void run_at_once(Scratch& call, const Sheets& sheets) const override {
    const size_t groups = (sheet_.lines + bunch_.lines - 1) / bunch_.lines;
    const auto length = static_cast<uint32_t>(sheet_.length);
    const auto lines = static_cast<uint32_t>(sheet_.lines);
    const auto strides = sheet_.interleaved ? std::array{lines, 1U} : std::array{1U, length};
    launch(call, kernel_, {{groups * bunch_.items, 1}, {bunch_.items, 1, 1}}, sheets, length, lines, forms_, strides,
           std::countr_zero(bunch_.lines), roots_, Local<std::byte>{bunch_.lines * Bunch::bytes_per_line(sheet_)});
  }

  Bunch bunch_;
  std::array<uint32_t, 4> forms_;
  Kernel kernel_;
  Buffer<std::byte> roots_;
};

}  // namespace

bool fits_any_length_sweep(clstream_device* device, const Sheet& sheet) {
  const Bunch bunch(device, sheet);
  return sheet.is_generated() && bunch.lines >= bunch.lanes;
}

std::unique_ptr<const Sweep> any_length_sweep(clstream_device* device, const Sheet& sheet, Access from, Access to) {
  return std::make_unique<AnyLengthSweep>(device, sheet, from, to);
}

}  // namespace clstream::fft
