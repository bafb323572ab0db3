#include <fmt/format.h>

#include "analysis/observer_list.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// Counts idle threads, and notes blocks with nothing to do and warps that a block leaves partly empty.
class SpareThreadCheck final : public Observer {
 public:
  explicit SpareThreadCheck(const ObserverContext& context)
      : Observer(context), busyLanes_(size_t{context.launch.blockCount()} * context.launch.warpsPerBlock()) {}

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& digest) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool runsOnDeviceThread() const override { return true; }

 private:
  [[nodiscard]] std::optional<Finding> idleBlocksNote() const;
  [[nodiscard]] std::optional<Finding> partialWarpNote() const;

  /// For each warp of the grid, the lanes that have accessed global memory, or were in an invalid access.
  std::vector<LaneMask> busyLanes_;
  bool prints_ = false;
};

void SpareThreadCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    prints_ = prints_ || site.kind == SiteKind::Print;
    if (site.isAccess() && (event.flagged != 0 || spaceOf(*batch.wordsOf(event)) == Space::Global)) {
      busyLanes_[size_t{event.block} * launch().warpsPerBlock() + event.warp] |= event.lanes;
    }
  }
}

void SpareThreadCheck::consumeDigest(const BlockDigest& digest) {
  for (const Event& event : digest.outward.events()) prints_ = prints_ || siteOf(event).kind == SiteKind::Print;
  const uint32_t warps = launch().warpsPerBlock();
  std::copy_n(digest.busyLanes.begin(), warps, &busyLanes_[size_t{digest.block} * warps]);
}

std::optional<Finding> SpareThreadCheck::idleBlocksNote() const {
  // A block that only happens to find nothing to write is not spare. So find the smallest grid that holds all the busy
  // blocks, and count only those outside it.
  Dim3 needed{0, 0, 0};
  for (uint32_t warp = 0; warp < busyLanes_.size(); ++warp) {
    if (busyLanes_[warp] == 0) continue;
    const Dim3 point = launch().grid.pointAt(warp / launch().warpsPerBlock());
    needed = {std::max(needed.x, point.x + 1), std::max(needed.y, point.y + 1), std::max(needed.z, point.z + 1)};
  }

  const uint64_t idle = launch().blockCount() - needed.volume();
  if (idle == 0 || idle == launch().blockCount()) return std::nullopt;
  return Finding{
      .kind = FindingKind::IdleBlocks,
      .text = fmt::format("{} of the {} {} nothing to do: a grid of {} would read and write the same.", grouped(idle),
                          counted(launch().blockCount(), "block"), idle == 1 ? "has" : "have", extentText(needed)),
      .hint = "That does no harm. (n + threads - 1) / threads gives just enough blocks for n elements.",
      .count = idle};
}

std::optional<Finding> SpareThreadCheck::partialWarpNote() const {
  const uint32_t threads = launch().threadsPerBlock();
  const uint32_t emptyLanes = alignUp(threads, kWarpSize) - threads;
  if (emptyLanes == 0 || launch().threadCount() == 1) return std::nullopt;
  return Finding{
      .kind = FindingKind::PartialWarp,
      .text = fmt::format("{} of the 32 lanes of the {}warp stay empty in a block of {}.", emptyLanes,
                          threads > kWarpSize ? "last " : "", counted(threads, "thread")),
      .hint = fmt::format(
          "A warp takes the same time however few of its lanes work. A multiple of 32, such as {}, wastes none.",
          threads + emptyLanes),
      .count = uint64_t{emptyLanes} * launch().blockCount()};
}

void SpareThreadCheck::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  record.idleThreads = launch().threadCount();
  for (const LaneMask lanes : busyLanes_) record.idleThreads -= laneCount(lanes);

  // A kernel that prints is mostly there to show its own indices, and a mistake matters more than waste.
  const Program& program = launch().program;
  if (program.line.line == 0 || prints_ || std::ranges::any_of(findings, &Finding::isError)) return;

  const auto addAtKernel = [&](std::optional<Finding> note) {
    if (!note) return;
    note->file = program.files[program.line.file];
    note->lines = {program.line.line};
    findings.push_back(std::move(*note));
  };
  if (record.end == RunEnd::Finished) addAtKernel(idleBlocksNote());
  addAtKernel(partialWarpNote());
}

}  // namespace

std::unique_ptr<Observer> makeSpareThreadCheck(const ObserverContext& context) {
  if (!context.options.checksCooperation) return nullptr;
  return std::make_unique<SpareThreadCheck>(context);
}

}  // namespace warpwalk::analysis
