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

  /// Returns what was typed, once the user has finished with a change.
  std::optional<std::string> field(const Canvas& canvas, Rect rect, const std::string& name, const std::string& text,
                                   const Look& look);
  /// For a field that has a look of its own until it is edited: ask `isEditing`, and then call `edit`.
  bool isEditing(const std::string& name);
  std::optional<std::string> edit(const Canvas& canvas, Rect rect, const std::string& text, bool manyLines = false);

  void begin(const std::string& name);
  void beginNext() { nextWanted_ = true; }
  void endFrame();
  [[nodiscard]] bool hasKeyboard() const { return !editing_.empty(); }
  /// Whether Enter ended this field in this frame.
  [[nodiscard]] bool entered(const std::string& name) const { return entered_ == name; }

 private:
  std::string editing_;
  std::string entered_;
  std::string draft_;
  bool starting_ = false;    ///< The field that is being edited has not been drawn for editing yet.
  bool drawn_ = false;       ///< It has been drawn in this frame.
  bool nextWanted_ = false;  ///< The next field that is drawn takes the keyboard.
};

}  // namespace warpwalk::ui
