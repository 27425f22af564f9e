#include "ops/batch/tuning.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/settings.hpp"

namespace clstream::core {
namespace {

using Json = nlohmann::json;
// It keeps the order of a file that is written back, but takes the square of an object's size to read.
using OrderedJson = nlohmann::ordered_json;

constexpr int format_version = 1;

// A value in the file, with the way to it for messages.
class Place {
public:
  Place(const Json& value, std::string path) : value_(value), path_(std::move(path)) {}

  [[noreturn]] void refuse(std::string_view problem) const { fail(CLSTREAM_INVALID_SETTING, "{}: {}", path_, problem); }
  void expect(bool holds, std::string_view kind) const {
    if (!holds)
      refuse(fmt::format("expected {}, but found {:.40}", kind,
                         value_.is_primitive() ? value_.dump() : value_.type_name()));
  }

  [[nodiscard]] const Json& object() const {
    expect(value_.is_object(), "an object");
    return value_;
  }
  [[nodiscard]] Place member(const std::string& key) const {
    if (!object().contains(key)) refuse(fmt::format("\"{}\" is missing", key));
    return {value_[key], fmt::format("{}/{}", path_, key)};
  }
  [[nodiscard]] std::vector<Place> elements() const {
    expect(value_.is_array(), "a list");
    std::vector<Place> places;
    places.reserve(value_.size());
    for (size_t i = 0; i < value_.size(); ++i) places.emplace_back(value_[i], fmt::format("{}/{}", path_, i));
    return places;
  }
  [[nodiscard]] std::string word() const {
    expect(value_.is_string(), "text");
    return lowercase(trimmed(value_.get<std::string>()));
  }
  [[nodiscard]] bool flag() const {
    expect(value_.is_boolean(), "true or false");
    return value_.get<bool>();
  }
  [[nodiscard]] int number(int least, int most) const {
    const bool fits = value_.is_number() && value_.get<double>() >= least && value_.get<double>() <= most;
    expect(fits && value_.get<double>() == value_.get<int>(), fmt::format("a whole number from {} to {}", least, most));
    return value_.get<int>();
  }

private:
  const Json& value_;
  std::string path_;
};

Json parse_file(const std::filesystem::path& file) {
  constexpr uintmax_t max_bytes = 64 << 20;
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(file, error);
  std::ifstream stream;
  if (!error) stream.open(file);  // only a regular file has a size, and opening a FIFO would block
  if (error || !stream) {
    fail(CLSTREAM_INVALID_SETTING, "cannot read the tuning file {}: {}", file.string(),
         error ? error.message() : std::strerror(errno));
  }
  if (bytes > max_bytes)
    fail(CLSTREAM_INVALID_SETTING, "the tuning file {} exceeds {} bytes", file.string(), max_bytes);
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > 32) fail(CLSTREAM_INVALID_SETTING, "the tuning file {} is nested too deeply", file.string());
    return false;
  };
  try {
    // A pass of its own that keeps nothing, because with a callback a list takes the square of its length to build.
    std::ignore = Json::parse(stream, limit_depth, true, true);
    return Json::parse(stream.seekg(0), nullptr, true, true);
  } catch (const Json::exception& problem) {
    fail(CLSTREAM_INVALID_SETTING, "the tuning file {} is not JSON: {}", file.string(), problem.what());
  }
}

const Family& read_family(const Place& place) {
  std::vector<std::string_view> names;
  for (const Family* general : families()) {
    for (const Family* family = general; family != nullptr; family = family->specialist) {
      if (place.word() == family->name) return *family;
      names.emplace_back(family->name);
    }
  }
  place.refuse(fmt::format("expected one of: {}", fmt::join(names, ", ")));
}

Variant read_variant(const Place& entry) {
  const auto type = parse_type(entry.member("type").word());
  if (!type) entry.member("type").refuse(how_to_write_a_type);
  const auto shape = parse_shape(entry.member("shape").word());
  if (!shape) entry.member("shape").refuse(how_to_write_a_shape);
  return {*type, true, *shape, entry.member("b_transposed").flag()};
}

Tiling read_tiling(const Place& place, const Hardware& hardware, const Family& family, const Variant& variant) {
  Tiling tiling = family.rule(hardware, variant);
  for (const auto& item : place.object().items()) {
    const Place value = place.member(item.key());
    const auto knob = std::ranges::find(family.knobs, lowercase(trimmed(item.key())), &Knob::name);
    if (knob == family.knobs.end()) value.refuse(fmt::format("the family {} has no such parameter", family.name));
    tiling.*knob->field = value.number(knob->least, knob->most);
  }
  if (!family.serves(variant.type))
    place.refuse(fmt::format("the family {} does not multiply {}", family.name, variant.type.name()));
  if (const char* objection = family.objection_to(hardware, variant, tiling)) place.refuse(objection);
  return tiling;
}

bool names_device(std::string_view name, const Hardware& hardware) {
  return lowercase(trimmed(name)) == lowercase(hardware.name);
}

Place devices_in(const Json& document, const std::filesystem::path& file) {
  const Place root(document, file.string() + " at ");
  const int version = root.member("version").number(1, INT_MAX);
  if (version > format_version) root.member("version").refuse(fmt::format("{} needs a newer clstream", version));
  return root.member("devices");
}

Tunings tunings_in(const Json& document, const std::filesystem::path& file, const Hardware& hardware) {
  const Place devices = devices_in(document, file);
  Tunings tunings;
  for (const auto& device : devices.object().items()) {
    if (!names_device(device.key(), hardware)) continue;
    for (const Place& entry : devices.member(device.key()).elements()) {
      const Family& family = read_family(entry.member("family"));
      const Variant variant = read_variant(entry);
      const Tiling tiling = read_tiling(entry.member("parameters"), hardware, family, variant);
      if (!tunings.emplace(std::pair(family.name, variant), tiling).second) entry.refuse("it repeats an earlier entry");
    }
  }
  return tunings;
}

// Where the entry for a variant is, or is to be. The document has been checked.
OrderedJson& entry_for(OrderedJson& document, const Hardware& hardware, const Family& family, const Variant& variant) {
  for (const auto& device : document["devices"].items()) {
    if (!names_device(device.key(), hardware)) continue;
    for (OrderedJson& entry : device.value()) {
      const Json unordered = entry;
      const Place place(unordered, "");
      if (&read_family(place.member("family")) == &family && read_variant(place) == variant) return entry;
    }
  }
  return document["devices"][hardware.name].emplace_back(OrderedJson{{"family", family.name},
                                                                     {"type", variant.type.name()},
                                                                     {"shape", variant.shape.name()},
                                                                     {"b_transposed", variant.b_transposed}});
}

void replace_file(const std::filesystem::path& file, const OrderedJson& document) {
  const std::filesystem::path target = std::filesystem::weakly_canonical(file);
  const std::filesystem::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  std::ofstream stream(draft);
  stream << document.dump(2, ' ', false, OrderedJson::error_handler_t::replace) << '\n';
  stream.close();
  std::error_code error(stream ? 0 : errno, std::generic_category());
  if (stream) std::filesystem::rename(draft, target, error);
  if (stream && !error) return;
  std::remove(draft.c_str());
  fail(CLSTREAM_INVALID_ARGUMENT, "cannot write the tuning file {}: {}", file.string(), error.message());
}

std::optional<Tiling> tuned(const Tunings& tunings, const Family& family, Variant variant) {
  variant.one_sum_per_c = false;
  const auto found = tunings.find({family.name, variant});
  return found != tunings.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

Tunings read_tunings(const std::filesystem::path& file, const Hardware& hardware) {
  return tunings_in(parse_file(file), file, hardware);
}

void store_tuning(const std::filesystem::path& file, const Hardware& hardware, const Family& family,
                  const Variant& variant, const Tiling& tiling) {
  OrderedJson document{{"version", format_version}, {"devices", OrderedJson::object()}};
  if (exists(file)) {
    read_tunings(file, hardware);
    document = OrderedJson::parse(std::ifstream(file), nullptr, true, true);
  }
  OrderedJson& parameters = entry_for(document, hardware, family, variant)["parameters"] = OrderedJson::object();
  for (const Knob& knob : family.knobs) parameters[std::string(knob.name)] = tiling.*knob.field;
  replace_file(file, document);
}

const Tunings& tunings_of(const Device& device) {
  return state_of<Once<Tunings>>(device).get(
      [&] { return settings().tuning.empty() ? Tunings() : read_tunings(settings().tuning, device.hardware()); });
}

const Family& family_of_kernel(const Device& device, const Family& family, const Variant& variant) {
  const Family* const specialist = family.specialist;
  if (specialist == nullptr || !variant.fixed_shape || !specialist->serves(variant.type)) return family;
  const Tunings& tunings = tunings_of(device);
  if (tuned(tunings, *specialist, variant)) return *specialist;
  return specialist->suits(variant.shape) && !tuned(tunings, family, variant) ? *specialist : family;
}

Tiling tiling_for(const Device& device, const Family& family, const Variant& variant) {
  const std::optional<Tiling> from_file = tuned(tunings_of(device), family, variant);
  return from_file ? *from_file : family.rule(device.hardware(), variant);
}

}  // namespace clstream::core
