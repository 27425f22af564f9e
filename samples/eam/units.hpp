// Metal units: angstroms, picoseconds, electronvolts, grams per mole, kelvins and bars.
// The constants are rounded as LAMMPS rounds them, since better values would show in the comparison.
#pragma once

namespace eam {

constexpr double boltzmann = 8.617343e-5;
constexpr double ev_per_mass_speed_squared = 1.0364269e-4;
constexpr double bars_per_ev_per_volume = 1.6021765e6;
constexpr double hartree_times_bohr = 27.2 * 0.529;

}  // namespace eam
