#include "analysis/checks/thread_groups.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {
namespace {

constexpr size_t kMostNamedParties = 4;

}  // namespace

void Parties::add(uint32_t warp, LaneMask lanes, const std::string& doing, bool atFault, uint32_t site) {
  if (lanes == 0) return;
  auto party = std::ranges::find(parties_, doing, &ThreadGroup::text);
  if (party == parties_.end()) {
    party = parties_.insert(party, {{}, doing, atFault});
    sites_.push_back(site);
  }
  for (const uint32_t lane : Lanes{lanes}) party->threads.push_back(warp * kWarpSize + lane);
  std::ranges::sort(party->threads);
}

uint64_t Parties::threadsAtFault() const {
  uint64_t count = 0;
  for (const ThreadGroup& party : parties_) count += party.atFault ? party.threads.size() : 0;
  return count;
}

std::string Parties::sentenceOf(const ThreadGroup& party) const {
  std::vector<uint32_t> warps;
  for (const uint32_t thread : party.threads) {
    if (warps.empty() || warps.back() != thread / kWarpSize) warps.push_back(thread / kWarpSize);
  }
  const bool one = party.threads.size() == 1;
  const std::string who = one                        ? "thread " + pointText(launch_.block, party.threads[0])
                          : launch_.block.rank() > 1 ? counted(party.threads.size(), "thread")
                                                     : "threads " + runsText(party.threads);
  const std::string where =
      launch_.warpsPerBlock() == 1 ? "" : fmt::format(" (warp{} {})", warps.size() == 1 ? "" : "s", runsText(warps));
  return fmt::format("{}{} {}", who, where, one ? inSingular(party.text) : party.text);
}

std::string Parties::text() const {
  std::string text;
  for (size_t i = 0; i < std::min(parties_.size(), kMostNamedParties); ++i) {
    text += (i == 0 ? "" : i + 1 == parties_.size() ? ", and " : ", ") + sentenceOf(parties_[i]);
  }
  return text + (parties_.size() > kMostNamedParties ? ", and the others are in yet other places" : "");
}

void Parties::describeIn(Finding& finding) const {
  const Program& program = launch_.program;
  finding.threadGroups = parties_;
  for (size_t i = 0; i < std::min(parties_.size(), kMostNamedParties); ++i) {
    if (sites_[i] == kNone || program.files[program.sites[sites_[i]].line.file] != finding.file) continue;
    const uint32_t line = program.sites[sites_[i]].line.line;
    finding.addLine(line);
    finding.remarks.push_back({line, "", replaced(sentenceOf(parties_[i]), fmt::format("on line {}", line), "here")});
  }
}

std::string_view meetingName(const Site& site) {
  return site.kind == SiteKind::Barrier   ? "barrier"
         : site.isShuffle()               ? "shuffle"
         : site.isSyncWarp()              ? "__syncwarp"
         : site.text.starts_with("redux") ? "warp reduction"
         : site.text.starts_with("match") ? "match"
                                          : "vote";
}

std::string waitingText(const Program& program, uint32_t site) {
  return fmt::format("wait at the {} on {}", meetingName(program.sites[site]),
                     program.lineName(program.sites[site].line, program.line));
}

}  // namespace warpwalk::analysis
