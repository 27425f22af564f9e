// Turns the words of reproducible sums into numbers.
// Launch: a work-item for every `per_item` sums.
#if REPRODUCIBLE
kernel void grid_join_words(global const void* sums, long per_item, global double* results) {
  global const SumsHead* head = sums;
  global const double* words = (global const double*)(head + 1);
  const long size = head->size, first = get_global_id(0) * per_item;
  for (long i = first; i < min(first + per_item, size); ++i)
    results[i] = (words[i] + (words[size + i] + words[2 * size + i] / SUM_WORD_BASE) / SUM_WORD_BASE) / head->scale;
}
#endif
