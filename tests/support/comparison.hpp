#pragma once

#include "support/support.hpp"

namespace warpwalk::test {

/// The names of the files in tests/data/launches.
std::vector<std::string> launchNames();
/// The request that runs one of those files.
Request launchRequest(const std::string& name, DeviceKind device);

/// Expects the recording's final buffers in `actual`, bit for bit unless the kernel has `.approx` instructions.
void expectSameResults(const Recording& expected, const MemoryImage& actual);

/// Expects each thread to have the same sites, addresses and values in both. A thread is followed until an atomic or an
/// `.approx` instruction gives it another value, since all that comes after may depend on that.
void expectSameEvents(const Recording& expected, const Recording& actual, size_t launch);

/// Runs every thread again on the interpreter, fed with its logged values, and checks all that it computes.
void expectReplayAgrees(const Recording& recording, uint32_t launch);

}  // namespace warpwalk::test
