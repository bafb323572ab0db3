#pragma once

#include "engine/engine.hpp"

namespace warpwalk::engine {

/// Gives a request for a small stand-in its SmallChoice, unless it has one. It tries ever larger ones on the
/// interpreter, and takes the first that has the real launch's mistakes and no others. If none keeps them all, it takes
/// the first of those that keep the most. Throws an Error if each has a mistake of its own.
protocol::Request withSmallChoice(Engine& engine, protocol::Request request);

}  // namespace warpwalk::engine
