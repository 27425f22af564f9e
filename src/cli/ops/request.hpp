// The work that the user has asked for. Whatever parses throws, and names what is malformed.
#pragma once

#include <map>
#include <set>

#include "cli/measure/workload.hpp"

namespace clstream::cli {

inline std::vector<core::Shape> parse_shapes(const std::vector<std::string>& texts) {
  std::vector<core::Shape> shapes;
  for (const std::string& text : texts) {
    const auto shape = core::parse_shape(text);
    core::require(shape.has_value(), "shape {}, \"{}\", is malformed: {}", shapes.size() + 1, text,
                  core::how_to_write_a_shape);
    shapes.push_back(*shape);
  }
  return shapes;
}

struct BatchOptions {
  std::vector<std::string> shapes;
  clstream_type type = CLSTREAM_DOUBLE;
  int count = 30000;

  [[nodiscard]] std::vector<core::Shape> shapes_or_usual() const {
    // The block sizes that CP2K's basis sets give most often, and the powers of two between them.
    const std::vector<std::string> usual{"4", "5", "6", "13", "5x13x13", "16", "23", "32", "64"};
    return parse_shapes(shapes.empty() ? usual : shapes);
  }
};

// With the ops' flags that were given, by name.
struct Request : BatchOptions {
  std::map<std::string, std::vector<std::string>> values;
  std::map<std::string, int> numbers;
  std::set<std::string> switches;
  int ranks = 0;  // that are to share the device, if any

  // Where nothing is chosen, each op gives its usual cases.
  [[nodiscard]] size_t choices() const { return shapes.size() + values.size() + numbers.size(); }
  [[nodiscard]] std::vector<std::string> words_of(const char* flag) const {
    return values.contains(flag) ? values.at(flag) : std::vector<std::string>();
  }
};

}  // namespace clstream::cli
