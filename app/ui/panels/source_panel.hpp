#pragma once

#include "source/syntax.hpp"
#include "ui/editor/code_rows.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The editor, with the line that is running. While that is in another file, it shows that file instead.
class SourcePanel {
 public:
  void draw(Frame& frame, Rect rect);
  [[nodiscard]] bool hasKeyboard() const { return focused_; }
  void dropKeyboard() { focused_ = false; }
  /// Of the file that it shows.
  [[nodiscard]] std::string title(const Frame& frame) const;

 private:
  /// Which lines stand out, by their numbers in the text that is shown.
  struct Marks {
    uint32_t current = 0;
    bool counted = false;   ///< The current line is a step's, and so has threads.
    uint32_t followed = 0;  ///< The one to keep in view.
    std::set<uint32_t> faulty;
    std::set<uint32_t> warned;
    std::set<uint32_t> lit;
    std::vector<source::Diagnostic> errors;
  };

  /// The file of the recording to show in place of the editor's text; null for none.
  [[nodiscard]] const SourceFile* readOnlyFile(const Frame& frame) const;
  void layOut(const Canvas& canvas, const std::string& text, float width);
  [[nodiscard]] Marks marksOf(const Frame& frame) const;
  [[nodiscard]] std::optional<SourceLine> recordedLine(const Frame& frame, uint32_t line) const;
  void takePointer(const Canvas& canvas, TextBuffer& buffer, Rect code);
  void drawRow(Frame& frame, size_t index, Rect rect, const Marks& marks) const;
  void drawCode(const Frame& frame, size_t index, Rect rect, const Marks& marks) const;

  std::string text_;
  std::string file_;
  std::vector<source::Syntax> syntax_;
  std::optional<CodeRows> rows_;
  float width_ = 0;
  float size_ = kNoteText;
  float letter_ = 0;  ///< Its width.
  float gutter_ = 0;
  bool editable_ = false;
  bool focused_ = false;
  bool dragging_ = false;
  float column_ = -1;
  size_t offeredRevision_ = 0;
  /// The version, step and line that it last scrolled to, and the panel's width and height then.
  std::tuple<uint64_t, uint32_t, uint32_t, float, float> followed_;
  std::pair<size_t, size_t> cursorSeen_;  ///< The revision and the cursor, likewise.
};

}  // namespace warpwalk::ui
