#pragma once

#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

/// The window's text fields, of which one at a time has the keyboard. Tab moves on to the next that is drawn.
class Fields {
 public:
  struct Look {
    std::string_view hint;  ///< Shown while it is empty.
    bool guessed = false;
    bool manyLines = false;
  };

  /// Draws a field that holds `text`. Returns the new text in the frame in which the user finishes changing it.
  std::optional<std::string> field(const Canvas& canvas, Rect rect, const std::string& name, const std::string& text,
                                   const Look& look);
  /// Whether this field has the keyboard. A field with a look of its own asks this in each frame, and then either calls
  /// `edit` or draws itself.
  bool isEditing(const std::string& name);
  /// Draws the field that has the keyboard. Returns the new text in the frame in which the user finishes changing it.
  std::optional<std::string> edit(const Canvas& canvas, Rect rect, const std::string& text, bool manyLines = false);

  /// Gives the keyboard to this field.
  void begin(const std::string& name);
  /// Gives the keyboard to the next field that is drawn in this frame.
  void beginNext() { nextWanted_ = true; }
  void endFrame();
  [[nodiscard]] bool hasKeyboard() const { return !editing_.empty(); }
  /// Whether Enter ended this field in this frame.
  [[nodiscard]] bool entered(const std::string& name) const { return entered_ == name; }

 private:
  std::string editing_;      ///< The name of the field that has the keyboard, or empty.
  std::string entered_;      ///< The name of the field that Enter ended in this frame, or empty.
  std::string draft_;        ///< The text as it has been typed so far.
  bool starting_ = false;    ///< The field that is being edited has not been drawn for editing yet.
  bool drawn_ = false;       ///< The field that is being edited has been drawn in this frame.
  bool nextWanted_ = false;  ///< The next field that is drawn takes the keyboard.
};

}  // namespace warpwalk::ui
