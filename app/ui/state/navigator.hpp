#pragma once

#include <functional>

#include "ui/state/running/run_control.hpp"

namespace warpwalk::ui {

/// Changes what the window has open, and sees to it that no edit is lost on the way.
class Navigator {
 public:
  /// Who chose what is opened. A whole program starts by itself only if the user did.
  enum class Origin : uint8_t { User, StoredPlace };

  struct Parts {
    Target& target;
    Document& document;
    Autosave& autosave;
    Walk& walk;
    Place& place;
    RunControl& runs;
  };

  explicit Navigator(Parts parts);

  /// Opens the window's first target. If it resumes a stored place, a draft that was left behind is restored or
  /// offered.
  void start(const protocol::WindowJob& job, Origin origin);
  /// Opens a lesson or a file from its start, on the same device.
  void open(const std::string& target);
  /// Opens code from a forum as a new source. With no text, it opens an empty editor.
  void paste(const std::string& text);
  /// Runs a lesson's variant from its start, with nothing changed but what the setup says. `then` is called once the
  /// run has been asked for, which may have to wait for the user's answer about unsaved edits.
  void follow(const lesson::Setup& setup, const std::function<void()>& then = nullptr);
  /// Opens a stored place at once. Call it inside `leave`.
  void goTo(protocol::WindowJob job);
  /// Opens the draft's target unless that is open, and puts its text in the editor.
  void restore(const Draft& draft);

  /// Reads the files again and runs, at the user's wish. Native code that a playlist has brought does not run yet:
  /// `takeRunQuestion` then says to ask the user.
  void reload();
  /// Whether to ask the user now if native code from a playlist may run. It is true once for each `reload` that held
  /// back.
  bool takeRunQuestion() { return std::exchange(asksToRun_, false); }
  /// Runs the program after the user has said yes to the question that `takeRunQuestion` asked for.
  void allowRun();
  /// Reads the files again and runs, because one has changed on disk.
  void readFilesAndRun();
  /// Reads only the target's launch file again. If it cannot be read, that becomes the run's failure.
  void readTarget();

  /// Does something that gives up the editor's text. If the text has unsaved edits, the action waits in `takeLeaving`,
  /// so that the user can be asked first.
  void leave(std::function<void()> action);
  /// Whether an action waits for the user's answer about unsaved edits.
  [[nodiscard]] bool asksToLeave() const { return leaving_ != nullptr; }
  std::function<void()> takeLeaving() { return std::exchange(leaving_, nullptr); }

  std::optional<Draft> offeredDraft;  ///< A draft that a dialog should offer to restore.
  std::string complaint;              ///< Why something could not be opened, for a dialog to tell.

 private:
  /// Reads the request's files into the editor, and runs it.
  void load(protocol::Request request, Origin origin = Origin::User);
  /// Forgets the picture, the sweep's options and the runs of the previous target.
  void startAfresh();

  Target& target_;
  Document& document_;
  Autosave& autosave_;
  Walk& walk_;
  Place& place_;
  RunControl& runs_;

  std::function<void()> leaving_;
  bool asksToRun_ = false;
};

}  // namespace warpwalk::ui
