#pragma once

#include <cstdint>

// The virtual addresses that kernels see. The GPU probe includes this file, so it holds nothing but arithmetic.
namespace warpwalk {

/// A CUDA memory space. These numbers are part of every address, so recordings depend on them.
enum class Space : uint8_t { Global, Constant, Shared, Local, Parameter };

/// Every array has an address *range* of 2^40 bytes to itself, the same on both devices, and starts in the middle of
/// it. An index that strays to either side therefore still identifies its array.
inline constexpr uint32_t kRangeBits = 40;
/// The ranges begin after this many, which puts them above all host addresses.
inline constexpr uint64_t kFirstRange = 256;
/// Arrays are numbered separately in each Space. Each number has this many ranges, of which the Space selects one.
inline constexpr uint64_t kRangesPerIndex = 8;

/// Returns the number, from 0, of the range that holds an address. An address outside all ranges gives a number that is
/// beyond the end of any table.
constexpr uint64_t rangeOf(uint64_t address) {
  return ((address + (uint64_t{1} << (kRangeBits - 1))) >> kRangeBits) - kFirstRange;
}

/// Returns the number of the range of the array that has this index in its space.
constexpr uint64_t rangeOf(Space space, uint32_t index) {
  return index * kRangesPerIndex + static_cast<uint64_t>(space);
}

/// Returns the address of an array's first byte.
constexpr uint64_t baseOf(Space space, uint32_t index) { return (rangeOf(space, index) + kFirstRange) << kRangeBits; }
constexpr Space spaceOf(uint64_t address) { return static_cast<Space>(rangeOf(address) % kRangesPerIndex); }
/// Returns the index, within its space, of the array that an address belongs to.
constexpr uint64_t arrayIndexOf(uint64_t address) { return rangeOf(address) / kRangesPerIndex; }

/// Returns the distance in bytes from the start of the address's array. It is negative before the start.
constexpr int64_t offsetOf(uint64_t address) {
  return static_cast<int64_t>(address << (64 - kRangeBits)) >> (64 - kRangeBits);
}

/// Where the array of one range is stored. Unused ranges have size 0.
struct Placement {
  uint64_t offset = 0;  ///< Bytes from the start of the storage of the array's space.
  uint64_t size = 0;
};

/// Managed, pinned and registered memory has host addresses, even in kernels. A window translates the host addresses of
/// one such array into its range, before anything else looks at them.
struct HostWindow {
  uint64_t first = 0;  ///< The first host address in the window.
  uint64_t end = 0;    ///< One past the last host address in the window.
  uint64_t shift = 0;  ///< What to add to a host address to get the address in the array's range.
};

/// warpwalk allocates managed and pinned memory between these two host addresses.
inline constexpr uint64_t kHostArea = uint64_t{32} << kRangeBits;
inline constexpr uint64_t kHostAreaEnd = uint64_t{64} << kRangeBits;
/// Each such allocation has this many unused bytes on both sides, in which a stray index still identifies it.
inline constexpr uint64_t kHostMargin = uint64_t{1} << 20;

constexpr bool isHostAddress(uint64_t address) { return address < uint64_t{1} << 47; }

/// Translates a host address by the window that holds it. `windows` must be sorted. An address that is in none of them
/// is returned unchanged.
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

/// Decides, for both devices, whether an access is carried out or skipped. It must be inside its array, be aligned to
/// its size, and be of a kind that the memory space allows.
constexpr bool isAllowed(uint64_t address, uint32_t bytes, AccessKind kind, const Placement& placement) {
  const auto offset = static_cast<uint64_t>(offsetOf(address));
  if (offset >= placement.size || offset + bytes > placement.size) return false;
  if (((placement.offset + offset) & (bytes - 1)) != 0) return false;

  const Space space = spaceOf(address);
  if (kind == AccessKind::Read || space == Space::Global || space == Space::Shared) return true;
  return kind == AccessKind::Write && space == Space::Local;
}

/// Whether only one thread can see the space. Such memory holds the thread's variables, so only invalid accesses to it
/// are logged as events.
constexpr bool isPrivate(Space space) { return space == Space::Local || space == Space::Parameter; }

}  // namespace warpwalk
