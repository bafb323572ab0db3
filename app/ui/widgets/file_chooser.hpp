#pragma once

#include <filesystem>
#include <functional>

#include "ui/widgets/fields.hpp"

namespace warpwalk::ui {

using UseFile = std::function<void(const std::filesystem::path&)>;

/// What a FileChooser is opened for.
struct FileRequest {
  std::string title;
  std::vector<std::string>
      extensions;  ///< Files with these are listed. The first is added to a written file's name that has none of them.
  std::string name;  ///< The name to suggest for a file to write. It is empty for a file to read.
  UseFile use;       ///< Is called with the chosen path, once the chooser has closed.
  bool writes = !name.empty();
  bool fresh = true;  ///< True until the chooser's first frame, in which the name's field takes the keyboard.
  bool wantsFolder = false;
  bool exports = false;  ///< Whether to offer the formats of an exported picture, and its size.
};

/// Lets the user walk through folders, and pick or name a file.
class FileChooser {
 public:
  /// Opens the chooser on a folder. If `folder` is empty, it opens where it was last, or else on the working folder.
  void begin(FileRequest wish, const std::filesystem::path& folder);
  [[nodiscard]] bool isOpen() const { return wish_.has_value(); }
  void draw(const Canvas& canvas, Fields& fields, Rect room);

  std::string exportSize = "1600x900";
  bool asksOnlyForName = false;  ///< The file will be downloaded, so there is no folder to choose.

 private:
  /// Goes to a folder, and lists its entries.
  void enter(const std::filesystem::path& folder);
  /// Acts on a name or a path that the user gave. It enters a folder, uses a file, or complains.
  void accept(std::filesystem::path path);
  /// Closes the chooser, and then uses the path.
  void finish(const std::filesystem::path& path);
  [[nodiscard]] bool hasWantedExtension(const std::filesystem::path& path) const;

  /// Draws the title, and below it the folder's path or the complaint.
  void drawHeader(const Canvas& canvas, Rect& room) const;
  /// Draws the folder's entries, and returns the one that was clicked, if any.
  [[nodiscard]] std::optional<std::string> drawEntries(const Canvas& canvas, Rect room) const;
  void drawExportChoices(const Canvas& canvas, Fields& fields, Rect row);

  std::optional<FileRequest> wish_;
  std::filesystem::path folder_;
  std::vector<std::string> entries_;  ///< Folders first, each with a closing slash.
  std::string complaint_;
};

}  // namespace warpwalk::ui
