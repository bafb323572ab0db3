#include "analysis/races/conflicts.hpp"

#include <fmt/format.h>

#include "analysis/checks/coverage.hpp"
#include "analysis/races/race_hints.hpp"
#include "analysis/witnesses.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

std::string_view whoRaces(ThreadCodes::Distance distance) {
  switch (distance) {
    case ThreadCodes::Distance::Warp: return "lanes of one warp";
    case ThreadCodes::Distance::Block: return "threads of one block";
    case ThreadCodes::Distance::Grid: break;
  }
  return "threads of different blocks";
}

}  // namespace

bool Conflicts::isBetterExample(const Conflict& a, const Conflict& b) const {
  // The fix for threads that are far apart also works for the nearer ones.
  if (a.distance != b.distance) return a.distance > b.distance;

  // A read shows best what goes wrong. The other keys make the choice independent of the order in which warps ran.
  const auto rank = [&](const Conflict& conflict) {
    const auto reads = [&](const ThreadAtSite& access) {
      return launch_.program.sites[access.site].kind == SiteKind::Load;
    };
    const auto& [first, second, distance] = conflict;
    return std::tuple(!reads(first) && !reads(second), second.site, first.site, first.thread, second.thread,
                      first.address);
  };
  return rank(a) < rank(b);
}

void Conflicts::add(const Conflict& conflict, ConflictKind kind) {
  if (kind == ConflictKind::DuplicateWrite && launch_.program.sites[conflict.first.site].library) return;

  // Accesses of different widths overlap from the higher of their addresses.
  const uint64_t address = std::max(conflict.first.address, conflict.second.address);
  const Array& array = *map_.arrayAt(address);
  auto& groups = kind == ConflictKind::Race ? races_ : duplicates_;
  ArrayConflicts& group = groups[rangeOf(address)];
  if (group.count == 0 || isBetterExample(conflict, group.shown)) group.shown = conflict;

  const int64_t element = array.elementAt(offsetOf(address));
  group.elements.resize(array.length() + 1);
  if (!group.elements[element]) ++group.count;
  group.elements[element] = true;

  group.sites.insert({conflict.first.site, conflict.second.site});
  contested_.resize(launch_.program.sites.size());
  if (conflict.first.site == conflict.second.site) contested_[conflict.first.site] = true;
}

bool Conflicts::involves(uint32_t block) const {
  const auto inBlock = [&](const auto& entry) {
    return entry.second.shown.first.thread.block == block || entry.second.shown.second.thread.block == block;
  };
  return std::ranges::any_of(races_, inBlock) || std::ranges::any_of(duplicates_, inBlock);
}

Finding Conflicts::findingOf(FindingKind kind, const ArrayConflicts& group) const {
  const Program& program = launch_.program;
  const auto& [first, second, distance] = group.shown;
  const SourceLine place = program.sites[first.site].line;
  Finding finding{.kind = kind,
                  .file = program.files[place.file],
                  .lines = {place.line},
                  .count = group.count,
                  .site = first.site,
                  .witness = first.thread,
                  .address = first.address,
                  .array = map_.arrayAt(first.address)->name,
                  .conflictingAccess = second};

  for (const ThreadAtSite& access : {first, second}) {
    const SourceLine line = program.sites[access.site].line;
    if (line.file != place.file) continue;
    finding.addLine(line.line);
    finding.remarks.push_back(remarkOnAccess(launch_, map_, access));
  }
  for (const uint32_t site : group.sites) {
    if (program.sites[site].line.file == place.file) finding.addLine(program.sites[site].line.line);
  }
  return finding;
}

Finding Conflicts::describeRace(const ArrayConflicts& group) const {
  const Program& program = launch_.program;
  const auto& [first, second, distance] = group.shown;
  const Site& one = program.sites[first.site];
  const Site& other = program.sites[second.site];
  const Array& array = *map_.arrayAt(first.address);

  const std::string elements = array.length() == 1 ? "" : counted(group.count, "element") + " of ";
  const std::string firstAccess = fmt::format("{} {} {}", capitalised(launch_.nameOf(first.thread)), verbOf(one),
                                              map_.nameAt(first.address, one.bytes));
  const bool bothStore = one.kind == SiteKind::Store && other.kind == SiteKind::Store;
  const std::string secondAccess =
      fmt::format("{} {} {}{}", launch_.nameOf(second.thread), verbOf(other), bothStore ? "another value there" : "it",
                  other.line == one.line ? "" : " on " + program.lineName(other.line, one.line));

  Finding finding = findingOf(FindingKind::Race, group);
  finding.leadLine = one.line.line;
  finding.text = fmt::format("{} race for {}{}. {}, and {}, with nothing to decide which comes first.",
                             whoRaces(distance), elements, array.name, firstAccess, secondAccess);
  const bool losesUpdates = one.kind == SiteKind::Load && other.kind == SiteKind::Store && contested_[second.site];
  finding.hint = raceHint(launch_, array, group.shown, losesUpdates ? RacePattern::LostUpdate : RacePattern::Other);
  return finding;
}

Finding Conflicts::describeDuplicates(const ArrayConflicts& group) const {
  const auto& [first, second, distance] = group.shown;
  const Site& site = launch_.program.sites[first.site];
  Finding finding = findingOf(FindingKind::DuplicateWrite, group);
  finding.leadLine = site.line.line;
  finding.text = fmt::format("{} of {} {} computed more than once. {} and {} both write the same value to {}.",
                             counted(group.count, "element"), finding.array, group.count == 1 ? "is" : "are",
                             capitalised(launch_.nameOf(first.thread)), launch_.nameOf(second.thread),
                             map_.nameAt(first.address, site.bytes));

  const std::string unused = distance == ThreadCodes::Distance::Grid ? unusedIndexHint(launch_) : "";
  finding.hint = !unused.empty() ? unused
                                 : "Equal values do no harm, and that is fine for a flag. Otherwise the work is done "
                                   "twice: check that each thread has an index of its own.";
  return finding;
}

void Conflicts::report(std::vector<Finding>& findings) const {
  // One missing barrier lets threads race for every array that a later line uses, so such races share a finding.
  const auto secondLineOf = [&](const Finding& race) {
    return launch_.program.sites[race.conflictingAccess->site].line;
  };
  const auto distanceOf = [&](const Finding& race) { return races_.at(rangeOf(race.address)).shown.distance; };
  std::vector<Finding> races;
  for (const auto& [range, group] : races_) {
    Finding finding = describeRace(group);
    const auto sameCause = std::ranges::find_if(races, [&](const Finding& known) {
      return secondLineOf(known) == secondLineOf(finding) && known.file == finding.file &&
             distanceOf(known) == group.shown.distance;
    });
    if (sameCause == races.end()) {
      races.push_back(std::move(finding));
      continue;
    }

    // The fix for the later of two writes also covers the earlier.
    if (finding.site > sameCause->site) sameCause->hint = finding.hint;
    sameCause->otherArrays.push_back(finding.array);
    sameCause->count += finding.count;
    for (const uint32_t line : finding.lines) sameCause->addLine(line);
  }

  for (Finding& race : races) {
    if (!race.otherArrays.empty()) race.text += fmt::format(" They also race for {}.", listed(race.otherArrays));
    findings.push_back(std::move(race));
  }
  for (const auto& [range, group] : duplicates_) {
    if (!races_.contains(range)) findings.push_back(describeDuplicates(group));
  }
}

}  // namespace warpwalk::analysis
