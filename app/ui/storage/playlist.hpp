#pragma once

#include <filesystem>

#include "protocol/window_job.hpp"

namespace warpwalk::ui {

/// A teacher's own stops, across lessons, files and recordings. docs/formats.md describes its file.
class Playlist {
 public:
  struct Stop {
    std::string text;
    protocol::WindowJob place;  ///< With the code as its `editedSource`.

    bool operator==(const Stop&) const = default;
  };

  /// Throws an Error if the file is damaged, or with `mustExist`, missing.
  Playlist(const std::filesystem::path& path, bool mustExist);

  /// Both write the file, and throw an Error if they cannot. The new stop follows the current one, and becomes it.
  void add(Stop stop);
  void removeCurrent();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }

  size_t current = 0;

 private:
  /// From the file, which the teacher may have edited since.
  [[nodiscard]] std::vector<Stop> read() const;
  void write(const std::vector<Stop>& stops);

  std::filesystem::path path_;
  std::vector<Stop> stops_;
};

}  // namespace warpwalk::ui
