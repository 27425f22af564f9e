// How the kernels for vectors walk over them.
// Defines: REAL; COMPONENTS (2 for complex numbers, else 1); ITEMS per work-group;
//          ROUND  the elements that a work-item loads before it uses one
// Launch:  a work-group for each `span` elements, which is a multiple of ITEMS ROUND.

#if COMPONENTS == 1
typedef real Number;
#define ONE (Number)1
#define LOAD(at) (*(at))
#define STORE(value, at) (*(at) = (value))
INLINE bool is_zero(Number x) { return x == 0; }
INLINE Number product(Number x, Number y) { return x * y; }
#else
typedef real2 Number;
#define ONE (Number)(1, 0)
#define LOAD(at) vload2(0, at)
#define STORE(value, at) vstore2(value, 0, at)
INLINE bool is_zero(Number x) { return x.x == 0 && x.y == 0; }
INLINE Number product(Number x, Number y) { return (Number)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x); }
#endif

// Matches Walk in vectors/walk.hpp. Places count reals from the start of a buffer, and strides elements.
typedef struct {
  long count, span;
  long x, x_stride, y, y_stride;
} Walk;

#define ITEM ((int)get_local_id(0))
#define GROUPED kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
#define ELEMENT(vector, stride, index) ((vector) + (index) * (stride)*COMPONENTS)

INLINE long first_of(Walk walk) { return get_group_id(0) * walk.span + ITEM; }
INLINE long end_of(Walk walk) { return min((long)(get_group_id(0) + 1) * walk.span, walk.count); }
INLINE bool is_whole_round(long first, long end) { return first + (ROUND - 1) * ITEMS < end; }
