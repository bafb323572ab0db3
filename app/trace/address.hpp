#pragma once

#include <cstdint>

// The GPU probe includes this file, so it holds nothing but arithmetic.
namespace warpwalk {

/// Addresses hold these numbers, so recordings do too.
enum class Space : uint8_t { Global, Constant, Shared, Local, Parameter };

/// Every array starts in the middle of a range of 2^40 addresses of its own, the same on both devices. An index that
/// strays to either side therefore still names its array. The ranges begin above all host addresses.
inline constexpr uint32_t kRangeBits = 40;
inline constexpr uint64_t kFirstRange = 256;
inline constexpr uint64_t kRangesPerIndex = 8;

/// Numbers the ranges from 0. An address outside all of them gives a number beyond any table.
constexpr uint64_t rangeOf(uint64_t address) {
  return ((address + (uint64_t{1} << (kRangeBits - 1))) >> kRangeBits) - kFirstRange;
}

constexpr uint64_t rangeOf(Space space, uint32_t index) {
  return index * kRangesPerIndex + static_cast<uint64_t>(space);
}

constexpr uint64_t baseOf(Space space, uint32_t index) { return (rangeOf(space, index) + kFirstRange) << kRangeBits; }
constexpr Space spaceOf(uint64_t address) { return static_cast<Space>(rangeOf(address) % kRangesPerIndex); }
constexpr uint64_t arrayIndexOf(uint64_t address) { return rangeOf(address) / kRangesPerIndex; }

/// Bytes from the start of the array; negative before it.
constexpr int64_t offsetOf(uint64_t address) {
  return static_cast<int64_t>(address << (64 - kRangeBits)) >> (64 - kRangeBits);
}

/// Where the array of one range is stored: an offset into its space's storage. Unused ranges have size 0.
struct Placement {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// Managed, pinned and registered memory has host addresses, in kernels too. A window maps those of one array into
/// its range, before anything else looks at them.
struct HostWindow {
  uint64_t first = 0;
  uint64_t end = 0;
  uint64_t shift = 0;
};

/// warpwalk puts managed and pinned memory here, with a margin on both sides in which a stray index still names it.
inline constexpr uint64_t kHostArea = uint64_t{32} << kRangeBits;
inline constexpr uint64_t kHostAreaEnd = uint64_t{64} << kRangeBits;
inline constexpr uint64_t kHostMargin = uint64_t{1} << 20;

constexpr bool isHostAddress(uint64_t address) { return address < uint64_t{1} << 47; }

/// `windows` ascend. An address in none of them stays as it is.
constexpr uint64_t throughWindows(uint64_t address, const HostWindow* windows, uint64_t count) {
  for (uint64_t low = 0, high = isHostAddress(address) ? count : 0; low < high;) {
    const uint64_t middle = (low + high) / 2;
    if (address < windows[middle].first) {
      high = middle;
    } else if (address >= windows[middle].end) {
      low = middle + 1;
    } else {
      return address + windows[middle].shift;
    }
  }
  return address;
}

enum class AccessKind : uint8_t { Read, Write, Atomic };

/// The one rule, on both devices, for whether an access into a range is carried out or skipped.
constexpr bool isAllowed(uint64_t address, uint32_t bytes, AccessKind kind, const Placement& placement) {
  const auto offset = static_cast<uint64_t>(offsetOf(address));
  if (offset >= placement.size || offset + bytes > placement.size) return false;
  if (((placement.offset + offset) & (bytes - 1)) != 0) return false;
  const Space space = spaceOf(address);
  if (kind == AccessKind::Read || space == Space::Global || space == Space::Shared) return true;
  return kind == AccessKind::Write && space == Space::Local;
}

/// A thread's own memory holds its variables, so good accesses to it are no events.
constexpr bool isPrivate(Space space) { return space == Space::Local || space == Space::Parameter; }

}  // namespace warpwalk
