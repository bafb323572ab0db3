#pragma once

#include <functional>
#include <memory>

#include "analysis/ahead/block_digest.hpp"
#include "analysis/launch_analysis.hpp"
#include "analysis/witness_log.hpp"
#include "trace/memory.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// What an Observer can be made from. All that it refers to outlives the observer.
struct ObserverContext {
  const Launch& launch;
  const MemoryMap& map;
  MemoryImage& memory;
  const RunOptions& options;
  const WitnessLog& witnessLog;
  /// Whether any observer `suspects` a block. Only an observer that runs in the background may call it.
  std::function<bool(uint32_t block)> isSuspected;
  /// Whether the observer is one of `kScreenFactories`, which checks single blocks and must ignore buffers.
  bool screensBlocks = false;
};

/// One check or count over a launch's events, which it gets through `consume`. It never asks which device made them.
/// For a block that ran ahead of its turn, it may get a digest instead.
class Observer : public DigestSink {
 public:
  explicit Observer(const ObserverContext& context)
      : launch_(context.launch), map_(context.map), witnessLog_(context.witnessLog) {}

  /// Adds the findings that do not have to wait for the launch's end, as they stand. It may be called after any batch,
  /// and must change nothing. `findings` has those of the observers that come earlier in the list.
  virtual void report(std::vector<Finding>& /*findings*/) {}
  /// Called once, after the last event, to add all its findings and fill in the record. `record.end` is already set.
  virtual void finish(LaunchRecord& /*record*/, std::vector<Finding>& findings) { report(findings); }

  /// Whether one of its findings, as they stand so far, has its witness in this block. The events of such a block are
  /// kept, for the finding's message and for replay.
  [[nodiscard]] virtual bool suspects(uint32_t /*block*/) const { return false; }

  /// Whether it keeps the events of suspected blocks. It then gets those even after their digest.
  [[nodiscard]] virtual bool keepsSuspects() const { return false; }

  /// Whether it consumes events on the device's thread, and not in the background with the checks. Such an observer
  /// must not override `suspects`, which is called from the background.
  [[nodiscard]] virtual bool runsOnDeviceThread() const { return false; }

 protected:
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const MemoryMap& map() const { return map_; }
  /// Use it only in `report` and `finish`.
  [[nodiscard]] const WitnessLog& witnessLog() const { return witnessLog_; }
  [[nodiscard]] const Site& siteAt(uint32_t index) const { return launch_.program.sites[index]; }
  [[nodiscard]] const Site& siteOf(const Event& event) const { return siteAt(event.site); }

 private:
  const Launch& launch_;
  const MemoryMap& map_;
  const WitnessLog& witnessLog_;
};

/// Makes the observer for one launch. Returns null if the launch or the options leave it nothing to do.
using ObserverFactory = std::unique_ptr<Observer>(const ObserverContext& context);

}  // namespace warpwalk::analysis
