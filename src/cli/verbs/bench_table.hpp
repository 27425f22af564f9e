// clstream bench: its JSON as a table, which grows while the rest is timed.
#pragma once

#include "cli/verbs/json.hpp"

namespace clstream::cli {

void print_heading(const Json& document, bool has_rivals);
void print_result(const Json& result);
void print_geomean(Json geomean);

}  // namespace clstream::cli
