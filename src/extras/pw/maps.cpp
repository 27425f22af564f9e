#include "pw/maps.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "pw/host_threads.hpp"

namespace clstream::pw {
namespace {

XXH128_hash_t fingerprint_of(std::span<const std::byte> bytes) {
  std::vector<XXH128_hash_t> of_pieces(pieces_in(bytes.size()));
  for_each_piece(bytes.size(), [&](size_t first, size_t count) {
    of_pieces[first / piece_bytes] = XXH3_128bits(&bytes[first], count);
  });
  return XXH3_128bits(of_pieces.data(), std::span(of_pieces).size_bytes());
}

void check_entries(std::span<const int> map, size_t points) {
  const auto bad = std::ranges::find_if(map, [&](int point) { return static_cast<size_t>(point) >= points; });
  if (bad == map.end()) return;
  extras::fail(CLSTREAM_INVALID_ARGUMENT, "entry {} of the map is {}, outside the grid's 0 to {}", bad - map.begin(),
               *bad, points - 1);
}

}  // namespace

Maps::OnDevice& Maps::find(std::span<const int> map, size_t points) {
  const XXH128_hash_t fingerprint = fingerprint_of(std::as_bytes(map));
  return known_.get({fingerprint.low64, fingerprint.high64, map.size(), points}, [&] {
    check_entries(map, points);
    return OnDevice{Buffer(map, device_), {}};
  });
}

Span<int> Maps::entries_by_point(std::span<const int> map, size_t points) {
  OnDevice& known = find(map, points);
  if (known.entries.size() == 0) {
    known.entries = Buffer<int>(points, device_);
    check(clstream_memory_fill(kernels_.stream.get(), known.entries.data(), 0xff, points * sizeof(int)));
    kernels_.run(kernels_.invert_map, {0, map.size()}, known.points, known.entries);
  }
  return known.entries;
}

}  // namespace clstream::pw
