// Turns each listed m x n column-major block into its n x m transpose, in place.
// Defines: WORD, an unsigned type as wide as one real; COMPONENTS, the words per element.
// Launch:  any number of work-groups of any size; each takes every so-manyth block.
// Data:    Block t starts offsets[first_offset + t] elements after data[base]; blocks do not overlap.
//          `scratch` holds one block for each work-group. Local memory would be too small for large blocks.
typedef struct {
  WORD word[COMPONENTS];
} Element;

kernel void transpose_blocks(global WORD* data, long base, global const int* offsets, long first_offset, int count,
                             int m, int n, global Element* scratch) {
  const int elements = m * n;
  global Element* copy = scratch + get_group_id(0) * elements;
  for (long t = get_group_id(0); t < count; t += get_num_groups(0)) {
    global Element* block = (global Element*)(data + base) + offsets[first_offset + t];
    for (int i = get_local_id(0); i < elements; i += get_local_size(0)) copy[i] = block[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < elements; i += get_local_size(0)) block[i] = copy[i % n * m + i / n];
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
