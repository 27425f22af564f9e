// What the test driver keeps for a test to look at: costs that a real driver would have, and the sources that it gets.
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "layer.hpp"

namespace layer {
namespace {

std::atomic<long> marker_count;
std::atomic<long> bytes_on_card;
std::atomic<long> user_events;

// As lines of source. They take the place of those that `clstream compile --target` makes.
std::string defines_in(const char* options) {
  std::istringstream words(options);
  std::string lines;
  for (std::string word; words >> word;) {
    if (!word.starts_with("-D")) continue;
    const size_t equals = std::min(word.find('='), word.size());
    const std::string name = word.substr(2, equals - 2);
    const std::string value = equals < word.size() ? word.substr(equals + 1) : "1";
    lines.append("#undef ").append(name).append("\n#define ").append(name).append(" ").append(value) += '\n';
  }
  return lines;
}

}  // namespace

void count_hidden_marker() { ++marker_count; }
void count_user_event() { ++user_events; }
void count_buffer(cl_mem_flags flags, size_t bytes) {
  if ((flags & force_host_memory_intel) == 0) bytes_on_card += static_cast<long>(bytes);
}
Costs costs() { return {marker_count, bytes_on_card, user_events}; }

std::string source_of(cl_program program) {
  size_t bytes = 0;
  REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, nullptr, &bytes);
  std::string source(bytes, '\0');
  REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, bytes, source.data(), nullptr);
  return source.substr(0, source.find('\0'));
}

bool keeps_source(cl_program program, const char* options) {
  const char* const folder = std::getenv("TEST_DRIVER_KEEPS");
  if (folder == nullptr || !std::filesystem::exists(folder)) return false;
  const std::string source = defines_in(options) + source_of(program);
  std::ofstream(std::filesystem::path(folder) / (std::to_string(std::hash<std::string>()(source)) + ".cl")) << source;
  return true;
}

}  // namespace layer
