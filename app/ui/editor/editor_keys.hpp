#pragma once

#include "ui/editor/code_rows.hpp"
#include "ui/editor/text_buffer.hpp"
#include "ui/widgets/surface.hpp"

namespace warpwalk::ui {

/// Applies this frame's typing and editing keys. `rows` must be those of the present text. `column` is the column that
/// the up and down arrows keep to, and is negative until one is pressed. With `tidiesPaste`, a paste that replaces all
/// the text is tidied as a snippet from a forum.
void takeEditorKeys(Surface& surface, TextBuffer& buffer, const CodeRows& rows, float& column, bool tidiesPaste);

}  // namespace warpwalk::ui
