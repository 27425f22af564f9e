// What the parser knows of the verbs and flags, in the forms that other programs read.
#pragma once

#include <CLI/CLI.hpp>

namespace clstream::cli {

std::string manual_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

}  // namespace clstream::cli
