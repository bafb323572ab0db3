#pragma once

#include <memory>
#include <span>

#include "analysis/races/happens_before.hpp"

namespace warpwalk::analysis {

/// Accesses of one kind conflict with the same others.
enum class Usage : uint8_t { Read, VolatileRead, AtomicRead, Write, VolatileWrite, AtomicWrite };

constexpr bool isWriting(Usage usage) { return usage >= Usage::Write; }
constexpr bool isAtomic(Usage usage) { return usage == Usage::AtomicRead || usage == Usage::AtomicWrite; }
constexpr bool isPlainStore(Usage usage) { return usage == Usage::Write || usage == Usage::VolatileWrite; }

/// An access that a later one may race with.
struct Footprint {
  static constexpr uint32_t kSiteMask = 0xffffff;

  Stamp stamp;  ///< With no time, this is the end of a list.
  uint32_t site : 24 = 0;
  Usage usage : 7 = Usage::Read;
  bool outdated : 1 = false;  ///< A store of another value than the latest store's.

  /// As it is in that cell of its stripe.
  [[nodiscard]] Footprint inCell(uint32_t cell) const {
    Footprint moved = *this;
    moved.stamp.thread += cell;
    return moved;
  }
};

/// The footprints on each cell of one array. A cell is as wide as the narrowest access near it.
///
/// While neighbouring lanes have always touched neighbouring cells together, one list serves a whole *stripe* of cells.
/// It names the threads of the first cell, and each further cell has the next ones.
class Shadow {
 public:
  static constexpr uint32_t kPageBytes = 1024;

  class Page {
   public:
    Page(uint32_t bytes, uint32_t cellBytes, uint32_t stripeCells);

    [[nodiscard]] uint32_t cellBytes() const { return cellBytes_; }
    [[nodiscard]] uint32_t stripeCells() const { return stripeCells_; }
    [[nodiscard]] uint32_t depth() const { return depth_; }
    [[nodiscard]] uint64_t footprintBytes() const { return footprints_.size() * sizeof(Footprint); }
    /// Both take an offset into the array.
    std::span<Footprint> footprintsAt(uint64_t offset) {
      return {footprints_.data() + (offset % kPageBytes >> stripeShift_) * depth_, depth_};
    }
    /// Notes the values that are stored to a stripe, which lie `pitch` bytes apart. Returns the cells that they change.
    LaneMask store(uint64_t offset, const uint8_t* values, size_t pitch);
    void reshape(uint32_t cellBytes, uint32_t stripeCells, uint32_t depth);

   private:
    uint32_t bytes_;
    uint32_t cellBytes_;
    uint32_t stripeCells_;
    uint32_t stripeShift_;  ///< From bytes to stripes.
    uint32_t depth_ = 1;    ///< Room for footprints in each list.
    std::vector<Footprint> footprints_;
    Bytes values_;
  };

  /// All shadows draw on `room`, which counts bytes.
  Shadow(uint64_t arrayBytes, int64_t& room) : arrayBytes_(arrayBytes), room_(&room) {}

  /// Made fine enough for this many lanes that each take the next `bytes`. Null if there is no room for that.
  Page* pageAt(uint64_t offset, uint32_t bytes, uint32_t lanes) {
    const uint64_t index = offset / kPageBytes - firstPage_;
    Page* page = index < pages_.size() ? pages_[index].get() : nullptr;
    const bool fits = page != nullptr && page->cellBytes() <= bytes &&
                      page->stripeCells() <= (page->cellBytes() == bytes ? lanes : 1);
    return fits ? page : preparePage(offset, bytes, lanes);
  }
  /// Gives each list room for more footprints. Returns false if there is none.
  bool deepen(Page& page);

 private:
  std::unique_ptr<Page>& placeOfPage(uint64_t number);
  Page* preparePage(uint64_t offset, uint32_t bytes, uint32_t lanes);
  void reshape(Page& page, uint32_t cellBytes, uint32_t stripeCells, uint32_t depth);

  uint64_t arrayBytes_;
  int64_t* room_;
  /// Only as far as accesses have reached, since a launch may touch one corner of a large buffer.
  std::vector<std::unique_ptr<Page>> pages_;
  uint64_t firstPage_ = 0;
};

}  // namespace warpwalk::analysis
