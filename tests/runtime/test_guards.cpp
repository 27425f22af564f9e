// What surrounds a driver's start, while the host goes on beside it.
#include <dlfcn.h>

#include "base/thread.hpp"
#include "child.hpp"
#include "runtime/driver_guards.hpp"

TEST_SUITE_BEGIN("guards");

TEST_IN_CHILD("a library that the host loads during a start in the background keeps its handler", {}) {
  std::promise<void> started;
  std::promise<void> loaded;
  signal(SIGBUS, SIG_DFL);
  {
    const clstream::core::Thread start([&] {
      const clstream::core::HandlersKept handlers;
      started.set_value();
      loaded.get_future().wait();
    });
    started.get_future().wait();
    CHECK(dlopen(built_file("libhandler-plug-in.so").c_str(), RTLD_NOW) != nullptr);
    loaded.set_value();
  }
  CHECK((signal(SIGBUS, SIG_DFL) != SIG_DFL));
}

TEST_SUITE_END();
