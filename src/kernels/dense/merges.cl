// All merges of one level of divide and conquer, for a real tridiagonal matrix of order n. See Slot in records.h.
// Data:   Matrices are n x n without gaps, and only the merges' blocks on their diagonals are used.
//         A root is kept as the nearer pole and an offset, since their sum would round its distance from that away.
// Launch: a work-item for each slot, unless a kernel says otherwise.

INLINE double pole_less_root(double pole, double2 root) { return (pole - root.x) - root.y; }

// It rises from one pole to the next. The lanes share its terms.
INLINE double secular(global const struct Slot* slots, struct Slot own, double2 at, local number* of_lanes) {
  double sum = 0;
#pragma unroll 4
  for (int i = own.begin + get_local_id(0) % LANES; i < own.kept_end; i += LANES)
    sum += slots[i].weight * (slots[i].weight / pole_less_root(slots[i].pole, at));
  return 1 / own.coupling + real_part(sum_of_lanes(of_lanes, from_real(sum)));
}

// Bisects the bits of the offset, which ends at the last one however small it is.
// Launch: LANES work-items for each slot.
kernel WHOLE_GROUP MANY_REGISTERS void find_roots(global const struct Slot* slots, global double2* roots, int n) {
  local number of_lanes[DENSE_GROUP];
  const int j = get_global_id(0) / LANES;
  struct Slot own = slots[min(j, n - 1)];
  const bool is_kept = j < own.kept_end, is_last = j + 1 >= own.kept_end;
  if (!is_kept) own.kept_end = own.begin;
  const double next_pole = slots[min(j + 1, n - 1)].pole;
  const double reach = is_last ? 2 * own.coupling : (next_pole - own.pole) / 2;
  const bool is_near_own = secular(slots, own, (double2)(own.pole, reach), of_lanes) >= 0 || is_last;
  const double pole = is_near_own ? own.pole : next_pole, direction = is_near_own ? 1 : -1;
  long before = 0, past = as_long(reach);
  ROLLED(int bit = 0; bit < 63; ++bit) {
    const long middle = past - (past - before) / 2;
    const bool is_before =
        direction * secular(slots, own, (double2)(pole, direction * as_double(middle)), of_lanes) < 0;
    before = is_before && middle < past ? middle : before;
    past = is_before ? past : middle;
  }
  if (j < n && get_local_id(0) % LANES == 0) roots[j] = (double2)(pole, is_kept ? direction * as_double(past) : 0);
}

// The weights for which those roots are exact, up to a factor. They make the eigenvectors orthogonal (Gu and
// Eisenstat).
kernel void fit_weights(global const struct Slot* slots, global const double2* roots, global double* weights, int n) {
  const int i = get_global_id(0);
  if (i >= n || i >= slots[i].kept_end) return;
  const struct Slot own = slots[i];
  double product = 1;
  for (int j = own.begin; j < own.kept_end; ++j)
    product *= pole_less_root(own.pole, roots[j]) / (j == i ? 1 : own.pole - slots[j].pole);
  weights[i] = copysign(sqrt(fabs(product)), own.weight);
}

// Row j of `mixing` says how the new eigenvector j is made of the parts' ones. The deflation's rotations are folded in.
kernel void form_mixing(global const struct Slot* slots, global const double2* roots, global const double* weights,
                        global double* mixing, long n) {
  const int j = get_global_id(0);
  if (j >= n) return;
  const struct Slot own = slots[j];
  const double2 root = roots[j];
  const int kept_end = j < own.kept_end ? own.kept_end : own.begin;
  double squares = 0;
  for (int i = own.begin; i < kept_end; ++i) {
    const double element = weights[i] / pole_less_root(slots[i].pole, root);
    squares += element * element;
  }
  const double norm = sqrt(squares);
  mixing += j;
  for (int i = own.begin; i < own.end; ++i)
    mixing[slots[i].column * n] = i < kept_end ? weights[i] / pole_less_root(slots[i].pole, root) / norm : i == j;
  for (int i = own.end - 1; i >= own.kept_end; --i) {
    const struct Slot turn = slots[i];
    if (turn.partner < 0) continue;
    const double one = mixing[turn.column * n], other = mixing[turn.partner * n];
    mixing[turn.column * n] = turn.cosine * one - turn.sine * other;
    mixing[turn.partner * n] = turn.sine * one + turn.cosine * other;
  }
}

// For merges that are too many and too small for a GEMM each. The eigenvector of a single element is not stored.
// Launch: a work-item for each row of the widest merge in dimension 0, and for each slot in dimension 1.
kernel void mix_small(global const struct Slot* slots, global const double* parts, global const double* mixing,
                      global double* merged, long n) {
  const int j = get_global_id(1);
  if (j >= n) return;
  const struct Slot own = slots[j];
  const int row = own.begin + get_global_id(0);
  if (row >= own.end) return;
  const int first = row < own.middle ? own.begin : own.middle, end = row < own.middle ? own.middle : own.end;
  double sum = 0;
  for (int k = first; k < end; ++k) sum += (end - first > 1 ? parts[k * n + row] : 1) * mixing[k * n + j];
  merged[j * n + row] = sum;
}

kernel void read_ends(global const struct Slot* slots, global const double2* roots, global const double* merged,
                      global struct Ends* ends, long n) {
  const int j = get_global_id(0);
  if (j >= n) return;
  const struct Ends own = {roots[j].x + roots[j].y, merged[j * n + slots[j].begin], merged[j * n + slots[j].end - 1]};
  ends[j] = own;
}

// Launch: a work-item for each row in dimension 0, and for each of the `count` columns in dimension 1.
kernel void place_vectors(global number* to, long offset, long ld, global const double* merged,
                          global const int* columns, long n, int count) {
  const long row = get_global_id(0), j = get_global_id(1);
  if (row < n && j < count) to[offset + j * ld + row] = from_real(merged[columns[j] * n + row]);
}
