// A turn is a name in Linux's abstract space of sockets, through which nothing is ever sent. Unlike a lock in the cache
// folder, it is seen by this node alone, asks nothing of a network file system, and ends when its holder does.
#include "programs/compile_turn.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <utility>

#include "base/settings.hpp"
#include "programs/cache.hpp"

namespace clstream::core {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 10s;  // the holder may be stopped, or have passed the name on to a forked child
constexpr auto time_between_tries = 20ms;

bool is_held_by_another(int socket, const std::string& key) {
  sockaddr_un address{AF_UNIX, {}};
  const std::string name = "clstream-" + digest({settings().cache_dir.string(), key});
  name.copy(&address.sun_path[1], name.size());
  return bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == EADDRINUSE;
}

}  // namespace

CompileTurn::CompileTurn(const std::string& key) {
  if (!cache_takes_entries()) return;
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (!is_held_by_another(socket_, key)) return;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (std::chrono::steady_clock::now() < deadline && is_held_by_another(socket_, key))
    std::this_thread::sleep_for(time_between_tries);
  // If the holder has left no entry, the others had better compile side by side than one after another.
  give_up();
}

void CompileTurn::give_up() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
}

}  // namespace clstream::core
