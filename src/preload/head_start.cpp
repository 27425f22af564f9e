#include "preload/head_start.hpp"

#include "base/settings.hpp"
#include "offload/readiness.hpp"
#include "preload/parts.hpp"
#include "programs/cache.hpp"

namespace clstream::core {

void build_own_share_of_kernels(Device& device) {
  size_t turn = node_local_rank().value_or(0);
  for (const Part* part : parts()) {
    if (part->mode == Mode::off || part->usual_kernels == nullptr) continue;
    const std::vector<Preparation> usual = part->usual_kernels(device);
    if (turn >= usual.size()) {
      turn -= usual.size();
      continue;
    }
    const std::string key = cache_key(device.hardware(), {"prepared", usual[turn].name});
    if (cache_load(key) || !cache_takes_entries()) return;
    usual[turn].build();
    cache_store(key, "");
    return note_kernels_cached(device, *part);
  }
}

}  // namespace clstream::core
