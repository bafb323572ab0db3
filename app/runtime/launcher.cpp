#include "runtime/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/finding_places.hpp"
#include "runtime/launch_watch.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::runtime {
namespace {

constexpr uint32_t kMostKeptLaunches = 256;
/// A launch up to this size is recorded even if it will not be kept, in case it turns out to have a new finding.
constexpr uint64_t kMostSpeculativeBytes = 16 * kMiB;
/// About what an instruction or a buffer's description takes while a recording is stored.
constexpr uint64_t kBytesPerEntry = 1024;

/// At most: each buffer before and after, with its flags.
uint64_t snapshotBytes(const std::vector<ReachedBuffer>& reached) {
  uint64_t bytes = 0;
  for (const ReachedBuffer& buffer : reached) bytes += buffer.array.bytes * (buffer.allocation->hasSnapshot() ? 2 : 4);
  return bytes;
}

Snapshots::ByIndex snapshotsOf(const std::vector<ReachedBuffer>& reached) {
  Snapshots::ByIndex snapshots;
  for (const ReachedBuffer& buffer : reached) snapshots[buffer.allocation->index] = buffer.allocation->snapshot();
  return snapshots;
}

/// What a launch left unwritten after one of these mistakes is not a mistake of its own.
void excuseGaps(const std::vector<Finding>& findings, const std::vector<ReachedBuffer>& reached) {
  for (const Finding& finding : findings) {
    for (const ReachedBuffer& buffer : reached) {
      if (finding.spoilsEveryBuffer() || (finding.skipsAccesses() && finding.concerns(buffer.array.name))) {
        buffer.allocation->spoilt = true;
      }
    }
  }
}

}  // namespace

bool Launcher::isFocus(uint32_t entry, uint64_t repeat) const {
  const Focus& focus = settings_.focus;
  const bool latest = entry + 1 >= journal_.launchCount();
  return (focus.launch == entry || (focus.launch == Focus::kLast && latest)) &&
         (focus.repeat == repeat || focus.repeat == Focus::kLast || repeat == 0);
}

bool Launcher::repeatIsFocus(uint32_t entry) const {
  return entry != kNone && isFocus(entry, journal_.launch(entry).hosted->repeats);
}

uint64_t Launcher::eventBudget(uint32_t entry, const std::vector<ReachedBuffer>& reached) const {
  const uint64_t bytes = snapshotBytes(reached);
  // A repeat with a new finding becomes the next entry.
  const bool wanted = isFocus(journal_.launchCount(), 0) || repeatIsFocus(entry);
  if (wanted && bytes <= 12 * keptBudget()) return settings_.focusEventBytes;
  const bool fits = entry == kNone && keptBytes_ + bytes <= keptBudget();
  if (!settings_.keepsOthers || keptBytes_ > 2 * keptBudget() || (!fits && bytes > kMostSpeculativeBytes)) return 0;
  return keptBytes_ < keptBudget() / 2 ? settings_.sizeLimits.recordingBytes : settings_.sizeLimits.recordingBytes / 16;
}

std::vector<Finding> Launcher::run(LaunchRecord& record, const std::vector<ReachedBuffer>& reached,
                                   analysis::RunOptions options, LaunchOutcome& outcome) {
  for (const ReachedBuffer& buffer : reached) {
    image_[buffer.allocation->index] = std::move(buffer.allocation->contents());
  }
  // A launch that is refused does not reach the device, so its buffers' changes are still to come.
  if (!analysis::checkLaunchLimits(record, options.mostSharedBytes)) {
    analysis::requireFewEnoughThreads(record.launch, settings_.sizeLimits);
    std::vector<WrittenSpan> changes;
    for (const uint32_t index : map_.bufferIndices()) changes.push_back(std::exchange(memory_[index].sinceLaunch, {}));
    device_.expectChangesWithin(changes);
  }

  // One thread may well walk through all of a program's data.
  if (settings_.scalesPasses) options.limits.passesPerBlock += bytesOf(reached);
  LaunchWatch watch(record.launch, progress_, outcome);
  options.listener = &watch;
  options.sizeLimits = settings_.sizeLimits;
  progress_.begin(record.launch);
  std::vector<Finding> findings = analysis::runChecked(device_, record, map_, image_, options);
  progress_.end();

  for (const ReachedBuffer& buffer : reached) buffer.allocation->restore(std::move(image_[buffer.allocation->index]));
  publish(outcome);
  outcome.refused = record.refused;
  outcome.end = record.end;
  outcome.output = record.output;
  return findings;
}

void Launcher::publish(const LaunchOutcome& outcome) {
  for (const auto& [index, span] : outcome.written) {
    Allocation& allocation = memory_[index];
    allocation.changed(span);
    if (!allocation.onHost()) continue;
    try {
      child_.write(allocation.pointer() + span.first, &allocation.contents().bytes[span.first], span.end - span.first);
    } catch (const ProgramGone&) {
      // As after a cancel. The launch is still to be recorded.
      continue;
    }
  }
}

void Launcher::noteProducer(uint32_t entry, const std::vector<ReachedBuffer>& reached, const LaunchOutcome& outcome) {
  for (const ReachedBuffer& buffer : reached) {
    std::optional<Allocation::Producer>& producer = buffer.allocation->producer;
    const bool wrote = outcome.written.contains(buffer.allocation->index);
    const bool stands =
        producer && (producer->wrote ? !wrote || producer->launch == entry : !wrote && producer->launch == entry);
    if (!stands) producer = {entry, buffer.array, buffer.typed, wrote};
  }
}

void Launcher::charge(const LaunchRecord& record, const Snapshots& snapshots) {
  ++keptLaunches_;
  keptBytes_ += record.log.byteSize() + kBytesPerEntry * (record.launch.program.instructions.size() + buffers_.size());
  for (const auto* all : {&snapshots.before, &snapshots.after}) {
    for (const auto& [index, snapshot] : *all) {
      if (charged_.insert(snapshot.get()).second) keptBytes_ += 2 * snapshot->bytes.size();
    }
  }
}

analysis::RunOptions Launcher::setUp(const Kernel& kernel, const Launch& launch, uint32_t entry,
                                     const std::vector<ReachedBuffer>& reached) {
  buffers_.resize(memory_.count(), {.hidden = true});
  image_.resize(buffers_.size());
  std::vector<uint32_t> indices;
  for (const ReachedBuffer& buffer : reached) buffers_[indices.emplace_back(buffer.allocation->index)] = buffer.array;
  std::ranges::sort(indices);
  map_.assign(launch, buffers_, std::move(indices));

  analysis::RunOptions options{settings_.limits, eventBudget(entry, reached), nullptr, settings_.focus.block};
  if (kernel.mostSharedBytes != 0) {
    options.mostSharedBytes = launch.program.staticSharedBytes + kernel.mostSharedBytes;
  }
  return options;
}

void Launcher::settle(LaunchRecord& record, Snapshots& snapshots, const Program& program,
                      const std::vector<ReachedBuffer>& reached) {
  if (record.hosted->kept) {
    record.launch.program = program;
    snapshots.buffers = learnFromEvents(record, reached);
    snapshots.after = snapshotsOf(reached);
  } else {
    stripLaunch(record, program);
    snapshots = {};
  }
  for (const ReachedBuffer& buffer : reached) buffers_[buffer.allocation->index] = {.hidden = true};
}

LaunchOutcome Launcher::launch(Kernel& kernel, const Configuration& configuration, Bytes arguments) {
  const auto& [grid, block, sharedBytes, frames, place] = configuration;
  const std::vector<uint64_t>& variables = kernel.variables();
  // The program is lent, since a copy would take longer than a small launch.
  LaunchRecord record{{std::move(kernel.program()), grid, block, sharedBytes, std::move(arguments)}};
  const std::vector<ReachedBuffer> reached = reachFrom(record.launch, variables, memory_, child_);
  const Journal::Key key{
      frames, fmt::format("{} {} {} {}", kernel.function->name, extentText(grid), extentText(block), sharedBytes)};
  uint32_t entry = journal_.entryOf(key);
  const auto fingerprint = settings_.onGpu ? std::nullopt : memo_.fingerprintOf(record.launch, reached);
  const bool folds = entry != kNone && !repeatIsFocus(entry);
  if (auto known = folds && fingerprint ? memo_.repeat(*fingerprint, memory_) : std::nullopt) {
    kernel.program() = std::move(record.launch.program);
    publish(*known);
    noteProducer(entry, reached, *known);
    journal_.addRepeat(entry);
    progress_.end();
    return std::move(*known);
  }

  const analysis::RunOptions options = setUp(kernel, record.launch, entry, reached);
  const bool fits = keptBytes_ + snapshotBytes(reached) <= keptBudget() && keptLaunches_ < kMostKeptLaunches;
  Snapshots snapshots;
  if (options.keptBytes != 0) snapshots.before = snapshotsOf(reached);

  LaunchOutcome outcome;
  std::vector<Finding> findings = run(record, reached, options, outcome);
  if (std::ranges::none_of(findings, &Finding::isError) && record.end == RunEnd::Finished) {
    memo_.note(record.launch, fingerprint, outcome, memory_);
  }
  for (Finding& finding : findings) addHostLines(finding, record.launch, place, reached);
  excuseGaps(findings, reached);
  const bool news = std::ranges::any_of(
      findings, [&](const Finding& each) { return each.isError() && journal_.isNew(frames, each); });
  const bool repeats = entry != kNone && !news && record.end == RunEnd::Finished;
  const bool focus = repeats ? repeatIsFocus(entry) : isFocus(journal_.launchCount(), 0);
  const bool deserved = settings_.keepsOthers && !repeats && (fits || news);
  const bool kept = options.keptBytes != 0 && (focus || deserved);

  Listing listing = repeats ? Listing{} : listingOf(record, map_);
  if (!repeats) reaches_.emplace_back(record.launch);
  if (!record.refused) effects_.note(record.launch.program, record, repeats ? entry : journal_.launchCount());
  record.hosted = {place, repeats && !kept ? "" : launchText(record, map_), 1, 0, kept};
  kernel.program() = std::move(record.launch.program);
  settle(record, snapshots, kernel.program(), reached);
  if (kept && deserved) charge(record, snapshots);

  if (repeats) {
    journal_.addRepeat(entry);
    if (kept) journal_.replaceLaunch(entry, std::move(record), std::move(snapshots));
  } else {
    if (keptAsLast_ != kNone) journal_.forgetSteps(keptAsLast_);
    entry = journal_.addLaunch(key, std::move(listing), std::move(record), std::move(snapshots));
    keptAsLast_ = kept && !deserved && settings_.focus.launch == Focus::kLast ? entry : kNone;
  }
  noteProducer(entry, reached, outcome);
  for (Finding& finding : findings) {
    finding.launch = entry;
    journal_.addFinding(frames, std::move(finding));
  }
  return outcome;
}

}  // namespace warpwalk::runtime
