// The steps of Bluestein's method around its two transforms of a longer line. It follows access.cl.
// Defines: PADDED, the longer length; INTERLEAVED.
// Launch:  a work-item for each point of a longer set, and one for each set in the third dimension.

#define PADDED_POINTS (PADDED * LINES)

static inline Point times(Point a, Point b) { return (Point)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

static inline uint place_in_line(uint i) { return INTERLEAVED ? i / LINES : i % PADDED; }
static inline uint unpadded(uint i) { return INTERLEAVED ? i : i / PADDED * LENGTH + i % PADDED; }
static inline ulong own_element(void) { return get_group_id(2) * (ulong)PADDED_POINTS + get_global_id(0); }

kernel void chirp_and_pad(ARRAYS, global const Point* chirp, global Point* longer) {
  const uint i = get_global_id(0), j = place_in_line(i);
  if (i < PADDED_POINTS) longer[own_element()] = j < LENGTH ? times(LOAD(unpadded(i)), chirp[j]) : (Point)0;
}

kernel void convolve(global const Point* filter, global Point* longer) {
  const uint i = get_global_id(0);
  if (i < PADDED_POINTS) longer[own_element()] = times(longer[own_element()], filter[place_in_line(i)]);
}

kernel void chirp_and_crop(ARRAYS, global const Point* chirp, global const Point* longer) {
  const uint i = get_global_id(0), k = place_in_line(i);
  if (i < PADDED_POINTS && k < LENGTH) STORE(unpadded(i), times(longer[own_element()], chirp[k]));
}
