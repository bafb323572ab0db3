#pragma once

#include <memory>
#include <span>

#include "analysis/happens_before.hpp"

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
};

/// The footprints on each cell of one array. A cell is as wide as the narrowest access near it.
class Shadow {
 public:
  static constexpr uint32_t kPageBytes = 1024;

  class Page {
   public:
    Page(uint32_t bytes, uint32_t cellBytes);

    [[nodiscard]] uint32_t cellBytes() const { return 1U << shift_; }
    [[nodiscard]] uint64_t footprintBytes() const { return footprints_.size() * sizeof(Footprint); }
    /// Both take an offset into the array.
    std::span<Footprint> footprintsAt(uint64_t offset) {
      return {&footprints_[(offset % kPageBytes >> shift_) * depth_], depth_};
    }
    uint8_t* latestStoreAt(uint64_t offset) {
      values_.resize(bytes_);
      return &values_[offset % kPageBytes];
    }
    void reshape(uint32_t cellBytes, uint32_t depth);
    [[nodiscard]] uint32_t depth() const { return depth_; }

   private:
    uint32_t bytes_;
    uint32_t shift_;
    uint32_t depth_ = 1;  ///< Room for footprints in each cell.
    std::vector<Footprint> footprints_;
    Bytes values_;
  };

  /// All shadows draw on `room`, which counts bytes.
  Shadow(uint64_t arrayBytes, int64_t& room) : arrayBytes_(arrayBytes), room_(&room) {}

  /// With cells no wider than `bytes`. Null if it is new and there is no room.
  Page* pageAt(uint64_t offset, uint32_t bytes) {
    Page* page = offset / kPageBytes < pages_.size() ? pages_[offset / kPageBytes].get() : nullptr;
    return page != nullptr && page->cellBytes() <= bytes ? page : preparePage(offset, bytes);
  }
  /// Gives each cell room for more footprints. Returns false if there is none.
  bool deepen(Page& page);

 private:
  Page* preparePage(uint64_t offset, uint32_t bytes);
  void reshape(Page& page, uint32_t cellBytes, uint32_t depth);

  uint64_t arrayBytes_;
  int64_t* room_;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace warpwalk::analysis
