// Which arrays a kernel's pointers take, and tables in constant memory.

#include <numeric>

#include "child.hpp"
#include "lent.hpp"

namespace {

template <class Real>
struct Position {
  Real x, y, z;
};
struct Weighted {
  float weight;
  int count;
};
struct Opaque;
enum class Colour : int { red };

// Each kernel writes the size of its element to the first byte.
clstream::Kernel kernel_taking(const std::string& name) {
  static const auto program = clstream::Program::from_source(R"(
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    typedef float real;
    typedef double3 triple;
    typedef global double* doubles;
    typedef uchar byte;
    typedef enum { red, green } Colour;
    typedef struct { double x, y, z; } Position;
    typedef struct { float2 parts[2]; } Pairs;
    typedef struct { float weight; int count; } Weighted;
    typedef double Row[3];
    typedef struct { float table[1 << 26], last; } Huge;
    typedef union { double value; ulong bits; } Word;
    #define TAKING(type) kernel void taking_##type(global type* x) { *(global uchar*)x = (uchar)sizeof(*x); }
    TAKING(float) TAKING(double) TAKING(int) TAKING(uint) TAKING(long) TAKING(half) TAKING(char) TAKING(float3)
    TAKING(double2) TAKING(real) TAKING(triple) TAKING(byte) TAKING(Colour) TAKING(Position) TAKING(Pairs)
    TAKING(Weighted) TAKING(Word) TAKING(Row) TAKING(Huge)
    kernel void taking_void(global void* x) { *(global uchar*)x = 1; }
    kernel void taking_doubles(doubles x) { *(global uchar*)x = 8; }
    kernel void taking_local(local real* tile, global uchar* x) { *tile = 4; *x = *tile; })");
  return program.kernel("taking_" + name);
}

template <class T>
void check_array(const std::string& name, std::initializer_list<std::string> takers,
                 std::initializer_list<std::string> others) {
  const clstream::Buffer<unsigned char> memory(64);
  const auto* const array = reinterpret_cast<const T*>(memory.data());
  for (const bool is_taken : {true, false}) {
    for (const std::string& type : is_taken ? takers : others) {
      INFO(name, " for ", type);
      memory.zero();
      const std::string refusal = refusal_of([&] { kernel_taking(type)(1, array); });
      CHECK_MESSAGE(refusal.empty() == is_taken, refusal);
      CHECK((memory.to_vector()[0] != 0) == is_taken);
    }
  }
}

}  // namespace

CHILD_CASE("types: typedefs and structs") { check_array<float>("float", {"real", "Pairs"}, {"doubles", "Position"}); }

TEST_SUITE_BEGIN("user_kernels");

TEST_CASE("an array reaches only pointers to its own numbers, however they are grouped, or to bytes") {
  check_array<float>("float", {"float", "float3", "real", "Pairs", "Weighted", "Word", "Huge", "char", "void", "byte"},
                     {"double", "int", "double2", "triple", "doubles", "Position", "Row", "Colour", "half"});
  check_array<double>("double", {"double", "double2", "triple", "doubles", "Position", "Row", "Word"},
                      {"float", "long", "real", "Pairs"});
  check_array<std::complex<double>>("complex double", {"double", "double2"}, {"float", "Pairs"});
  check_array<std::complex<float>>("complex float", {"float", "Pairs"}, {"double", "long"});
  check_array<int>("int", {"int", "uint", "Colour"}, {"float", "long", "real"});
  check_array<unsigned>("unsigned", {"int", "uint"}, {"float"});
  check_array<Colour>("an enum", {"Colour", "int"}, {"float"});
  check_array<size_t>("size_t", {"long", "Word"}, {"int", "double"});
  check_array<cl_half>("cl_half", {"half"}, {"float", "int"});
}

TEST_CASE("a struct counts as its numbers if those are alike, and its size must suit") {
  check_array<Position<double>>("three doubles", {"Position", "Row", "double", "char"}, {"float", "triple", "double2"});
  check_array<Position<float>>("three floats", {"float"}, {"float3", "Position", "int", "Weighted"});
  check_array<std::array<float, 4>>("std::array", {"float3", "Pairs"}, {"double2"});
  check_array<std::array<std::complex<float>, 2>>("complex numbers", {"Pairs"}, {"double2"});
  check_array<cl_double3>("cl_double3", {"triple", "double"}, {"float3", "Position"});
  check_array<Weighted>("a mixed struct", {"Weighted", "float", "int"}, {});
}

TEST_CASE("bytes, void and types that are only declared reach any pointer") {
  check_array<std::byte>("std::byte", {"double", "Position"}, {});
  check_array<char>("char", {"float", "triple"}, {});
  check_array<void>("void", {"double", "Weighted"}, {});
  check_array<Opaque>("opaque", {"double"}, {});
}

TEST_CASE("buffers, local memory and C's arrays are held to their types") {
  const clstream::Buffer x(std::vector<float>(2));
  check_mentions(refusal_of([&] { kernel_taking("double")(1, x); }),
                 {"taking_double, argument 1 (x)", "double*", "array of float"});
  check_mentions(refusal_of([&] { kernel_taking("local")(1, clstream::Local<double>{1}, x); }),
                 {"(tile)", "type float", "array of double"});
  const auto from_c = [&](int type) {
    const clstream_argument argument = clstream_argument_array(x.data(), type);
    return clstream_kernel_launch(nullptr, kernel_taking("real").get(), clstream::Grid(1), &argument, 1);
  };
  check_refusal(from_c(CLSTREAM_INT32), {"real*", "array of int32"});
  check_refusal(from_c(77), {"type 77"});
  CHECK(x.to_vector()[0] == 0);
  OK(from_c(CLSTREAM_COMPLEX_FLOAT));
  kernel_taking("local")(1, clstream::Local<float>{1}, x.subspan(0));
  CHECK(std::bit_cast<int>(x.to_vector()[0]) == 4);
}

TEST_CASE("types are also known when the kernel comes from the cache") {
  const TemporaryFolder cache;
  const Environment environment{"CLSTREAM_VERBOSE=2", "CLSTREAM_CACHE_DIR=" + cache.path().string()};
  CHECK(occurrences(run_passing_child("types: typedefs and structs", environment), "built ") == 2);
  CHECK(occurrences(run_passing_child("types: typedefs and structs", environment), "built ") == 0);
}

// Two tables that together fill the device's constant memory, and one that does alone.
TEST_IN_CHILD("tables may fill the constant memory", {}) {
  const cl_ulong limit = LentDevice().limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  const int count = static_cast<int>(std::min<cl_ulong>(limit, 1 << 26) / sizeof(int));
  const auto program = clstream::Program::from_source(R"(
    kernel void one(global int* x, constant int* t, long t_offset, int i) { *x += t[t_offset + i]; }
    kernel void two(global int* x, constant int* t, constant int* u, int i) { *x += t[i] - 2 * u[i]; })");
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const clstream::Buffer table(numbers);
  const clstream::Buffer low(std::span<int>(numbers).first(count / 2));
  const clstream::Buffer high(std::span<int>(numbers).last(count / 2));
  const clstream::Buffer x(std::vector{0, 0});
  program.kernel("one")(1, x, table.subspan(2), count - 3);
  table.zero();
  program.kernel("one")(1, x, table, count - 1);
  CHECK(x.to_vector()[0] == count - 1);
  program.kernel("two")(1, x, high, low, count / 2 - 1);
  CHECK(x.to_vector()[0] == count);
}

TEST_SUITE_END();
