#include "runtime/driver_start.hpp"

#include "runtime/unpack_folder.hpp"

namespace clstream::core {

DriverStart::DriverStart() {
  // To sort the platforms, ocl-icd would start every driver.
  variables_.set_unless_given("OCL_ICD_PLATFORM_SORT", "none");
  // Or PoCL would have LLVM install its handlers, also an LLVM that the host has loaded.
  variables_.set_unless_given("POCL_SIGFPE_HANDLER", "0");
  if (!unpack_folder().empty()) variables_.set("POCL_CACHE_DIR", unpack_folder());
}

DriverStart::~DriverStart() { adopt_unpack_folder(); }

}  // namespace clstream::core
