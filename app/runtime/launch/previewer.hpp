#pragma once

#include <chrono>

#include "analysis/launch_analysis.hpp"
#include "runtime/journal.hpp"
#include "runtime/launch/launch_buffers.hpp"
#include "runtime/settings.hpp"

namespace warpwalk::runtime {

/// Gives Settings::onPreview a program's first launch, as soon as the program turns out to be slow.
class Previewer {
 public:
  Previewer(const Settings& settings, const Journal& journal) : settings_(settings), journal_(journal) {}

  /// A launch that is about to run. Its buffers' contents are in `memory`, and a copy of them is in `before`.
  struct ComingLaunch {
    const LaunchRecord& record;
    const HostPlace& place;
    const std::vector<ReachedBuffer>& reached;
    const MemoryMap& map;
    MemoryImage& memory;
    const Snapshots::ByIndex& before;
  };

  /// If this is the program's first launch, and a slow one, previews its first block. It leaves the memory as it was.
  void beforeLaunch(const ComingLaunch& launch, const analysis::RunOptions& options);
  /// Call it now and then while launches run. Once they have taken a while, it previews the first, if that has ended.
  void whileLaunchesRun();

 private:
  const Settings& settings_;
  const Journal& journal_;
  bool isDone_ = !settings_.onPreview;
  std::optional<std::chrono::steady_clock::time_point> firstLaunchAt_;
};

}  // namespace warpwalk::runtime
