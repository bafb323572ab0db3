#pragma once

#include "setup/build.hpp"
#include "trace/gpu.hpp"

// The kernel as a user would build it: optimised, and with no probe.
namespace warpwalk::engine {

/// For that card, unless the user has named an architecture.
compile::Options optimisedFor(const Card& card, compile::Options options);

KernelOnCard kernelOn(compile::Compiler& compiler, const Card& card, const setup::Build& build,
                      const std::string& symbol);

std::string plainPtxOf(compile::Compiler& compiler, const Gpu& gpu, const setup::Build& build);
PlainKernel plainKernelOf(compile::Compiler& compiler, const Gpu& gpu, const setup::Build& build,
                          const Recording& recording, uint32_t launch);

/// Gives each launch its time, and notes results that differ from the recorded ones.
void runPlainKernels(compile::Compiler& compiler, Gpu& gpu, const setup::Build& build, Recording& recording);

}  // namespace warpwalk::engine
