#include "runtime/results/result_watch.hpp"

#include <malloc.h>

#include "analysis/expected/wrong_result.hpp"
#include "base/argument_error.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/results/reference_choice.hpp"

namespace warpwalk::runtime {
namespace {

/// With fewer cells than this, it means nothing that an array mostly agrees.
constexpr uint64_t kLeastResultCells = 4;
constexpr size_t kMostResults = 32;
constexpr uint64_t kMostResultBytes = kGiB;
constexpr uint64_t kLargeResultBytes = 16 * kMiB;
constexpr size_t kMostWritesOfResult = 64;
/// A place in a loop leads to only a few looks at a result, and a whole run to a limited number.
constexpr uint32_t kMostLooksFromOnePlace = 4;
constexpr uint64_t kMostPassingLooks = 4096;
/// A buffer of which the host changes only parts counts as an input this many times, since each takes a pass over it.
constexpr uint32_t kMostTimesAnInput = 8;

/// All of a buffer, without the padding after its rows.
CopiedRows wholeOf(const Allocation& buffer) {
  if (buffer.pitch == 0) return {0, buffer.array.bytes};
  return {0, buffer.rowBytes, buffer.array.bytes / buffer.pitch, buffer.pitch};
}

}  // namespace

ResultWatch::ResultWatch(const Parts& parts)
    : settings_(parts.settings),
      child_(parts.child),
      memory_(parts.memory),
      journal_(parts.journal),
      call_(parts.call),
      arrays_(parts.child, parts.memory, parts.hostMemory, parts.variables),
      search_(arrays_),
      serial_(parts.settings, parts.memory, parts.journal) {}

bool ResultWatch::holdsResult(const Allocation& buffer) {
  const auto history = histories_.find(buffer.index);
  return history != histories_.end() && history->second.holdsResult && history->second.changesSeen == buffer.changes;
}

void ResultWatch::beforeLaunch(const Kernel& kernel, const Launch& launch, const std::vector<ReachedBuffer>& reached) {
  if (seenKernels_.insert(&kernel).second) precision_ = std::max(precision_, analysis::precisionOf(launch.program));
  serial_.beforeLaunch(kernel, launch, reached, call_.frames);

  reached_.clear();
  for (const ReachedBuffer& each : reached) {
    Allocation& buffer = *each.allocation;
    if (each.array.freed || each.array.cellCount() == 0) continue;
    reached_.push_back(buffer.index);
    History& history = histories_[buffer.index];
    if (history.changesSeen == buffer.changes) continue;

    // The host has changed the buffer, so this is an input.
    history.holdsResult = false;
    const bool isAllNew = buffer.sinceLaunch.first == 0 && buffer.sinceLaunch.end >= buffer.array.bytes;
    if (buffer.changes == 0 || (++history.timesAnInput > kMostTimesAnInput && !isAllNew)) continue;
    const Bytes& bytes = buffer.contents().bytes;
    if (buffer.pitch == 0) {
      search_.noteInput(bytes, each.array.element.size);
    } else {
      search_.noteInput(wholeOf(buffer).packed(buffer.contents()).bytes, each.array.element.size);
    }
  }
}

void ResultWatch::afterLaunch(const LaunchOutcome& outcome) {
  serial_.afterLaunch(outcome);

  // A result that this launch goes on with may be only a stage.
  for (FetchedResult& result : results_) {
    const auto history = histories_.find(result.buffer);
    const ResultWrite& latest = history->second.writes.back();
    const bool isCurrent = history->second.holdsResult && latest.launch == result.writes.back().launch &&
                           latest.repeat == result.writes.back().repeat;
    if (!isCurrent) continue;
    if (outcome.written.contains(result.buffer)) result.rewritten = true;
    if (!outcome.read.contains(result.buffer) || std::exchange(result.readLater, true)) continue;
    if (!result.settled) search_.noteEarlierStage(result.values.bytes);
  }

  for (const uint32_t index : reached_) histories_[index].changesSeen = memory_[index].changes;
  for (const auto& [index, span] : outcome.written) {
    History& history = histories_[index];
    history.holdsResult = outcome.end == RunEnd::Finished && !outcome.trapped;
    std::erase_if(history.writes, [&, covered = span](const ResultWrite& earlier) {
      return earlier.launch == outcome.entry && earlier.first >= covered.first && earlier.end <= covered.end;
    });
    if (history.writes.size() == kMostWritesOfResult) history.writes.erase(history.writes.begin());
    const auto repeat = static_cast<uint32_t>(journal_.launch(outcome.entry).hosted->repeats - 1);
    history.writes.push_back({outcome.entry, repeat, span.first, span.end});
    if (memory_[index].onHost()) sharedResults_.insert(index);
  }
}

const std::string* ResultWatch::givenNameOf(const std::string& name, const std::string& hostName) const {
  auto given = settings_.expected.find(name);
  if (given == settings_.expected.end()) given = settings_.expected.find(hostName);
  if (given == settings_.expected.end()) given = settings_.expected.find("");
  return given != settings_.expected.end() ? &given->first : nullptr;
}

FetchedResult* ResultWatch::keep(Allocation& buffer, CopiedRows rows) {
  if (!buffer.producer || !buffer.producer->wrote || histories_[buffer.index].writes.empty()) return nullptr;
  const bool isGiven = givenNameOf(buffer.producer->array.name, buffer.hostName) != nullptr;
  if (!isGiven && (!holdsResult(buffer) || !buffer.producer->typed)) return nullptr;
  serial_.noteFetched(buffer);

  const std::vector<ResultWrite>& writes = histories_[buffer.index].writes;
  const WriteLayout layout = analysis::layoutOf(journal_.launch(writes.back().launch), buffer.index);
  FetchedResult next{buffer.index, analysis::arrangedAs(buffer.producer->array, layout), writes, buffer.hostName,
                     precision_};
  const uint64_t size = next.array.element.size;
  if (rows.offset % size != 0 || rows.rowBytes % size != 0 || rows.pitch % size != 0) return nullptr;

  // A copy that goes on where the last one ended is one more piece of the same result.
  const auto latest = std::ranges::find(results_.rbegin(), results_.rend(), buffer.index, &FetchedResult::buffer);
  FetchedResult* previous = latest != results_.rend() ? &*latest : nullptr;
  const bool continues = previous != nullptr && !previous->settled && previous->rows.rows == 1 && rows.rows == 1 &&
                         previous->rows.offset + previous->rows.rowBytes == rows.offset;
  const bool isTooSmall = rows.bytes() / size * next.array.element.fields.size() < kLeastResultCells;
  if (!isGiven && ((isTooSmall && !continues) || rows.bytes() > kMostResultBytes)) return nullptr;

  next.rows = rows;
  // The checks of a large launch leave as much memory unused as this copy takes, in pieces that it cannot use.
  if (rows.bytes() >= kLargeResultBytes) malloc_trim(0);
  next.values = rows.packed(buffer.contents());
  if (continues) {
    Contents& all = previous->values;
    all.bytes.insert(all.bytes.end(), next.values.bytes.begin(), next.values.bytes.end());
    all.defined.append(next.values.defined);
    next.values = std::move(all);
    next.rows = {previous->rows.offset, previous->rows.rowBytes + rows.rowBytes};
  }

  // Of the repeats of a launch, only the last counts. A part of a result that is fetched again replaces nothing.
  const auto isReplaced = [&](const FetchedResult& result) {
    if (continues && &result == previous) return true;
    return result.buffer == buffer.index && result.writes.back().launch == writes.back().launch &&
           (result.rows.bytes() <= next.rows.bytes() || result.writes.back().repeat != writes.back().repeat);
  };
  for (FetchedResult& result : results_) {
    if (!isReplaced(result)) continue;
    if (!continues && !result.settled && result.values.bytes != next.values.bytes) {
      search_.noteEarlierStage(result.values.bytes);
    }
    next.looks = std::move(result.looks);
  }
  results_.remove_if(isReplaced);

  for (const uint64_t widening : ReferenceSearch::wideningsOf(next)) child_.watchBlocksOf(next.rows.bytes() * widening);
  results_.push_back(std::move(next));
  makeRoom();
  return &results_.back();
}

void ResultWatch::makeRoom() {
  const auto isTooMuch = [&] {
    uint64_t bytes = 0;
    for (const FetchedResult& result : results_) bytes += result.values.bytes.size();
    return results_.size() > kMostResults || (bytes > kMostResultBytes && results_.size() > 1);
  };

  // The oldest goes first, unless it may be wrong or the user has asked about it.
  while (isTooMuch()) {
    const auto oldest =
        std::ranges::min_element(results_.begin(), std::prev(results_.end()), {}, [&](const FetchedResult& result) {
          return std::pair(givenNameOf(result.array.name, result.hostName) != nullptr,
                           !result.settled && !result.lookalikes.empty());
        });
    results_.erase(oldest);
  }
}

void ResultWatch::noteFetch(Allocation& source, CopiedRows rows) {
  if (FetchedResult* result = keep(source, rows)) look(*result, Moment::Arrival);
}

void ResultWatch::keepSharedResults(Moment moment) {
  for (const uint32_t index : std::exchange(sharedResults_, {})) {
    Allocation& buffer = memory_[index];
    FetchedResult* result = buffer.array.freed ? nullptr : keep(buffer, wholeOf(buffer));
    if (result != nullptr && moment == Moment::Arrival) look(*result, moment);
  }
}

void ResultWatch::look(FetchedResult& result, Moment moment) {
  if (result.settled || settings_.solve != nullptr || givenNameOf(result.array.name, result.hostName) != nullptr) {
    return;
  }
  if (moment != Moment::Last) {
    if (++result.looks[call_.frames] > kMostLooksFromOnePlace || ++passingLooks_ > kMostPassingLooks) return;
  }
  search_.look(result, moment, call_);

  // Once a reference agrees, the values are of no more use.
  const auto confirms = [](const Lookalike& each) { return each.wrong == 0 && each.seemsIndependent(); };
  if (std::ranges::none_of(result.lookalikes, confirms)) return;
  result.settled = true;
  result.values = {};
  result.probes = {};
  std::erase_if(result.lookalikes, std::not_fn(confirms));
}

void ResultWatch::beforeCall(std::string_view function) {
  if (results_.empty() && sharedResults_.empty()) return;
  const bool frees = function == stand_in::kFreeCall;
  const bool ends = function == stand_in::kAbortCall || function == "__cudaUnregisterFatBinary";
  const bool passes =
      function == stand_in::kPrintCall || function.starts_with("cudaFree") || function == "cudaDeviceReset";
  if (!frees && !ends && !passes) return;

  keepSharedResults(Moment::Passing);
  const Allocation* freed = function.starts_with("cudaFree") ? memory_.at(call_.words[0]) : nullptr;
  const bool freesHostArray = freed != nullptr && freed->onHost() && freed->lastReached == 0;
  for (FetchedResult& result : results_) {
    if (frees && call_.words[0] % result.rows.bytes() != 0) continue;
    look(result, frees || ends || freesHostArray ? Moment::Last : Moment::Passing);
  }
}

void ResultWatch::afterCall(std::string_view function) {
  if (!sharedResults_.empty() && function.ends_with("Synchronize")) keepSharedResults(Moment::Arrival);
}

void ResultWatch::reportGivenNames(Recording& recording) {
  std::vector<std::string> names;
  for (const FetchedResult& result : results_) {
    if (std::ranges::count(names, result.array.name) == 0) names.push_back(result.array.name);
  }

  for (const auto& [name, valuesFor] : settings_.expected) {
    // Values with no name are for the only result.
    const auto isMeant = [&, wanted = name](const FetchedResult& result) {
      return wanted.empty() ? names.size() == 1 : result.array.name == wanted || result.hostName == wanted;
    };
    const auto latest = std::ranges::find_if(results_.rbegin(), results_.rend(), isMeant);
    if (latest != results_.rend()) {
      reportGivenValues(*latest, valuesFor(latest->packedArray()), recording);
      continue;
    }

    // A mistake may have kept the program from getting that far.
    if (recording.firstObstacle() != nullptr) continue;
    if (names.empty()) {
      recording.findings.push_back(findingAt({}, FindingKind::WrongResult,
                                             "no kernel's result reaches the host, so none has the expected values.",
                                             "Launch a kernel that writes the result, and copy that back."));
      return;
    }
    if (name.empty()) {
      failArgument(ArgumentError::Fault::Name, name,
                   "the expected values need the name of their buffer, since the results are {}", listed(names));
    }
    failArgument(ArgumentError::Fault::Name, name,
                 "--expect names '{}', and no kernel's result of that name reaches the host; the results are {}", name,
                 listed(names));
  }
}

void ResultWatch::report(Recording& recording) {
  const ProgramRun::End end = recording.program().end;
  if (end == ProgramRun::End::Cancelled || end == ProgramRun::End::Stopped) return;

  // Where several say what one result should be, the first to be reported counts.
  reportGivenNames(recording);
  serial_.report(recording);
  reportReferences(results_, recording);
}

}  // namespace warpwalk::runtime
