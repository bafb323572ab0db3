#include "analysis/races/conflicts.hpp"

#include <fmt/format.h>

#include "analysis/races/race_cures.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

std::string_view whoRaces(ThreadCodes::Distance distance) {
  constexpr std::array<std::string_view, 3> kWho{"lanes of one warp", "threads of one block",
                                                 "threads of different blocks"};
  return kWho.at(static_cast<size_t>(distance));
}

}  // namespace

bool Conflicts::showsMore(const Conflict& a, const Conflict& b) const {
  // The cure for threads that are far apart also cures the nearer ones, and a read shows what goes wrong.
  if (a.distance != b.distance) return a.distance > b.distance;
  const auto rank = [&](const Conflict& conflict) {
    const auto reads = [&](const ThreadAtSite& deed) {
      return launch_.program.sites[deed.site].kind == SiteKind::Load;
    };
    const auto& [first, second, distance] = conflict;
    return std::tuple(!reads(first) && !reads(second), second.site, first.site, first.thread, second.thread,
                      first.address);
  };
  return rank(a) < rank(b);
}

void Conflicts::add(const Conflict& conflict, bool harmless) {
  if (harmless && launch_.program.sites[conflict.first.site].library) return;
  const uint64_t address = std::max(conflict.first.address, conflict.second.address);
  const Array& array = *map_.arrayAt(address);
  InArray& group = (harmless ? duplicates_ : races_)[rangeOf(address)];
  if (group.count == 0 || showsMore(conflict, group.shown)) group.shown = conflict;
  group.elements.resize(array.length() + 1);
  auto known = group.elements[array.elementAt(offsetOf(address))];
  group.count += known ? 0 : 1;
  known = true;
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

Finding Conflicts::findingOf(FindingKind kind, const InArray& group) const {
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
                  .rival = second};
  for (const ThreadAtSite& deed : {first, second}) {
    const Site& site = program.sites[deed.site];
    if (site.line.file != place.file) continue;
    finding.addLine(site.line.line);
    finding.remarks.push_back(
        {site.line.line, finding.array,
         fmt::format("{} {} {}", launch_.nameOf(deed.thread), verbOf(site), map_.nameAt(deed.address, site.bytes)),
         site.kind == SiteKind::Store});
  }
  for (const uint32_t site : group.sites) {
    if (program.sites[site].line.file == place.file) finding.addLine(program.sites[site].line.line);
  }
  return finding;
}

Finding Conflicts::describeRace(const InArray& group) const {
  const Program& program = launch_.program;
  const auto& [first, second, distance] = group.shown;
  const Site& one = program.sites[first.site];
  const Site& other = program.sites[second.site];
  const Array& array = *map_.arrayAt(first.address);
  const bool bothStore = one.kind == SiteKind::Store && other.kind == SiteKind::Store;
  Finding finding = findingOf(FindingKind::Race, group);
  finding.leadLine = one.line.line;
  finding.text =
      fmt::format("{} race for {}{}. {} {} {}, and {} {} {}{}, with nothing to decide which comes first.",
                  whoRaces(distance), array.length() == 1 ? "" : counted(group.count, "element") + " of ", array.name,
                  capitalised(launch_.nameOf(first.thread)), verbOf(one), map_.nameAt(first.address, one.bytes),
                  launch_.nameOf(second.thread), verbOf(other), bothStore ? "another value there" : "it",
                  other.line == one.line ? "" : " on " + program.lineName(other.line, one.line));
  const bool updates = one.kind == SiteKind::Load && other.kind == SiteKind::Store && contested_[second.site];
  finding.hint = cureFor(launch_, array, group.shown, updates);
  return finding;
}

Finding Conflicts::describeDuplicates(const InArray& group) const {
  const auto& [first, second, distance] = group.shown;
  const Site& site = launch_.program.sites[first.site];
  Finding finding = findingOf(FindingKind::DuplicateWrite, group);
  finding.leadLine = site.line.line;
  finding.text = fmt::format("{} of {} {} computed more than once. {} and {} both write the same value to {}.",
                             counted(group.count, "element"), finding.array, group.count == 1 ? "is" : "are",
                             capitalised(launch_.nameOf(first.thread)), launch_.nameOf(second.thread),
                             map_.nameAt(first.address, site.bytes));
  const std::string unused = distance == ThreadCodes::Distance::Grid ? unusedIndexText(launch_) : "";
  finding.hint = !unused.empty() ? unused
                                 : "Equal values do no harm, and that is fine for a flag. Otherwise the work is done "
                                   "twice: check that each thread has an index of its own.";
  return finding;
}

void Conflicts::report(std::vector<Finding>& findings) const {
  std::vector<Finding> races;
  for (const auto& [range, group] : races_) {
    Finding finding = describeRace(group);
    // One missing barrier lets threads race for every array that a later line uses.
    const auto sameCause = std::ranges::find_if(races, [&](const Finding& known) {
      const auto lineOf = [&](const Finding& each) { return launch_.program.sites[each.rival->site].line; };
      return lineOf(known) == lineOf(finding) && known.file == finding.file &&
             races_.at(rangeOf(known.address)).shown.distance == group.shown.distance;
    });
    if (sameCause == races.end()) {
      races.push_back(std::move(finding));
      continue;
    }
    // The cure for the later of two writes also covers the earlier.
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
