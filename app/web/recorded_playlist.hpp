#pragma once

#include "protocol/playlist.hpp"
#include "trace/recording.hpp"
#include "web/bundle.hpp"

namespace warpwalk::web {

/// A playlist that needs none of its maker's files, since it has recordings in place of them.
class RecordedPlaylist {
 public:
  explicit RecordedPlaylist(const std::string& name);

  /// Adds a stop that plays a recording. Of `place`, only the choice of picture counts. `pinned` may be null.
  void addRecording(const std::string& caption, protocol::WindowJob place, const std::string& title,
                    const Recording& recording, const Recording* pinned);
  /// Adds a stop in a lesson that the page has too.
  void addLesson(const std::string& caption, protocol::WindowJob place, const Recording* pinned);
  /// Adds a stop that has only its code, since that has not run.
  void addCode(const std::string& caption, const std::string& filename, const std::string& code);

  /// Returns the playlist's file and its recordings, by their relative paths.
  [[nodiscard]] Files files() const;
  /// Returns the job that opens the playlist, or its only stop if that has no caption.
  [[nodiscard]] protocol::WindowJob start() const;

 private:
  /// Returns the path of the recording's file. Equal recordings share one.
  std::string keep(const Recording& recording, const std::string& title);

  std::string path_;
  std::vector<protocol::Playlist::Stop> stops_;
  Files recordings_;
};

}  // namespace warpwalk::web
