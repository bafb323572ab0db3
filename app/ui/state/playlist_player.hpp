#pragma once

#include "protocol/playlist.hpp"
#include "ui/state/comparison.hpp"
#include "ui/state/navigator.hpp"

namespace warpwalk::ui {

using protocol::Playlist;

/// Takes the window to the stops of the open playlist, and adds the window's place to it.
class PlaylistPlayer {
 public:
  struct Parts {
    const Target& target;
    const Document& document;
    Autosave& autosave;
    const Walk& walk;
    Comparison& comparison;
    const Place& place;
    Navigator& navigator;
  };

  explicit PlaylistPlayer(Parts parts);

  /// `index` counts from 0, and beyond the last stop nothing happens. A whole program there waits to be asked to run.
  void visitStop(size_t index);
  /// Adds the current place, with its code and its pinned run. Throws an Error if the playlist cannot be written.
  void addStop(const std::string& text);
  /// Removes a stop, and leaves the window as it is. Throws an Error if the playlist cannot be changed.
  void removeStop(size_t index);

  [[nodiscard]] bool hasStops() const { return playlist && !playlist->stops().empty(); }
  /// Whether the run is no longer that of the latest stop.
  [[nodiscard]] bool leftItsStop() const { return !staysAtStops && target_.request != stopRequest_; }
  [[nodiscard]] bool isAtStop() const { return hasStops() && !leftItsStop(); }

  std::optional<Playlist> playlist;
  bool listsStops = false;  ///< Whether the window shows the list of all the stops.
  /// An export sets this. Whatever the window then changes in a run by itself is no detour.
  bool staysAtStops = false;

 private:
  /// Pins the run that a stop has, in place of the one that an earlier stop has brought.
  void takePinOf(const protocol::WindowJob& stop);

  const Target& target_;
  const Document& document_;
  Autosave& autosave_;
  const Walk& walk_;
  Comparison& comparison_;
  const Place& place_;
  Navigator& navigator_;
  protocol::Request stopRequest_;
  std::weak_ptr<const Recording> stopsPin_;  ///< The pinned recording, if a stop has brought it.
};

}  // namespace warpwalk::ui
