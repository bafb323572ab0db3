#include "analysis/checks/spare_threads.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::analysis {

void SpareThreads::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    prints_ = prints_ || site.kind == SiteKind::Print;
    if (site.isAccess() && (event.flagged != 0 || spaceOf(*batch.wordsOf(event)) == Space::Global)) {
      busy_[size_t{event.block} * launch().warpsPerBlock() + event.warp] |= event.lanes;
    }
  }
}

void SpareThreads::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  const Program& program = launch().program;
  record.idleThreads = launch().threadCount();
  for (const LaneMask lanes : busy_) record.idleThreads -= laneCount(lanes);
  // A kernel that prints is mostly there to show its own indices, and a mistake matters more than waste.
  if (program.line.line == 0 || prints_ || std::ranges::any_of(findings, &Finding::isError)) return;
  const auto note = [&](FindingKind kind, uint64_t count, std::string message, std::string hint) {
    findings.push_back({.kind = kind,
                        .text = std::move(message),
                        .hint = std::move(hint),
                        .file = program.files[program.line.file],
                        .lines = {program.line.line},
                        .count = count});
  };
  // Blocks that only happen to find nothing to write are not spare, so it takes a smaller grid that holds the others.
  Dim3 needed{0, 0, 0};
  for (uint32_t warp = 0; warp < busy_.size(); ++warp) {
    if (busy_[warp] != 0) {
      const Dim3 point = launch().grid.pointAt(warp / launch().warpsPerBlock());
      needed = {std::max(needed.x, point.x + 1), std::max(needed.y, point.y + 1), std::max(needed.z, point.z + 1)};
    }
  }
  if (const uint64_t idle = launch().blockCount() - needed.volume();
      record.end == RunEnd::Finished && idle > 0 && idle < launch().blockCount()) {
    note(FindingKind::IdleBlocks, idle,
         fmt::format("{} of the {} {} nothing to do: a grid of {} would read and write the same.", grouped(idle),
                     counted(launch().blockCount(), "block"), idle == 1 ? "has" : "have", extentText(needed)),
         "That does no harm. (n + threads - 1) / threads gives just enough blocks for n elements.");
  }
  const uint32_t threads = launch().threadsPerBlock();
  if (const uint32_t empty = alignUp(threads, kWarpSize) - threads; empty > 0 && launch().threadCount() > 1) {
    note(FindingKind::PartialWarp, uint64_t{empty} * launch().blockCount(),
         fmt::format("{} of the 32 lanes of the {}warp stay empty in a block of {}.", empty,
                     threads > kWarpSize ? "last " : "", counted(threads, "thread")),
         fmt::format(
             "A warp takes the same time however few of its lanes work. A multiple of 32, such as {}, wastes none.",
             threads + empty));
  }
}

}  // namespace warpwalk::analysis
