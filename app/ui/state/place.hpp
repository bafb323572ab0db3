#pragma once

#include "protocol/window_job.hpp"
#include "ui/state/target.hpp"
#include "ui/state/walk.hpp"
#include "ui/storage/autosave.hpp"

namespace warpwalk::ui {

/// What the user has chosen for the views that run experiments.
struct ExperimentOptions {
  std::optional<std::string> card;  ///< The card for occupancy and estimates.
  protocol::SweepLists swept;
  /// Whether a launch's time is estimated for a larger problem. If the user has not said, that follows from its size.
  std::optional<bool> enlarges;
};

/// Where the window is, or is about to be once a run is back, as a WindowJob that can be saved and gone to again.
class Place {
 public:
  Place(const Target& target, const Walk& walk, const Document& document, Autosave& autosave)
      : target_(target), walk_(walk), document_(document), autosave_(autosave) {}

  /// Makes the job's launch, step, view and selection the destination, and takes its options and its panes.
  void headFor(const protocol::WindowJob& job);

  /// The place, with the editor's text if that is edited.
  [[nodiscard]] protocol::WindowJob current() const;
  /// The place to open on next time. It has only a playlist's text, since the user's own is in a draft or an answer's
  /// file.
  [[nodiscard]] protocol::WindowJob toResume() const;

  /// Writes the editor's text to its draft or its answer's file if it has changed. A draft gets the place too.
  void keepText();

  /// Where to go in the recording once the run is back.
  std::optional<protocol::WindowJob> destination;
  ExperimentOptions options;
  protocol::Panes panes;
  bool keepsPictureOnly = false;  ///< The command line asked for only the picture, whatever a playlist's stops say.

 private:
  const Target& target_;
  const Walk& walk_;
  const Document& document_;
  Autosave& autosave_;
};

}  // namespace warpwalk::ui
