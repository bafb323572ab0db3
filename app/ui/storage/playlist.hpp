#pragma once

#include <filesystem>

#include "protocol/window_job.hpp"

namespace warpwalk::ui {

/// A teacher's own stops, across lessons, files and recordings. docs/formats.md describes its file.
class Playlist {
 public:
  struct Stop {
    std::string text;
    protocol::WindowJob place;  ///< Its request has the stop's code as `editedSource`.

    bool operator==(const Stop&) const = default;
  };

  /// Reads the file, and throws an Error if it is damaged. With `mustExist`, it is opened to be played: it must have
  /// stops, and the first is current. Otherwise it is opened to be added to, and the last is current.
  Playlist(const std::filesystem::path& path, bool mustExist);

  /// Inserts a stop after the current one, makes it current, and writes the file. Throws an Error if it cannot write.
  void add(Stop stop);
  /// Removes the current stop, and writes the file. Throws an Error if it cannot write, or if the file has another stop
  /// there by now.
  void removeCurrent();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }

  size_t current = 0;  ///< An index into `stops()`.

 private:
  /// Reads the stops from the file, which the teacher may have edited since it was opened. Their paths are absolute.
  [[nodiscard]] std::vector<Stop> read() const;
  /// Writes the stops with paths relative to the file, and reads them back.
  void write(const std::vector<Stop>& stops);
  /// Moves `current` to the last stop if it is past that.
  void clampCurrent();

  std::filesystem::path path_;
  std::vector<Stop> stops_;
};

}  // namespace warpwalk::ui
