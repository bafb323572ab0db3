#pragma once

#include "ui/editor/code_rows.hpp"
#include "ui/editor/text_buffer.hpp"
#include "ui/widgets/surface.hpp"

namespace warpwalk::ui {

/// Applies this frame's typing and editing keys. `rows` are of the text as it is now, and `column` is the one that the
/// up and down arrows keep to. With `tidiesPaste`, a paste that replaces all the text is taken as a forum's snippet.
void takeEditorKeys(Surface& surface, TextBuffer& buffer, const CodeRows& rows, float& column, bool tidiesPaste);

}  // namespace warpwalk::ui
