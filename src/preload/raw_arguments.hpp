// A call's arguments as machine words. They can be passed on whatever the function's signature is, as long as it has
// only integers and pointers.
#pragma once

#include <array>
#include <bit>
#include <cstdarg>
#include <cstdint>
#include <tuple>
#include <utility>

#include "preload/caught.h"

namespace clstream::core {

using Word = uintptr_t;
// Those past the real arguments are whatever lay on the stack.
using Words = std::array<Word, 40>;

// A handler that reads its arguments as words, so that they reach a host of unknown signatures whole.
template <void (*serve)(const Caught&, const Words&)>
void with_words(const Caught* caught, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  va_list arguments;
  va_start(arguments, caught);
  Words words{};
  for (Word& word : words) word = va_arg(arguments, Word);
  va_end(arguments);
  serve(*caught, words);
}

inline void pass_on(void* function, const Words& words) {
  std::apply([&](auto... each) { reinterpret_cast<void (*)(decltype(each)...)>(function)(each...); }, words);
}

// Becomes the type of the parameter that it is given to. The bits above that type's own are undefined.
struct AnyArgument {
  Word word;

  operator bool() const { return static_cast<uint8_t>(word) != 0; }
  operator int() const { return static_cast<int>(word); }
  template <class T>
  operator T*() const {
    return std::bit_cast<T*>(word);
  }
};

// Calls use(argument...) with the first `count` words.
template <size_t count, class Use>
auto with_arguments(const Words& words, const Use& use) {
  return [&]<size_t... i>(std::index_sequence<i...>) { return use(AnyArgument{words[i]}...); }
  (std::make_index_sequence<count>());
}

}  // namespace clstream::core
