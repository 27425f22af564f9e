#!/usr/bin/env bash
# Builds every kernel with clang for each target that it is meant for, and looks for the instructions that matter.
# Usage: offline_kernels.sh CLANG KERNEL_FOLDER
set -euo pipefail
clang=$1 kernels=$2
x86="--target=x86_64-linux-gnu -march=haswell"
avx512="--target=x86_64-linux-gnu -march=skylake-avx512"
nvptx="--target=nvptx64-nvidia-nvcl -march=sm_80 -Xclang -cl-ext=+cl_khr_int64_base_atomics"
gfx90a="--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib"
gfx906="--target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib"
double="-DREAL=double -DCOMPONENTS=1"
shapes=("-DB_TRANSPOSED=0" "-DM=23 -DN=13 -DK=5 -DB_TRANSPOSED=1")

# Those that the library puts before a file.
declare -A headers=(
  [mma.cl]='batch.h matrix_instructions.h mma_sums.h mma_tile.h' [mma_large.cl]='batch.h matrix_instructions.h mma_sums.h group_run.h'
  [portable.cl]='batch.h element.h group_run.h' [portable_small.cl]='batch.h element.h'
  [mfma.cl]='batch.h group_run.h mfma_instruction.h' [cpu.cl]='batch.h cpu_panel.h'
)
folder="batch"

# build FILE OPTIONS: leaves the assembly in $assembly.
build() {
  what="$1 $2"
  local before=(-include common.h -include clstream/atomics.h)
  [[ $folder != batch ]] || for header in ${headers[$1]:-}; do before+=(-include "$header"); done
  # shellcheck disable=SC2086 # the options are a list
  assembly=$("$clang" -x cl -cl-std=CL1.2 -O2 -Wall -Wno-psabi -Wno-pass-failed -Wno-constant-logical-operand -Werror -S -o - -I"$kernels/$folder" -I"$kernels" "${before[@]}" $2 "$kernels/$folder/$1")
}
expect() { grep -q -- "$1" <<<"$assembly" || { echo "no $1 in $what"; exit 1; }; }
reject() { ! grep -q -- "$1" <<<"$assembly" || { echo "unwanted $1 in $what"; exit 1; }; }
atomics() { echo "-DCLSTREAM_ATOMICS_FP32=CLSTREAM_ATOMICS_$1 -DCLSTREAM_ATOMICS_FP64=CLSTREAM_ATOMICS_$1"; }

for shape in "${shapes[@]}"; do
  mma="$nvptx $double $shape $(atomics PTX) -DTILE_M=3 -DTILE_N=2 -DDEPTH=2 -DWARPS=4"
  build mma.cl "$mma -DPAIRED_TILES=1"
  expect "mma.sync.aligned.m16n8k4"
  expect "red.global.add.f64"
  build mma.cl "$mma -DPAIRED_TILES=0"
  expect "mma.sync.aligned.m8n8k4"
  reject "m16n8k4"
  build mma.cl "$mma -DPAIRED_TILES=1 -DONE_SUM_PER_C=1"
  expect "mma.sync.aligned.m16n8k4"
  build mma.cl "$nvptx -DREAL=double -DCOMPONENTS=2 $shape $(atomics PTX) -DTILE_M=2 -DTILE_N=2 -DDEPTH=1 -DWARPS=4 -DPAIRED_TILES=1"
  expect "mma.sync.aligned.m16n8k4"

  build mfma.cl "$gfx90a $double $shape $(atomics AMD) -DTILES_M=2 -DTILES_N=2 -DDEPTH=2"
  expect "v_mfma_f64_16x16x4"

  for components in 1 2; do
    for real in float:f32:ps:8 double:f64:pd:4; do
      IFS=: read -r name bits packed width <<<"$real"
      type="-DREAL=$name -DCOMPONENTS=$components $shape -DTILE_M=2 -DTILE_N=4 -DDEPTH=4"
      portable="$type -DITEMS_M=8 -DITEMS_N=8"
      build portable.cl "$nvptx $portable $(atomics PTX)"
      expect "red.global.add.$bits"
      build portable.cl "$gfx90a $portable $(atomics AMD)"
      expect "global_atomic_add_$bits"
      build portable.cl "$gfx90a $portable $(atomics AMD) -DONE_SUM_PER_C=1"
      expect "global_atomic_add_$bits"
      build portable.cl "$gfx906 $portable $(atomics CAS)"
      expect "cmpxchg"
      build portable.cl "$x86 $portable $(atomics CAS)"
      expect "cmpxchg"
      build cpu.cl "$x86 $type -DWIDTH=$width -DEDGE=0 -DRUN=1"
      expect "vfmadd...$packed.*ymm"
      build cpu.cl "$avx512 $type -DWIDTH=$((2 * width)) -DEDGE=0 -DRUN=1"
      expect "vfmadd...$packed.*zmm"
    done
  done
done

for transposed in 0 1; do
  fixed="$nvptx $double $(atomics PTX) -DM=23 -DN=43 -DK=13 -DB_TRANSPOSED=$transposed -DTILE_M=2 -DTILE_N=3 -DDEPTH=2"
  build mma_large.cl "$fixed -DWARPS_M=2 -DWARPS_N=2 -DSTAGES=3 -DPAIRED_TILES=1"
  expect "cp.async.ca"
  build portable_small.cl "$fixed -DITEMS=64"
  expect "red.global.add.f64"
done

# The GEMM's files are compiled as one text.
gemm() { folder=gemm build gemm.cl "-include $1 -DTEAMS_M=2 -DTEAMS_N=2 $2"; }
for components in 1 2; do
  gemm "matrix_instructions.h -include tile_mma.h" "$nvptx -DREAL=double -DCOMPONENTS=$components -DPART_M=32 -DPART_N=32 -DSTAGES=3 -DPAIRED_TILES=0"
  expect "mma.sync.aligned.m8n8k4"
  gemm "mfma_instruction.h -include tile_mfma.h" "$gfx90a -DREAL=double -DCOMPONENTS=$components -DPART_M=64 -DPART_N=32 -DSTAGES=2 -DTILES_M=4 -DTILES_N=2"
  expect "v_mfma_f64_16x16x4"
  gemm tile_plain.h "$gfx90a -DREAL=double -DCOMPONENTS=$components -DPART_M=32 -DPART_N=64 -DSTAGES=1 -DTILE_M=4 -DTILE_N=8"
  expect "v_fmac\\?_f64"
done

# So are the dense op's.
for type in "-DCOMPONENTS=1 -DBLOCK=64" "-DCOMPONENTS=2 -DBLOCK=32"; do
  dense="$nvptx -include records.h -include number.h -DLANES=32 $type"
  folder=dense build merges.cl "$dense -include copies.cl -include reflectors.cl"
  expect "fma.rn.f64"
  folder=dense build triangles.cl "$dense"
  expect "factor_block"
done

# And GRID's.
grid() { folder=grid build "$1" "-include records.h $2"; }
for variant in "-DMETHOD=0 -DDEGREE=2" "-DMETHOD=1 -DDEGREE=4" "-DMETHOD=2 -DDEGREE=20"; do
  gpu="-include sums.h -include points.h -include gpu_lines.h -include gpu_collocate.cl -DLANES=double $variant"
  for reproducible in 0 1; do
    grid gpu_integrate.cl "$gfx90a $gpu $(atomics AMD) -DREPRODUCIBLE=$reproducible"
    expect "global_atomic_add_f64"
  done
  grid cpu_points.cl "$avx512 -include points.h -DLANES=double8 $variant"
  expect "vfmadd...pd.*zmm"
  reject "cmpxchg"
done
for reproducible in 0 1; do
  grid join_words.cl "$gfx90a -include sums.h -include pairs.cl $(atomics AMD) -DREPRODUCIBLE=$reproducible"
  expect "global_atomic_add_f64"
done
expect "grid_join_words"

for target in "$x86" "$nvptx" "$gfx90a"; do
  folder=. build atomics_test.cl "$target -DREAL=double $(atomics CAS)"
  expect "contend"
  build group_by_c.cl "$target -DITEMS=256 -DBINS=8191"
  expect "place_records"
  build order_by_c.cl "$target -include group_by_c.cl -DITEMS=256 -DBINS=8191"
  expect "place_records_in_order"
  folder=pw build steps.cl "$target"
  expect "pw_scatter_half"
  build fence.cl "$target"
  expect "fence_entries"
  folder=. build fill.cl "$target"
  expect "fill_bytes"
  for in_local_memory in 0 1; do
    build transpose.cl "$target -DWORD=ulong -DCOMPONENTS=2 -DIN_LOCAL_MEMORY=$in_local_memory"
    expect "transpose_blocks"
  done
  build norms.cl "$target $double -DSUM=double -DITEMS=64"
  expect "squared_norms"
done

ceilings() { folder=cli build ceilings.cl "$1"; }
ceilings "-include matrix_instructions.h $nvptx $double -DWIDTH=1 -DTENSOR_CORES=1 -DPAIRED_TILES=0"
expect "mma.sync.aligned.m8n8k4"
ceilings "-include mfma_instruction.h $gfx90a $double -DWIDTH=1 -DTENSOR_CORES=1 -DTILES_M=4 -DTILES_N=3"
expect "v_mfma_f64_16x16x4"
ceilings "$gfx90a $double -DWIDTH=1 -DTENSOR_CORES=0"
expect "v_fma"

extension="-Dcl_ext_float_atomics -D__opencl_c_ext_fp32_global_atomic_add -D__opencl_c_ext_fp64_global_atomic_add"
for real in float double; do
  folder=. build atomics_test.cl "$gfx90a -cl-std=CL2.0 $extension -DREAL=$real $(atomics EXT)"
  expect "atomic_fetch_add_explicit"
done
