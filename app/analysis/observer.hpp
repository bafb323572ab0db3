#pragma once

#include "trace/memory.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// One check or count over a launch's events. It never asks which device made them.
class Observer : public EventSink {
 public:
  Observer(const Launch& launch, const MemoryMap& map) : launch_(launch), map_(map) {}

  /// Called once, after the last event. `record.end` is already set.
  virtual void finish(LaunchRecord& record, std::vector<Finding>& findings) = 0;
  /// Whether one of its findings, as they stand so far, has a witness in this block.
  [[nodiscard]] virtual bool suspects(uint32_t /*block*/) const { return false; }
  /// Whether it suspects no block, and asks no other observer.
  [[nodiscard]] virtual bool onlyCounts() const { return false; }

 protected:
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const MemoryMap& map() const { return map_; }
  [[nodiscard]] const Site& siteOf(const Event& event) const { return launch_.program.sites[event.site]; }

 private:
  const Launch& launch_;
  const MemoryMap& map_;
};

}  // namespace warpwalk::analysis
