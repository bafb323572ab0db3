#pragma once

#include <filesystem>

#include "protocol/window_job.hpp"

namespace warpwalk::protocol {

/// A teacher's own stops, across lessons, files and recordings. docs/formats.md describes its file.
class Playlist {
 public:
  struct Stop {
    std::string text;
    WindowJob place;  ///< Its request has the stop's code as `editedSource`.

    bool operator==(const Stop&) const = default;
  };

  /// Reads the file, and throws an Error if it is damaged. With `mustExist`, it is opened to be played: it must have
  /// stops, and the first is current. Otherwise it is opened to be added to, and the last is current.
  Playlist(const std::filesystem::path& path, bool mustExist);

  /// Returns the text of a playlist's file. The paths in the stops are written as they are.
  static std::string textOf(const std::vector<Stop>& stops);

  /// Inserts a stop after the current one, makes it current, and writes the file. Throws an Error if it cannot write.
  void add(Stop stop);

  // Each of these writes the file at once, and keeps what else has been changed in it meanwhile. It throws an Error if
  // it cannot write, or if the file has another stop at `index` by now.
  void remove(size_t index);
  /// Gives a stop another place in the order. The current stop stays current.
  void move(size_t index, size_t to);
  void setCaption(size_t index, std::string text);

  /// Whether `remove` has taken out a stop that has not been put back.
  [[nodiscard]] bool hasRemoved() const { return !removed_.empty(); }
  /// Puts the stop that was removed last where it was. Throws an Error if it cannot write.
  void putBack();

  /// Stores the bytes of a recording beside the playlist, for a stop to pin, and returns the path. No other file is
  /// written over. Throws an Error if it cannot write.
  [[nodiscard]] std::filesystem::path keepPinned(const std::string& recording) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }

  size_t current = 0;  ///< An index into `stops()`.

 private:
  /// Reads the stops from the file, which the teacher may have edited since it was opened. Their paths are absolute.
  [[nodiscard]] std::vector<Stop> read() const;
  /// Writes the stops with paths relative to the file, and reads them back.
  void write(std::vector<Stop> stops);
  /// Reads the stops, in order to change the one at `index`. Throws an Error if that is no longer the same.
  std::vector<Stop> readForChanging(size_t index);
  /// Inserts a stop at `index`, or at the end if that is sooner, and writes the file. Returns the stop's index.
  size_t insert(size_t index, Stop stop);
  /// Moves `current` to the last stop if it is past that.
  void clampCurrent();

  std::filesystem::path path_;
  std::vector<Stop> stops_;
  std::vector<std::pair<size_t, Stop>> removed_;  ///< The removed stops with their indices, the latest last.
};

}  // namespace warpwalk::protocol
