// Why a call has stayed with the program's own code.
#pragma once

namespace clstream::core {

enum class Reason {
  too_small,
  in_parallel_region,
  being_checked,
  being_timed,
  too_little_work,
  device_not_ready,
  host_is_faster,
  untried,
  no_gpu,
  ranks_apart,
  ranks_unknown,
  failed_elsewhere,
  too_large,
  unservable,
  setting,
  estimate,
  // These outweigh any number of calls with the above.
  unknown_host,
  failure,
  mismatch,
  count
};

}  // namespace clstream::core
