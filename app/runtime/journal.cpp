#include "runtime/journal.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::runtime {
namespace {

constexpr size_t kMostListedCalls = 10'000;

Journal::Key keyOfFinding(const Frames& frames, const Finding& finding) {
  // A finding about a kernel has a site. For one that has none, its line and its hint tell one cause from another.
  const std::string cause = fmt::format("{} {}", finding.lines.empty() ? 0 : finding.lines[0], finding.hint);
  return {frames, fmt::format("{} {} {} {}", nameOf(finding.kind), finding.site, finding.array,
                              finding.site == kNone ? cause : "")};
}

/// The text that stands for a subject until its name is known: "{0}", "{1}" and so on.
std::string placeholderOf(size_t subject) { return fmt::format("{{{}}}", subject); }

}  // namespace

void stripLaunch(LaunchRecord& record, const Program& program) {
  record.launch.program = {.name = program.name,
                           .symbol = program.symbol,
                           .line = program.line,
                           .files = program.files,
                           .parameters = program.parameters,
                           .parameterBytes = program.parameterBytes,
                           .instructions = {{.op = Op::Exit}},
                           .sharedArrays = program.sharedArrays,
                           .staticSharedBytes = program.staticSharedBytes};
  record.log = {};
  record.keptBlocks = {};
  record.writers = {};
  record.blockRuns = {};
  record.hosted->kept = false;
}

Listing listingOf(const LaunchRecord& record, const MemoryMap& map) {
  Listing listing;
  const auto addSubject = [&](uint32_t buffer) { return placeholderOf(append(listing.subjects, buffer)); };
  listing.text = launchText(record, map, addSubject);
  return listing;
}

void Journal::addCall(const Frames& frames, HostCall call, std::vector<uint32_t> subjects) {
  Key key{frames, call.function + call.text + call.error};
  if (const auto first = callIndex_.find(key); first != callIndex_.end()) {
    ListedCall& listed = calls_[first->second];
    ++listed.call.repeats;
    listed.varies = listed.varies || listed.subjects != subjects;
  } else if (calls_.size() >= kMostListedCalls) {
    ++unlistedCalls_;
  } else {
    callIndex_[std::move(key)] = append(calls_, {std::move(call), std::move(subjects)});
  }
}

bool Journal::isNew(const Frames& frames, const Finding& finding) const {
  return !findingIndex_.contains(keyOfFinding(frames, finding));
}

void Journal::addFinding(const Frames& frames, Finding finding) {
  const auto [first, added] = findingIndex_.try_emplace(keyOfFinding(frames, finding), size32(findings_));
  if (added) {
    findings_.push_back(std::move(finding));
  } else {
    findings_[first->second].count += finding.count;
  }
}

void Journal::addToCause(const std::string& cause, Finding finding) {
  const Key key{{}, fmt::format("{} {} {}", nameOf(finding.kind), finding.file, cause)};
  const auto [first, added] = findingIndex_.try_emplace(key, size32(findings_));
  if (added) return findings_.push_back(std::move(finding));

  Finding& earlier = findings_[first->second];
  for (const uint32_t line : finding.lines) earlier.addLine(line);
  for (const Remark& remark : finding.remarks) {
    if (std::ranges::count(earlier.remarks, remark.line, &Remark::line) == 0) earlier.remarks.push_back(remark);
  }
}

uint32_t Journal::entryOf(const Key& key) const {
  const auto entry = launchIndex_.find(key);
  return entry != launchIndex_.end() ? entry->second : kNone;
}

uint32_t Journal::addLaunch(const Key& key, Listing listing, LaunchRecord record, Snapshots snapshots) {
  calls_.push_back({{.kind = HostCall::Kind::Launch,
                     .function = record.launch.program.name,
                     .place = record.hosted->place,
                     .text = std::move(listing.text),
                     .error = record.refused ? "cudaErrorInvalidValue" : "",
                     .launch = launchCount()},
                    std::move(listing.subjects)});

  const uint32_t entry = append(launches_, {std::move(record), std::move(snapshots)});
  launchIndex_[key] = entry;
  return entry;
}

void Journal::replaceLaunch(uint32_t entry, LaunchRecord record, Snapshots snapshots) {
  record.hosted->repeats = launch(entry).hosted->repeats;
  record.hosted->shownRepeat = record.hosted->repeats - 1;
  launches_[entry] = {std::move(record), std::move(snapshots)};
}

void Journal::forgetSteps(uint32_t entry) {
  ListedLaunch& listed = launches_[entry];
  stripLaunch(listed.record, listed.record.launch.program);
  listed.snapshots = {};
}

std::vector<std::string> Journal::bufferNames() const {
  std::vector<std::string> names;
  std::map<std::string, uint32_t> uses;
  for (uint32_t index = 0; index < memory_.count(); ++index) {
    const Allocation& allocation = memory_[index];
    const std::string& name = allocation.array.name;
    // Buffers that share a name are numbered from the second on.
    const uint32_t use = allocation.array.hidden ? 0 : ++uses[name];
    const std::string number = use > 1 ? fmt::format(" no. {}", use) : "";
    names.push_back(name.empty() ? allocation.description() : fmt::format("“{}”{}", name, number));
  }
  return names;
}

void Journal::moveCallsInto(ProgramRun& run) {
  const std::vector<std::string> names = bufferNames();
  for (auto& [call, subjects, varies] : calls_) {
    for (size_t i = 0; i < subjects.size(); ++i) {
      call.text = replaced(call.text, placeholderOf(i), subjects[i] == kNone ? "the host" : names[subjects[i]]);
    }
    if (call.kind == HostCall::Kind::Allocate && !memory_[subjects[0]].array.name.empty()) {
      call.text += " for " + names[subjects[0]];
    }
    if (varies) call.text += ", and likewise for other buffers";
    if (call.launch != kNone) call.repeats = launch(call.launch).hosted->repeats;
    run.calls.push_back(std::move(call));
  }
  run.unlistedCalls = unlistedCalls_;
}

void Journal::moveLaunchesInto(Recording& recording) {
  // The recording stores each snapshot once, however many launches share it. An empty one serves for every buffer that
  // a launch cannot reach.
  auto& stored = recording.program().snapshots;
  const uint32_t emptySnapshot = append(stored, {});
  std::map<const Contents*, uint32_t> storedAt;
  const auto store = [&](const Snapshots::ByIndex& snapshots, size_t bufferCount) {
    std::vector<uint32_t> positions(bufferCount, emptySnapshot);
    for (const auto& [index, snapshot] : snapshots) {
      const auto [entry, added] = storedAt.try_emplace(snapshot.get(), size32(stored));
      if (added) stored.push_back(std::move(*snapshot));
      positions[index] = entry->second;
    }
    return positions;
  };

  for (auto& [record, snapshots] : launches_) {
    // A recording finds a buffer by its index, so hidden buffers fill the places of those that the launch cannot reach.
    HostedLaunch& hosted = *record.hosted;
    if (!snapshots.buffers.empty()) hosted.buffers.resize(snapshots.buffers.rbegin()->first + 1, {.hidden = true});
    for (auto& [index, buffer] : snapshots.buffers) hosted.buffers[index] = std::move(buffer);
    hosted.before = store(snapshots.before, hosted.buffers.size());
    hosted.after = store(snapshots.after, hosted.buffers.size());
    recording.launches.push_back(std::move(record));
  }
}

void Journal::finish(Recording& recording) {
  moveCallsInto(recording.program());
  moveLaunchesInto(recording);
  std::ranges::move(findings_, std::back_inserter(recording.findings));
}

}  // namespace warpwalk::runtime
