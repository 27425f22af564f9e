#include "program.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>

#include "spline.hpp"

namespace eam {
namespace {

constexpr double skin = 1.0;
constexpr int group_size = 128;
constexpr int gpu_lanes = 8;  // their list entries fill one 32-byte memory transaction

// An atom's neighbours are in the 27 bins around it, which must be different bins.
int count_bins(const Potential& potential, double edge) {
  const double reach = potential.cutoff + skin;
  if (edge >= 3 * reach) return std::max(3, static_cast<int>(edge / reach));
  std::ostringstream message;
  message << "the box is too small: its edge of " << edge << " A must be at least 3 x (cutoff + skin) = " << 3 * reach
          << " A, which takes " << std::ceil(3 * reach / potential.lattice_constant) << " cells";
  throw std::runtime_error(message.str());
}

int choose_lanes(Method method) {
  if (method.lanes != 0) return method.lanes;
  return clstream::device_info().is_gpu ? gpu_lanes : 1;
}

// Hexadecimal keeps every bit of a double.
std::string define(const char* name, auto value) {
  std::ostringstream text;
  text << name << '=' << std::hexfloat << value;
  return text.str();
}

}  // namespace

Program::Program(const Potential& potential, const Crystal& crystal, Method method)
    : atoms(crystal.positions.size()),
      bins_per_edge(count_bins(potential, crystal.edge)),
      lanes(choose_lanes(method)),
      code(clstream::Program::from_file(
          SAMPLE_KERNELS, {.defines = {
                               define("ATOMS", atoms),
                               define("EDGE", crystal.edge),
                               define("BINS", bins_per_edge),
                               define("CUTOFF", potential.cutoff),
                               define("SKIN", skin),
                               define("DISTANCE_STEP", potential.distance_step),
                               define("DISTANCE_CUBICS", cubic_count(potential.density)),
                               define("DENSITY_STEP", potential.density_step),
                               define("DENSITY_CUBICS", cubic_count(potential.embedding_energy)),
                               define("LAST_DENSITY", (potential.embedding_energy.size() - 1) * potential.density_step),
                               define("HALF_LISTS", method.half_lists),
                               define("LANES", lanes),
                               define("GROUP_SIZE", group_size),
                               define("MOTION_PAST_SKIN", static_cast<int>(Motion::past_skin)),
                               define("MOTION_UNSTABLE", static_cast<int>(Motion::unstable)),
                           }})) {}

}  // namespace eam
