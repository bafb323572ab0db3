#pragma once

#include "engine/fixed_shapes.hpp"

namespace warpwalk::engine {

/// Puts the values from the request's --set into the file. Returns the shapes that are fixed by --shape, or by the
/// length of a list of values. Throws an Error for a name that the kernels do not have, or a list that does not fit.
FixedShapes chooseValues(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build);

}  // namespace warpwalk::engine
