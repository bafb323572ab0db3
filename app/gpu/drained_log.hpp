#pragma once

#include "trace/device/device.hpp"
#include "trace/launch.hpp"
#include "trace/range_log.hpp"

// Reading the log that the probe has written, once it is on the host.
namespace warpwalk::gpu {

/// Finds the events in a drained log, whose words are in `log` already. It stops after a thread that stalled, since
/// what the others did after that means nothing. Unless `runs` is empty, it also notes there where and when each block
/// ran. Throws an Error if the log is damaged.
void findEvents(const Launch& launch, RangeLog& log, std::vector<BlockRun>& runs);

/// Returns the site at which a thread stalled, or null if none did.
const Site* stallIn(const Program& program, const RangeLog& log);

/// Merges the fragments in a drained log, and passes them to the sink.
void deliver(const Launch& launch, const RangeLog& log, EventSink& sink);

}  // namespace warpwalk::gpu
