#pragma once

#include "engine/engine.hpp"
#include "protocol/sweep.hpp"

namespace warpwalk::engine {

/// Does a sweep's next piece of work. Throws an Error if that cannot be done.
void doNextPiece(protocol::Sweep& sweep, Engine& engine);

}  // namespace warpwalk::engine
