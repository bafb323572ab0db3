#pragma once

#include <set>

#include "engine/fixed_shapes.hpp"

// A picture is stored with the channels that its file has, and a kernel may want others. The kernel's own formula for
// the buffer's shape, such as `height * 3 * width`, says which, and which parameters are the picture's sides.
namespace warpwalk::engine {

/// Converts each picture in the file to the type, the channels and the layout of its buffer, and puts its shape into
/// `shapes`. The parameters for its width, height and channels follow it, unless they are among `settings`. Returns
/// those that did. The buffers must have their shapes' formulas. Throws an Error if a picture cannot fit its buffer.
std::vector<std::string> fitImages(lesson::LaunchFile& file, FixedShapes& shapes, const std::set<std::string>& settings,
                                   const setup::Build& build);

/// Gives a guessed launch a block of the usual size if it works on a picture, and the kernel takes any block. The few
/// threads that suit a dozen elements would make tens of thousands of blocks. `guessed` holds the guesses' subjects.
void fitBlockToImages(lesson::LaunchFile& file, const std::vector<std::string>& guessed, const setup::Build& build);

}  // namespace warpwalk::engine
