#pragma once

#include "ui/state/place.hpp"
#include "ui/state/running/run_failure.hpp"
#include "ui/state/running/runner.hpp"
#include "ui/storage/file_watcher.hpp"

namespace warpwalk::ui {

/// Decides when the target runs, and puts what comes of each run into the Walk.
///
/// Kernels run again after every change and every edit. A whole program is native code, so it runs only when the user
/// has asked for that.
class RunControl {
 public:
  /// What sets a run off. That decides whether a whole program starts.
  enum class Cause : uint8_t {
    Asked,    ///< The user opened it or changed the request.
    Edit,     ///< The text changed. A program waits to be asked.
    Refocus,  ///< The same run is wanted in another way. A program gets the same input again.
  };

  struct Parts {
    Target& target;
    Document& document;
    Walk& walk;
    Place& place;
  };

  /// `wake` is called from another thread when a run is back or a file has changed.
  RunControl(Parts parts, const protocol::MakeBackend& makeBackend, const std::function<void()>& wake,
             bool readsStandardInput);

  /// Makes this the target's request, and runs it with the editor's text. The step stays.
  void change(protocol::Request request, Cause cause = Cause::Asked);
  /// Does what `change` does, for a slider. A whole program is built again only once the slider has come to rest.
  void slide(protocol::Request request);
  /// Makes this the target's request, and shows a recording that it has made before. Nothing runs.
  void showAgain(protocol::Request request, std::shared_ptr<const Recording> recording, lesson::LaunchPlan plan);
  /// Gives the launch, the parameters and the buffers back to the launch file or the guess.
  void resetLaunch() { change(target_.withPlainLaunch()); }
  /// Runs the same again to keep another launch, repeat or block, and then selects what `subject` names, if anything.
  void recordAgain(Focus focus, const std::string& subject = "");
  /// Does that for a block of the shown launch, such as "3,1".
  void recordBlock(const std::string& block, const std::string& subject = "");
  /// Runs the same on the CPU with that schedule, or with none, as at first.
  void showOrder(std::optional<Schedule> schedule);

  /// Gives up a run of kernels that is under way, or ends a whole program, which keeps what it has recorded.
  void cancel();

  /// Forgets what was known of the previous target.
  void startAfresh();
  /// Call once a frame. Runs the text once typing pauses, and shows a run that is back.
  void update(float seconds);
  /// Whether one of the run's files has changed on disk since this was last asked.
  bool takeFileChange() { return watcher_.takeChange(); }

  /// Whether the picture is out of date because a run is under way or about to start.
  [[nodiscard]] bool running() const;
  [[nodiscard]] float secondsRunning() const { return secondsRunning_; }

  /// Whether the picture is the beginning of the run that is under way.
  [[nodiscard]] bool showsPreview() const { return showsPreview_; }

  /// Whether the source is a whole program, or the recording is of one.
  [[nodiscard]] bool isProgram() const;
  /// Whether it is a whole program that waits to be asked to run.
  [[nodiscard]] bool awaitsRun() const { return awaitsRun_; }
  /// Whether the window shows a program's list of calls and its output, and not a launch.
  [[nodiscard]] bool showsProgram() const;

  /// The request that gave the picture.
  [[nodiscard]] const protocol::Request& shownRequest() const { return shownRequest_; }
  /// What the picture was run with, guesses included.
  [[nodiscard]] const lesson::LaunchPlan& shownPlan() const { return shownPlan_; }
  /// Why the thread or element of a destination could not be selected. Empty if it could.
  [[nodiscard]] const std::string& selectionError() const { return selectionError_; }

  RunFailure failure;
  LiveRun live;
  /// False from when a playlist or a saved place brings a program until the user asks for it to run.
  bool hostCodeMayRun = true;
  /// Whether a slow run is shown before it has ended. That is only for a window that somebody watches.
  bool previewsRuns = false;

 private:
  /// Leaves out the values of --expect once the user changes the data that they were for.
  void dropOutdatedExpectations(protocol::Request& request) const;
  /// Whether the editor is open for a paste that has not come yet.
  [[nodiscard]] bool awaitsPaste() const { return document_.pasted() && !document_.edited(); }
  void watchFiles();
  void runIfTypingPaused(float seconds);
  /// Whether the first block of the first launch has all that the user is about to look at.
  [[nodiscard]] bool previewWouldServe(const protocol::Request& request) const;
  void showPreview(Runner::Result preview);
  void show(Runner::Result result);

  Target& target_;
  Document& document_;
  Walk& walk_;
  Place& place_;
  protocol::MakeBackend makeBackend_;

  protocol::Request shownRequest_;
  lesson::LaunchPlan shownPlan_;
  std::string selectionError_;

  bool sourceIsProgram_ = false;
  bool awaitsRun_ = false;
  bool showsPreview_ = false;
  float secondsRunning_ = 0;
  std::optional<float> secondsSinceSlide_;  ///< Present while a whole program waits for its slider to rest.

  // The editor's text.
  size_t seenRevision_ = 0;       ///< The revision of the text in the previous frame.
  size_t submittedRevision_ = 0;  ///< The revision of the text in the latest request.
  float secondsSinceEdit_ = 0;
  bool runsForTyping_ = false;  ///< Whether the latest request was made because typing paused.

  // The files on disk.
  std::vector<std::string> headerPaths_;  ///< The headers that the latest run included.
  std::filesystem::file_time_type submittedAt_;
  FileWatcher watcher_;

  Runner runner_;
};

}  // namespace warpwalk::ui
