#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/observer_list.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// Sums up what each line costs, and notes the line that wastes most.
class CostCounter final : public Observer {
 public:
  explicit CostCounter(const ObserverContext& context)
      : Observer(context), tallies_(context.launch.program, context.map) {}

  void consume(const EventLog& batch) override { tallies_.count(batch); }
  void consumeDigest(const BlockDigest& digest) override {
    digest.forEachTally([&](const CostTally& tally) { tallies_.add(tally, digest.block); });
  }
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool runsOnDeviceThread() const override { return true; }

 private:
  /// The sectors, wavefronts or branches that a fix could save at a site, or 0 if they are not worth a note.
  [[nodiscard]] uint64_t wasteAt(uint32_t index) const;
  [[nodiscard]] Finding describe(uint32_t index) const;

  CostTallies tallies_;
};

uint64_t CostCounter::wasteAt(uint32_t index) const {
  const Site& site = siteAt(index);
  const Cost& cost = tallies_[index].cost;
  if (site.library || site.line.line == 0) return 0;

  // A branch matters if its lanes are interleaved at least a third of the time.
  if (site.kind == SiteKind::Branch) {
    const uint64_t interleaved = tallies_[index].interleavedBranches;
    return 3 * interleaved >= cost.branches ? interleaved : 0;
  }

  // Bank conflicts matter if they add at least half as many wavefronts again.
  if (cost.wavefronts() > 0 && 2 * cost.wavefronts() >= 3 * cost.fewestWavefronts) {
    return cost.wavefronts() - cost.fewestWavefronts;
  }

  // A global access matters if it uses at most half of the bytes that it moves. Lanes that share a few elements do that
  // too, so it must also move more sectors than a coalesced warp would, which is one for each byte of a lane's access.
  const bool wastesHalf = cost.sectors() * kSectorBytes >= 2 * cost.usedBytes;
  const bool movesMoreThanCoalesced = cost.sectors() > cost.globalRequests() * site.bytes;
  return wastesHalf && movesMoreThanCoalesced ? cost.sectors() - cost.usedBytes / kSectorBytes : 0;
}

Finding divergentBranchNote(const Site& site, const Cost& cost) {
  return {.kind = FindingKind::DivergentBranch,
          .text = fmt::format(
              "the lanes of a warp go different ways at {} of {}, and the warp then runs both ways in turn.",
              grouped(cost.divergentBranches), counted(cost.branches, "test")),
          .hint = site.testsLoop
                      ? "A warp stays in a loop until its last lane is done. Give neighbouring threads about the same "
                        "amount of work."
                      : "Let neighbouring threads take the same way, as with if (t < half) in place of "
                        "if (t % 2 == 0). Where the data decides and both ways are short, it does little harm."};
}

Finding bankConflictNote(const Site& site, const Array& array, const Cost& cost) {
  // Rows of odd length are padded already.
  const bool paddingHelps = array.shape.size() > 1 && array.shape.back() % 2 == 0;
  return {.kind = FindingKind::BankConflict,
          .text = fmt::format(
              "the lanes of a warp {} different words of {} in the same bank, and take turns: {} where {} would do.",
              actionOf(site), array.name, counted(cost.wavefronts(), "wavefront"), grouped(cost.fewestWavefronts)),
          .hint = site.operation.movesMatrix
                      ? "The eight rows of a matrix have 16 bytes each, and need all 32 banks between them. Make each "
                        "row of the array 16 bytes longer, or swizzle the columns."
                  : paddingHelps
                      ? "Every 32nd word is in the same bank, so a column's elements can all lie in one. Make each row "
                        "one element longer, as in tile[32][33]."
                      : "Every 32nd word is in the same bank. Let neighbouring threads use neighbouring elements, or "
                        "an odd stride."};
}

Finding uncoalescedNote(const Site& site, const Array& array, const Cost& cost) {
  const bool takesOneMember = !array.element.isScalar() && site.bytes < array.element.size;
  return {.kind = FindingKind::Uncoalesced,
          .text = fmt::format("the lanes of a warp {} elements of {} that lie far apart: {:.3g} sectors for each "
                              "request, and {} of the bytes that are moved are used.",
                              actionOf(site), array.name, shareOf(cost.sectors(), cost.globalRequests()),
                              percentText(shareOf(cost.usedBytes, cost.sectors() * kSectorBytes))),
          .hint = takesOneMember
                      ? "Each lane takes one member of a struct, and the others come along unused. Keep each member in "
                        "an array of its own."
                      : "Let neighbouring threads use neighbouring elements: put threadIdx.x into the last index. "
                        "Where one side must go by columns, transpose a tile in shared memory."};
}

Finding CostCounter::describe(uint32_t index) const {
  const Site& site = siteAt(index);
  const CostTally& tally = tallies_[index];

  Finding note;
  if (site.kind == SiteKind::Branch) {
    note = divergentBranchNote(site, tally.cost);
  } else {
    const Array& array = *map().arrayAt(tally.witness.address);
    const bool hasBankConflicts = tally.cost.wavefronts() > tally.cost.fewestWavefronts;
    note = hasBankConflicts ? bankConflictNote(site, array, tally.cost) : uncoalescedNote(site, array, tally.cost);
    note.array = array.name;
    note.remarks = {{site.line.line, array.name, "", site.kind == SiteKind::Store}};
  }

  note.hint += fmt::format(" {}", kAsWritten);
  note.file = launch().program.files[site.line.file];
  note.lines = {site.line.line};
  note.leadLine = site.line.line;
  note.count = wasteAt(index);
  note.site = index;
  note.witness = tally.witness.thread;
  note.address = tally.witness.address;
  return note;
}

void CostCounter::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  const std::vector<Site>& sites = launch().program.sites;
  std::map<SourceLine, Cost> lineCosts;
  std::map<SourceLine, uint64_t> memoryWaste;
  for (uint32_t index = 0; index < sites.size(); ++index) {
    const SourceLine line = sites[index].line;
    const Cost& cost = tallies_[index].cost;
    record.cost += cost;
    if (cost.warpSteps > 0 && line.line != 0) lineCosts[line] += cost;
    if (sites[index].isAccess()) memoryWaste[line] += wasteAt(index);
  }
  for (const auto& [line, cost] : lineCosts) record.lineCosts.push_back({line, cost});

  // Only the worst site gets a note. The optimiser removes most short branches, so waste in memory ranks first.
  const auto rankOf = [&](uint32_t index) {
    return std::tuple(memoryWaste[sites[index].line], sites[index].isAccess() && wasteAt(index) > 0, wasteAt(index));
  };
  const uint32_t worst = std::ranges::max(std::views::iota(0U, size32(sites)), {}, rankOf);
  if (wasteAt(worst) > 0) findings.push_back(describe(worst));
}

}  // namespace

std::unique_ptr<Observer> makeCostCounter(const ObserverContext& context) {
  return std::make_unique<CostCounter>(context);
}

}  // namespace warpwalk::analysis
