// The devices, our choices for them, and the settings in force.
#pragma once

#include "cli/verbs/json.hpp"

namespace clstream::cli {

Json describe_devices();
Json describe_settings();

}  // namespace clstream::cli
