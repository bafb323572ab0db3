#pragma once

#include <span>
#include <string>

#include "trace/launch.hpp"

namespace warpwalk {

/// Says which array each address of a launch belongs to, and where that array is stored.
class MemoryMap {
 public:
  MemoryMap(const Launch& launch, std::span<const Array> buffers);

  /// Null for an address that belongs to no array.
  [[nodiscard]] const Array* arrayAt(uint64_t address) const { return arrayInRange(rangeOf(address)); }
  [[nodiscard]] const Array* arrayInRange(uint64_t range) const {
    return range < arrays_.size() && arrays_[range] ? &*arrays_[range] : nullptr;
  }

  /// By range. Buffers are placed one after another, each aligned as cudaMalloc would.
  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
  [[nodiscard]] uint64_t bufferBytes() const { return bufferBytes_; }

  /// The element at an address as the source would name it, such as "tile[2][3]" or "points[4].x". An
  /// access to less than a whole value ends in a remark such as " (bytes 4..7)".
  [[nodiscard]] std::string nameAt(uint64_t address, uint32_t bytes) const;

 private:
  void place(const Array& array, uint32_t index, uint64_t offset);

  std::vector<std::optional<Array>> arrays_;
  std::vector<Placement> placements_;
  uint64_t bufferBytes_ = 0;
};

/// "in[5]" or "points[4].x"
std::string cellName(const Array& array, uint64_t cell);

}  // namespace warpwalk
