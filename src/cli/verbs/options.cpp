#include "cli/verbs/verbs.hpp"

namespace clstream::cli {

std::vector<Shape> BatchOptions::parsed_shapes() const {
  // The block sizes that CP2K's basis sets give most often, and the powers of two between them.
  if (shapes.empty()) {
    return {{4, 4, 4},    {5, 5, 5},    {6, 6, 6},    {13, 13, 13}, {5, 13, 13},
            {16, 16, 16}, {23, 23, 23}, {32, 32, 32}, {64, 64, 64}};
  }
  std::vector<Shape> parsed;
  for (const std::string& text : shapes) {
    const auto shape = parse_shape(text);
    require(shape.has_value(), "shape {}, \"{}\", is malformed: {}", parsed.size() + 1, text, how_to_write_a_shape);
    parsed.push_back(*shape);
  }
  return parsed;
}

ElementType BatchOptions::parsed_type() const {
  const auto parsed = parse_type(type);
  require(parsed.has_value(), "--type \"{}\": {}", type, how_to_write_a_type);
  return *parsed;
}

clstream_type BatchOptions::public_type() const {
  const ElementType parsed = parsed_type();
  if (parsed.precision == Precision::fp64) return parsed.components == 1 ? CLSTREAM_DOUBLE : CLSTREAM_COMPLEX_DOUBLE;
  return parsed.components == 1 ? CLSTREAM_FLOAT : CLSTREAM_COMPLEX_FLOAT;
}

}  // namespace clstream::cli
