// Whatever the driver builds, the library builds, with the same meaning.

#include <random>

#include "child.hpp"
#include "lent.hpp"

namespace {

namespace fs = std::filesystem;

unsigned value_through_library(const fs::path& file, const std::vector<std::string>& folders = {}) {
  const clstream::Buffer<unsigned> value(1);
  clstream::Program::from_file(file, {{}, folders}).kernel("get")(1, value);
  return value.to_vector()[0];
}

// The driver's own cache must not serve either.
unsigned value_through_driver(const fs::path& file, const fs::path& folder) {
  const clstream::Buffer<unsigned> value(1);
  const LentDevice device;
  cl_command_queue queue = lent_queue();
  cl_mem buffer = lent_buffer(value.data());
  const std::string text = "#include \"" + file.string() + "\"\n";
  const std::string options = "-I " + folder.string() + " -DFRESH_" + std::to_string(std::random_device()());
  const char* source = text.c_str();
  cl_program program = clCreateProgramWithSource(device.context, 1, &source, nullptr, nullptr);
  OK(clBuildProgram(program, 1, &device.handle, options.c_str(), nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "get", nullptr);
  const size_t one = 1;
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
  const unsigned found = value.to_vector()[0];
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return found;
}

// Each header stirs a number into `sum`, so that the result tells which were read, how often, and in which order.
class HeaderTree {
public:
  explicit HeaderTree(unsigned seed) : random_(seed), may_use_macros_(seed % 2 == 0) {
    for (const char* place : places) create_directories(root_.path() / place);
    for (int i = 0; i < header_count; ++i) place_of_.push_back(draw(places.size()));
    for (int i = 0; i < header_count; ++i) write_header(i);
    std::string includes;
    for (int i = 0; i < header_count; ++i) includes += include_of(i, 0);
    write_file(main_file(), "kernel void get(global uint* x) {\nuint sum = 1;\n" + includes + "*x = sum;\n}\n");
  }

  void edit_a_header() { write_header(draw(header_count)); }
  [[nodiscard]] fs::path main_file() const { return root_.path() / places[0] / "main.cl"; }
  [[nodiscard]] fs::path include_folder() const { return root_.path() / places[1]; }

private:
  static constexpr int header_count = 7;
  static constexpr std::array places{"kernels", "site", "site/nested", "elsewhere"};

  size_t draw(size_t count) { return random_() % count; }
  std::string stir() { return "sum = sum * 31 + " + std::to_string(random_() % 1000) + ";\n"; }
  static std::string name_of(size_t header) { return "h" + std::to_string(header) + ".h"; }

  std::string include_of(size_t header, size_t from_place) {
    const fs::path path = fs::path(places.at(place_of_[header])) / name_of(header);
    const bool by_folder = path.string().starts_with("site") && draw(2) == 0;
    const std::string relative = path.lexically_relative(places.at(by_folder ? 1 : from_place));
    const std::string name = by_folder && draw(2) == 0 ? '<' + relative + '>' : '"' + relative + '"';
    switch (draw(may_use_macros_ ? 7 : 6)) {
      case 0: return "/* first */ #include " + name + "\n";
      case 1: return "# inc\\\nlude \\\r\n  " + name + "\n";
      case 2: return "#if __has_include(" + name + ")\n#include " + name + "\n#else\n" + stir() + "#endif\n";
      case 3: return "#if __has_include(\"absent.h\")\n#include \"absent.h\"\n#endif\n#include " + name + "\n";
      case 6: return "#undef CHOSEN\n#define CHOSEN " + name + "\n#include CHOSEN\n";
      default: return "#include " + name + "\n";
    }
  }

  void write_header(size_t header) {
    const std::string guard = "GUARD_" + std::to_string(header);
    std::string body = stir();
    for (size_t later = header + 1; later < header_count; ++later)
      body += draw(3) == 0 ? include_of(later, place_of_[header]) : "";
    const std::string guarded = "#ifndef " + guard + "\n#define " + guard + "\n" + body;
    const std::array forms{body, "#pragma once\n" + body, "#if 0\n#pragma once\n#endif\n" + body, guarded + "#endif\n",
                           guarded + "#include \"" + name_of(header) + "\"\n#else\n" + stir() + "#endif\n"};
    write_file(root_.path() / places.at(place_of_[header]) / name_of(header), forms.at(draw(forms.size())));
  }

  TemporaryFolder root_;
  std::mt19937 random_;
  bool may_use_macros_;
  std::vector<size_t> place_of_;
};

}  // namespace

CHILD_CASE("a header in the working folder too") {
  const TemporaryFolder folder;
  for (const char* place : {"kernels", "site"}) create_directory(folder.path() / place);
  write_file(folder.path() / "kernels/main.cl",
             "#include \"a.h\"\n#include \"b.h\"\nkernel void get(global int* x) { *x = A + B; }");
  for (const char* file : {"kernels/a.h", "a.h"})
    write_file(folder.path() / file, std::string("#define A ") + (*file == 'k' ? "1" : "2"));
  for (const char* file : {"site/b.h", "b.h"}) write_file(folder.path() / file, "#define B 10");
  current_path(folder.path());
  CHECK(value_through_library("kernels/main.cl", {"site"}) == 11);
}

TEST_SUITE_BEGIN("includes");

TEST_CASE("random trees of headers and macros mean what they do to the bare driver, also after an edit") {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    HeaderTree tree(seed);
    for (int edits = 0; edits < 3; ++edits, tree.edit_a_header())
      CHECK(value_through_library(tree.main_file(), {tree.include_folder()}) ==
            value_through_driver(tree.main_file(), tree.include_folder()));
  }
}

TEST_CASE("a source is built once for as long as its headers stay, and again when one appears") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a \"quoted\" name.cl";
  write_file(file, "kernel void get(global int* x) { *x = 1;\n#if __has_include(\"new.h\")\n*x = 2;\n#endif\n}");
  const auto handle = [&] { return clstream::Program::from_file(file).get(); };
  const clstream_program* first = handle();
  write_file(folder.path() / "unrelated.log", "");
  CHECK(handle() == first);
  CHECK(value_through_library(file) == 1);
  write_file(folder.path() / "new.h", "");
  CHECK(value_through_library(file) == 2);
}

TEST_CASE("guarded headers that all include each other take no time") {
  const TemporaryFolder folder;
  std::string all;
  for (int i = 0; i < 48; ++i) all += "#include \"" + std::to_string(i) + ".h\"\n";
  for (int i = 0; i < 48; ++i)
    write_file(folder.path() / (std::to_string(i) + ".h"), "#pragma once\n" + all + "sum += 1;\n");
  write_file(folder.path() / "main.cl", "kernel void get(global int* x) { int sum = 0;\n" + all + "*x = sum; }");
  CHECK(value_through_library(folder.path() / "main.cl") == 48);
}

TEST_CASE("a header beside the source wins, and one that the working folder may hide is pointed out") {
  const std::string output = run_passing_child("a header in the working folder too");
  CHECK(occurrences(output, "b.h is both in") == 1);
  CHECK(occurrences(output, "a.h is both in") == 0);
}

TEST_CASE("parameters of odd types work, and only the kernel that takes an image is refused") {
  const auto program = clstream::Program::from_source(R"(
    struct opaque;
    typedef int image_index;
    typedef short cell;
    kernel void picture(read_only image2d_t image, global int* x) { *x = get_image_width(image); }
    kernel void hidden(global struct opaque* x, long x_offset) { ((global int*)x)[0] = 1; }
    kernel void rows(global int (*x)[3], long x_offset) { x[x_offset][2] = 2; }
    kernel void indices(global image_index* x, image_index at) { x[at] = 3; }
    kernel void cells(global cell* x, long x_offset) { x[x_offset] = 4; }
    #define cell long
    kernel void wide(global cell* x) {})");
  const clstream::Buffer x(std::vector(8, 0));
  program.kernel("hidden")(1, x);
  program.kernel("rows")(1, x.subspan(3));
  program.kernel("indices")(1, x, 1);
  program.kernel("cells")(1, reinterpret_cast<short*>(x.data() + 7));
  CHECK(x.to_vector() == std::vector{1, 3, 0, 0, 0, 2, 0, 4});
  CHECK_THROWS_WITH(program.kernel("hidden")(1, x.subspan(1)), doctest::Contains("unknown number of bytes"));
  CHECK_THROWS_WITH(static_cast<void>(program.kernel("picture")),
                    doctest::Contains("image of kernel picture is an image2d_t"));
}

TEST_SUITE_END();
