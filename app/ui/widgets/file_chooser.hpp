#pragma once

#include <filesystem>
#include <functional>

#include "ui/widgets/fields.hpp"

namespace warpwalk::ui {

using UseFile = std::function<void(const std::filesystem::path&)>;

struct FileWish {
  std::string title;
  std::vector<std::string> extensions;
  std::string name;  ///< Suggested for a file to write; empty for one to read.
  UseFile use;
  bool writes = !name.empty();
  bool fresh = true;
  bool wantsFolder = false;
  bool exports = false;  ///< It offers the kinds of file, and a size.
};

/// Lets the user walk through folders, and pick or name a file.
class FileChooser {
 public:
  /// With no folder, it opens where it was last.
  void begin(FileWish wish, const std::filesystem::path& folder);
  [[nodiscard]] bool isOpen() const { return wish_.has_value(); }
  void draw(const Canvas& canvas, Fields& fields, Rect room);

  std::string exportSize = "1600x900";

 private:
  void enter(const std::filesystem::path& folder);
  void accept(std::filesystem::path path);
  void drawExportChoices(const Canvas& canvas, Fields& fields, Rect row);

  std::optional<FileWish> wish_;
  std::filesystem::path folder_;
  std::vector<std::string> entries_;  ///< Folders first, each with a closing slash.
  std::string complaint_;
};

}  // namespace warpwalk::ui
