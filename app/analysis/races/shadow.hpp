#pragma once

#include <memory>
#include <span>

#include "analysis/races/access_role.hpp"
#include "analysis/races/happens_before.hpp"

namespace warpwalk::analysis {

/// The classes of access that the race check tells apart. Accesses of one class conflict with the same others.
enum class AccessClass : uint8_t {
  Read,
  VolatileRead,
  AtomicRead,
  BlockAtomicRead,
  Write,
  VolatileWrite,
  AtomicWrite,
  BlockAtomicWrite,
};

/// Whether it is atomic only for the threads of its own block.
constexpr bool hasBlockScope(AccessClass access) {
  return access == AccessClass::BlockAtomicRead || access == AccessClass::BlockAtomicWrite;
}
constexpr bool isAtomic(AccessClass access) {
  return access == AccessClass::AtomicRead || access == AccessClass::AtomicWrite || hasBlockScope(access);
}
/// Whether it is a write that is not atomic. It may be volatile.
constexpr bool isPlainStore(AccessClass access) {
  return access == AccessClass::Write || access == AccessClass::VolatileWrite;
}
constexpr bool isWriting(AccessClass access) {
  return isPlainStore(access) || access == AccessClass::AtomicWrite || access == AccessClass::BlockAtomicWrite;
}
/// Whether it is volatile or atomic, and so can be used to signal through a flag.
constexpr bool isSynchronising(AccessClass access) {
  return access != AccessClass::Read && access != AccessClass::Write;
}
/// Whether two accesses to the same bytes race if nothing orders them.
constexpr bool canRace(AccessClass a, AccessClass b, bool inOneBlock) {
  if (!isWriting(a) && !isWriting(b)) return false;
  return !isAtomic(a) || !isAtomic(b) || (!inOneBlock && (hasBlockScope(a) || hasBlockScope(b)));
}

/// What shadow memory remembers of an access that a later one may race with.
struct AccessRecord {
  static constexpr uint32_t kSiteMask = 0xffffff;

  Epoch epoch;  ///< A time of 0 marks the end of a list of records.
  uint32_t site : 24 = 0;
  AccessClass accessClass : 5 = AccessClass::Read;
  AccessRole role : 2 = AccessRole::Ordinary;
  bool outdated : 1 = false;  ///< It is a store whose value a later store has changed.

  /// Returns the record for a later cell of the same group, which has a correspondingly later thread.
  [[nodiscard]] AccessRecord inCell(uint32_t cell) const {
    AccessRecord moved = *this;
    moved.epoch.thread += cell;
    return moved;
  }
};

/// The shadow memory of one array: a list of AccessRecords for each cell. A cell here is as wide as the narrowest
/// access to its page.
///
/// As long as consecutive lanes have always accessed consecutive cells together, one list serves a whole *group* of up
/// to 32 cells. Its records name the threads of the first cell, and each further cell has the next threads.
class ShadowMemory {
 public:
  static constexpr uint32_t kPageBytes = 1024;

  /// The lists for kPageBytes of the array. They all have the same cell size, group size and capacity.
  class Page {
   public:
    Page(uint32_t bytes, uint32_t cellBytes, uint32_t groupCells);

    [[nodiscard]] uint32_t cellBytes() const { return cellBytes_; }
    /// The number of cells that share one list.
    [[nodiscard]] uint32_t groupCells() const { return groupCells_; }
    /// The number of records that each list has room for.
    [[nodiscard]] uint32_t capacity() const { return capacity_; }
    /// The memory that the lists take.
    [[nodiscard]] uint64_t recordBytes() const { return records_.size() * sizeof(AccessRecord); }
    /// Returns the list for the cell at this offset into the array.
    std::span<AccessRecord> recordsAt(uint64_t offset) {
      return {records_.data() + (offset % kPageBytes >> groupShift_) * capacity_, capacity_};
    }
    /// Remembers the values that are stored to the group at this offset into the array. They lie `pitch` bytes apart in
    /// `values`.
    void store(uint64_t offset, const uint8_t* values, size_t pitch);
    /// Returns a bit for each cell whose value such a store would change. There must have been one before.
    [[nodiscard]] LaneMask changedBy(uint64_t offset, const uint8_t* values, size_t pitch) const;
    /// Makes the cells or groups smaller, or the lists longer, and keeps every record.
    void reshape(uint32_t cellBytes, uint32_t groupCells, uint32_t capacity);

   private:
    uint32_t bytes_;
    uint32_t cellBytes_;
    uint32_t groupCells_;
    uint32_t groupShift_;  ///< The base-2 logarithm of a group's size in bytes.
    uint32_t capacity_ = 1;
    std::vector<AccessRecord> records_;  ///< The lists, one after another.
    Bytes values_;                       ///< The latest value stored to each byte. Empty until the first store.
  };

  /// `budget` is the number of bytes that all the launch's shadow memory may still take. This object draws on it.
  ShadowMemory(uint64_t arrayBytes, int64_t& budget) : arrayBytes_(arrayBytes), budget_(&budget) {}

  /// Returns the page for an offset, with cells and groups small enough for an access in which `lanes` lanes each take
  /// the next `bytes`. Returns null if that needs memory, and the budget is spent.
  Page* pageAt(uint64_t offset, uint32_t bytes, uint32_t lanes) {
    const uint64_t index = offset / kPageBytes - firstPage_;
    Page* page = index < pages_.size() ? pages_[index].get() : nullptr;
    const bool fits =
        page != nullptr && page->cellBytes() <= bytes && page->groupCells() <= (page->cellBytes() == bytes ? lanes : 1);
    return fits ? page : preparePage(offset, bytes, lanes);
  }
  /// Gives each list of a page room for more records. Returns false if the budget is spent.
  bool growLists(Page& page);

 private:
  /// Returns the entry of `pages_` for a page, which it extends if need be.
  std::unique_ptr<Page>& slotOfPage(uint64_t number);
  /// The slow part of `pageAt`, which makes or reshapes the page.
  Page* preparePage(uint64_t offset, uint32_t bytes, uint32_t lanes);
  /// Reshapes a page, and charges the difference to the budget.
  void reshape(Page& page, uint32_t cellBytes, uint32_t groupCells, uint32_t capacity);

  uint64_t arrayBytes_;
  int64_t* budget_;
  /// The pages from `firstPage_` on. The table spans only what was accessed, since a launch may touch one corner of a
  /// large buffer.
  std::vector<std::unique_ptr<Page>> pages_;
  uint64_t firstPage_ = 0;
};

}  // namespace warpwalk::analysis
