// Reduces a vector in one launch, and in an order that only its length and the launch decide.
// Defines: those of reductions.h.
// Data:    `counters` are 0 before and after. The first is a ticket, and then come the words of each group's state.
//          The last group to end merges them. It sees them all, as only atomics have touched them.

#define WORDS (int)(sizeof(State) / sizeof(int))

// Several let a CPU use its vectors. Intel's GPUs have no registers for them.
#ifdef CLSTREAM_LARGE_REGISTER_FILE
#define STATES 1
#else
#define STATES ROUND
#endif

typedef union {
  State state;
  int words[WORDS];
} Words;

// Of `scale` times x.
INLINE State state_of_span(Walk walk, real scale, global const real* x, long x_stride, global const real* y,
                           long y_stride) {
  State states[STATES];
  UNROLLED(i, STATES) states[i] = nothing();
  long first = first_of(walk);
  const long end = end_of(walk);
  for (; is_whole_round(first, end); first += ROUND * ITEMS) {
    Number xs[ROUND];
    UNROLLED(i, ROUND) xs[i] = scale * LOAD(ELEMENT(x, x_stride, first + i * ITEMS));
    UNROLLED(i, ROUND)
      states[i % STATES] =
          with_element(states[i % STATES], xs[i], ELEMENT(y, y_stride, first + i * ITEMS), first + i * ITEMS);
  }
  ROLLED(; first < end; first += ITEMS) {
    states[0] = with_element(states[0], scale * LOAD(ELEMENT(x, x_stride, first)), ELEMENT(y, y_stride, first), first);
  }
  UNROLLED(i, STATES - 1) states[0] = merged(states[0], states[i + 1]);
  return states[0];
}

#ifdef NORM
INLINE State rescaled_if_extreme(State state, Walk walk, global const real* x) {
  const bool is_huge = state.usual >= HUGE * HUGE;
  if (!is_huge && !(state.usual <= TINY * TINY)) return state;
  const real sum = state_of_span(walk, is_huge ? DOWN : UP, x, walk.x_stride, x, walk.x_stride).usual;
  return (State){is_huge ? 0 : sum, 0, is_huge ? sum : 0};
}
#endif

// For the first work-item.
INLINE State state_of_group(State own, local State* states) {
  states[ITEM] = own;
  for (int distance = ITEMS / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < distance) states[ITEM] = own = merged(own, states[ITEM + distance]);
  }
  return own;
}

// Returns whether this group is the last. The ticket depends on the exchanges, which return 0, and so follows them.
INLINE bool hand_in(State state, volatile global int* counters) {
  const Words own = {state};
  int before = 0;
  UNROLLED(i, WORDS) before |= atomic_xchg(counters + 1 + get_group_id(0) * WORDS + i, own.words[i]);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  return atomic_add(counters, 1 + before) == get_num_groups(0) - 1;
}

INLINE State collect(volatile global int* counters) {
  State state = nothing();
  for (int group = ITEM; group < get_num_groups(0); group += ITEMS) {
    Words theirs;
    UNROLLED(i, WORDS) theirs.words[i] = atomic_xchg(counters + 1 + group * WORDS + i, 0);
    state = merged(state, theirs.state);
  }
  return state;
}

GROUPED MANY_REGISTERS void vector_reduce(Walk walk, global const real* x, global const real* y,
                                          volatile global int* counters, global real* result, long result_at,
                                          global long* index, long index_at) {
  local State states[ITEMS];
  local int is_last[1];
  x += walk.x, y += walk.y;
  State state = walk.x_stride == 1 && walk.y_stride == 1 ? state_of_span(walk, 1, x, 1, y, 1)
                                                         : state_of_span(walk, 1, x, walk.x_stride, y, walk.y_stride);
#ifdef NORM
  state = rescaled_if_extreme(state, walk, x);
#endif
  state = state_of_group(state, states);
  if (ITEM == 0) is_last[0] = hand_in(state, counters);
  barrier(CLK_LOCAL_MEM_FENCE);
  // The others go through the motions, because PoCL miscompiles barriers after a conditional return.
  state = state_of_group(is_last[0] ? collect(counters) : nothing(), states);
  if (ITEM != 0 || !is_last[0]) return;
  atomic_xchg(counters, 0);
  store_result(state, result + result_at, index_at >= 0 ? index + index_at : 0);
}
