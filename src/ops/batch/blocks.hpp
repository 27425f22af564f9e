// Operations on listed blocks of one array. Offsets count elements from 0, and all pointers are device pointers.
#pragma once

#include "ops/operands.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

// Builds and tests both kernels ahead of their first use.
void build_block_kernels(Device& device, ElementType type);

void transpose_blocks(Stream& stream, ElementType type, int m, int n, void* data, const int* offsets, int count);

void squared_norms(Stream& stream, ElementType type, const void* data, const int* offsets, const int* sizes, int count,
                   float* norms);

}  // namespace clstream::core
