#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::ui {

/// Whether a byte of UTF-8 is any but the first of its character.
inline bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

/// UTF-8 text with a cursor, a selection, and every change that can be undone. Places are byte offsets.
class TextBuffer {
 public:
  /// Starts over with a text, and forgets the undo history.
  void reset(std::string text);
  /// Replaces the whole text as one change that can be undone. The cursor goes to the first line that differs.
  void replaceAll(std::string_view text);
  /// Replaces the selection. Letters typed one after another are undone together.
  void insert(std::string_view text, bool typed = false);
  /// Erases the selection, or if there is none, the text between the cursor and `place`.
  void eraseTo(size_t place);
  /// Starts a new line with this line's indentation, and one level more after an opening brace.
  void breakLine();
  /// Indents or unindents the selected lines by one level. Within one line, indenting inserts spaces in place of the
  /// selection.
  void changeIndent(bool deeper);
  void undo();
  void redo();
  /// Moves the cursor, at most to the end of the text. With `selecting`, the other end of the selection stays.
  void moveTo(size_t place, bool selecting = false);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Changes whenever the text does.
  [[nodiscard]] size_t revision() const { return revision_; }
  [[nodiscard]] size_t cursor() const { return cursor_; }
  [[nodiscard]] size_t selectionStart() const { return std::min(cursor_, anchor_); }
  [[nodiscard]] std::string_view selected() const {
    return std::string_view(text_).substr(selectionStart(), std::max(cursor_, anchor_) - selectionStart());
  }

  /// Returns the place one character, or one word, to the left.
  [[nodiscard]] size_t before(size_t place, bool word = false) const;
  /// Returns the place one character, or one word, to the right.
  [[nodiscard]] size_t after(size_t place, bool word = false) const;
  [[nodiscard]] size_t lineStart(size_t place) const { return place == 0 ? 0 : text_.rfind('\n', place - 1) + 1; }
  [[nodiscard]] size_t lineEnd(size_t place) const { return std::min(text_.find('\n', place), text_.size()); }
  /// Returns the place after the blanks that the line at `place` begins with.
  [[nodiscard]] size_t indentEnd(size_t place) const {
    return std::min(text_.find_first_not_of(" \t", lineStart(place)), text_.size());
  }

 private:
  struct Change {
    size_t place = 0;
    std::string removed;
    std::string added;
  };

  void replace(size_t place, size_t length, std::string_view text, bool typed);
  /// Carries out the last change of one list backwards, and moves it to the other.
  void revert(std::vector<Change>& from, std::vector<Change>& to);

  std::string text_;
  size_t cursor_ = 0;
  size_t anchor_ = 0;  ///< The end of the selection at which the cursor is not.
  size_t revision_ = 0;
  bool typing_ = false;  ///< Whether the latest change was typed, and the cursor has not moved since.
  std::vector<Change> done_;
  std::vector<Change> undone_;
};

}  // namespace warpwalk::ui
