// Sets the bytes from `begin` to `end` of a buffer to one value.
// Launch:  a work-group for each `group_bytes` (a multiple of 16), counted from the multiple of 16 at or below `begin`.
kernel void fill_bytes(global uchar* buffer, ulong begin, ulong end, ulong group_bytes, uchar value) {
  const ulong first = begin / 16 * 16 + get_group_id(0) * group_bytes, stop = min(first + group_bytes, end);
  for (ulong at = first + 16 * get_local_id(0); at < stop; at += 16 * get_local_size(0)) {
    if (at >= begin && at + 16 <= end) {
      *(global uint4*)(buffer + at) = value * 0x01010101U;
    } else {
      for (ulong edge = max(at, begin); edge < min(at + 16, end); ++edge) buffer[edge] = value;
    }
  }
}
