// What the verbs report, in the order in which they add it.
#pragma once

#include <nlohmann/json.hpp>

namespace clstream::cli {

using Json = nlohmann::ordered_json;

// A driver's names need not be UTF-8.
inline std::string indented(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

}  // namespace clstream::cli
