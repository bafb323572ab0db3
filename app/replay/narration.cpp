#include "replay/narration.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "replay/fragments.hpp"
#include "replay/sentences/clauses.hpp"
#include "replay/sentences/cooperation_words.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::replay {
namespace {

/// The pattern of a step with more warps than this is looked for in its first block only, so that a seek stays quick.
constexpr size_t kMostStudiedWarps = 512;

/// Returns the lanes that take part in a step, of one block or of all. A thread can have several pieces in one step.
Cast::WarpLanes lanesAt(const Replay& replay, uint32_t step, std::optional<uint32_t> block) {
  Cast::WarpLanes lanes;
  for (const Piece& piece : replay.timeline().piecesOf(step)) {
    const Event& event = replay.eventOf(piece);
    if (block.value_or(event.block) == event.block) lanes[{event.block, event.warp}] |= piece.lanes;
  }
  return lanes;
}

std::string collectiveClause(const StepStudy& study) {
  const Cast& cast = study.cast;
  switch (study.site.operation.warp) {
    case WarpOperation::Shuffle: return shuffleClause(study);
    case WarpOperation::Matrix: return cast.together("reach") + " " + matrixStepWords(cast.count(), study.site);
    case WarpOperation::SyncWarp: return cast.together("wait") + " for the other lanes of the same warp";
    case WarpOperation::Vote: return cast.together("vote") + ", and the lanes of each warp learn its result";
    case WarpOperation::ActiveMask: return cast.together("ask") + " which lanes of the warp are here too";
    default: return cast.together("share") + " a value with the other lanes of the same warp";
  }
}

/// Says what the threads do, from a letter in lower case to a full stop.
std::string actionWords(const StepStudy& study) {
  const Cast& cast = study.cast;
  const Site& site = study.site;
  if (const StepWords words = cooperationWordsAt(site); !words.verb.empty()) {
    return cast.together(words.verb) + words.rest;
  }

  switch (site.kind) {
    case SiteKind::Branch: return branchClause(study) + ".";
    case SiteKind::Statement: return statementClause(study) + ".";
    case SiteKind::Collective: return collectiveClause(study) + ".";
    case SiteKind::Barrier: return cast.together("reach") + " the barrier, which opens once the whole block is there.";
    case SiteKind::Fence: return cast.together("pass") + " a fence: earlier writes become visible before later ones.";
    case SiteKind::Print: return cast.together("call") + " printf.";
    case SiteKind::Trap:
      return cast.together("stop") +
             (site.text.empty() ? " at a trap." : fmt::format(": the assertion {} fails.", site.text));
    case SiteKind::Stalled: return "the run is stopped here, because it does not seem to end.";
    default: return fmt::format("{}.{}{}", accessClause(study), asyncCopyRemark(site), badAccessRemark(study));
  }
}

/// Returns a further sentence for a step in which one block or warp has its turn, or nothing.
std::string turnRemark(const Replay& replay, uint32_t step) {
  const Launch& launch = replay.launch();
  const Event& first = replay.eventOf(replay.timeline().piecesOf(step)[0]);
  std::vector<std::string> whose;
  if (replay.order() != BlockOrder::Together && launch.blockCount() > 1) {
    whose.push_back("block " + pointText(launch.grid, first.block));
  }
  if (replay.order() == BlockOrder::AsRecorded && launch.warpsPerBlock() > 1) {
    whose.push_back(fmt::format("warp {}", uint32_t{first.warp}));
  }
  return whose.empty() ? "" : fmt::format(" It is the turn of {}.", fmt::join(whose, ", "));
}

/// Returns a further sentence if the log was cut short before some warp could get to this step, or nothing.
std::string cutShortRemark(const Replay& replay, uint32_t step, std::optional<uint32_t> only) {
  if (!replay.record().truncated || replay.order() != BlockOrder::Together) return "";
  for (const uint32_t block : replay.record().keptBlocks) {
    for (uint32_t warp = 0; only.value_or(block) == block && warp < replay.launch().warpsPerBlock(); ++warp) {
      if (std::ranges::max(replay.timeline().finalStepsOf(block, warp)) < step) {
        return " Some threads were not recorded this far.";
      }
    }
  }
  return "";
}

/// Returns how many of the user's own loops are around a site.
int loopDepthOf(const Program& program, const Site& site) {
  int depth = 0;
  for (uint32_t loop = site.loop; loop != kNone; loop = program.loops[loop].parent) {
    if (!program.loops[loop].library) ++depth;
  }
  return depth;
}

std::string describeEnd(const Replay& replay) {
  const LaunchRecord& record = replay.record();
  if (record.end != RunEnd::Finished && replay.recording().isPreview) {
    return "No more has been recorded yet. The arrays show what the first block left.";
  }
  if (record.end != RunEnd::Finished) return "The run was stopped before its end. The arrays show what it left.";
  if (record.truncated) return "The steps from here on were not kept. The arrays show the final memory.";
  return "Every thread has finished. The arrays show the final memory.";
}

}  // namespace

const char* lastMomentOf(const Replay& replay) {
  return replay.record().end == RunEnd::Cancelled ? "so far" : "at the end";
}

uint64_t threadsAt(const Replay& replay, uint32_t step) {
  uint64_t threads = 0;
  for (const auto& [warp, mask] : lanesAt(replay, step, std::nullopt)) threads += laneCount(mask);
  return threads;
}

std::string describeAction(const Replay& replay, uint32_t step, std::optional<uint32_t> block) {
  Cast::WarpLanes lanes = lanesAt(replay, step, block);
  if (lanes.empty()) {
    if (!block) return "no thread acts.";
    const std::string name = "block " + pointText(replay.launch().grid, *block);
    return replay.record().keeps(*block) ? name + " has no part in this step."
                                         : "the steps of " + name + " were not kept.";
  }

  const bool isCrowded = lanes.size() > kMostStudiedWarps;
  if (isCrowded) lanes.erase(lanes.lower_bound({lanes.begin()->first.first + 1, 0}), lanes.end());
  Cast::Choice choice = isCrowded ? Cast::Choice::Example : Cast::Choice::None;
  if (block || replay.order() != BlockOrder::Together) choice = Cast::Choice::Known;
  const StepStudy study(replay, step, lanes, choice);

  std::string text = actionWords(study);
  if (study.site.kind == SiteKind::Barrier && study.cast.scope() == Cast::Scope::Launch) {
    text += " Blocks do not wait for each other.";
  }
  return text + turnRemark(replay, step) + cutShortRemark(replay, step, block);
}

std::string describeStep(const Replay& replay, uint32_t step, std::optional<uint32_t> block) {
  const LaunchRecord& record = replay.record();
  const Launch& launch = replay.launch();
  if (record.refused) return "CUDA refuses this launch. No thread runs, and the arrays stay as they were.";
  if (!record.isKept()) return "This launch ran and was checked, but its steps were not kept.";
  if (step == 0) {
    return fmt::format("{} of {} {} ready. Nothing has run yet.", counted(launch.blockCount(), "block"),
                       counted(launch.threadsPerBlock(), "thread"), launch.blockCount() == 1 ? "is" : "are");
  }
  const Site* site = replay.siteOf(step);
  if (site == nullptr) return describeEnd(replay);

  const std::string action = describeAction(replay, step, block);
  const uint32_t pass = replay.timeline().steps()[step].pass;
  if (pass == kNone || site->kind == SiteKind::Stalled) return capitalised(action);

  // A loop's own bookkeeping says where the loop is, and needs no count of passes before it.
  const Site* next = replay.siteOf(step + 1);
  const bool movesOn =
      site->kind == SiteKind::Statement && next != nullptr && next->testsLoop && next->loop == site->loop;
  if (movesOn) return capitalised(action);
  return fmt::format("Pass {} of the {}loop: {}", pass, loopDepthOf(replay.program(), *site) > 1 ? "inner " : "",
                     action);
}

std::string shortLaunchText(const Replay& replay) {
  std::vector<std::string> values;
  for (const auto& [name, value] : replay.recording().settings) {
    values.push_back(fmt::format("{} = {}", name, value.text()));
  }
  const std::string configuration = configurationText(replay.launch());
  return values.empty() ? configuration : fmt::format("{}  // {}", configuration, fmt::join(values, ", "));
}

std::string describeLaunch(const Replay& replay) {
  const Launch& launch = replay.launch();
  const Array* largest = nullptr;
  for (uint32_t i = 0; i < replay.buffers().size(); ++i) {
    const Array& buffer = replay.buffers()[i];
    if (!launch.takes(buffer, i) || buffer.freed) continue;
    if (largest == nullptr || buffer.length() > largest->length()) largest = &buffer;
  }
  const std::string threads = counted(launch.threadCount(), "thread");
  return largest == nullptr ? threads : fmt::format("{} for {}", threads, counted(largest->length(), "element"));
}

}  // namespace warpwalk::replay
