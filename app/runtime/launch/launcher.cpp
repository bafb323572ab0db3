#include "runtime/launch/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/launch/finding_places.hpp"
#include "runtime/launch/launch_watch.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::runtime {
namespace {

constexpr uint32_t kMostKeptLaunches = 256;
/// The budget for the launches that are kept unasked is this many times that for one launch's events.
constexpr uint64_t kBudgetInRecordings = 8;
/// The focus is recorded unless its snapshots would take more than this many times that budget.
constexpr uint64_t kFocusInBudgets = 12;
/// Once half of the budget is spent, a launch gets only one part in this many of the usual room for events.
constexpr uint64_t kLateEventShare = 16;
/// A launch whose snapshots take up to this much is recorded even if there is no plan to keep it, in case it turns out
/// to have a new error.
constexpr uint64_t kMostSpeculativeBytes = 16 * kMiB;
/// About how much memory an instruction, or a buffer's description, takes while a recording is being stored.
constexpr uint64_t kBytesPerEntry = 1024;
/// A stored snapshot has each byte of its buffer, and another that says whether the first is initialised.
constexpr uint64_t kSnapshotBytesPerByte = 2;

/// The most memory that new snapshots from before and after a launch can take.
uint64_t snapshotBytes(const std::vector<ReachedBuffer>& reached) {
  uint64_t bytes = 0;
  for (const ReachedBuffer& buffer : reached) {
    const uint64_t newSnapshots = buffer.allocation->hasSnapshot() ? 1 : 2;
    bytes += newSnapshots * kSnapshotBytesPerByte * buffer.array.bytes;
  }
  return bytes;
}

Snapshots::ByIndex snapshotsOf(const std::vector<ReachedBuffer>& reached) {
  Snapshots::ByIndex snapshots;
  for (const ReachedBuffer& buffer : reached) snapshots[buffer.allocation->index] = buffer.allocation->snapshot();
  return snapshots;
}

/// Marks the buffers that one of these findings may have kept from being written, so that their gaps are not reported
/// as a second mistake.
void excuseGaps(const std::vector<Finding>& findings, const std::vector<ReachedBuffer>& reached) {
  for (const Finding& finding : findings) {
    for (const ReachedBuffer& buffer : reached) {
      if (finding.spoilsEveryBuffer() || (finding.skipsAccesses() && finding.concerns(buffer.array.name))) {
        buffer.allocation->gapsExcused = true;
      }
    }
  }
}

/// Whether a buffer keeps its producer after the launch `entry`, which wrote to it or only could have.
bool keepsProducer(const Allocation::Producer& producer, uint32_t entry, bool wrote) {
  const bool sameEntry = producer.launch == entry;
  if (wrote) return producer.wrote && sameEntry;
  return producer.wrote || sameEntry;
}

void noteProducer(uint32_t entry, const std::vector<ReachedBuffer>& reached, const LaunchOutcome& outcome) {
  for (const ReachedBuffer& buffer : reached) {
    std::optional<Allocation::Producer>& producer = buffer.allocation->producer;
    const bool wrote = outcome.written.contains(buffer.allocation->index);
    if (producer && keepsProducer(*producer, entry, wrote)) continue;

    producer = {entry, buffer.array, buffer.typed, wrote};
    const auto pattern = outcome.patterns.find(buffer.allocation->index);
    if (pattern != outcome.patterns.end()) producer->pattern = pattern->second;
  }
}

/// Works out what decides which elements a launch that has just run writes, unless it left no buffer with gaps.
void notePatterns(const Launch& launch, const MemoryMap& map, const std::vector<ReachedBuffer>& reached,
                  LaunchOutcome& outcome) {
  // To search a large buffer for gaps after each small launch would take longer than to analyse the kernel.
  constexpr uint64_t kSearchedBytesPerEvent = 256;
  constexpr uint64_t kAlwaysSearchedBytes = 256 << 10;
  const uint64_t mostBytes = kAlwaysSearchedBytes + kSearchedBytesPerEvent * outcome.events;
  const auto mayHaveGaps = [&](const ReachedBuffer& buffer) {
    const DefinedBytes& defined = buffer.allocation->contents().defined;
    return defined.size() > mostBytes || !defined.hasAll();
  };
  if (std::ranges::none_of(reached, mayHaveGaps)) return;

  std::vector<uint32_t> results;
  for (const ReachedBuffer& buffer : reached) {
    const Allocation& allocation = *buffer.allocation;
    if (allocation.producer && allocation.producer->wrote) results.push_back(allocation.index);
  }
  outcome.patterns = analysis::writePatternsOf(launch, map, results);
}

}  // namespace

LaunchOutcome Launcher::launch(Kernel& kernel, const Configuration& configuration, Bytes arguments) {
  ActiveLaunch active = prepare(kernel, configuration, std::move(arguments));
  if (repeatFromMemo(kernel, active)) return std::move(active.outcome);

  mapBuffers(active);
  run(kernel, active, configuration.place, startRecording(kernel, active));
  if (std::ranges::none_of(active.findings, &Finding::isError) && active.record.end == RunEnd::Finished) {
    memo_.note(active.record.launch, active.fingerprint, active.outcome, memory_);
  }

  for (Finding& finding : active.findings) {
    addHostLines(finding, active.record.launch, configuration.place, active.reached);
  }
  excuseGaps(active.findings, active.reached);

  enterInJournal(kernel, active, configuration.place, retentionOf(active));
  active.outcome.entry = active.entry;
  return std::move(active.outcome);
}

Launcher::ActiveLaunch Launcher::prepare(Kernel& kernel, const Configuration& configuration, Bytes arguments) {
  const auto& [grid, block, sharedBytes, frames, place, stream, cooperative, needsFootprint, beforeRun] = configuration;
  const std::vector<uint64_t>& variables = kernel.variables();
  ActiveLaunch active{
      .record = {{std::move(kernel.program()), grid, block, sharedBytes, std::move(arguments), cooperative}}};
  active.reached = reachFrom(active.record.launch, variables, memory_, hostMemory_);
  beforeRun(active.record.launch, active.reached);
  for (const ReachedBuffer& buffer : active.reached) {
    if (needsFootprint(*buffer.allocation)) active.followed.insert(buffer.allocation->index);
  }

  active.key = {frames,
                fmt::format("{} {} {} {}", kernel.function->name, extentText(grid), extentText(block), sharedBytes)};
  active.entry = journal_.entryOf(active.key);
  // Only the interpreter is sure to give the same result again.
  if (!settings_.onGpu) active.fingerprint = memo_.fingerprintOf(active.record.launch, active.reached);
  return active;
}

bool Launcher::repeatFromMemo(Kernel& kernel, ActiveLaunch& active) {
  if (active.entry == kNone || repeatIsFocus(active.entry) || !active.fingerprint) return false;
  std::optional<LaunchOutcome> known = memo_.repeat(*active.fingerprint, memory_);
  if (!known) return false;

  active.outcome = std::move(*known);
  active.outcome.entry = active.entry;
  kernel.program() = std::move(active.record.launch.program);
  publish(active.outcome);
  noteProducer(active.entry, active.reached, active.outcome);
  journal_.addRepeat(active.entry);
  progress_.end();
  return true;
}

void Launcher::mapBuffers(const ActiveLaunch& active) {
  buffers_.resize(memory_.count(), {.hidden = true});
  image_.resize(buffers_.size());

  std::vector<uint32_t> indices;
  for (const ReachedBuffer& buffer : active.reached) {
    indices.push_back(buffer.allocation->index);
    buffers_[buffer.allocation->index] = buffer.array;
  }
  std::ranges::sort(indices);
  map_.assign(active.record.launch, buffers_, std::move(indices));
}

analysis::RunOptions Launcher::startRecording(Kernel& kernel, ActiveLaunch& active) {
  analysis::RunOptions options{.limits = settings_.limits,
                               .keptBytes = eventBudget(active.entry, active.reached),
                               .wantedBlock = settings_.focus.block,
                               .sizeLimits = settings_.sizeLimits};
  options.card = {settings_.card, [this, &kernel] { return kernel.optimised(settings_); }};
  options.stack = kernel.stack;
  if (kernel.mostSharedBytes != 0) {
    options.mostSharedBytes = active.record.launch.program.staticSharedBytes + kernel.mostSharedBytes;
  }
  if (active.entry != kNone) options.earlierRepeats = journal_.launch(active.entry).hosted->repeats;
  // One thread may well walk through all of a program's data.
  if (settings_.scalesPasses) options.limits.passesPerBlock += bytesOf(active.reached);

  active.fitsBudget = keptBytes_ + snapshotBytes(active.reached) <= keptBudget() && keptLaunches_ < kMostKeptLaunches;
  active.recorded = options.keptBytes != 0;
  if (active.recorded) active.snapshots.before = snapshotsOf(active.reached);
  return options;
}

void Launcher::run(const Kernel& kernel, ActiveLaunch& active, const HostPlace& place, analysis::RunOptions options) {
  LaunchRecord& record = active.record;
  for (const ReachedBuffer& buffer : active.reached) {
    image_[buffer.allocation->index] = std::move(buffer.allocation->contents());
  }

  // Tell the device what has changed since it last had each buffer. A refused launch never reaches the device, so then
  // the changes are left for the next one.
  const std::optional<Finding> refusal = analysis::checkLaunchLimits(record, options.mostSharedBytes, options.card);
  if (refusal) active.outcome.refusedPart = refusal->refusedPart;
  if (!refusal) {
    analysis::requireFewEnoughThreads(record.launch, settings_.sizeLimits);
    std::vector<WrittenSpan> changes;
    for (const uint32_t index : map_.bufferIndices()) changes.push_back(std::exchange(memory_[index].sinceLaunch, {}));
    device_.expectChangesWithin(changes);
  }

  progress_.begin(record.launch);
  previewer_.beforeLaunch({record, place, active.reached, map_, image_, active.snapshots.before}, options);

  // A repeat has the estimate of its first launch.
  std::optional<estimate::LaunchState> state;
  if (active.entry != kNone) {
    const LaunchRecord& first = journal_.launch(active.entry);
    std::tie(record.onCard, record.estimate, record.whyUnestimated) =
        std::tie(first.onCard, first.estimate, first.whyUnestimated);
  } else if (!refusal) {
    state.emplace(
        estimate::LaunchState{record.launch, buffers_, image_, map_.bufferIndices(), settings_.limits.cancelled});
    optimised_.beforeLaunch(kernel, record, *state);
  }

  LaunchWatch watch(record.launch, active.followed, active.outcome);
  options.listener = &watch;
  options.onInterim = [this](const analysis::Interim& interim) {
    progress_.advance(interim);
    previewer_.whileLaunchesRun();
  };
  active.findings = analysis::runChecked(device_, record, map_, image_, options);
  watch.finish();
  progress_.end();

  if (state && record.end == RunEnd::Finished && std::ranges::none_of(active.findings, &Finding::isError)) {
    if (std::optional<Finding> note = optimised_.noteAfter(*state)) active.findings.push_back(std::move(*note));
  }

  for (const ReachedBuffer& buffer : active.reached) {
    buffer.allocation->restore(std::move(image_[buffer.allocation->index]));
  }
  publish(active.outcome);
  notePatterns(record.launch, map_, active.reached, active.outcome);
  active.outcome.refused = record.refused;
  active.outcome.end = record.end;
  active.outcome.output = record.output;
}

Launcher::Retention Launcher::retentionOf(const ActiveLaunch& active) const {
  const bool hasNewMistake = std::ranges::any_of(active.findings, [&](const Finding& finding) {
    return finding.severity() != Severity::Note && journal_.isNew(active.key.frames, finding);
  });

  // A repeat that has a new error or warning, or that does not finish, gets an entry of its own.
  const bool isRepeat = active.entry != kNone && !hasNewMistake && active.record.end == RunEnd::Finished;
  const bool askedFor = isRepeat ? repeatIsFocus(active.entry) : newEntryIsFocus();
  const bool worthKeeping = settings_.keepsOthers && !isRepeat && (active.fitsBudget || hasNewMistake);
  return {.isRepeat = isRepeat,
          .kept = active.recorded && (askedFor || worthKeeping),
          .keptUnasked = active.recorded && worthKeeping};
}

void Launcher::enterInJournal(Kernel& kernel, ActiveLaunch& active, const HostPlace& place, Retention retention) {
  const auto [isRepeat, kept, keptUnasked] = retention;
  LaunchRecord& record = active.record;

  // These need the Program, so they come before it is returned to the kernel.
  Listing listing;
  if (!isRepeat) {
    listing = listingOf(record, map_);
    reaches_.emplace_back(record.launch);
  }
  if (!record.refused) effects_.note(record.launch.program, record, isRepeat ? active.entry : journal_.launchCount());
  const bool isOnlyCounted = isRepeat && !kept;
  record.hosted = HostedLaunch{.place = place, .text = isOnlyCounted ? "" : launchText(record, map_), .kept = kept};

  kernel.program() = std::move(record.launch.program);
  settle(active, kernel.program());
  if (keptUnasked) charge(record, active.snapshots);

  if (isRepeat) {
    journal_.addRepeat(active.entry);
    if (kept) journal_.replaceLaunch(active.entry, std::move(record), std::move(active.snapshots));
  } else {
    if (keptAsLast_ != kNone) journal_.forgetSteps(keptAsLast_);
    active.entry = journal_.addLaunch(active.key, std::move(listing), std::move(record), std::move(active.snapshots));
    const bool keptOnlyAsLast = kept && !keptUnasked && settings_.focus.launch == Focus::kLast;
    keptAsLast_ = keptOnlyAsLast ? active.entry : kNone;
  }

  noteProducer(active.entry, active.reached, active.outcome);
  for (Finding& finding : active.findings) {
    finding.launch = active.entry;
    journal_.addFinding(active.key.frames, std::move(finding));
  }
}

void Launcher::publish(const LaunchOutcome& outcome) {
  for (const auto& [index, span] : outcome.written) {
    Allocation& allocation = memory_[index];
    allocation.changed(span);
    if (!allocation.onHost()) continue;

    for (const Use use : {Use::Write, Use::Atomic, Use::Signal}) {
      hostMemory_.noteWritten(allocation, outcome.footprints.at(index)[use]);
    }
    try {
      child_.write(allocation.pointer() + span.first, &allocation.contents().bytes[span.first], span.end - span.first);
    } catch (const ProgramGone&) {
      // The program may have been cancelled meanwhile. The launch must still get into the journal.
      continue;
    }
  }
}

void Launcher::settle(ActiveLaunch& active, const Program& program) {
  if (active.record.hosted->kept) {
    active.record.launch.program = program;
    active.snapshots.buffers = learnFromEvents(active.record, active.reached);
    active.snapshots.after = snapshotsOf(active.reached);
  } else {
    stripLaunch(active.record, program);
    active.snapshots = {};
  }
  for (const ReachedBuffer& buffer : active.reached) buffers_[buffer.allocation->index] = {.hidden = true};
}

uint64_t Launcher::keptBudget() const { return kBudgetInRecordings * settings_.sizeLimits.recordingBytes; }

bool Launcher::isFocus(uint32_t entry, uint64_t repeat) const {
  const Focus& focus = settings_.focus;
  const bool isLastSoFar = entry + 1 >= journal_.launchCount();
  const bool entryMatches = focus.launch == entry || (focus.launch == Focus::kLast && isLastSoFar);
  // The first repeat is kept too, in case the one that is asked for never comes.
  const bool repeatMatches = focus.repeat == repeat || focus.repeat == Focus::kLast || repeat == 0;
  return entryMatches && repeatMatches;
}

bool Launcher::repeatIsFocus(uint32_t entry) const {
  return entry != kNone && isFocus(entry, journal_.launch(entry).hosted->repeats);
}

uint64_t Launcher::eventBudget(uint32_t entry, const std::vector<ReachedBuffer>& reached) const {
  const uint64_t bytes = snapshotBytes(reached);

  // A repeat becomes a new entry if it has a new error, so it may turn out to be the focus in either way.
  const bool mayBeFocus = newEntryIsFocus() || repeatIsFocus(entry);
  if (mayBeFocus && bytes <= kFocusInBudgets * keptBudget()) return settings_.focusEventBytes;

  // Launches with new errors may overdraw the budget, until twice as much is spent.
  if (!settings_.keepsOthers || keptBytes_ > 2 * keptBudget()) return 0;
  const bool fits = entry == kNone && keptBytes_ + bytes <= keptBudget();
  if (!fits && bytes > kMostSpeculativeBytes) return 0;

  const uint64_t usual = settings_.sizeLimits.recordingBytes;
  return keptBytes_ < keptBudget() / 2 ? usual : usual / kLateEventShare;
}

void Launcher::charge(const LaunchRecord& record, const Snapshots& snapshots) {
  ++keptLaunches_;
  keptBytes_ += record.log.byteSize() + kBytesPerEntry * (record.launch.program.instructions.size() + buffers_.size());
  for (const Snapshots::ByIndex* moment : {&snapshots.before, &snapshots.after}) {
    for (const auto& [index, snapshot] : *moment) {
      const bool isNew = charged_.insert(snapshot.get()).second;
      if (isNew) keptBytes_ += kSnapshotBytesPerByte * snapshot->bytes.size();
    }
  }
}

}  // namespace warpwalk::runtime
