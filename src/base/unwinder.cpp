// For the libraries that hold an unwinder of their own.
#include <unwind.h>

// The host's unwinder calls ours when a cancellation or an exception passes through our frames. GCC's aborts then,
// unless it has run before, which is when it learns the sizes of the registers.
extern "C" [[gnu::constructor]] void prime_own_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}
