#include "runtime/journal.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::runtime {
namespace {

constexpr size_t kMostListedCalls = 10'000;

Journal::Key keyOfFinding(const Frames& frames, const Finding& finding) {
  // Without a site, the line and the hint tell one cause from another.
  const std::string cause = fmt::format("{} {}", finding.lines.empty() ? 0 : finding.lines[0], finding.hint);
  return {frames, fmt::format("{} {} {} {}", nameOf(finding.kind), finding.site, finding.array,
                              finding.site == kNone ? cause : "")};
}

}  // namespace

void stripLaunch(LaunchRecord& record, const Program& program) {
  record.launch.program = {.name = program.name,
                           .symbol = program.symbol,
                           .line = program.line,
                           .files = program.files,
                           .instructions = {{.op = Op::Exit}},
                           .sharedArrays = program.sharedArrays,
                           .staticSharedBytes = program.staticSharedBytes};
  record.launch.arguments = {};
  record.log = {};
  record.keptBlocks = {};
  record.blockRuns = {};
  record.hosted->kept = false;
}

Listing listingOf(const LaunchRecord& record, const MemoryMap& map) {
  Listing listing;
  listing.text =
      launchText(record, map, [&](uint32_t index) { return fmt::format("{{{}}}", append(listing.subjects, index)); });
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
  if (added) return findings_.push_back(std::move(finding));
  findings_[first->second].count += finding.count;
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
  return launchIndex_[key] = append(launches_, {std::move(record), std::move(snapshots)});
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
    const uint32_t use = allocation.array.hidden ? 0 : ++uses[name];
    names.push_back(name.empty() ? allocation.description()
                                 : fmt::format("“{}”{}", name, use > 1 ? fmt::format(" no. {}", use) : ""));
  }
  return names;
}

void Journal::finish(Recording& recording) {
  const std::vector<std::string> names = bufferNames();
  for (auto& [call, subjects, varies] : calls_) {
    for (size_t i = 0; i < subjects.size(); ++i) {
      call.text = replaced(call.text, fmt::format("{{{}}}", i), subjects[i] == kNone ? "the host" : names[subjects[i]]);
    }
    if (call.kind == HostCall::Kind::Allocate && !memory_[subjects[0]].array.name.empty()) {
      call.text += " for " + names[subjects[0]];
    }
    if (varies) call.text += ", and likewise for other buffers";
    if (call.launch != kNone) call.repeats = launch(call.launch).hosted->repeats;
    recording.program().calls.push_back(std::move(call));
  }
  recording.program().unlistedCalls = unlistedCalls_;

  const uint32_t unreached = append(recording.program().snapshots, {});
  std::map<const Contents*, uint32_t> stored;
  const auto store = [&](const Snapshots::ByIndex& snapshots, size_t bufferCount) {
    std::vector<uint32_t> places(bufferCount, unreached);
    for (const auto& [index, snapshot] : snapshots) {
      const auto [entry, added] = stored.try_emplace(snapshot.get(), size32(recording.program().snapshots));
      if (added) recording.program().snapshots.push_back(std::move(*snapshot));
      places[index] = entry->second;
    }
    return places;
  };
  for (auto& [record, snapshots] : launches_) {
    // A recording finds a buffer by its index, so those that the launch cannot reach get empty places.
    if (!snapshots.buffers.empty()) {
      record.hosted->buffers.resize(snapshots.buffers.rbegin()->first + 1, {.hidden = true});
    }
    for (auto& [index, buffer] : snapshots.buffers) record.hosted->buffers[index] = std::move(buffer);
    record.hosted->before = store(snapshots.before, record.hosted->buffers.size());
    record.hosted->after = store(snapshots.after, record.hosted->buffers.size());
    recording.launches.push_back(std::move(record));
  }
  std::ranges::move(findings_, std::back_inserter(recording.findings));
}

}  // namespace warpwalk::runtime
