#include "programs/compiler_process.hpp"

#include "base/hidden_process.hpp"
#include "base/imports.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "programs/compiler/compiler_image.hpp"
#include "programs/compiler/protocol.h"
#include "runtime/driver_guards.hpp"
#include "runtime/driver_start.hpp"

namespace clstream::core {
namespace {

// The user's may be full or read-only, and builds fail now and then when processes share it.
enum class DriversCache { users, own };

struct Answer {
  std::optional<cl_int> status;  // none if the process has ended
  std::string text;              // the binary, the log, or its last words

  [[nodiscard]] bool has_binary() const { return status == CL_SUCCESS && !text.empty(); }
  [[nodiscard]] bool leaves_it_to_the_host() const {
    return status.has_value() && (*status == CL_DEVICE_NOT_FOUND || (*status == CL_SUCCESS && text.empty()));
  }
};

struct Compilers {
  Locked<std::multimap<DriversCache, std::unique_ptr<HiddenProcess>>> idle;
  std::atomic<DriversCache> first_choice = DriversCache::users;
};

std::vector<std::string> arguments_for(const Hardware& hardware) {
  std::vector<cl::Device> devices;
  cl::Platform(hardware.platform_handle).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  const auto place = std::ranges::find(devices, hardware.handle) - devices.begin();
  const std::string loader = path_of_library("/libOpenCL.so");
  return {"clstream-build", loader.empty() ? "libOpenCL.so.1" : loader, hardware.platform, std::to_string(place),
          hardware.handle.getInfo<CL_DEVICE_NAME>()};
}

// The first of two entries counts.
std::vector<std::string> environment_for(DriversCache cache) {
  std::vector<std::string> entries;
  if (cache == DriversCache::own && !unpack_folder().empty())
    entries.push_back("POCL_CACHE_DIR=" + (unpack_folder() / "compiler").string());
  for (const char* entry : environment_entries()) entries.emplace_back(entry);
  return entries;
}

Answer ask(HiddenProcess& compiler, const std::string& request) {
  const auto give = [&](const char* from, size_t bytes) { return send(compiler.socket(), from, bytes, MSG_NOSIGNAL); };
  const auto take = [&](void* place, size_t count) {
    return transfer_all([&](char* to, size_t bytes) { return recv(compiler.socket(), to, bytes, 0); },
                        static_cast<char*>(place), count);
  };
  // One that has no device answers without listening.
  transfer_all(give, request.data(), request.size());
  cl_int status = 0;
  size_t bytes = 0;
  const bool has_begun = take(&status, sizeof status) && take(&bytes, sizeof bytes);
  std::string text(has_begun ? bytes : 0, '\0');
  if (!has_begun || !take(text.data(), bytes)) {
    compiler.require_started();
    return {std::nullopt, compiler.take_output()};
  }
  std::fputs(compiler.take_output().c_str(), stderr);
  return {status, std::move(text)};
}

// An idle one may have ended meanwhile.
Answer ask_any(Device& device, DriversCache cache, const std::string& request) {
  auto& idle = state_of<Compilers>(device).idle;
  while (true) {
    auto old = idle.lock()->extract(cache);
    auto compiler =
        old ? std::move(old.mapped())
            : std::make_unique<HiddenProcess>(compiler_image, arguments_for(device.hardware()), environment_for(cache));
    Answer answer = ask(*compiler, request);
    if (answer.status) idle.lock()->emplace(cache, std::move(compiler));
    if (answer.status || !old) return answer;
  }
}

Answer ask_twice(Device& device, const std::string& request) {
  auto& first_choice = state_of<Compilers>(device).first_choice;
  Answer answer = ask_any(device, first_choice, request);
  if (answer.has_binary()) return answer;
  answer = ask_any(device, DriversCache::own, request);
  adopt_unpack_folder();
  if (answer.has_binary()) first_choice = DriversCache::own;
  return answer;
}

std::string request_of(std::initializer_list<std::string_view> texts) {
  std::string request;
  for (const std::string_view text : texts) {
    const size_t bytes = text.size();
    request.append(reinterpret_cast<const char*>(&bytes), sizeof bytes).append(text);
  }
  return request;
}

[[noreturn]] void fail_for_crash(const Device& device, const Source& source, std::string_view last_words) {
  const bool is_capped = is_address_space_capped();
  fail(is_capped ? CLSTREAM_OUT_OF_MEMORY : CLSTREAM_BUILD_FAILED, "the compiler for {} has crashed on {}{}{}:\n{}",
       device.hardware().name, source.name, source.options,
       is_capped ? ", probably for lack of the address space that ulimit -v or -d allows" : "", trimmed(last_words));
}

}  // namespace

std::optional<std::string> compile_apart(Device& device, const Source& source, const std::string& options) try {
  const IncludeLinks links(source.includes, "self", descriptor_of_includes);
  std::error_code ignored;
  const std::string working_folder = std::filesystem::current_path(ignored);
  Answer answer =
      ask_twice(device, request_of({working_folder, links.folder(), options + links.options(), source.text}));
  if (answer.has_binary()) return std::move(answer.text);
  if (answer.leaves_it_to_the_host()) return std::nullopt;
  require_room_to_unpack(source.text.size());
  if (!answer.status) fail_for_crash(device, source, answer.text);
  source.fail_to_build(device.hardware().name, *answer.status, links.with_real_paths(answer.text));
} catch (const std::system_error& error) {
  // A driver for CPUs would run short in the same way, when it starts its linker, and then abort.
  constexpr std::array shortages{EAGAIN, EFBIG, EMFILE, ENFILE, ENOMEM};
  if (device.hardware().is_cpu() && std::ranges::count(shortages, error.code().value()) > 0)
    fail(CLSTREAM_DRIVER_ERROR, "cannot compile {}: {}. Check the limits that ulimit -a shows", source.name,
         error.what());
  return std::nullopt;
}

}  // namespace clstream::core
