#include "offload/pw/maps.hpp"

#include <xxhash.h>

#include <utility>

namespace clstream::core::pw {
namespace {

XXH128_hash_t fingerprint_of(std::span<const std::byte> bytes) {
  std::vector<XXH128_hash_t> of_pieces(ceil_div(bytes.size(), piece_bytes));
  for_each_in_openmp(of_pieces.size(), [&](size_t i) {
    of_pieces[i] = XXH3_128bits(&bytes[i * piece_bytes], std::min(piece_bytes, bytes.size() - i * piece_bytes));
  });
  return XXH3_128bits(of_pieces.data(), std::span(of_pieces).size_bytes());
}

void check_entries(std::span<const int> map, size_t points) {
  const auto bad =
      std::ranges::find_if(map, [&](int point) { return point < 0 || std::cmp_greater_equal(point, points); });
  if (bad == map.end()) return;
  fail(CLSTREAM_INVALID_ARGUMENT, "entry {} of the map is {}, outside the grid's 0 to {}", bad - map.begin(), *bad,
       points - 1);
}

}  // namespace

Maps::OnDevice& Maps::find(std::span<const int> map, size_t points) {
  const XXH128_hash_t fingerprint = fingerprint_of(std::as_bytes(map));
  return known_.get({fingerprint.low64, fingerprint.high64, map.size(), points}, [&] {
    check_entries(map, points);
    return OnDevice{Buffer(map, kernels_.stream.device()), {}};
  });
}

Span<int> Maps::entries_by_point(std::span<const int> map, size_t points) {
  OnDevice& known = find(map, points);
  if (known.entries.size() == 0) {
    known.entries = Buffer<int>(points, kernels_.stream.device());
    fill(kernels_.stream, known.entries.data(), 0xff, points * sizeof(int));
    kernels_.run(kernels_.invert_map, {0, map.size()}, known.points, known.entries);
  }
  return known.entries;
}

}  // namespace clstream::core::pw
