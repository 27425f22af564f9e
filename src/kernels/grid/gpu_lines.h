// What both kernels for GPUs share. Each work-item of a team has one line of points at a time.

#define TEAM (TILE_X * TILE_Y)

// Those from `first` to before `end`, among the lowest `count`.
INLINE uint bits_from(int first, int end, int count) {
  return ((1u << clamp(end, 0, count)) - 1) & ~0u << clamp(first, 0, count);
}

// The points of chord_of. In a stepped sphere the root is a whole number, so one in single precision, and a test of its
// square, take half the instructions.
INLINE Extent points_of_line(const Lines* lines, const Sphere* sphere, double x, double b, Distance distance) {
  if (!is_stepped(sphere)) {
    const Chord chord = round_chord(lines, sphere, distance);
    return (Extent){convert_int_rtp(chord.low), convert_int_rtn(chord.high)};
  }
  const Allowance allowance = stepped_allowance(lines, sphere, x, b);
  const double square = allowance.room * lines->cc_inverse;
  const int nearest = (int)(sqrt(fmax((float)square, 0.01f)) + 0.5f);
  const double needed = nearest > 0 ? nearest - allowance.tolerance : 0;
  const int steps = needed * needed > square ? nearest - 1 : nearest;
  return (Extent){-steps, steps + 1};
}
