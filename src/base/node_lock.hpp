// A lock among the processes of one node. It is a name in Linux's abstract space of sockets, through which nothing is
// ever sent. So it asks nothing of a file system, and ends when its holder does.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <optional>
#include <string>

#include "base/descriptor.hpp"

namespace clstream::core {

// Nothing if another holds it. Where the system has no such names, each who asks gets it.
inline std::optional<Descriptor> try_node_lock(const std::string& name) {
  Descriptor lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  ("clstream-" + name).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == EADDRINUSE)
    return std::nullopt;
  return lock;
}

}  // namespace clstream::core
