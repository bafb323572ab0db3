#pragma once

#include "cli/options.hpp"
#include "engine/engine.hpp"

namespace warpwalk::cli {

/// Runs a notebook's cell, for python/warpwalk. It prints only what a whole program prints, and leaves all else in the
/// cell's folder: the buffers, the run for the viewer, and report.json. That has the error too, if the cell cannot run.
void runCell(const Invocation& invocation, engine::Engine& engine);

}  // namespace warpwalk::cli
