#pragma once

#include "source/syntax.hpp"
#include "ui/editor/code_rows.hpp"
#include "ui/state/guide.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The editor, with the line that is running. While that is in another file, it shows that file instead.
class SourcePanel {
 public:
  SourcePanel(const Target& target, Document& document, const RunControl& runs, const Guide& guide)
      : target_(target), document_(document), runs_(runs), guide_(guide) {}

  void draw(Frame& frame, Rect rect);
  [[nodiscard]] bool hasKeyboard() const { return focused_; }
  void dropKeyboard() { focused_ = false; }
  /// Returns the name of the file that is shown, with a dot if it has unsaved edits.
  [[nodiscard]] std::string title(const Walk& walk) const;
  /// Whether it is the empty editor that "Paste a kernel" opens.
  [[nodiscard]] bool awaitsPaste() const { return document_.pasted() && document_.buffer.text().empty(); }
  /// The height at which the text, as it was last drawn, needs no scrolling.
  [[nodiscard]] float height() const;

 private:
  /// Which lines stand out, by their numbers in the text that is shown. Lines count from 1, and 0 stands for none.
  struct Marks {
    uint32_t current = 0;
    bool currentHasThreads = false;  ///< Whether the current line is a step's, whose threads can be counted.
    uint32_t followed = 0;           ///< The line to keep in view.
    std::set<uint32_t> faulty;
    std::set<uint32_t> warned;
    std::set<uint32_t> noted;
    std::set<uint32_t> highlighted;  ///< The lines that belong with what the pointer is over.
    std::vector<source::Diagnostic> errors;
    std::multimap<uint32_t, const Constant*> changedConstants;  ///< By the line that defines them.
  };

  /// The panel scrolls to the followed line whenever one of these changes.
  struct FollowKey {
    uint64_t version = 0;
    uint32_t step = 0;
    uint32_t line = 0;
    Point panelSize;
    bool operator==(const FollowKey&) const = default;
  };

  /// Returns the file of the recording to show in place of the editor's text, or null to show that text.
  [[nodiscard]] const SourceFile* readOnlyFile(const Walk& walk) const;
  /// Chooses the font's size and wraps the text, unless the text and the width are as before.
  void layOut(const Canvas& canvas, const std::string& text, float width);
  /// Maps a line of the shown text to the launch's source. Returns nothing unless a launch's lines may be shown.
  [[nodiscard]] std::optional<SourceLine> recordedLine(const Walk& walk, uint32_t line) const;

  [[nodiscard]] Marks marksOf(const Frame& frame) const;
  void markRecordedLines(const Frame& frame, Marks& marks) const;
  void markCompileErrors(Marks& marks) const;

  void takeKeyboard(const Frame& frame, float codeWidth);
  void takePointer(const Canvas& canvas, Rect code);
  /// Scrolls to the followed line or to the cursor, if it has moved. `room` begins at the first row.
  void keepInView(const Canvas& canvas, const FollowKey& followed, Rect room);

  /// Scrolls sideways, by Shift and the wheel or after the cursor, where a token is longer than a row.
  void scrollSideways(const Canvas& canvas);

  /// Returns where the characters from `first` to before `end` are, as far as they are in this row.
  [[nodiscard]] Rect rectOfSpan(const CodeRows::Row& row, Rect rect, size_t first, size_t end) const;
  void drawRow(Frame& frame, size_t index, Rect rect, const Marks& marks) const;
  void drawLineCount(const Frame& frame, uint32_t line, Rect rect, const Marks& marks) const;
  void drawCode(const Canvas& canvas, size_t index, Rect rect, const Marks& marks) const;
  void paintColouredText(const Canvas& canvas, const CodeRows::Row& row, Rect rect, bool current) const;
  void paintChangedValues(const Canvas& canvas, size_t index, Rect rect, const Marks& marks) const;
  void underlineErrors(const Canvas& canvas, const CodeRows::Row& row, Rect rect, const Marks& marks) const;

  const Target& target_;
  Document& document_;
  const RunControl& runs_;
  const Guide& guide_;

  // The text that is shown, and its layout.
  std::string text_;
  std::string file_;  ///< Its name in the recording.
  std::vector<source::Syntax> syntax_;
  std::optional<CodeRows> rows_;
  float width_ = 0;
  float fontSize_ = kNoteText;
  float letterWidth_ = 0;
  float numbersWidth_ = 0;  ///< The width of the column of line numbers.
  uint32_t columns_ = 0;    ///< How many letters fit a row.
  float firstColumn_ = 0;   ///< How many letters are scrolled out of view at the left.

  // Editing.
  bool editable_ = false;
  bool focused_ = false;
  bool dragging_ = false;
  float goalColumn_ = -1;       ///< The column that Up and Down aim for, or -1 for the cursor's own.
  size_t offeredRevision_ = 0;  ///< The revision at which an empty editor last took the keyboard for a paste.

  // What the panel last scrolled to.
  FollowKey followed_;
  size_t seenRevision_ = 0;
  size_t seenCursor_ = 0;
};

}  // namespace warpwalk::ui
