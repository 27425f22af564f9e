// Users' own kernels and the timeline, through the C++ header.

#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "child.hpp"
#include "lent.hpp"

namespace {

constexpr const char* user_source = R"(
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  #include <clstream/atomics.h>
  typedef double real;
  typedef struct { int count; float weight; short tag; } Record;
  kernel void scale(real factor, global real* x, long x_offset) { x += x_offset; x[get_global_id(0)] *= factor; }
  kernel void tag(global Record* r, long r_offset, Record value, uchar extra) { r[r_offset] = value; r[r_offset].tag += extra; }
  kernel void sum(int n, global const double* x, global double* total, global float* count, local double* copy) {
    copy[get_local_id(0)] = get_global_id(0) < n ? x[get_global_id(0)] : 0;
    clstream_atomic_add_double(total, copy[get_local_id(0)]);
    if (count) clstream_atomic_add_float(count, 1);
  }
  kernel void place(global int* grid) { grid[get_global_id(0) + 3 * get_global_id(1) + 6 * get_global_id(2)] += 1; })";

struct Record {
  int count;
  float weight;
  short tag;
};

clstream::Kernel user_kernel(const std::string& name) {
  return clstream::Program::from_source(user_source).kernel(name);
}

template <class Call>
void check_throws(const Call& call, std::initializer_list<std::string> parts) {
  try {
    call();
    FAIL("nothing was thrown; expected: ", *parts.begin());
  } catch (const clstream::Error& error) {
    check_mentions(error.what(), parts);
  }
}

int value_from(const clstream::Program& program) {
  const clstream::Buffer<int> value(1);
  program.kernel("get")(1, value);
  return value.to_vector()[0];
}

}  // namespace

CHILD_CASE("wrong arguments") {
  const std::vector ones(8, 1.0);
  const clstream::Buffer x(ones);
  const auto scale = user_kernel("scale");
  const auto sum = user_kernel("sum");
  const clstream::Local<double> local{4};
  check_throws([&] { scale(8, 2.0); }, {"kernel scale takes 2 arguments (factor, x), but got 1"});
  check_throws([&] { scale(8, 2.0F, x); }, {"scale, argument 1 (factor)", "8 bytes", "4 bytes"});
  check_throws([&] { scale(8, 2L, x); }, {"(factor)", "integer"});
  check_throws([&] { scale(8, 2.0, 3.0); }, {"argument 2 (x)", "floating-point"});
  check_throws([&] { scale(8, 2.0, ones.data()); }, {"(x)", "not a device pointer"});
  check_throws([&] { scale(1, 2.0, reinterpret_cast<char*>(x.data()) + 4); }, {"(x)", "no whole number of elements"});
  check_throws([&] { sum({4, 4}, 4, x.subspan(1), x, nullptr, local); }, {"sum, argument 2 (x)", "long x_offset"});
  check_throws([&] { sum({4, 4}, 4, x, x, nullptr, x); }, {"(copy)", "local"});
  check_throws([&] { sum({4, 4}, 4, x, x, nullptr, clstream::Local<char>{1 << 30}); }, {"(copy)", "exceed"});
  check_throws([&] { scale({8, 1 << 20}, 2.0, x); }, {"scale", "groups of 1048576"});
  check_throws([&] { user_kernel("tag")(1, static_cast<void*>(x.data()), 1L, 'a'); },
               {"(value)", "Record of 12 bytes"});
  check_throws([] { user_kernel("scael"); }, {"\"scael\"", "place, scale, sum, tag"});
  CHECK(x.to_vector() == ones);
}

CHILD_CASE("kernels without parameters") {
  const auto program = clstream::Program::from_source(
      "kernel void idle() {} kernel void lazy(void) {} kernel void get(global int* x) { *x = 7; }");
  program.kernel("idle")(1);
  check_throws([&] { program.kernel("lazy")(1, 5); }, {"takes 0 arguments"});
  CHECK(value_from(program) == 7);
}

CHILD_CASE("a job for the timeline") {
  const clstream::Stream stream("a \"quoted\\\" name\n\xff");
  const clstream::Buffer<double> x(4096);
  x.zero(stream);
  x.subspan(0, 10).copy_from(x.subspan(10, 10), stream);
  clstream::Batch<double>{x, x, x.subspan(100)}.multiply(2, 3, 4, std::vector<clstream_offsets>(5), stream);
  for (int i = 0; i < 10'000; ++i) x.subspan(0, 1).zero(stream);
  stream.sync();
  user_kernel("scale")(8, 2.0, x);
  CHECK(x.to_vector()[0] == 0);
}

TEST_SUITE_BEGIN("user_kernels");

TEST_CASE("a pointer inside an allocation works at any element offset, from any thread") {
  const clstream::Buffer x(std::vector(40, 1.0));
  in_threads(8, [&](int t) {
    const clstream::Stream stream;
    user_kernel("scale").launch(stream, 3, t + 2.0, x.subspan(5 * t + 1));
    stream.sync();
  });
  std::vector<double> expected;
  for (int t = 0; t < 8; ++t) expected.insert(expected.end(), {1, t + 2.0, t + 2.0, t + 2.0, 1});
  CHECK(x.to_vector() == expected);

  const clstream::Buffer records(std::vector<Record>(3));
  user_kernel("tag")(1, records.subspan(2), Record{7, 0.5F, 20}, static_cast<unsigned char>(200));
  const auto [count, weight, tag] = records.to_vector()[2];
  CHECK(std::tuple(count, weight, tag) == std::tuple(7, 0.5F, 220));
}

TEST_CASE("grids are exact without a group size, and rounded up with one") {
  const clstream::Buffer grid(std::vector(25, 0));
  user_kernel("place")(clstream_grid{{3, 2, 4}, {}}, grid);
  user_kernel("place")(0, grid);
  std::vector expected(24, 1);
  expected.push_back(0);
  CHECK(grid.to_vector() == expected);

  std::vector<double> values(1000);
  std::iota(values.begin(), values.end(), 1);
  const clstream::Buffer total(std::vector{0.0});
  const clstream::Buffer count(std::vector{0.0F});
  user_kernel("sum")({1000, 64}, 1000, clstream::Buffer(values), total, count, clstream::Local<double>{64});
  CHECK(total.to_vector()[0] == 500'500);
  CHECK(count.to_vector()[0] == 1024);
}

TEST_CASE("wrong arguments are named, also when the kernel comes from the cache") {
  const TemporaryFolder cache;
  const Environment environment{"CLSTREAM_VERBOSE=2", "CLSTREAM_CACHE_DIR=" + cache.path().string()};
  check_mentions(run_passing_child("wrong arguments", environment), {"built <source>"});
  CHECK(occurrences(run_passing_child("wrong arguments", environment), "built ") == 0);
}

TEST_CASE("defines and folders stay text, and a changed include is noticed") {
  const TemporaryFolder folder;
  const auto headers = folder.path() / "my \"own\" -DX=1 headers";
  create_directory(headers);
  write_file(folder.path() / "main.cl",
             "\xEF\xBB\xBF#include \"beside.h\"\r\n/*\r\n#include \"beside.h\"\r\n*/\r\n#if 0\r\n#include "
             "<absent.h>\r\n#endif\r\n"
             "  #  include <far.h> /* twice\r\n */\r\nkernel void get(global int* x) { *x = SUM + FLAG + far(); }");
  write_file(folder.path() / "beside.h", "/* a comment */\n#include <far.h>\n");
  const clstream::BuildOptions options{{"SUM = (10 + sizeof(\"a -w\"))", "FLAG"}, {headers}};
  for (const int far : {100, 200}) {
    write_file(headers / "far.h",
               "#pragma once\n#include \"far.h\"\nint far(void) { return " + std::to_string(far) + "; }");
    CHECK(value_from(clstream::Program::from_file(folder.path() / "main.cl", options)) == far + 16);
  }
  check_throws([] { clstream::Program::from_source("", {{"A=1\nkernel"}}); }, {"one line"});
  check_throws([] { clstream::Program::from_source("", {{"-cl-fast-relaxed-math"}}); }, {"neither NAME"});
  check_throws([] { clstream::Program::from_file("/no/such.cl"); }, {"/no/such.cl", "No such"});
}

TEST_CASE("a failed build points into the user's own files") {
  const TemporaryFolder folder;
  write_file(folder.path() / "inner.h", "\n\nint f(void) { return first_typo; }\n");
  write_file(folder.path() / "outer.cl",
             "#include \"inner.h\"\n#if 0\n#include \"inner.h\"\n#endif\nkernel void k() { second_typo; }\n");
  check_throws(
      [&] {
        clstream::Program::from_file(folder.path() / "outer.cl", {{"A", "B"}});
      },
      {"inner.h:3", "first_typo", "outer.cl:5", "second_typo"});
  check_throws([] { clstream::Program::from_source("\n#include \"lost.h\""); }, {"<source>:2", "lost.h", "not found"});
}

TEST_CASE("a kernel without parameters builds, also on a driver that cannot describe it") {
  run_passing_child("kernels without parameters");
  const TemporaryFolder cache;
  const Environment nvidia = posing_as("sm_70", {"CLSTREAM_VERBOSE=2", "CLSTREAM_CACHE_DIR=" + cache.path().string()});
  check_mentions(run_passing_child("kernels without parameters", nvidia), {"built <source> in"});
  CHECK(occurrences(run_passing_child("kernels without parameters", nvidia), "built ") == 0);
}

TEST_CASE("a launch that the device has no room for is refused") {
  const clstream::Buffer x(std::vector(1, 0));
  check_throws([&] { user_kernel("place")({size_t{1} << 32, 1}, x); }, {"place", "2^32 groups"});
  check_throws([&] { user_kernel("place")(clstream_grid{{1 << 17, 1 << 16}, {2, 1}}, x); }, {"131072x65536"});
  const auto with_tile = [](int bytes) {
    return clstream::Program::from_source(R"(kernel void k(global int* x, local char* more) {
        volatile local char tile[BYTES];
        tile[x[0]] = more[0];
        x[0] = tile[BYTES - 1 - x[0]]; })",
                                          {{"BYTES=" + std::to_string(bytes)}})
        .kernel("k");
  };
  const cl_ulong limit = LentDevice().limit(CL_DEVICE_LOCAL_MEM_SIZE);
  check_throws([&] { with_tile(4096)(1, x, clstream::Local<char>{limit - 100}); }, {"(more)", "local memory"});
  // NVIDIA's compiler refuses it itself, in words of its own.
  check_throws([&] { with_tile(1 << 28)(1, x, clstream::Local<char>{1}); },
               {device_info().is_gpu != 0 ? "k" : "declares 268435456 bytes of local"});
}

TEST_CASE("buffers move, spans check their bounds, and events measure time") {
  clstream::Buffer first(std::vector{1, 2, 3});
  clstream::Buffer<int> second = std::move(first);
  first = clstream::Buffer<int>(2);
  first.copy_from(second.subspan(1));
  const clstream::Pinned<int> host(2);
  first.download(host);
  clstream::StreamView().sync();
  CHECK(host[1] == 3);
  check_throws([&] { static_cast<void>(second.subspan(2, 2)); }, {"overrun"});
  check_throws([&] { second.upload(host); }, {"3 and 2"});

  const SlowWork work;
  const clstream::Stream timed("timed", CLSTREAM_STREAM_TIMED);
  const clstream::Event start;
  const clstream::Event end;
  start.record(timed);
  work.queue(timed.get());
  end.record(timed);
  CHECK(end.seconds_since(start) > 0);
  CHECK(start.seconds_since(end) < 0);
  end.record(clstream::Stream());
  check_throws([&] { static_cast<void>(end.seconds_since(start)); }, {"CLSTREAM_STREAM_TIMED"});
}

TEST_CASE("the timeline has a track for each stream and a span for each command, in a file for each rank") {
  const TemporaryFolder folder;
  run_passing_child("a job for the timeline",
                    {"CLSTREAM_TRACE=" + (folder.path() / "my trace.json").string(), "PMI_RANK=3"});
  std::map<int, std::string> tracks;
  std::map<std::string, std::vector<nlohmann::json>> spans;
  for (const auto& event : nlohmann::json::parse(read_file(folder.path() / "my trace.3.json"))) {
    if (event["ph"] == "M") tracks[event["tid"]] = event["args"]["name"];
    if (event["ph"] == "X") spans[event["cat"] == "build" ? "build" : event["name"]].push_back(event);
  }
  CHECK(spans["build"].size() >= 2);
  REQUIRE(spans["fill"].size() == 10'001);
  CHECK(spans["fill"][0]["args"]["bytes"] == 4096 * 8);
  CHECK(spans["copy"].at(0)["args"]["bytes"] == 80);
  const auto& batch = spans["multiply_batch"].back();
  CHECK(batch["args"]["shape"] == "2x3x4 double, 5 products");
  CHECK(batch["dur"] > 0);
  CHECK(batch["ts"] >= spans["copy"][0]["ts"]);
  check_mentions(tracks[batch["tid"]], {R"(a "quoted\" name)"});
  check_mentions(tracks[spans["scale"].at(0)["tid"]], {"default"});
  check_mentions(run_child("one small product", {"CLSTREAM_TRACE=/no/such/trace.json"}).output,
                 {"CLSTREAM_TRACE", "/no/such"});
}

TEST_SUITE_END();
