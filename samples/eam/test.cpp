#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <sstream>
#include <string>

#include "simulation.hpp"

namespace {

using doctest::Contains;

eam::Potential copper() { return eam::read_potential(eam::benchmark_potential_path()); }

void check_agreement(const eam::Observables& ours, const eam::Observables& lammps) {
  CHECK(ours.potential_energy == doctest::Approx(lammps.potential_energy).epsilon(1e-10));
  CHECK(ours.pressure == doctest::Approx(lammps.pressure).epsilon(1e-10));
}

// From LAMMPS 20220106, by `eam --cells=7 --write-data=start.data && lmp -in reference.lmp`. Seven cells make four
// bins an edge, so that some bins are not neighbours, and leave the last group partly empty.
void check_against_lammps(eam::Method method) {
  const eam::Potential potential = copper();
  eam::Simulation simulation(potential, eam::hot_crystal(potential, 7), method);
  check_agreement(simulation.measure(), {-4856.8800031298, 18690.5250764536});
  CHECK(simulation.run(100) == 11);
  check_agreement(simulation.measure(), {-4709.63255059639, 52328.0154497951});
}

eam::Potential parse(const std::string& text) {
  std::istringstream stream(text);
  return eam::parse_potential(stream);
}

const std::string header = "title\n29 63.55 3.615 FCC\n5 0.1 5 0.5 2.0\n";
const std::string tables = "1 2 3 4 5\n6 7 8 9 10\n11 12 13 14 15\n";

}  // namespace

TEST_CASE("full lists agree with LAMMPS") { check_against_lammps({}); }
TEST_CASE("half lists agree with LAMMPS") { check_against_lammps({.half_lists = true}); }
TEST_CASE("several work-items per atom agree with LAMMPS") { check_against_lammps({.lanes = 4}); }

TEST_CASE("too small a box is refused") {
  const eam::Potential potential = copper();
  CHECK_THROWS_WITH(eam::Simulation(potential, eam::hot_crystal(potential, 4), {}), Contains("takes 5 cells"));
}

TEST_CASE("an unstable run stops") {
  const eam::Potential potential = copper();
  eam::Crystal crystal = eam::hot_crystal(potential, 7);
  crystal.velocities[0][0] = 1e6;
  CHECK_THROWS_WITH(eam::Simulation(potential, crystal, {}).run(1), Contains("unstable"));
}

TEST_CASE("the reader takes any layout") {
  const std::string body =
      "29\t63.55 3.615\r\n\r\n5 1D-1 5 .5 2. # sizes\r\n+1 2 3\r\n\r\n4 5 6 7 8 9 10 11 12 13 14 15";
  for (const char* title : {"title\r\n", "\r\n", "\n \ntitle\n\n", "1986 Foiles\n"}) {
    const eam::Potential potential = parse(title + body);
    CHECK(potential.mass == 63.55);
    CHECK(potential.density_step == 0.1);
    CHECK(potential.effective_charge == std::vector<double>{6, 7, 8, 9, 10});
  }
}

TEST_CASE("the reader names what is wrong") {
  CHECK_THROWS_WITH(parse(header + "1 2 3 4 5 6"), "line 4: the file ends before value 2 of 5 of the effective charge");
  CHECK_THROWS_WITH(parse(header + "1 2,5"), Contains("value 2 of 5 of the embedding energy is '2,5'"));
  CHECK_THROWS_WITH(parse(header + "nan"), Contains("not a finite number"));
  CHECK_THROWS_WITH(parse(header + tables + "16"), Contains("line 7: there are more values"));
  CHECK_THROWS_WITH(parse("title\n29 0 3.615"), "line 2: the mass must be positive");
  CHECK_THROWS_WITH(parse("title\n29 63.55 3.615\n2"), Contains("the number of densities must be"));
  CHECK_THROWS_WITH(eam::read_potential("absent.eam"), Contains("absent.eam: No such file"));
}
