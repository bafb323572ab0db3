#pragma once

#include <variant>

#include "protocol/window_job.hpp"
#include "replay/evidence.hpp"
#include "replay/index_ranges.hpp"
#include "replay/replay.hpp"
#include "replay/value_tree.hpp"
#include "ui/state/background.hpp"
#include "ui/state/playback.hpp"

namespace warpwalk::ui {

using replay::CellId;

using lesson::Colouring;
using lesson::Gutter;
using lesson::ViewKind;

/// How far one press of Step goes.
enum class Stride : uint8_t { Action, Access, Line, Barrier };

using Selection = std::variant<std::monostate, ThreadId, CellId>;

/// What a tree explains: a cell, as it is after a launch.
struct Subject {
  uint32_t launch = 0;
  CellId cell;

  bool operator==(const Subject&) const = default;
};

/// Where the user is in a recording: the launch, the step, the selection and the view.
class Walk {
 public:
  /// Keeps the step and the selection as far as the new recording has them.
  void show(std::shared_ptr<const Recording> recording, std::unique_ptr<replay::Replay> replay);
  /// For another target.
  void clear();
  /// Throws an Error if the job selects something that is not there.
  void goTo(const protocol::WindowJob& job);
  void describe(protocol::WindowJob& job) const;
  void update(float seconds);

  /// Null before the first run.
  [[nodiscard]] const Recording* recording() const { return recording_.get(); }
  /// Null also for a program that launched nothing.
  [[nodiscard]] const replay::Replay* replay() const { return replay_.get(); }
  [[nodiscard]] const std::shared_ptr<const Recording>& sharedRecording() const { return recording_; }
  /// Counts the recordings that were shown.
  [[nodiscard]] uint64_t recordings() const { return recordings_; }
  /// Changes whenever the recording or the replay does.
  [[nodiscard]] uint64_t version() const { return version_; }
  [[nodiscard]] uint32_t step() const { return playback.step(); }
  [[nodiscard]] Gutter gutter() const {
    return chosenGutter.value_or(view == ViewKind::Memory ? gutterOfMemoryView : Gutter::Threads);
  }
  /// About the step. There must be a replay.
  const std::string& sentence();
  [[nodiscard]] bool busy() const { return tree_.busy() || ranges_.busy(); }

  void showLaunch(uint32_t launch);
  /// Of a program's list. A launch opens its picture.
  void pickCall(size_t call);
  [[nodiscard]] size_t pickedCall() const { return pickedCall_; }
  /// The line that the source should show: the step's, the kernel's, or in a program's list the picked one.
  [[nodiscard]] HostPlace placeInSource() const;
  /// Goes to the step and the thread that show a finding, or to the end for one about the results.
  void showFinding(size_t index);
  void hideFinding() { finding_ = nullptr; }
  /// Null unless a finding about the shown launch has been picked.
  [[nodiscard]] const Finding* shownFinding() const { return finding_; }
  /// Of the shown finding.
  [[nodiscard]] const replay::Evidence& evidence() const { return evidence_; }
  /// Goes to one thread's part in it.
  void showAct(size_t act);
  /// Counts the calls of `showFinding`, after which the picture should take in all that it marks.
  [[nodiscard]] uint32_t findingVisits() const { return findingVisits_; }
  /// Both go on into the neighbouring launch.
  void forward();
  void back();
  /// Both go round to the start, and stay put if there is no such step.
  void runToLine(SourceLine line);
  void runToNextAccess();

  [[nodiscard]] std::optional<replay::BlockOrder> chosenOrder() const { return chosenOrder_; }
  /// A launch that it does not suit is played in its usual order, as are all with none.
  void setOrder(std::optional<replay::BlockOrder> chosen);
  [[nodiscard]] Stride stride() const { return stride_; }
  void setStride(Stride stride);
  /// While it is on, only the selected thread's own steps are stopped at.
  [[nodiscard]] bool following() const { return following_; }
  void setFollowing(bool following);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] const ThreadId* selectedThread() const { return std::get_if<ThreadId>(&selection_); }
  [[nodiscard]] const CellId* selectedCell() const { return std::get_if<CellId>(&selection_); }
  /// The thread that was selected last, or else the first.
  [[nodiscard]] ThreadId latestThread() const { return latestThread_; }
  void select(Selection selection);
  /// "1:3" or "out[0]". Throws an Error for anything else.
  void selectByName(std::string_view text);
  /// Counts the selections that were not made in the picture, which should then bring them into view.
  [[nodiscard]] uint32_t revealRequests() const { return revealRequests_; }

  /// Counts the calls of `goTo` and `clear`, after which the picture should be seen whole.
  [[nodiscard]] uint32_t visits() const { return visits_; }

  [[nodiscard]] const std::optional<Subject>& subject() const { return subject_; }
  void explain(Subject subject) { subject_ = subject; }
  /// Both are null while they are worked out.
  const replay::ValueTree* tree();
  const std::vector<replay::IndexRange>* variableRanges();
  [[nodiscard]] const std::string& treeError() const { return tree_.error(); }

  Playback playback;
  ViewKind view = ViewKind::Threads;
  Colouring colouring = Colouring::Block;
  std::optional<Gutter> chosenGutter;
  Gutter gutterOfMemoryView = Gutter::Sectors;  ///< What goes with the request that it shows.
  bool staysInLaunch = false;                   ///< When it is stepped past either end.
  std::string tileVariable;                     ///< Shown on every thread in place of what it does.

 private:
  void adopt(std::unique_ptr<replay::Replay> replay);
  [[nodiscard]] bool exists(CellId cell) const;
  /// The steps that count: the followed thread's, or all.
  [[nodiscard]] std::vector<uint32_t> ownSteps() const;
  [[nodiscard]] replay::BlockOrder orderFor(uint32_t launch) const;
  void updateStops();
  void runToNextOf(const std::vector<uint32_t>& steps);

  std::shared_ptr<const Recording> recording_;
  std::unique_ptr<replay::Replay> replay_;
  size_t pickedCall_ = SIZE_MAX;
  HostPlace pickedPlace_;
  uint64_t version_ = 0;
  uint64_t recordings_ = 0;
  std::string sentence_;
  std::pair<uint64_t, uint32_t> sentenceFor_;  ///< The version and the step.
  std::optional<replay::BlockOrder> chosenOrder_;
  Stride stride_ = Stride::Action;
  bool following_ = false;
  Selection selection_;
  ThreadId latestThread_;
  uint32_t revealRequests_ = 0;
  uint32_t visits_ = 0;
  uint32_t findingVisits_ = 0;
  const Finding* finding_ = nullptr;
  replay::Evidence evidence_;
  std::optional<Subject> subject_;
  std::shared_ptr<replay::DataFlow> flow_;
  Background<std::pair<uint64_t, Subject>, replay::ValueTree> tree_;
  Background<std::pair<uint64_t, uint32_t>, std::vector<replay::IndexRange>> ranges_;
};

}  // namespace warpwalk::ui
