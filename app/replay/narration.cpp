#include "replay/narration.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "replay/activity.hpp"
#include "replay/sample.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::replay {
namespace {

constexpr size_t kLongestQuote = 60;

std::string threadsDo(uint64_t count, std::string_view verb) {
  return fmt::format("{} {}{}", counted(count, "thread"), verb,
                     count != 1                                   ? ""
                     : verb.ends_with('h') || verb.ends_with('s') ? "es"
                                                                  : "s");
}

Sample firstSample(const Replay& replay, uint32_t step) {
  const Piece& first = replay.timeline().piecesOf(step)[0];
  const ThreadId thread = replay.eventOf(first).threadOf(firstLane(first.lanes));
  return {replay, thread, *replay.timeline().latestPiece(thread, step)};
}

/// "in[8..15]", "in[5]" or "6 elements of in".
std::string elementsText(const Replay& replay, uint64_t range, std::vector<int64_t> elements) {
  const Array* array = replay.map().arrayInRange(range);
  if (array == nullptr) return "memory that is in no array";
  if (!std::ranges::is_sorted(elements)) std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
  const int64_t first = elements.front();
  const int64_t last = elements.back();
  if (first == last) {
    return replay.map().nameAt(((range + kFirstRange) << kRangeBits) + first * array->element.size,
                               array->element.size);
  }
  const bool flat = array->space == Space::Global || array->shape.size() < 2;
  if (flat && last - first + 1 == std::ssize(elements)) return fmt::format("{}[{}..{}]", array->name, first, last);
  return fmt::format("{} of {}", counted(elements.size(), "element"), array->name);
}

/// How many elements further on every thread is than in the pass before, if all have moved alike.
std::optional<int64_t> strideOf(const Replay& replay, uint32_t step) {
  const std::vector<Step>& steps = replay.timeline().steps();
  uint32_t before = step - 1;
  while (before > 0 && step - before < 100 && steps[before].site != steps[step].site) --before;
  if (steps[before].site != steps[step].site || steps[before].pass + 1 != steps[step].pass) return std::nullopt;
  // A step may have a million lanes, so they are looked up by warp.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, std::vector<Piece>> earlier;
  for (const Piece& piece : replay.timeline().piecesOf(before)) {
    const Event& event = replay.eventOf(piece);
    earlier[{event.block, event.warp, event.site}].push_back(piece);
  }
  const EventLog& log = replay.record().log;
  std::optional<int64_t> stride;
  for (const Piece& piece : replay.timeline().piecesOf(step)) {
    const Event& event = replay.eventOf(piece);
    const std::vector<Piece>& candidates = earlier[{event.block, event.warp, event.site}];
    for (const uint32_t lane : Lanes{piece.lanes}) {
      const auto previous =
          std::ranges::find_if(candidates, [&](const Piece& each) { return hasLane(each.lanes, lane); });
      const uint64_t to = log.wordsOf(event, lane)[kAddressColumn];
      const Array* array = replay.map().arrayAt(to);
      if (previous == candidates.end() || array == nullptr) return std::nullopt;
      const uint64_t from = log.wordsOf(replay.eventOf(*previous), lane)[kAddressColumn];
      const int64_t moved = array->elementAt(offsetOf(to)) - array->elementAt(offsetOf(from));
      if (rangeOf(from) != rangeOf(to) || moved <= 0 || stride.value_or(moved) != moved) return std::nullopt;
      stride = moved;
    }
  }
  return stride;
}

std::string describeAccess(const Replay& replay, uint32_t step, const Site& site) {
  std::map<uint64_t, std::vector<int64_t>> elements;
  uint64_t skipped = 0;
  bool allShared = true;
  replay.forEachLane(step, [&](const Event& event, uint32_t lane, const uint64_t* words) {
    const uint64_t address = words[kAddressColumn];
    const Array* array = replay.map().arrayAt(address);
    const uint32_t bytes = replay.program().sites[event.site].bytes;
    std::vector<int64_t>& touched = elements[array != nullptr ? rangeOf(address) : kNone];
    for (uint32_t byte = 0; byte < bytes; byte += array != nullptr ? array->element.size : bytes) {
      touched.push_back(array != nullptr ? array->elementAt(offsetOf(address) + byte) : 0);
    }
    skipped += hasLane(event.flagged, lane) ? 1 : 0;
    allShared = allShared && spaceOf(address) == Space::Shared;
  });
  std::vector<std::string> places;
  places.reserve(elements.size());
  for (auto& [range, touched] : elements) places.push_back(elementsText(replay, range, std::move(touched)));
  std::string text = fmt::format("{} {}",
                                 threadsDo(threadsAt(replay, step), site.kind == SiteKind::Load    ? "read"
                                                                    : site.kind == SiteKind::Store ? "write"
                                                                                                   : "update"),
                                 listed(places));
  if (allShared) {
    text += replay.launch().blockCount() > 1 ? " in the shared memory of their own block" : " in shared memory";
  }
  if (site.kind == SiteKind::Atomic) {
    text += fmt::format(" with an atomic {}, which lets one thread at a time change an element", site.text);
  }
  if (const auto stride = site.kind == SiteKind::Atomic ? std::nullopt : strideOf(replay, step)) {
    const Launch& launch = replay.launch();
    const bool wholeGrid = *stride > 1 && static_cast<uint64_t>(*stride) == uint64_t{launch.grid.x} * launch.block.x &&
                           launch.program.uses(Builtin::GridDimX);
    text += fmt::format(", {}{} further on than before{}", threadsAt(replay, step) > 1 ? "each " : "", *stride,
                        wholeGrid ? fmt::format(" (blockDim.x × gridDim.x = {})", *stride) : "");
  }
  return text + (skipped == 0 ? "."
                              : fmt::format(". {} of these accesses {} bad, and skipped.", grouped(skipped),
                                            skipped == 1 ? "is" : "are"));
}

std::string describeBranch(const Replay& replay, uint32_t step) {
  // Of the branches of one && or ||, a thread's last decides.
  std::map<ThreadId, bool> holds;
  bool testsLoop = false;
  replay.forEachLane(step, [&](const Event& event, uint32_t lane, const uint64_t*) {
    holds[event.threadOf(lane)] = conditionHolds(replay, event, lane);
    testsLoop = testsLoop || replay.program().sites[event.site].testsLoop;
  });
  const auto yes = static_cast<uint64_t>(std::ranges::count_if(holds, [](const auto& entry) { return entry.second; }));
  const uint64_t no = holds.size() - yes;
  const std::vector<Site>& sites = replay.program().sites;
  const uint32_t site = replay.timeline().steps()[step].site;
  const bool compound = site + 1 < sites.size() && sites[site + 1].action == site;
  const std::string quote = firstSample(replay, step).formula().withNames;
  const std::string test =
      compound || quote.empty() || quote.size() > kLongestQuote || quote.find('[') != std::string::npos
          ? "The condition"
          : "The test " + quote;
  const auto all = [](uint64_t count) {
    return count == 1 ? "1 thread" : count == 2 ? "both threads" : "all " + counted(count, "thread");
  };
  if (no == 0) return fmt::format("{} holds for {}{}.", test, all(yes), testsLoop ? ", so the loop goes on" : "");
  if (yes == 0) return fmt::format("{} fails for {}{}.", test, all(no), testsLoop ? ", so the loop ends" : "");
  return fmt::format("{} holds for {} and fails for {}{}.", test, counted(yes, "thread"), grouped(no),
                     !testsLoop ? ""
                     : no == 1  ? ", which leaves the loop"
                                : ", which leave the loop");
}

std::string describeStatement(const Replay& replay, uint32_t step) {
  const uint64_t threads = threadsAt(replay, step);
  const Sample sample = firstSample(replay, step);
  const std::vector<ThreadTrace::Assignment> assigned = sample.assigned();
  if (assigned.empty()) return fmt::format("{} line {}.", threadsDo(threads, "run"), replay.siteOf(step)->line.line);
  std::vector<std::string> names;
  for (const ThreadTrace::Assignment& assignment : assigned) {
    const std::string& name = replay.program().variables[sample.trace->graph[assignment.node].variable].name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  const ValueGraph::Node& node = sample.trace->graph[assigned[0].node];
  const Formula formula = sample.trace->graph.formulaOf(node.operands[0]);
  // After a choice on the same line, as in `a ? b : c`, other threads may have used another formula.
  const Site* before = replay.siteOf(step - 1);
  const bool chosen = before != nullptr && before->kind == SiteKind::Branch && !before->testsLoop &&
                      before->line == replay.siteOf(step)->line;
  // So may they in a helper that returned the value, whose variables are no longer in scope.
  const bool fromHelper = std::ranges::any_of(sample.trace->graph.namesIn(node.operands[0]), [&](uint32_t name) {
    const uint32_t variable = sample.trace->graph[name].variable;
    return variable != kNone &&
           !replay.program().scopeContains(replay.program().variables[variable].scope, replay.siteOf(step)->scope);
  });
  const bool general = !fromHelper && assigned.size() == 1 && node.name == names[0] && formula.computed && !chosen &&
                       formula.withNames.size() <= kLongestQuote && formula.withNames.find('[') == std::string::npos;
  return fmt::format("{} {} own {}{}.", threadsDo(threads, "set"), threads == 1 ? "its" : "their", listed(names),
                     general ? " to " + formula.withNames : "");
}

std::string describeCollective(uint64_t threads, const std::string& mnemonic) {
  if (mnemonic.starts_with("shfl")) {
    return threadsDo(threads, "take") + " a value from a lane of the same warp, without going through memory.";
  }
  if (mnemonic.starts_with("bar")) return threadsDo(threads, "wait") + " for the other lanes of the same warp.";
  if (mnemonic.starts_with("vote")) {
    return threadsDo(threads, "vote") + ", and the lanes of each warp learn its result.";
  }
  if (mnemonic.starts_with("activemask")) return threadsDo(threads, "ask") + " which lanes of the warp are here too.";
  return threadsDo(threads, "share") + " a value with the other lanes of the same warp.";
}

std::string describeAction(const Replay& replay, uint32_t step, const Site& site) {
  const uint64_t threads = threadsAt(replay, step);
  switch (site.kind) {
    case SiteKind::Branch: return describeBranch(replay, step);
    case SiteKind::Statement: return describeStatement(replay, step);
    case SiteKind::Collective: return describeCollective(threads, site.text);
    case SiteKind::Barrier:
      return fmt::format("{} the barrier, which opens once the whole block is there.{}", threadsDo(threads, "reach"),
                         replay.launch().blockCount() > 1 ? " Blocks do not wait for each other." : "");
    case SiteKind::Fence:
      return threadsDo(threads, "pass") + " a fence: earlier writes become visible before later ones.";
    case SiteKind::Print: return threadsDo(threads, "call") + " printf.";
    case SiteKind::Trap:
      return threadsDo(threads, "stop") +
             (site.text.empty() ? " at a trap." : fmt::format(": the assertion {} fails.", site.text));
    case SiteKind::Stalled: return "The run is stopped here, because it does not seem to end.";
    default: return describeAccess(replay, step, site);
  }
}

}  // namespace

uint64_t threadsAt(const Replay& replay, uint32_t step) {
  std::map<std::pair<uint32_t, uint32_t>, LaneMask> lanes;
  for (const Piece& piece : replay.timeline().piecesOf(step)) {
    lanes[{replay.eventOf(piece).block, replay.eventOf(piece).warp}] |= piece.lanes;
  }
  uint64_t threads = 0;
  for (const auto& [warp, mask] : lanes) threads += laneCount(mask);
  return threads;
}

std::string describeStep(const Replay& replay, uint32_t step) {
  const LaunchRecord& record = replay.record();
  const Launch& launch = replay.launch();
  if (record.refused) return "CUDA refuses this launch. No thread runs, and the arrays stay as they were.";
  if (!record.isKept()) return "This launch ran and was checked, but its steps were not kept.";
  if (step == 0) {
    return fmt::format("{} of {} {} ready. Nothing has run yet.", counted(launch.blockCount(), "block"),
                       counted(launch.threadsPerBlock(), "thread"), launch.blockCount() == 1 ? "is" : "are");
  }
  const Site* site = replay.siteOf(step);
  if (site == nullptr && record.end != RunEnd::Finished) {
    return "The run was stopped before its end. The arrays show what it left.";
  }
  if (site == nullptr) {
    return record.truncated ? "The steps from here on were not kept. The arrays show the final memory."
                            : "Every thread has finished. The arrays show the final memory.";
  }
  std::string text = describeAction(replay, step, *site);
  const uint32_t pass = replay.timeline().steps()[step].pass;
  const Event& first = replay.eventOf(replay.timeline().piecesOf(step)[0]);
  std::vector<std::string> whose;
  if (replay.order() != BlockOrder::Together && launch.blockCount() > 1) {
    whose.push_back("block " + pointText(launch.grid, first.block));
  }
  if (replay.order() == BlockOrder::AsRecorded && launch.warpsPerBlock() > 1) {
    whose.push_back(fmt::format("warp {}", uint32_t{first.warp}));
  }
  if (!whose.empty()) {
    text += fmt::format(" It is the turn of {}.", fmt::join(whose, ", "));
  } else if (record.keptBlocks.size() < launch.blockCount()) {
    text += fmt::format(" That counts only the {} kept.", counted(record.keptBlocks.size(), "block"));
  }
  if (pass == kNone || site->kind == SiteKind::Stalled) return text;
  if (text.starts_with("The ")) text[0] = 't';
  int loops = 0;
  for (uint32_t loop = site->loop; loop != kNone; loop = replay.program().loops[loop].parent) {
    loops += replay.program().loops[loop].library ? 0 : 1;
  }
  return fmt::format("Pass {} of the {}loop: {}", pass, loops > 1 ? "inner " : "", text);
}

std::string shortLaunchText(const Replay& replay) {
  std::string text = fmt::format("{}<<<{}, {}>>>", replay.program().name, extentText(replay.launch().grid),
                                 extentText(replay.launch().block));
  for (const Setting& setting : replay.recording().settings) {
    text += fmt::format(" {}={}", setting.name, setting.value.text());
  }
  return text;
}

std::string describeLaunch(const Replay& replay) {
  const Launch& launch = replay.launch();
  const Array* largest = nullptr;
  for (uint32_t i = 0; i < replay.buffers().size(); ++i) {
    const Array& buffer = replay.buffers()[i];
    if (launch.takes(buffer, i) && !buffer.freed && (largest == nullptr || buffer.length() > largest->length())) {
      largest = &buffer;
    }
  }
  const std::string threads = counted(launch.threadCount(), "thread");
  return largest == nullptr ? threads : fmt::format("{} for {}", threads, counted(largest->length(), "element"));
}

}  // namespace warpwalk::replay
