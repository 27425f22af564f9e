// The cores to which the environment tells an OpenMP runtime to bind its threads.
#pragma once

#include <sched.h>
#include <strings.h>

#include <bitset>
#include <charconv>
#include <cstdlib>
#include <string>
#include <string_view>

namespace clstream::core {

using Cores = std::bitset<CPU_SETSIZE>;

// Reads up to the first thing that it does not understand.
class CoreListReader {
public:
  explicit CoreListReader(std::string_view text) : rest_(text) {}

  // As in GOMP_CPU_AFFINITY and KMP_AFFINITY: "0 3,4-15:2,{16,17}".
  Cores ranges() {
    Cores cores;
    for (int first = 0; take('{'), take(first); take('}'), take(',')) {
      const int last = number_after('-', first);
      const int stride = std::max(number_after(':', 1), 1);
      cores |= repeated(Cores(1) << first, (last - first) / stride + 1, stride);
    }
    return cores;
  }

  // As in OMP_PLACES, where a length and a stride may follow a core or a place: "{0:4}:2:8,{4,5,!5}".
  Cores intervals(bool is_in_place = false) {  // NOLINT(misc-no-recursion): one level
    Cores cores;
    do {
      const bool is_excluded = take('!');
      Cores item;
      if (int core = 0; take(core)) item = Cores(1) << core;
      if (!is_in_place && take('{')) item = intervals(true), take('}');
      const int length = number_after(':', 1);
      item = repeated(item, length, number_after(':', 1));
      cores = is_excluded ? cores & ~item : cores | item;
    } while (take(','));
    return cores;
  }

private:
  static Cores repeated(Cores item, int count, int stride) {
    Cores all;
    for (int i = 0; i < std::min(count, CPU_SETSIZE); ++i) {
      all |= item;
      item = stride > 0 ? item << stride : item >> -stride;
    }
    return all;
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(char sign) {
    skip_blanks();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take(int& number) {
    skip_blanks();
    short narrow = 0;  // so that no arithmetic on it overflows
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), narrow);
    if (error != std::errc()) return false;
    rest_.remove_prefix(end - rest_.data());
    number = narrow;
    return true;
  }

  int number_after(char sign, int otherwise) {
    if (take(sign)) take(otherwise);
    return otherwise;
  }

  std::string_view rest_;
};

struct Binding {
  bool is_wanted = false;
  Cores listed;  // none if the runtime chooses, as with OMP_PLACES=cores
};

// By the precedence of LLVM's and Intel's runtimes.
inline Binding binding_in_environment() {
  const auto value_of = [](const char* name) -> std::string {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  if (const std::string kmp = value_of("KMP_AFFINITY"); !kmp.empty()) {
    if (strcasestr(kmp.c_str(), "none") != nullptr || strcasestr(kmp.c_str(), "disabled") != nullptr) return {};
    return {true, CoreListReader(std::string_view(kmp).substr(kmp.find('[') + 1)).ranges()};
  }
  const std::string bind = value_of("OMP_PROC_BIND");
  if (strcasestr(bind.c_str(), "false") != nullptr) return {};
  if (const std::string gomp = value_of("GOMP_CPU_AFFINITY"); !gomp.empty())
    return {true, CoreListReader(gomp).ranges()};
  const std::string places = value_of("OMP_PLACES");
  return {!bind.empty() || !places.empty(), CoreListReader(places).intervals()};
}

}  // namespace clstream::core
