#pragma once

#include "ui/state/navigator.hpp"
#include "ui/storage/playlist.hpp"

namespace warpwalk::ui {

/// Takes the window to the stops of the open playlist, and adds the window's place to it.
class PlaylistPlayer {
 public:
  PlaylistPlayer(const Target& target, const Document& document, Autosave& autosave, const Place& place,
                 Navigator& navigator)
      : target_(target), document_(document), autosave_(autosave), place_(place), navigator_(navigator) {}

  /// `index` counts from 0, and beyond the last stop nothing happens. A whole program there waits to be asked to run.
  void visitStop(size_t index);
  /// Adds the current place, with its code. Throws an Error if the playlist cannot be written.
  void addStop(const std::string& text);

  [[nodiscard]] bool hasStops() const { return playlist && !playlist->stops().empty(); }
  /// Whether the run is no longer that of the latest stop.
  [[nodiscard]] bool leftItsStop() const { return target_.request != stopRequest_; }

  std::optional<Playlist> playlist;

 private:
  const Target& target_;
  const Document& document_;
  Autosave& autosave_;
  const Place& place_;
  Navigator& navigator_;
  protocol::Request stopRequest_;
};

}  // namespace warpwalk::ui
