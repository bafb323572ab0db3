#include "analysis/races/shadow.hpp"

namespace warpwalk::analysis {

static_assert(sizeof(AccessRecord) == 12);

ShadowMemory::Page::Page(uint32_t bytes, uint32_t cellBytes, uint32_t groupCells)
    : bytes_(bytes),
      cellBytes_(cellBytes),
      groupCells_(groupCells),
      groupShift_(std::countr_zero(cellBytes * groupCells)),
      records_(divideRoundingUp(bytes, cellBytes * groupCells)) {}

void ShadowMemory::Page::store(uint64_t offset, const uint8_t* values, size_t pitch) {
  if (values_.empty()) values_.resize(bytes_);

  uint8_t* const latest = &values_[offset % kPageBytes];
  const auto storeCells = [&](size_t bytes) {
    for (size_t cell = 0, cells = groupCells_; cell < cells; ++cell) {
      std::memcpy(latest + cell * bytes, values + cell * pitch, bytes);
    }
  };
  // A size that the compiler knows saves a call for each cell.
  if (pitch == cellBytes_) {
    std::memcpy(latest, values, size_t{groupCells_} * cellBytes_);
  } else if (cellBytes_ == 4) {
    storeCells(4);
  } else {
    storeCells(cellBytes_);
  }
}

LaneMask ShadowMemory::Page::changedBy(uint64_t offset, const uint8_t* values, size_t pitch) const {
  const uint8_t* const latest = &values_[offset % kPageBytes];
  const auto compareCells = [&](size_t bytes) {
    LaneMask changed = 0;
    for (size_t cell = 0; cell < groupCells_; ++cell) {
      changed |= LaneMask{std::memcmp(latest + cell * bytes, values + cell * pitch, bytes) != 0} << cell;
    }
    return changed;
  };
  return cellBytes_ == 4 ? compareCells(4) : compareCells(cellBytes_);
}

void ShadowMemory::Page::reshape(uint32_t cellBytes, uint32_t groupCells, uint32_t capacity) {
  const uint32_t groupBytes = cellBytes * groupCells;
  const uint32_t groupShift = std::countr_zero(groupBytes);
  const uint32_t cellShift = std::countr_zero(cellBytes_);
  std::vector<AccessRecord> records(size_t{divideRoundingUp(bytes_, groupBytes)} * capacity);

  // Each new list is a copy of the old one that covered its first cell.
  AccessRecord* list = records.data();
  for (uint32_t offset = 0; offset < bytes_; offset += groupBytes, list += capacity) {
    const uint32_t cell = offset >> cellShift & (groupCells_ - 1);
    const AccessRecord* const old = records_.data() + size_t{offset >> groupShift_} * capacity_;
    for (uint32_t index = 0; index < capacity_ && old[index].epoch.time != 0; ++index) {
      list[index] = old[index].inCell(cell);
    }
  }

  records_ = std::move(records);
  cellBytes_ = cellBytes;
  groupCells_ = groupCells;
  groupShift_ = groupShift;
  capacity_ = capacity;
}

std::unique_ptr<ShadowMemory::Page>& ShadowMemory::slotOfPage(uint64_t number) {
  if (pages_.empty()) firstPage_ = number;
  if (number < firstPage_) {
    // The table at least doubles, so that walking backwards through an array takes no longer than walking forwards.
    const uint64_t added = std::min<uint64_t>(firstPage_, std::max<uint64_t>(firstPage_ - number, pages_.size()));
    pages_.resize(pages_.size() + added);
    std::rotate(pages_.begin(), pages_.end() - static_cast<ptrdiff_t>(added), pages_.end());
    firstPage_ -= added;
  }
  pages_.resize(std::max<uint64_t>(pages_.size(), number - firstPage_ + 1));
  return pages_[number - firstPage_];
}

ShadowMemory::Page* ShadowMemory::preparePage(uint64_t offset, uint32_t bytes, uint32_t lanes) {
  std::unique_ptr<Page>& page = slotOfPage(offset / kPageBytes);
  if (*budget_ <= 0) return nullptr;

  // Cells can be grouped only where each lane takes exactly one.
  if (page != nullptr) {
    reshape(*page, std::min(bytes, page->cellBytes()), bytes == page->cellBytes() ? lanes : 1, page->capacity());
    return page.get();
  }

  constexpr uint64_t kWidestAccess = 32;
  page = std::make_unique<Page>(std::min<uint64_t>(alignUp(arrayBytes_, kWidestAccess), kPageBytes), bytes, lanes);
  *budget_ -= static_cast<int64_t>(page->recordBytes() + kPageBytes);
  return page.get();
}

bool ShadowMemory::growLists(Page& page) {
  if (*budget_ <= 0) return false;
  reshape(page, page.cellBytes(), page.groupCells(), page.capacity() + std::max(page.capacity() / 2, 1U));
  return true;
}

void ShadowMemory::reshape(Page& page, uint32_t cellBytes, uint32_t groupCells, uint32_t capacity) {
  *budget_ += static_cast<int64_t>(page.recordBytes());
  page.reshape(cellBytes, groupCells, capacity);
  *budget_ -= static_cast<int64_t>(page.recordBytes());
}

}  // namespace warpwalk::analysis
