#pragma once

#include "ui/state/comparison.hpp"
#include "ui/state/explorer.hpp"
#include "ui/state/navigator.hpp"
#include "ui/state/playlist_player.hpp"
#include "ui/state/shrinker.hpp"

namespace warpwalk::ui {

/// Everything that the window knows and does, apart from how it looks. It only owns the parts and updates them in turn.
/// Each part has one job, and uses only parts that are declared before it.
class Session {
 public:
  struct Start {
    bool readsStandardInput = false;  ///< Whether whole programs get this process's standard input.
    bool resumes = false;             ///< The job is where the window was left, so a whole program waits to be asked.
    bool keepsWork = false;           ///< Whether answers and drafts are saved, and opened again.
    bool previewsRuns = false;        ///< As RunControl::previewsRuns.
    Compiling compiling;
  };

  /// `wake` is called from another thread when there is something new to show. Throws an Error if the job names a
  /// playlist, or pins a recording, that cannot be read.
  Session(const protocol::WindowJob& job, const protocol::MakeBackend& makeBackend, const std::function<void()>& wake,
          const Start& start);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Opens a lesson, a playlist or any other file from its start.
  void open(const std::string& name);
  /// Call once a frame.
  void update(float seconds);
  /// Whether anything is still being worked out.
  [[nodiscard]] bool busy() const { return runs.running() || walk.busy() || explorer.busy(); }

  Target target;
  Document document;
  Autosave autosave;
  Walk walk;
  Comparison comparison;
  Place place;
  RunControl runs;
  Navigator navigator;
  PlaylistPlayer player;
  Explorer explorer;
  Shrinker shrinker{target, document, walk, place, runs};
};

}  // namespace warpwalk::ui
