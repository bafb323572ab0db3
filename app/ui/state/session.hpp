#pragma once

#include <utility>

#include "lesson/catalogue.hpp"
#include "lesson/launch_file.hpp"
#include "source/diagnostics.hpp"
#include "ui/state/comparison.hpp"
#include "ui/state/explorer.hpp"
#include "ui/state/runner.hpp"
#include "ui/state/walk.hpp"
#include "ui/storage/document.hpp"
#include "ui/storage/file_watcher.hpp"
#include "ui/storage/playlist.hpp"
#include "ui/storage/safekeeping.hpp"

namespace warpwalk::ui {

/// What the window runs, apart from how it looks: the request, its source, and what came of them.
class Session {
 public:
  struct Start {
    bool readsStandardInput = false;  ///< On behalf of whole programs.
    bool resumes = false;             ///< The job is where the window was left, so a whole program waits to be asked.
    bool keepsWork = false;           ///< It saves answers and drafts, and opens on them.
  };

  /// Throws an Error if the job names a playlist, or pins a recording, that cannot be read.
  Session(const protocol::WindowJob& job, const std::function<void()>& wake, Start start);

  /// Opens a lesson or a file from its start, on the same device.
  void open(const std::string& target);
  /// Of the playlist, from 0; beyond its end, nothing happens. A whole program there waits to be asked to run.
  void visitStop(size_t index);
  /// Where it is now, with its code. Throws an Error if the playlist cannot be written.
  void addStop(const std::string& text);
  [[nodiscard]] bool hasPlaylistStops() const { return playlist && !playlist->stops().empty(); }
  /// Whether the run is no longer that of the playlist's stop.
  [[nodiscard]] bool leftItsStop() const { return request_ != stopRequest_; }
  /// Opens code from a forum as a new source; with none, an empty editor.
  void paste(const std::string& text);
  /// Runs a changed request with the editor's text, and keeps the step.
  void change(protocol::Request request) { run(std::move(request), Cause::Asked); }
  /// Runs a variant from its start, with nothing changed but what the setup says. `then` follows once it has asked.
  void follow(const lesson::Setup& setup, const std::function<void()>& then = nullptr);
  /// For the user's own wish: reads the files again, and runs. Native code that a playlist has brought is left for
  /// `takeRunQuestion`.
  void reload();
  bool takeRunQuestion() { return std::exchange(asksToRun_, false); }
  void allowRun();
  /// Runs the same again to keep another launch, repeat or block, and then selects what `subject` names, if anything.
  void recordAgain(Focus focus, const std::string& subject = "");
  /// Gives the launch, the parameters and the buffers back to the file or the guess.
  void resetLaunch() { change(withPlainLaunch()); }
  [[nodiscard]] bool launchIsChanged() const { return request_ != withPlainLaunch(); }
  /// Runs the same on the CPU in that order, or with none, as at first.
  void showOrder(const std::string& schedule);
  /// What the latest picture's code gives in other orders. Null while they run, and after an error.
  const experiments::OrderTable* orders() { return explorer.orders(shownRequest_, walk, live); }
  /// The optimised kernel of the shown launch. Null while it is built, after an error, and if a recording has none.
  const KernelOnCard* kernelOnCard();
  /// Null until it has begun, and after an error. A recording or a whole program gives what it has.
  std::shared_ptr<const protocol::Sweep> sweep();
  /// The same for the rungs of the lesson's ladder, which it must have.
  std::shared_ptr<const protocol::Sweep> climb() { return explorer.climb(*file_.ladder, shownRequest_); }
  /// Runs one of its points in the picture.
  void loadPoint(const protocol::Sweep& sweep, const protocol::SweepPoint& point);
  /// For the editor's text as the answer to the exercise. Null while it is marked.
  const experiments::Marks* marks() {
    return explorer.marks(request_, *file_.exercise, document.edited() ? "" : document.buffer.text());
  }
  [[nodiscard]] bool busy() const { return running() || walk.busy() || explorer.busy(); }
  /// Call once a frame.
  void update(float seconds);

  /// Does something that gives up the editor's text. If that has edits, it is left for `takeLeaving`, so that
  /// the user can be asked first.
  void leave(std::function<void()> action);
  [[nodiscard]] bool asksToLeave() const { return leaving_ != nullptr; }
  std::function<void()> takeLeaving() { return std::exchange(leaving_, nullptr); }

  /// As Document::save and Document::saveAs.
  void saveSource();
  void saveSourceAs(const std::filesystem::path& path);
  /// Opens what the draft is of, if need be, and puts its text in the editor.
  void restore(const Draft& draft);

  [[nodiscard]] const protocol::Request& request() const { return request_; }
  /// Counts the times that a target was opened.
  [[nodiscard]] uint64_t openings() const { return openings_; }
  [[nodiscard]] bool isRecording() const;
  /// Whether the source is a whole program, or the recording is of one.
  [[nodiscard]] bool isProgram() const {
    return program_ || (isRecording() && walk.recording() != nullptr && walk.recording()->program);
  }
  /// A whole program does not run by itself after an edit.
  [[nodiscard]] bool awaitsRun() const { return held_; }
  /// Whether the window shows a program's list and output, and not a launch.
  [[nodiscard]] bool showsProgram() const {
    return isProgram() &&
           (runner_.busy() || walk.view == ViewKind::Program || replay() == nullptr || !replay()->recording().program);
  }
  /// Empty but for its title when the target is a recording or could not be read.
  [[nodiscard]] const lesson::LaunchFile& file() const { return file_; }
  /// Whether the editor has the learner's own work on an exercise, which is saved by itself.
  [[nodiscard]] bool answersAnExercise() const { return safekeeping.keepsAnswer(); }
  [[nodiscard]] const lesson::Outlook& outlook() const { return outlook_; }
  /// False in the lessons before the one that explains it.
  [[nodiscard]] bool shows(lesson::Panel panel) const {
    return showsAllPanels || std::ranges::count(outlook_.laterPanels, panel) == 0;
  }
  /// What the latest picture was run with, guesses included.
  [[nodiscard]] const lesson::LaunchFile& completed() const { return completed_; }
  /// The latest picture; null before the first. It is out of date while `running` or with an `error`.
  [[nodiscard]] const replay::Replay* replay() const { return walk.replay(); }
  [[nodiscard]] bool running() const {
    return runner_.busy() || (!program_ && document.buffer.revision() != submittedRevision_);
  }
  [[nodiscard]] float secondsRunning() const { return secondsRunning_; }
  [[nodiscard]] const std::string& error() const { return error_; }
  /// The error's marks, for the text that it is about.
  [[nodiscard]] const std::vector<source::Diagnostic>& diagnostics() const { return diagnostics_; }
  [[nodiscard]] const std::string& diagnosedText() const { return diagnosedText_; }
  /// Why the thread or element that the window was started with is not selected.
  [[nodiscard]] const std::string& selectionError() const { return selectionError_; }
  /// Where it is, with the editor's text.
  [[nodiscard]] protocol::WindowJob place() const;
  /// The same with only a playlist's text, since the user's own is in a draft or an answer's file.
  [[nodiscard]] protocol::WindowJob placeToResume() const;

  /// Puts the definitions of the missing names at the top of the source.
  void defineMissingNames();

  Walk walk;
  Explorer explorer;
  Comparison comparison;
  std::optional<Playlist> playlist;
  std::string complaint;  ///< For a dialog to tell.
  LiveRun live;
  Document document;
  Safekeeping safekeeping;
  std::optional<Draft> offeredDraft;  ///< For a dialog to ask about.
  std::vector<source::MissingName> missingNames;
  bool showsAllPanels = false;

 private:
  /// What sets a run off, which decides whether a whole program starts.
  enum class Cause : uint8_t { Asked, Unasked, Focus, Stop };

  void run(protocol::Request request, Cause cause);
  void load(protocol::Request request, Cause cause = Cause::Asked);
  void startAfresh();
  [[nodiscard]] bool awaitsPaste() const { return document.pasted() && !document.edited(); }
  [[nodiscard]] protocol::Request withPlainLaunch() const;
  void goTo(protocol::WindowJob job);
  void keepText();
  void offerDraftAtStart();
  void readFilesAndRun();
  void afterSaving();
  void readTarget();
  void watchFiles();
  void take(Runner::Outcome outcome);
  void setError(std::string error, std::string text);

  protocol::Request request_;
  protocol::Request shownRequest_;  ///< That of the latest picture.
  lesson::Outlook outlook_;
  protocol::Request stopRequest_;
  lesson::LaunchFile file_;
  lesson::LaunchFile completed_;
  std::optional<protocol::WindowJob> wanted_;  ///< Where to go once the run is back.
  std::function<void()> leaving_;
  bool program_ = false;
  bool held_ = false;
  bool mayRun_ = true;  ///< False for a stop, until the user has asked for its host code to run.
  bool asksToRun_ = false;
  bool runsForTyping_ = false;
  uint64_t openings_ = 0;
  size_t seenRevision_ = 0;
  size_t submittedRevision_ = 0;
  float secondsSinceEdit_ = 0;
  float secondsRunning_ = 0;
  std::string error_;
  std::string selectionError_;
  std::vector<source::Diagnostic> diagnostics_;
  std::string diagnosedText_;
  std::vector<std::string> headerPaths_;
  std::filesystem::file_time_type submitted_;
  FileWatcher watcher_;
  Runner runner_;
};

}  // namespace warpwalk::ui
