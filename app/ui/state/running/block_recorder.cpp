#include "ui/state/running/block_recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "replay/addressing.hpp"
#include "ui/state/running/run_control.hpp"

namespace warpwalk::ui {
namespace {

/// One run may be needed to keep the launch, and one more for the block that it then shows to be the writer. A program
/// with random inputs could ask for more without end.
constexpr uint32_t kMostAttempts = 2;

}  // namespace

bool hasLaunchOf(const Recording& recording, const BlockRecorder::Need& need) {
  const LaunchRecord& record = recording.launches[need.launch];
  return record.isKept() && (!record.hosted || record.hosted->shownRepeat == need.repeat);
}

BlockRecorder::Status BlockRecorder::require(const Recording& recording, const Need& need, const std::string& element) {
  const LaunchRecord& record = recording.launches[need.launch];
  const bool hasLaunch = hasLaunchOf(recording, need);
  const auto unkept = std::ranges::find_if_not(need.blocks, [&](uint32_t block) { return record.keeps(block); });
  if (hasLaunch && unkept == need.blocks.end()) {
    if (!runs_.running()) attempts_ = 0;
    return Status::Recorded;
  }
  if (std::exchange(element_, element) != element) attempts_ = 0;

  const std::string what =
      hasLaunch ? "block " + pointText(record.launch.grid, *unkept) : fmt::format("launch {}", need.launch);
  remark_ = fmt::format("Running it again, to record {}…", what);
  if (runs_.showsPreview()) remark_ = fmt::format("The steps of {} can be recorded once the run has ended.", what);
  if (runs_.running()) return Status::UnderWay;

  const Focus focus{need.launch, need.repeat, replay::blocksText(record.launch, need.blocks)};
  if (target_.isRecording()) {
    const std::string option = hasLaunch ? "--keep-block " + replay::blocksText(record.launch, {*unkept})
                                         : fmt::format("--repeat {}", need.repeat);
    remark_ = fmt::format("This recording does not have the steps of {}. Record it again with --launch {} {}.", what,
                          need.launch, option);
  } else if (runs_.awaitsRun() || runs_.failure.happened() || !runs_.hostCodeMayRun) {
    remark_ = fmt::format("The steps of {} were not kept, and the code has not run since it changed.", what);
  } else if (attempts_ == kMostAttempts || runs_.shownRequest().focus == focus) {
    remark_ = fmt::format(
        "The steps of {} do not fit into a recording. Try a smaller problem, or a larger --max-recording.", what);
  } else {
    ++attempts_;
    runs_.recordAgain(focus, element);
    return Status::UnderWay;
  }
  return Status::Impossible;
}

}  // namespace warpwalk::ui
