#pragma once

#include <optional>

#include "gpu/driver.hpp"
#include "trace/memory.hpp"

namespace warpwalk::gpu {

/// A launch's buffers on the GPU, with the probe's table of where they are. They stay for the next launch, so a program
/// that works through a large buffer in many small launches pays only for what changes.
class ResidentMemory {
 public:
  explicit ResidentMemory(Driver& driver) : driver_(driver) {}

  /// `changes` are as for Device::expectChangesWithin. Without them, everything is copied.
  void upload(const MemoryMap& map, const MemoryImage& memory, const std::optional<std::vector<WrittenSpan>>& changes);
  /// Those spans, by the map's slots, or without them everything.
  void download(const MemoryMap& map, MemoryImage& memory, const std::optional<std::vector<WrittenSpan>>& written);

  [[nodiscard]] const DeviceBuffer& storage() const { return *storage_; }
  /// As large, for taking back a launch that overflows the log.
  [[nodiscard]] const DeviceBuffer& backup() const { return *backup_; }
  [[nodiscard]] const DeviceBuffer& placements() const { return *placements_; }

 private:
  void uploadPlacements(const MemoryMap& map);

  Driver& driver_;
  std::optional<DeviceBuffer> storage_;
  std::optional<DeviceBuffer> backup_;
  std::vector<std::pair<uint32_t, uint64_t>> held_;  ///< The index and the size of each buffer that equals the host's.
  std::optional<DeviceBuffer> placements_;
  std::vector<uint64_t> placedRanges_;  ///< Those that are not empty in `placements_`.
};

}  // namespace warpwalk::gpu
