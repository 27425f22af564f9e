#include "cli/measure/measured_library.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <sstream>

#include "base/text.hpp"
#include "cli/spawn.hpp"
#include "programs/background.hpp"
#include "runtime/device.hpp"

namespace clstream::cli {

using namespace core;

OurLibrary::OurLibrary() {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define CLSTREAM_BIND_ENTRY(name) backend_.name.function = name;
  CLSTREAM_BACKEND_ENTRIES(CLSTREAM_BIND_ENTRY)
  backend_.start(default_device().index());
}

void OurLibrary::prepare(const Description& description) {
  case_ = {};  // so that the two cases' memory is never needed at once
  [[maybe_unused]] auto* const stream = static_cast<clstream_stream*>(backend_.stream);
  if (description.is_vector()) case_ = vector_case(stream, description);
#ifdef CLSTREAM_HAVE_GEMM
  if (description.is_gemm()) case_ = gemm_case(stream, description);
#endif
#ifdef CLSTREAM_HAVE_FFT
  if (description.is_fft()) case_ = fft_case(stream, description);
#endif
#ifdef CLSTREAM_HAVE_GRID
  if (description.is_grid()) case_ = grid_case(description);
#endif
#ifdef CLSTREAM_HAVE_PW
  if (description.is_pw()) case_ = pw_case(description);
#endif
  if (!case_.queue) case_ = make_case(backend_, description);
}

double OurLibrary::seconds(double budget) {
  wait_for_background();
  return seconds_per_run(budget, case_.queue, [&] { backend_.sync(); });
}

// A bare file name would send dlopen to the system's folders first.
Peer::Peer(std::string library)
    : library_(std::filesystem::exists(library) ? std::filesystem::absolute(library).string() : std::move(library)) {
  start();
}

void Peer::start() {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("clstream-peer");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  // Its chatter must not get into our JSON.
  process_ = spawn({program, library_}, {{ends[1], 3}, {STDERR_FILENO, STDOUT_FILENO}});
  close(ends[1]);
  channel_ = fdopen(ends[0], "r");
  ask(fmt::format("load {}", default_device().index()));
}

void Peer::stop() {
  if (channel_ == nullptr) return;
  std::fclose(std::exchange(channel_, nullptr));
  kill(process_, SIGCONT);
  waitpid(process_, nullptr, 0);
}

// Between questions the peer is stopped, or its idle threads would spin on the cores that we are being timed on.
std::string Peer::ask(const std::string& command) {
  if (channel_ == nullptr) throw NotServed(library_ + " crashed");
  kill(process_, SIGCONT);
  send(fileno(channel_), (command + '\n').c_str(), command.size() + 1, MSG_NOSIGNAL);
  std::array<char, 4096> line{};
  if (std::fgets(line.data(), line.size(), channel_) == nullptr) {
    stop();
    throw NotServed(library_ + " crashed");
  }
  kill(process_, SIGSTOP);
  const std::string_view reply = trimmed(line.data());
  if (reply != "ok" && !reply.starts_with("ok ")) throw NotServed(std::string(reply));
  return std::string(trimmed(reply.substr(2)));
}

void Peer::prepare(const Description& description) {
  if (channel_ == nullptr) start();
  std::ostringstream command;
  command << "prepare " << description;
  ask(command.str());
}

}  // namespace clstream::cli
