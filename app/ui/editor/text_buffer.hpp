#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::ui {

/// UTF-8 text with a cursor, a selection, and every change that can be undone. Places are byte offsets.
class TextBuffer {
 public:
  /// Forgets the changes.
  void reset(std::string text);
  /// As one change that can be undone.
  void replaceAll(std::string_view text);
  /// Replaces the selection. Letters typed one after another are undone together.
  void insert(std::string_view text, bool typed = false);
  /// The selection, or else from the cursor to `place`.
  void eraseTo(size_t place);
  /// Goes on with the line's indentation.
  void breakLine();
  /// Of the selected lines, by one level.
  void changeIndent(bool deeper);
  void undo();
  void redo();
  void moveTo(size_t place, bool selecting = false);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Changes whenever the text does.
  [[nodiscard]] size_t revision() const { return revision_; }
  [[nodiscard]] size_t cursor() const { return cursor_; }
  [[nodiscard]] size_t selectionStart() const { return std::min(cursor_, anchor_); }
  [[nodiscard]] std::string_view selected() const {
    return std::string_view(text_).substr(selectionStart(), std::max(cursor_, anchor_) - selectionStart());
  }

  /// The place one character, or one word, to the left or the right.
  [[nodiscard]] size_t before(size_t place, bool word = false) const;
  [[nodiscard]] size_t after(size_t place, bool word = false) const;
  [[nodiscard]] size_t lineStart(size_t place) const { return place == 0 ? 0 : text_.rfind('\n', place - 1) + 1; }
  [[nodiscard]] size_t lineEnd(size_t place) const { return std::min(text_.find('\n', place), text_.size()); }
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
  size_t anchor_ = 0;
  size_t revision_ = 0;
  bool typing_ = false;
  std::vector<Change> done_;
  std::vector<Change> undone_;
};

}  // namespace warpwalk::ui
