#pragma once

#include <filesystem>
#include <optional>

#include "ui/editor/text_buffer.hpp"

namespace warpwalk::ui {

/// The source in the editor, and the file that it came from.
class Document {
 public:
  /// A file that cannot be read gives an empty text; running it says why.
  void open(const std::filesystem::path& path, bool lessons, uint64_t mostBytes);
  /// Takes in a change that another program made. With edits of its own, it only notes the conflict.
  void noticeDisk();
  /// Puts another text in the editor, in a way that can be undone. `origin` is what the file held when that text was
  /// begun; nothing if that is not known, as for a playlist's.
  void takeText(const std::string& text, const std::optional<std::string>& origin);
  /// Gives up the edits, in a way that can be undone.
  void revert();
  void keepEdits() { conflict_ = false; }
  /// Throws an Error if it cannot write, or if the text did not come from what the file now holds.
  void save();
  /// For a path that the user has chosen, whatever it holds. From then on, that is its file.
  void saveAs(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool edited() const { return gone_ || buffer.text() != saved_; }
  /// The editor's text if it is edited, as Request::editedSource takes it.
  [[nodiscard]] std::optional<std::string> editedText() const {
    return edited() ? std::optional(buffer.text()) : std::nullopt;
  }
  [[nodiscard]] std::string wholePath() const;
  /// What the file held when the editor's text came from it; nothing if the text is from elsewhere, or the file has
  /// changed since.
  [[nodiscard]] std::optional<std::string> origin() const { return foreign_ ? std::nullopt : std::optional(saved_); }
  /// Whether saving would put the text in the place of something that it did not come from.
  [[nodiscard]] bool isForeign() const { return foreign_ && edited(); }
  [[nodiscard]] bool conflict() const { return conflict_; }
  [[nodiscard]] bool pasted() const { return path_ == pastedPath(); }
  /// A lesson's source and a pasted kernel can only be saved under another name.
  [[nodiscard]] bool needsName() const { return lessons_ || pasted(); }

  /// Stands for a pasted kernel. Nothing is ever written there.
  static std::filesystem::path pastedPath();

  TextBuffer buffer;  ///< Lines end in \n alone.

 private:
  std::string readDisk();

  std::filesystem::path path_;
  std::string saved_;
  uint64_t mostBytes_ = 0;
  bool unreadable_ = false;
  bool lessons_ = false;
  bool conflict_ = false;
  bool foreign_ = false;
  bool gone_ = false;
  bool carriageReturns_ = false;
  bool byteOrderMark_ = false;
};

}  // namespace warpwalk::ui
