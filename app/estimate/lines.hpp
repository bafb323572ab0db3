#pragma once

#include <span>

#include "trace/cost.hpp"

namespace warpwalk::estimate {

/// Both caches keep aligned lines of this size, each of which may lack some of its sectors.
inline constexpr uint32_t kLineBytes = 128;

/// One bit for each sector of a line.
using SectorMask = uint8_t;

/// What one request touches of one line of global memory.
struct LineAccess {
  uint64_t line = 0;  ///< Its address, divided by its size.
  /// For each of its sectors, a bit for each byte.
  std::array<uint32_t, kLineBytes / kSectorBytes> bytes{};

  [[nodiscard]] SectorMask sectorsWhere(auto holds) const {
    SectorMask mask = 0;
    for (size_t sector = 0; sector < bytes.size(); ++sector) {
      mask |= static_cast<SectorMask>(holds(bytes[sector]) << sector);
    }
    return mask;
  }
  [[nodiscard]] SectorMask sectors() const {
    return sectorsWhere([](uint32_t touched) { return touched != 0; });
  }
  [[nodiscard]] SectorMask partialSectors() const {
    return sectorsWhere([](uint32_t touched) { return touched != 0 && touched != UINT32_MAX; });
  }
  /// The address of the first byte that is touched.
  [[nodiscard]] uint64_t firstByte() const {
    const auto sector = static_cast<uint32_t>(std::countr_zero(sectors()));
    return line * kLineBytes + sector * kSectorBytes + static_cast<uint32_t>(std::countr_zero(bytes[sector]));
  }
};

/// Counts the sectors of a mask.
constexpr uint32_t sectorCount(SectorMask mask) {
  return (mask & 1U) + (mask >> 1 & 1U) + (mask >> 2 & 1U) + (mask >> 3);
}

/// Tells about how many other lines have been used since a line was last used, without keeping a list of them in order.
class Recency {
 public:
  /// It is exact to an eighth of `capacity`, the number of lines that is of interest.
  explicit Recency(uint64_t capacity) : grain_(capacity / 8) {}

  /// Notes a use of the line that has this stamp, and returns its age. A new line has the stamp 0, and the largest age.
  uint64_t use(uint64_t& stamp) {
    // The clock stands still while the same few lines are used again and again.
    const uint64_t age = stamp == 0 ? UINT64_MAX : ageOf(stamp);
    if (age > grain_) stamp = ++clock_;
    return age;
  }
  [[nodiscard]] uint64_t ageOf(uint64_t stamp) const { return clock_ - stamp; }

 private:
  uint64_t grain_;
  uint64_t clock_ = 0;
};

/// The lines of one warp's request to global memory.
class RequestLines {
 public:
  void assign(const WarpAccess& access, uint32_t bytesPerLane) {
    count_ = 0;
    uint64_t highest = 0;
    const auto laneBytes = static_cast<uint32_t>((uint64_t{1} << bytesPerLane) - 1);
    for (const uint32_t lane : Lanes{access.lanesIn(Space::Global)}) {
      // Lines mostly ascend, so the search is from the end, and is seldom needed.
      const uint64_t address = access.addressOf(lane);
      const uint64_t line = address / kLineBytes;
      size_t after = line > highest ? 0 : count_;
      while (after > 0 && lines_[after - 1].line != line) --after;
      if (after == 0) {
        lines_[count_] = {line};
        after = ++count_;
      }
      highest = std::max(highest, line);
      lines_[after - 1].bytes[address % kLineBytes / kSectorBytes] |= laneBytes << address % kSectorBytes;
    }
  }

  [[nodiscard]] std::span<const LineAccess> all() const { return std::span(lines_).first(count_); }

 private:
  std::array<LineAccess, kWarpSize> lines_;
  size_t count_ = 0;
};

}  // namespace warpwalk::estimate
