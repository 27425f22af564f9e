// One column of the reduction to tridiagonal form, in three launches. The reflector I - tau v v^H of column c turns the
// matrix below and right of it into A - v w^H - w v^H. Within a panel that update is put off, and made up for on the
// fly. Data: a        n x n without gaps, with both triangles, and elements of at most 1 at first. Column c ends up as
// v.
//       panel    columns of n: the pairs (v, w) of the panel's `done` earlier reflectors, and from SWAPPED on (w, v);
//                then the column to be reflected, the latest w before its last correction, and the products below.
//       shares   each group's share of that correction.

#define SWAPPED (2 * DENSE_PANEL)
#define COLUMN (4 * DENSE_PANEL)
#define DRAFT (COLUMN + 1)
#define PRODUCTS (COLUMN + 2)

INLINE double sum_in_group(local double* terms, double own) {
  terms[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  double sum = 0;
  for (int i = 0; i < DENSE_GROUP; ++i) sum += terms[i];
  return sum;
}

// The first `count` elements of a row of the panel, times the factors. Those are 0 up to the end of a burst.
INLINE number row_times(global const number* row, long n, int count, local const number* factors) {
  number sum = 0;
  ROLLED(int first = 0; first < count; first += 2 * BURST) {
    number elements[2 * BURST];
    UNROLLED(i, 2 * BURST) elements[i] = row[min(first + i, count - 1) * n];
    UNROLLED(i, 2 * BURST) sum += times(elements[i], factors[first + i]);
  }
  return sum;
}

// Finishes the latest w, and brings column c up to date.
// Launch: a work-item for each row.
kernel WHOLE_GROUP MANY_REGISTERS void update_column(global const number* a, global number* panel,
                                                     global const double* shares, global double* diagonal, long n,
                                                     int c, int done) {
  local number in_row_c[DENSE_GROUP];
  local double terms[DENSE_GROUP];
  const int item = get_local_id(0), last = 2 * done - 2;
  const long row = get_global_id(0);
  number x = row < n ? a[c * n + row] : from_real(0);
  in_row_c[item] = item < last ? conjugated(panel[(item ^ 1) * n + c]) : from_real(0);
  double own = 0;
  for (int i = item; done > 0 && i < get_num_groups(0); i += DENSE_GROUP) own += shares[i];
  const double correction = sum_in_group(terms, own);
  if (row < c || row >= n) return;
  if (done > 0) {
    const number v = panel[last * n + row], v_at_c = panel[last * n + c];
    const number w = panel[DRAFT * n + row] + correction * v, w_at_c = panel[DRAFT * n + c] + correction * v_at_c;
    x -= row_times(panel + row, n, last, in_row_c) + times(v, conjugated(w_at_c)) + times(w, conjugated(v_at_c));
    panel[(last + 1) * n + row] = panel[(SWAPPED + last) * n + row] = w;
  }
  panel[COLUMN * n + row] = x;
  if (row == c) diagonal[c] = real_part(x);
}

// The products of that column, from row c + 2 on, with itself, with the panel's pairs and with the matrix's columns
// past c, in this order. They differ from those of v only by a factor and one term. Nearly all the time goes here.
// Launch: LANES work-items for each product.
kernel WHOLE_GROUP MANY_REGISTERS void multiply_column(global const number* restrict a, global number* panel, long n,
                                                       int c, int done) {
  local number of_lanes[DENSE_GROUP];
  const long product = get_global_id(0) / LANES, column = c + product - 2 * done;
  const int lane = get_local_id(0) % LANES;
  global const number* x = panel + COLUMN * n;
  global const number* other = product == 0 ? x : (column <= c ? panel + (product - 1) * n : a + column * n);
  const int end = column < n ? n : 0;
  number sum = 0;
  ROLLED(int first = c + 2 + lane; first < end; first += BURST * LANES) {
    number elements[BURST], factors[BURST];
    UNROLLED(i, BURST) {
      const int row = min(first + i * LANES, end - 1);
      elements[i] = other[row], factors[i] = x[row];
    }
    UNROLLED(i, BURST)
      if (first + i * LANES < end) sum += times(conjugated(elements[i]), factors[i]);
  }
  sum = sum_of_lanes(of_lanes, sum);
  if (lane == 0 && column < n) panel[PRODUCTS * n + product] = sum;
}

// v is `lead` in row c + 1, and below that `scale` times the column.
typedef struct {
  double lead, beta;
  number scale, tau;
} Reflector;

// A column whose squares would underflow is far below the matrix's rounding, and gets a v of 0.
INLINE Reflector reflector_for(number head, double squares_below) {
  const double squares = squared(head) + squares_below, beta = -copysign(sqrt(squares), real_part(head));
  const Reflector none = {0, 0, from_real(0), from_real(1)};
  const Reflector some = {1, beta, reciprocal(head - from_real(beta)), (from_real(beta) - head) / beta};
  return squares < 1e-200 ? none : some;
}

// Stores v, and w but for its last correction.
// Launch: a work-item for each row.
kernel WHOLE_GROUP MANY_REGISTERS void reflect_column(global number* a, global number* panel, global double* shares,
                                                      global double* off_diagonal, global number* inverse_taus, long n,
                                                      int c, int done) {
  local number with_pairs[DENSE_GROUP];
  local double terms[DENSE_GROUP];
  global const number* products = panel + PRODUCTS * n;
  const Reflector h = reflector_for(panel[COLUMN * n + c + 1], real_part(products[0]));
  const long row = get_global_id(0), item = get_local_id(0);
  with_pairs[item ^ 1] = item < 2 * done
                             ? h.lead * conjugated(panel[item * n + c + 1]) + times(h.scale, products[1 + item])
                             : from_real(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  number v = 0, w = 0;
  if (row > c && row < n) {
    v = row == c + 1 ? from_real(h.lead) : times(h.scale, panel[COLUMN * n + row]);
    w = h.lead * a[(c + 1) * n + row] + times(h.scale, products[2 * done + row - c]);
    w -= row_times(panel + row, n, 2 * done, with_pairs);
    panel[DRAFT * n + row] = w = times(h.tau, w);
    panel[2 * done * n + row] = panel[(SWAPPED + 2 * done + 1) * n + row] = v;
  }
  if (row < n) a[c * n + row] = v;
  if (row == c) off_diagonal[c] = h.beta, inverse_taus[c] = reciprocal(h.tau);
  const double share = sum_in_group(terms, -real_part(times(h.tau, times(conjugated(w), v))) / 2);
  if (item == 0) shares[get_group_id(0)] = share;
}
