#pragma once

#include <functional>
#include <string>

#include "compile/front_ends.hpp"

// Internal: results kept on disk by all that they were made from. docs/formats.md gives the cache's limits.

namespace warpwalk::compile {

/// What `make` gave for this key, as long as the files that it read are the same. A failure is not kept, and a damaged
/// entry is made again.
Outcome cached(std::string_view key, const std::function<Outcome()>& make);

/// The same for a source. Notes in its log what the result depends on.
Outcome cachedFor(const Unit& unit, const Options& options, Goal goal, const std::function<Outcome()>& make);

}  // namespace warpwalk::compile
