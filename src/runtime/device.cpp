#include "runtime/device.hpp"

#include "base/log.hpp"
#include "base/thread.hpp"
#include "runtime/driver_guards.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {
namespace {

std::atomic<Device*> process_default = nullptr;
thread_local Device* thread_default = nullptr;

bool has_type(const Hardware& device, std::string_view type) {
  if (type == "gpu") return device.is_gpu();
  if (type == "cpu") return device.is_cpu();
  return type.empty() || type == "all" || device.kind == Hardware::Kind::other;
}

bool matches(const Hardware& device, const DeviceWish& wish) {
  if (wish.text == "gpu" || wish.text == "cpu") return has_type(device, wish.text);
  const bool named = wish.text == "auto" || contains(lowercase(device.name), wish.text) ||
                     contains(lowercase(device.vendor), wish.text) || contains(lowercase(device.platform), wish.text);
  return named && has_type(device, wish.type) && contains(lowercase(device.vendor), wish.vendor);
}

// Hosts deal their ranks out over the visible devices, so those should be equally fast.
bool alike(const Hardware& one, const Hardware& other) {
  return one.platform_handle == other.platform_handle && one.kind == other.kind &&
         (one.is_cpu() || one.name == other.name);
}

[[noreturn]] void refuse(const std::vector<Hardware>& present, const DeviceWish& wish) {
  std::string choices;
  for (size_t i = 0; i < present.size(); ++i) {
    choices += fmt::format("\n  {}: {} ({}, {})", i, present[i].name, present[i].vendor, present[i].platform);
  }
  fail(CLSTREAM_INVALID_SETTING,
       "{} matches no device. CLSTREAM_DEVICE takes gpu, cpu, indices, or part of a name or vendor:{}", wish.as_written,
       choices);
}

// Empty unless the text is a list of numbers.
std::vector<int> indices_in(std::string_view text) {
  std::vector<int> indices;
  for (const std::string_view word : split(text, ",;: \t")) {
    const auto index = parse_number(word);
    if (!index) return {};
    if (std::ranges::find(indices, *index) == indices.end()) indices.push_back(*index);
  }
  return indices;
}

// Whether the wish selects the same from the head of the ranked list as from all of it.
bool is_met_by(const std::vector<Hardware>& head, const DeviceWish& wish) {
  const std::vector<int> indices = indices_in(wish.text);
  const auto is_in_head = [&](int index) { return index >= 0 && index < std::ssize(head); };
  if (!indices.empty()) return std::ranges::all_of(indices, is_in_head);
  const auto matching = std::ranges::count_if(head, [&](const Hardware& device) { return matches(device, wish); });
  return wish.position.value_or(0) < matching;
}

// A job that runs on the CPU by mistake only looks slow, so say why, whether asked or not.
void explain_unused_gpus(const std::vector<Hardware>& present, const Hardware& best_selected, const DeviceWish& wish) {
  if (!best_selected.is_cpu() || !wish.as_written.empty()) return;
  const auto gpu = std::ranges::find_if(present, &Hardware::is_gpu);
  std::error_code ignored;
  if (gpu != present.end()) {
    say("running on the CPU and not on {}, because {}. CLSTREAM_DEVICE overrides that", gpu->name,
        why_not_selected(*gpu, best_selected, wish));
  } else if (std::filesystem::exists("/dev/nvidiactl", ignored) || std::filesystem::exists("/dev/kfd", ignored)) {
    say("running on the CPU: this machine has a GPU, but no OpenCL driver offers it. Install the vendor's, check that "
        "the job may use the GPU, and stop NVIDIA's MPS if it runs. CLSTREAM_DEVICE=cpu silences this");
  }
}

std::deque<Device> find_visible_devices() {
  const DeviceWish& wish = settings().device;
  const std::vector<Hardware> present = discover_hardware([&](const auto& head) { return is_met_by(head, wish); });
  std::deque<Device> devices;
  for (const int index : select_devices(present, wish)) devices.emplace_back(present[index], std::ssize(devices));
  if (!devices.empty()) explain_unused_gpus(present, devices.front().hardware(), wish);
  return devices;
}

cl::Context create_context(const Hardware& hardware) try { return {hardware.handle}; } catch (const cl::Error& error) {
  if (!hardware.is_gpu() || error.err() == CL_OUT_OF_HOST_MEMORY) throw;
  fail(CLSTREAM_NO_DEVICE,
       "cannot open {} (OpenCL error {}). A GPU in exclusive mode admits one process, and MPS does not serve OpenCL: "
       "run one rank per GPU, or ask for the default compute mode (nvidia-smi -c DEFAULT)",
       hardware.name, error.err());
}

int device_count_or_fail() {
  if (!visible_devices().empty()) return static_cast<int>(visible_devices().size());
  if (has_pocl()) {
    fail(CLSTREAM_NO_DEVICE,
         "no OpenCL device was found. PoCL is installed, but offers none: it needs a folder with space for its cache, "
         "which TMPDIR can name, and POCL_DEVICES unset or naming one of its drivers");
  }
  fail(CLSTREAM_NO_DEVICE,
       "no OpenCL device was found. Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU "
       "(Debian and Ubuntu: apt install pocl-opencl-icd)");
}

}  // namespace

std::vector<int> select_devices(const std::vector<Hardware>& present, const DeviceWish& wish) {
  if (present.empty()) return {};
  std::vector<int> selected = indices_in(wish.text);
  const auto exists = [&](int index) { return index >= 0 && index < std::ssize(present); };
  if (!selected.empty() && std::ranges::all_of(selected, exists)) return selected;
  // A long number that is no index may be a model's name, such as 4090.
  if (!selected.empty() && wish.text.size() < 3) refuse(present, wish);
  selected.clear();
  for (int index = 0; exists(index); ++index) {
    if (matches(present[index], wish)) selected.push_back(index);
  }
  if (selected.empty()) refuse(present, wish);
  if (wish.position) return {selected[*wish.position % selected.size()]};
  const Hardware& best = present[selected.front()];
  std::erase_if(selected, [&](int index) { return !alike(present[index], best); });
  return selected;
}

std::string why_not_selected(const Hardware& device, const Hardware& best_selected, const DeviceWish& wish) {
  const bool by_number = wish.position || !indices_in(wish.text).empty();
  if (by_number || !matches(device, wish)) return wish.as_written + " leaves it out";
  if (device.kind == Hardware::Kind::other) return "it is neither a GPU nor a CPU";
  if (device.is_too_old()) return "its driver has only " + device.version;
  if (best_selected.fp64 && !device.fp64) return "it has no double precision";
  return "it ranks below " + best_selected.name + ", and the visible devices should be alike";
}

Device::Device(Hardware hardware, int index)
    : hardware_(std::move(hardware)),
      info_{.name = hardware_.name.c_str(),
            .vendor = hardware_.vendor.c_str(),
            .platform = hardware_.platform.c_str(),
            .driver = hardware_.driver.c_str(),
            .memory_bytes = hardware_.memory_bytes,
            .index = index,
            .compute_units = hardware_.compute_units,
            .is_gpu = hardware_.is_gpu() ? 1 : 0,
            .has_fp64 = hardware_.fp64 ? 1 : 0} {}

const Device::Connection& Device::connection() {
  require_alive();
  return connection_.get([&] {
    const TrapsSuspended quiet;
    const SignalsBlocked blocked;
    const HandlersKept handlers;
    const cl::Context context = create_context(hardware_);
    if (wants(Detail::summary)) say("device {}: {} ({})", index(), hardware_.name, hardware_.platform);
    note_memory_in_use(0);  // so that even an idle rank has a summary
    return Connection{context, cl::CommandQueue(context, hardware_.handle)};
  });
}

const Failure& Device::mark_lost(const Failure& cause) {
  return loss_.get([&] {
    return Failure(CLSTREAM_DEVICE_LOST,
                   fmt::format("work on {} failed, and its results are lost: {}. If an offset may be out of range, "
                               "CLSTREAM_CHECK=1 finds it",
                               hardware_.name, cause.what()));
  });
}

std::deque<Device>& visible_devices() {
  auto& devices = immortal<Once<std::deque<Device>>>();
  if (!devices.ready()) settings(), note_later_forks();
  return devices.get(find_visible_devices);
}

Device& device_at(int index) {
  const int count = device_count_or_fail();
  require(index >= 0 && index < count, "there is no device {}: the visible ones are 0 to {}", index, count - 1);
  return visible_devices()[index];
}

Device& default_device() {
  if (thread_default != nullptr) return *thread_default;
  if (Device* const chosen = process_default) return *chosen;
  static const int rank = node_local_rank().value_or(0);
  return visible_devices()[rank % device_count_or_fail()];
}

bool is_default_device_chosen() { return process_default != nullptr; }

void set_default_device(Device& device) {
  thread_default = &device;
  // Hosts repeat this call from every thread, all the time; a load does not make the cores fight for the line.
  if (process_default != &device) process_default = &device;
}

}  // namespace clstream::core
