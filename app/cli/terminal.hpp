#pragma once

#include "engine/engine.hpp"

namespace warpwalk::cli {

/// Whether what a whole program prints goes to the terminal as it runs. The recording has it either way.
enum class ProgramOutput : uint8_t { Shown, Hidden };

/// Runs a request. A whole program gets the terminal's input, and shows its progress if it runs long. Ctrl+C cancels
/// the program, but keeps what was recorded.
Recording runAtTerminal(engine::Engine& engine, const protocol::Request& request, engine::Engine::Keep keep,
                        ProgramOutput output);

}  // namespace warpwalk::cli
