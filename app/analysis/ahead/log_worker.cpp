#include "analysis/ahead/log_worker.hpp"

#include "trace/fragment_merger.hpp"

namespace warpwalk::analysis {
namespace {

/// One thread gets few of the blocks at a grid's edges, so it has little use for more paths.
constexpr uint32_t kMostLoggedPaths = 4;

}  // namespace

void sendMerged(const Launch& launch, LoggedBlock block, EventSink& sink) {
  FragmentMerger merger(launch, sink);
  for (const uint32_t index : block.indices) merger.add(block.log, block.log.events()[index]);
  merger.finish();
}

LogWorker::LogWorker(const ObserverContext& context, const std::vector<bool>& isQuiet)
    : launch_(context.launch),
      screen_(context, isQuiet),
      recordingsLeft_(LoggedPath::canStandFor(context) ? kMostLoggedPaths : 0) {}

bool LogWorker::digest(uint32_t index, LoggedBlock block, BlockDigest& digest) {
  for (const auto& path : paths_) {
    if (path->digest(index, block, screen_.writer(), digest)) return true;
  }

  auto path = recordingsLeft_ != 0 ? std::make_unique<LoggedPath>(launch_) : nullptr;
  const bool passed = screen_.check(index, digest, [&](EventSink& sink, const std::function<bool()>& /*hasFailed*/) {
    EventFan both({&sink, path.get()});
    sendMerged(launch_, block, path != nullptr ? both : sink);
    return true;
  });
  if (!passed || path == nullptr) return passed;

  --recordingsLeft_;
  if (path->finish(screen_.writer())) paths_.push_back(std::move(path));
  return true;
}

}  // namespace warpwalk::analysis
