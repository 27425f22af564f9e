#include "ops/grid/mapping.hpp"

#include <algorithm>

#include "base/settings.hpp"
#include "ops/grid/cell.hpp"
#include "ops/grid/launches.hpp"

namespace clstream::core::grid {
namespace {

constexpr size_t most_terms_at_once = 8 << 20;
constexpr size_t values_by_atom = 3 + 9;

std::vector<Step> steps_of(const TaskList& list, const KernelSource& source, int added_degree) {
  const size_t most_terms = std::min(most_terms_at_once, list.device->hardware().memory_bytes / 16 / sizeof(double));
  const std::vector<Section>& sections = list.schedule.sections;
  const std::vector<Kernels> kernels = source(schemes_for(list, added_degree));
  std::vector<Step> steps;
  for (size_t i = 0; i < sections.size(); ++i) {
    Step step{kernels[i], sections[i], sections[i].degree + added_degree};
    for (const Section& part : list.schedule.cut(sections[i], most_terms / step.stride())) {
      step.section = part;
      steps.push_back(step);
    }
  }
  return steps;
}

// What both directions need. All memory is found before a result is written.
void reserve(const TaskList& list, const std::vector<Step>& steps, Workspace& work) {
  size_t terms = 0;
  for (const Step& step : steps)
    terms = std::max(terms, size_t{1} * list.schedule.task_count(step.section) * step.stride());
  work.room(work.terms, terms);
  work.room(work.grids, list.point_count + VECTOR_POINTS);
}

void upload_density(const TaskList& list, const double* density, Workspace& work) {
  work.room(work.density, list.block_elements).upload(density, *work.stream);
}

void store_forces(const std::vector<double>& by_atom, const Integrals& results) {
  if (results.virial != nullptr) std::fill_n(results.virial, 9, 0);
  for (size_t atom = 0; atom < by_atom.size() / values_by_atom; ++atom) {
    const double* values = &by_atom[atom * values_by_atom];
    if (results.forces != nullptr) std::copy_n(values, 3, results.forces + 3 * atom);
    for (int i = 0; results.virial != nullptr && i < 9; ++i) results.virial[i] += values[3 + i];
  }
}

}  // namespace

std::vector<Scheme> schemes_for(const TaskList& list, int added_degree) {
  std::vector<Scheme> schemes(list.schedule.sections.size());
  const bool reproducible = is_reproducible();
  std::ranges::transform(list.schedule.sections, schemes.begin(), [&](const Section& section) {
    const int degree = section.degree + added_degree;
    return Scheme::serving(degree <= list.highest_degree_in_steps ? section.method : METHOD_DIRECT, degree,
                           reproducible);
  });
  return schemes;
}

void collocate(const TaskList& list, const KernelSource& kernels, const Func& func, const double* density,
               double* const* grids) {
  const std::vector<Step> steps = steps_of(list, kernels, func.added_degree);
  with_workspace(*list.device, [&](Workspace& work) {
    const Kernels& first = steps.front().kernels;
    Launches launches(list, func, work, first.are_for_cpu);
    reserve(list, steps, work);
    // The kernels for CPUs add in a fixed order anyway.
    Sums sums(work, work.grids.subspan(0, list.point_count), work.words,
              first.scheme.reproducible && !first.are_for_cpu);
    upload_density(list, density, work);
    do {
      launches.clear_grids(sums);
      for (const Step& step : steps) {
        launches.decontract(step);
        launches.collocate(step, sums);
      }
    } while (!launches.finish_grids(first, sums));
    for (size_t i = 0; i < list.levels.size(); ++i) {
      const size_t points = points_of(list.levels[i]);
      work.grids.subspan(list.levels[i].first_point, points).download(grids[i], *work.stream);
    }
  });
}

void integrate(const TaskList& list, const KernelSource& kernels, const Func& func, const double* const* grids,
               const double* density, const Integrals& results) {
  const int derivatives = results.derivatives();
  const std::vector<Step> steps = steps_of(list, kernels, func.added_degree + derivatives);
  std::vector<double> by_atom(derivatives > 0 ? list.atom_count * values_by_atom : 0);
  with_workspace(*list.device, [&](Workspace& work) {
    const Kernels& first = steps.front().kernels;
    const Launches launches(list, func, work, first.are_for_cpu);
    reserve(list, steps, work);
    Sums blocks(work, work.room(work.integrals, list.block_elements), work.words, first.scheme.reproducible);
    Sums forces(work, work.room(work.by_atom, by_atom.size()), work.words_by_atom, first.scheme.reproducible);
    for (size_t i = 0; i < list.levels.size(); ++i) {
      const size_t points = points_of(list.levels[i]);
      work.grids.subspan(list.levels[i].first_point, points).upload(grids[i], *work.stream);
    }
    if (derivatives > 0) upload_density(list, density, work);
    for (bool are_summed = false; !are_summed;) {
      blocks.clear();
      forces.clear();
      for (const Step& step : steps) {
        launches.integrate(step);
        launches.contract(step, derivatives, blocks, forces);
      }
      are_summed = blocks.finish(first);
      are_summed = forces.finish(first) && are_summed;
    }
    work.integrals.subspan(0, list.block_elements).download(results.blocks, *work.stream);
    work.by_atom.subspan(0, by_atom.size()).download(by_atom.data(), *work.stream);
  });
  store_forces(by_atom, results);
}

}  // namespace clstream::core::grid
