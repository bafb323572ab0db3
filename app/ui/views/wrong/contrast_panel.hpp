#pragma once

#include "replay/wrong/contrast.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// Draws how a cell was made beside how its right neighbour was: the difference in words, its line of the source, and
/// the inputs of both. Returns the moment that the user has asked to go to, if any. A long list of inputs is
/// folded unless `listsAll` is set, which a click on a fold does.
std::optional<replay::ValueStory::Moment> drawContrast(Frame& frame, Rect room, const CheckedResult& result,
                                                       const replay::Contrast& contrast, bool& listsAll);

}  // namespace warpwalk::ui
