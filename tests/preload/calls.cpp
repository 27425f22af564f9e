#include "calls.hpp"

#include <set>
#include <sstream>

#include "../ops/grid/cp2k_calls.hpp"
#include "../ops/grid/reference.hpp"
#include "child.hpp"
#include "mock_host.hpp"

namespace {

char server_of_grid_call(const TestSystem& system, const std::vector<Values>& expected, const Cp2kBuffers& results,
                         const std::function<void()>& call) {
  mock_answer = {Cp2kBuffers::padded(expected), system.radius.back()};
  return server_of([&] { return call(), error_of(results.values[0], mock_answer.arrays[0]) < tolerance; });
}

// Just large enough to be offered without being forced.
char make_cholesky_call() {
  const int order = 540;
  Values a(size_t{order} * order);
  Values factor = a;
  for (size_t at = 0; at < a.size(); at += order + 1) a[at] = 4, factor[at] = 2;
  int info = -1;
  return server_of([&] { return dpotrf_("L", &order, a.data(), &order, &info), info == 0 && a == factor; });
}

}  // namespace

char server_of(const std::function<bool()>& is_right) {
  const int before = mock_call_count();
  if (!is_right()) return 'X';
  return mock_call_count() > before ? 'H' : 'D';
}

// Two steps, each of which rebuilds the list, collocates and integrates.
std::string make_grid_calls(int edge) {
  std::string servers;
  void* list = nullptr;
  for (const unsigned seed : {1, 2}) {
    TestSystem system({.seed = seed, .max_l = 0, .tasks = 10, .base = 1});
    std::ranges::fill(system.levels[1].period, edge);
    std::ranges::fill(system.levels[1].size, edge);
    system.potential[1].assign(system.points_at(1), 0.5);
    create_like_cp2k(grid_cpu_create_task_list, system, &list);
    const Expected expected = reference(system, CLSTREAM_GRID_AB);
    const Cp2kBuffers blocks({system.density});
    const Cp2kBuffers grids(poisoned_grids(system));
    servers += server_of_grid_call(system, expected.grids, grids, [&] {
      grid_cpu_collocate_task_list(list, CLSTREAM_GRID_AB, 2, blocks.pointers[0], grids.pointers.data());
    });
    servers += server_of_grid_call(system, {expected.integrals.blocks}, blocks, [&] {
      grid_cpu_integrate_task_list(list, false, system.system().atom_count, 2, nullptr,
                                   Cp2kBuffers(system.potential).pointers.data(), blocks.pointers[0], nullptr, nullptr);
    });
  }
  grid_cpu_free_task_list(list);
  return mock_list_count() == 0 ? servers : "X";
}

char make_gemm_call(int order) {
  const Values twos(size_t{1} * order * order, 2);
  Values c(twos.size(), 1);
  const double one = 1;
  return server_of([&] {
    dgemm_("N", "T", &order, &order, &order, &one, twos.data(), &order, twos.data(), &order, &one, c.data(), &order);
    return c == Values(c.size(), 1 + 4 * order);
  });
}

std::string make_calls(const std::string& part) {
  if (part == "grid") return make_grid_calls(8);
  // The first call of these two only shows how the host works.
  static std::set<std::string> begun;
  const bool is_first = begun.insert(part).second;
  if (part == "pw" && is_first) make_pw_calls(PwGrid{}, 1);
  if (part == "pw") return make_pw_calls({}, 4);
  if (part == "dbcsr") {
    const MockMultiplication each;
    if (is_first) each.run();
    return {each.run(), each.run(), each.run(), each.run()};
  }
  if (part == "dense") return {make_cholesky_call(), make_cholesky_call(), make_cholesky_call(), make_cholesky_call()};
  REQUIRE_MESSAGE(part == "blas", "the part ", part, " has no mock calls yet");
  std::string servers;
  for (const int order : {256, 257, 258, 259}) servers += make_gemm_call(order);
  return servers;
}

CHILD_CASE("a job") {
  std::string servers;
  std::istringstream parts(std::getenv("PARTS"));
  for (std::string part; parts >> part;) servers += make_calls(part);
  MESSAGE("served by ", servers);
}
