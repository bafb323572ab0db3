#pragma once

#include <set>
#include <utility>
#include <variant>

#include "protocol/window_job.hpp"
#include "replay/evidence.hpp"
#include "replay/flow/value_tree.hpp"
#include "replay/index_ranges.hpp"
#include "replay/phases.hpp"
#include "replay/replay.hpp"
#include "ui/state/background.hpp"
#include "ui/state/playback.hpp"

namespace warpwalk::replay {
class BlockStudy;
}

namespace warpwalk::ui {

using replay::CellId;

using lesson::Colouring;
using lesson::Distance;
using lesson::Gutter;
using lesson::ViewKind;

/// How far one press of Step goes.
enum class Stride : uint8_t { Action, Access, Line, Barrier, Loop, Phase };

enum class SkipDirection : uint8_t { Back, Forward };

using Selection = std::variant<std::monostate, ThreadId, CellId>;

/// The cell whose value the tree view explains, as it is after one launch.
struct Subject {
  uint32_t launch = 0;
  CellId cell;

  bool operator==(const Subject&) const = default;
};

/// Where the user is in a recording: the launch, the step, the selection and the view.
class Walk {
 public:
  /// Shows a new recording, and keeps the step and the selection as far as it has them. `replay` is null for a program
  /// that launched nothing.
  void show(std::shared_ptr<const Recording> recording, std::unique_ptr<replay::Replay> replay);
  /// Forgets the recording and the place in it, before another target is opened.
  void clear();
  /// Goes to the job's step, view, finding and selection in the shown launch. Throws an Error if the job names
  /// something that is not there.
  void goTo(const protocol::WindowJob& job);
  /// Writes the launch, the step, the view and the selection into a job, for `goTo`. There must be a replay.
  void describe(protocol::WindowJob& job) const;
  /// Advances the playback, and takes results from the background. Call once a frame.
  void update(float seconds);

  /// The shown recording, or null before the first run.
  [[nodiscard]] const Recording* recording() const { return recording_.get(); }
  /// The replay of the shown launch. It is null before the first run, and for a program that launched nothing.
  [[nodiscard]] const replay::Replay* replay() const { return replay_.get(); }
  [[nodiscard]] const std::shared_ptr<const Recording>& sharedRecording() const { return recording_; }
  /// Counts the recordings that were shown.
  [[nodiscard]] uint64_t recordings() const { return recordings_; }
  /// Changes whenever the recording or the replay does.
  [[nodiscard]] uint64_t version() const { return version_; }
  [[nodiscard]] uint32_t step() const { return playback.step(); }
  /// What the margin of the source counts: the user's choice, or else what suits the view.
  [[nodiscard]] Gutter gutter() const {
    return chosenGutter.value_or(view == ViewKind::Memory ? gutterOfMemoryView : Gutter::Threads);
  }
  /// How much of the launch the picture of its threads takes in: the user's choice, or else what suits the launch.
  [[nodiscard]] Distance distance() const { return chosenDistance.value_or(usualDistance); }
  /// Returns the sentence that describes the step. There must be a replay.
  const std::string& sentence();
  /// Whether a tree or the variables' ranges are being computed.
  [[nodiscard]] bool busy() const { return tree_.busy() || ranges_.busy(); }

  /// Goes to the start of another launch. Nothing happens if it is the shown one or does not exist.
  void showLaunch(uint32_t launch);
  /// Picks a call in a whole program's list of calls. If the call is a launch, its picture opens.
  void pickCall(size_t call);
  /// The index of the picked call, or SIZE_MAX if none is picked.
  [[nodiscard]] size_t pickedCall() const { return pickedCall_; }
  /// Whether the recording is of a whole program, and has anything in its timeline.
  [[nodiscard]] bool hasTimeline() const;
  /// Opens a whole program's first picture: its timeline, or without one, its list of calls.
  void showProgram() { view = hasTimeline() ? ViewKind::Timeline : ViewKind::Program; }
  /// Picks an item of the timeline, or with kNone, none.
  void pickItem(uint32_t item);
  [[nodiscard]] uint32_t pickedItem() const { return pickedItem_; }
  /// Opens the picture of one of a whole program's launches.
  void openLaunch(uint32_t launch);
  /// The line that the source should show: the step's, the kernel's, or in a view of a program the picked one.
  [[nodiscard]] HostPlace placeInSource() const;
  /// Goes to the step and the thread that show a finding, or to the end for one about the results. A finding about
  /// host code is shown in the timeline if it has items there, and otherwise beside the list of calls.
  void showFinding(size_t index);
  void hideFinding() { finding_ = nullptr; }
  /// Null unless a finding about the shown launch or about host code has been picked.
  [[nodiscard]] const Finding* shownFinding() const { return finding_; }
  /// The threads, cells and accesses that the shown finding is about.
  [[nodiscard]] const replay::Evidence& evidence() const { return evidence_; }
  /// Goes to the thread and the step of one of `evidence().acts`, if the replay has that step.
  void showAct(size_t act);
  /// Counts the calls of `showFinding`, after which the picture should take in all that it marks.
  [[nodiscard]] uint32_t findingVisits() const { return findingVisits_; }

  /// Goes to the next stop. From the last step, it goes on to the next launch, unless `staysInLaunch` is set.
  void forward();
  /// Goes to the previous stop. From step 0, it goes to the end of the previous launch, unless `staysInLaunch` is set.
  void back();
  /// The shown launch's phases and loops.
  [[nodiscard]] const replay::Phases& phases() const { return phases_; }
  /// Goes to the end of this phase or the next, or back to the end of the one before.
  void skipPhase(SkipDirection direction);
  /// Goes to the end of a loop, or back to the step before it. Nothing happens if there is no loop that way.
  void skipLoop(SkipDirection direction);
  /// Goes to the next arrival at a line, and wraps around to the first if no later one exists. Nothing happens if the
  /// line is never reached.
  void runToLine(SourceLine line);
  /// Goes to the next access to the selected cell, and wraps around to the first if no later one exists. Nothing
  /// happens if the cell has no access.
  void runToNextAccess();

  [[nodiscard]] std::optional<replay::BlockOrder> chosenOrder() const { return chosenOrder_; }
  /// Chooses the order in which blocks are played, and stays at the same event. A launch is played in its usual order
  /// if none is chosen, or if it does not offer the chosen one.
  void setOrder(std::optional<replay::BlockOrder> chosen);
  [[nodiscard]] Stride stride() const { return stride_; }
  void setStride(Stride stride);
  /// Whether stepping stops only at the selected thread's own steps.
  [[nodiscard]] bool following() const { return following_; }
  /// Following can only be turned on while a thread is selected.
  void setFollowing(bool following);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] const ThreadId* selectedThread() const { return std::get_if<ThreadId>(&selection_); }
  [[nodiscard]] const CellId* selectedCell() const { return std::get_if<CellId>(&selection_); }
  /// The thread that was selected last, or else the first thread that was recorded.
  [[nodiscard]] ThreadId latestThread() const { return latestThread_; }
  /// Makes the close-up show this thread's block and warp, and drops a selection that is elsewhere. The recording must
  /// have the block.
  void moveCloseUp(ThreadId thread);
  /// Returns what is known of the latest thread's block, or null if the recording does not have its events.
  [[nodiscard]] const std::shared_ptr<const replay::BlockStudy>& study() const;
  /// Selects a thread, a cell or nothing. A cell that the launch writes also becomes the tree's subject.
  void select(Selection selection);
  /// Selects a thread such as "1:3" or an element such as "out[0]". An empty text selects nothing, and any other throws
  /// an Error.
  void selectByName(std::string_view text);
  /// Counts the selections that were not made in the picture, which should then bring them into view.
  [[nodiscard]] uint32_t revealRequests() const { return revealRequests_; }

  /// Counts the calls of `goTo` and `clear`, after which the picture should be seen whole.
  [[nodiscard]] uint32_t visits() const { return visits_; }
  /// Returns the zoom that the latest `goTo` asked for. Once it has been taken, it is the whole picture.
  protocol::Zoom takeWantedZoom() { return std::exchange(wantedZoom_, {}); }
  protocol::Zoom shownZoom;  ///< The stage keeps this up to date, so that a playlist's stop can store it.

  [[nodiscard]] const std::optional<Subject>& subject() const { return subject_; }
  /// Makes a cell the subject of the tree.
  void explain(Subject subject) { subject_ = subject; }
  /// Returns the subject's tree. It is null while it is computed, after an error, and if there is no subject.
  const replay::ValueTree* tree();
  /// Returns the ranges of the shown launch's variables, or null while they are computed. There must be a replay.
  const std::vector<replay::IndexRange>* variableRanges();
  [[nodiscard]] const std::string& treeError() const { return tree_.error(); }

  Playback playback;
  ViewKind view = ViewKind::Threads;
  std::optional<Distance> chosenDistance;
  Distance usualDistance = Distance::Launch;  ///< The distance that suits the launch, which its picture works out.
  std::set<std::string> hiddenArrays;         ///< The names of the arrays that the pictures leave out.
  Colouring colouring = Colouring::Block;
  std::optional<Gutter> chosenGutter;
  Gutter gutterOfMemoryView = Gutter::Sectors;  ///< The gutter that suits the request in the memory view.
  bool staysInLaunch = false;                   ///< If true, stepping past either end does not change the launch.
  std::string tileVariable;                     ///< If not empty, every thread's tile shows this variable.
  std::optional<HostPlace> pointedPlace;        ///< The line of what the pointer is over in the timeline.

 private:
  // What each cached result depends on. `recording` is a value of `recordings()`.
  struct SentenceKey {
    uint64_t version = 0;
    uint32_t step = 0;
    uint32_t block = kNone;  ///< The block of a close-up.
    ViewKind view = ViewKind::Threads;
    std::optional<uint32_t> skippedFrom;
    bool operator==(const SentenceKey&) const = default;
  };
  struct TreeKey {
    uint64_t recording = 0;
    Subject subject;
    bool operator==(const TreeKey&) const = default;
  };
  struct RangesKey {
    uint64_t recording = 0;
    uint32_t launch = 0;
    bool operator==(const RangesKey&) const = default;
  };

  /// Goes to the view that a job asks for, or to the nearest that the recording has.
  void chooseView(ViewKind wanted);
  /// Goes to the job's distance and block, and hides its arrays.
  void goToCloseUp(const protocol::WindowJob& job);
  /// Goes from the threads to the rounds, if those are the launch's natural picture.
  void preferRounds();
  /// Shows the finding that a job names, or the first one if the timeline is open and can show it.
  void goToFinding(const protocol::WindowJob& job);
  /// Makes a replay the shown one, and drops whatever part of the selection it does not have.
  void adopt(std::unique_ptr<replay::Replay> replay);
  /// Drops the selected cell and the subject if their array's number belongs to another array in the next replay.
  void dropRenumberedCells(const replay::Replay& next);
  /// Whether the shown launch has this cell.
  [[nodiscard]] bool exists(CellId cell) const;
  /// Whether the subject is a cell of the shown launch, or of a later launch in the same sequence.
  [[nodiscard]] bool subjectFitsLaunch() const;
  /// Makes the cell that is most likely the launch's result the subject, if there is such a cell.
  void explainLikelyResult();

  /// Returns the followed thread's steps, or if none is followed, all steps between the first and the last.
  [[nodiscard]] std::vector<uint32_t> ownSteps() const;
  /// Returns the chosen order if the launch offers it, and otherwise the launch's usual one.
  [[nodiscard]] replay::BlockOrder orderFor(uint32_t launch) const;
  /// Tells the playback at which steps to stop, for the stride and the followed thread.
  void updateStops();
  /// Goes to the first of the sorted `steps` after the current one, or else to the first of all.
  void runToNextOf(const std::vector<uint32_t>& steps);

  std::shared_ptr<const Recording> recording_;
  std::unique_ptr<replay::Replay> replay_;
  replay::Phases phases_;
  protocol::Zoom wantedZoom_;

  // What the user has picked.
  size_t pickedCall_ = SIZE_MAX;
  uint32_t pickedItem_ = kNone;
  HostPlace pickedPlace_;  ///< The line that the source shows beside a view of a whole program.
  std::optional<replay::BlockOrder> chosenOrder_;
  Stride stride_ = Stride::Action;
  bool following_ = false;
  Selection selection_;
  ThreadId latestThread_;
  const Finding* finding_ = nullptr;
  replay::Evidence evidence_;
  std::optional<Subject> subject_;

  // Views notice a change by comparing these counters with the values that they saw last.
  uint64_t version_ = 0;
  uint64_t recordings_ = 0;
  uint32_t revealRequests_ = 0;
  uint32_t visits_ = 0;
  uint32_t findingVisits_ = 0;

  // Cached results.
  mutable std::shared_ptr<const replay::BlockStudy> study_;
  std::string sentence_;
  SentenceKey sentenceFor_;
  std::shared_ptr<replay::DataFlow> flow_;
  Background<TreeKey, replay::ValueTree> tree_;
  Background<RangesKey, std::vector<replay::IndexRange>> ranges_;
};

}  // namespace warpwalk::ui
