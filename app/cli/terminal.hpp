#pragma once

#include "engine/engine.hpp"

namespace warpwalk::cli {

/// Runs a request. A whole program gets the terminal's input and, with `showsOutput`, its output. A long run shows its
/// progress, and Ctrl+C cancels it but keeps what was recorded.
Recording runAtTerminal(engine::Engine& engine, const protocol::Request& request, engine::Engine::Keep keep,
                        bool showsOutput);

}  // namespace warpwalk::cli
