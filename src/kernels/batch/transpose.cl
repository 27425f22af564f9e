// Turns each listed m x n column-major block into its n x m transpose, in place.
// Defines: WORD, an unsigned type as wide as one real; COMPONENTS, the words per element; IN_LOCAL_MEMORY.
// Launch:  Work-groups of any size: with IN_LOCAL_MEMORY one for each block, and else any number.
// Data:    Block t starts offsets[first_offset + t] elements after data[base]; blocks do not overlap.
typedef struct {
  WORD word[COMPONENTS];
} Element;

#define BLOCK_PARAMETERS global WORD *data, long base, global const int *offsets, long first_offset, int m, int n
#define BLOCK(t) ((global Element*)(data + base) + offsets[first_offset + (t)])
#define EACH_ELEMENT(i) for (uint i = get_local_id(0); i < m * n; i += get_local_size(0))

#if IN_LOCAL_MEMORY
// A work-item loads so many elements before it stores one, since memory needs many loads in flight.
#define ROUND 5
#define EACH_OF_ROUND(statement)                     \
  UNROLLED(step, ROUND) {                            \
    const uint i = first + step * get_local_size(0); \
    if (i < m * n)                                   \
      UNROLLED(w, COMPONENTS) statement;             \
  }

// `copy` holds the block with an odd number of rows, so that a row's elements lie in different banks.
kernel void transpose_blocks(BLOCK_PARAMETERS, local Element* copy) {
  global Element* block = BLOCK(get_group_id(0));
  for (uint first = get_local_id(0); first < m * n; first += ROUND * get_local_size(0)) {
    WORD held[ROUND][COMPONENTS];
    EACH_OF_ROUND(held[step][w] = block[i].word[w]);
    EACH_OF_ROUND(copy[m % 2 == 1 ? i : i + i / m].word[w] = held[step][w]);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  EACH_ELEMENT(i) block[i] = copy[i % n * (m | 1) + i / n];
}
#else
// `scratch` holds one block for each work-group.
kernel void transpose_blocks(BLOCK_PARAMETERS, int count, global Element* scratch) {
  global Element* copy = scratch + get_group_id(0) * m * n;
  for (long t = get_group_id(0); t < count; t += get_num_groups(0)) {
    global Element* block = BLOCK(t);
    EACH_ELEMENT(i) copy[i] = block[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    EACH_ELEMENT(i) block[i] = copy[i % n * m + i / n];
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
#endif
