#pragma once

#include <filesystem>
#include <optional>

#include "ui/editor/text_buffer.hpp"

namespace warpwalk::ui {

/// The source in the editor, and the file that it came from.
class Document {
 public:
  /// Opens a file. One that cannot be read gives an empty text, and running it says why. A lesson's source, which
  /// `isLessonsSource` or its folder shows it to be, is never written over.
  void open(const std::filesystem::path& path, bool isLessonsSource, uint64_t mostBytes);
  /// Reads the file again, and takes in any change that another program made. If the editor has edits too, they stay
  /// and `conflict` becomes true.
  void noticeDisk();
  /// Puts another text in the editor, in a way that can be undone. `origin` is what the file held when that text was
  /// begun. It is absent if that is not known, as for a playlist's text.
  void takeText(const std::string& text, const std::optional<std::string>& origin);
  /// Gives up the edits, in a way that can be undone.
  void revert();
  /// Settles a conflict in favour of the editor's text.
  void keepEdits() { conflict_ = false; }
  /// Writes the text to its file. Throws an Error if that fails, or if the text did not come from what the file now
  /// holds.
  void save();
  /// Writes the text over whatever is at a path that the user has chosen, which becomes the document's file. Throws an
  /// Error if that fails, or if it would replace a lesson's source or a file that could not be read.
  void saveAs(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool edited() const { return gone_ || buffer.text() != saved_; }
  /// The editor's text if it is edited, as Request::editedSource takes it.
  [[nodiscard]] std::optional<std::string> editedText() const {
    return edited() ? std::optional(buffer.text()) : std::nullopt;
  }
  /// Returns the absolute path, with links resolved.
  [[nodiscard]] std::string canonicalPath() const;
  /// Returns what the file held when the editor's text came from it. Returns nothing if the text is from elsewhere, or
  /// if the file has changed under the edits.
  [[nodiscard]] std::optional<std::string> origin() const { return foreign_ ? std::nullopt : std::optional(saved_); }
  /// Whether saving would put the text in the place of something that it did not come from.
  [[nodiscard]] bool isForeign() const { return foreign_ && edited(); }
  /// Whether the file has changed under the edits, and the user has not yet said which to keep.
  [[nodiscard]] bool conflict() const { return conflict_; }
  [[nodiscard]] bool pasted() const { return path_ == pastedPath(); }
  /// Whether the text can only be saved under another name, because it is a lesson's source or a pasted kernel.
  [[nodiscard]] bool needsName() const { return isLessonsSource_ || pasted(); }

  /// The path that stands for a pasted kernel. Nothing is ever written there.
  static std::filesystem::path pastedPath();

  TextBuffer buffer;  ///< Lines end in \n alone.

 private:
  /// Returns the file's text with \n for line ends, and notes how it is encoded. It is empty if the file cannot be
  /// read.
  std::string readDisk();
  /// Notes that the editor's text is what the file holds.
  void noteMatchesFile();

  std::filesystem::path path_;
  std::string saved_;  ///< The file's text when it was last read or written.
  uint64_t mostBytes_ = 0;
  bool isLessonsSource_ = false;
  bool unreadable_ = false;  ///< The file exists, but could not be read.

  bool conflict_ = false;
  bool foreign_ = false;  ///< The editor's text did not come from `saved_`.
  bool gone_ = false;     ///< The file has been removed or emptied.

  // Saving keeps the file's encoding.
  bool carriageReturns_ = false;
  bool byteOrderMark_ = false;
};

}  // namespace warpwalk::ui
