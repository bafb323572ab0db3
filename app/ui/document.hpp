#pragma once

#include <filesystem>

#include "ui/text_buffer.hpp"

namespace warpwalk::ui {

/// The source in the editor, and the file that it came from.
class Document {
 public:
  /// A file that cannot be read gives an empty text; running it says why.
  void open(const std::filesystem::path& path, bool lessons, uint64_t mostBytes);
  /// Takes in a change that another program made. With edits of its own, it only notes the conflict.
  void noticeDisk();
  /// Gives up the edits, in a way that can be undone.
  void revert();
  void keepEdits() { conflict_ = false; }
  /// Throws an Error if it cannot write there. From then on, that is its file.
  void saveAs(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool edited() const { return gone_ || buffer.text() != saved_; }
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
  bool gone_ = false;
  bool carriageReturns_ = false;
  bool byteOrderMark_ = false;
};

}  // namespace warpwalk::ui
