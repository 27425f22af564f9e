// The devices, our choices for them, and the settings in force.
#pragma once

#include <nlohmann/json.hpp>

namespace clstream::cli {

nlohmann::ordered_json describe_devices();
nlohmann::ordered_json describe_settings();

}  // namespace clstream::cli
