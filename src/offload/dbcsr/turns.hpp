// A DBCSR that was built for the device would wait for kernels two or three times in each tick, and on a shared GPU
// each such wait lasts as long as the turns of all processes. Here a large tick gets one, and a small one none. This
// holds only on DBCSR's own streams, which it knows by their names, and for waits on those of CP2K's DBM. Other callers
// get just what they ask for.
#pragma once

#include "ops/batch/batch.hpp"

namespace clstream::core::dbcsr {

constexpr const char* dbm_stream_name = "CP2K";

// At its creation. The sharers are counted once, so that all blocks of a panel get the same treatment.
void meet(const Stream& stream);

// Whether the blocks of that panel may stay as they are. DBCSR never reads them back.
bool spares_transposes(const Stream& stream, const void* panel);
bool is_untransposed(const void* panel);
// Before it is freed.
void forget_panel(const void* allocation);

// On NVIDIA a fill and a marker behind a wait each take a turn too, and an upload does not. Each of these says whether
// it has done its work without one.
bool zeroes_without_turn(Stream& stream, void* to_device, size_t bytes);
bool waits_without_turn(const Stream& stream, const Marker& marker);

// A thread leaves its stacks to DBCSR's own code until those of this tick would have taken as long as a wait.
bool is_sooner_done_on_host(const Stream& stream, const Batch& stack);
void begin_tick();

}  // namespace clstream::core::dbcsr
