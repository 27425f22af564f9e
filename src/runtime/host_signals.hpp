// Keeps drivers away from the host's signals.
#pragma once

#include <array>
#include <csignal>
#include <vector>

namespace clstream::core {

// Hold one while a driver may start threads. They inherit the mask, and so never take a signal that is meant for the
// host. One that arrives meanwhile is only put off.
class SignalsBlocked {
public:
  SignalsBlocked();
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

private:
  sigset_t before_{};
};

// Hold one while a driver starts or compiles. Its end takes back the handlers that the driver's libraries have
// installed, and leaves those that another thread of the host's has.
class HandlersKept {
public:
  HandlersKept();
  ~HandlersKept();
  HandlersKept(const HandlersKept&) = delete;
  HandlersKept& operator=(const HandlersKept&) = delete;

private:
  std::array<struct sigaction, NSIG> actions_{};
  stack_t stack_{};
  std::vector<const void*> libraries_;
};

}  // namespace clstream::core
