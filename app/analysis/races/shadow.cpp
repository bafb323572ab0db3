#include "analysis/races/shadow.hpp"

namespace warpwalk::analysis {

static_assert(sizeof(Footprint) == 12);

Shadow::Page::Page(uint32_t bytes, uint32_t cellBytes, uint32_t stripeCells)
    : bytes_(bytes),
      cellBytes_(cellBytes),
      stripeCells_(stripeCells),
      stripeShift_(std::countr_zero(cellBytes * stripeCells)),
      footprints_(divideRoundingUp(bytes, cellBytes * stripeCells)) {}

LaneMask Shadow::Page::store(uint64_t offset, const uint8_t* values, size_t pitch) {
  if (values_.empty()) values_.resize(bytes_);
  const auto storeCells = [&](size_t bytes) {
    LaneMask changed = 0;
    uint8_t* latest = &values_[offset % kPageBytes];
    for (uint32_t cell = 0, cells = stripeCells_; cell < cells; ++cell, latest += bytes, values += pitch) {
      changed |= LaneMask{std::memcmp(latest, values, bytes) != 0} << cell;
      std::memcpy(latest, values, bytes);
    }
    return changed;
  };
  // A size that the compiler knows saves two calls for each cell.
  return cellBytes_ == 4 ? storeCells(4) : storeCells(cellBytes_);
}

void Shadow::Page::reshape(uint32_t cellBytes, uint32_t stripeCells, uint32_t depth) {
  const uint32_t stripeBytes = cellBytes * stripeCells;
  std::vector<Footprint> footprints(size_t{divideRoundingUp(bytes_, stripeBytes)} * depth);
  for (uint32_t offset = 0, first = 0; offset < bytes_; offset += stripeBytes, first += depth) {
    const uint32_t cell = offset / cellBytes_ % stripeCells_;
    std::ranges::transform(footprintsAt(offset), &footprints[first], [&](Footprint each) { return each.inCell(cell); });
  }
  footprints_ = std::move(footprints);
  cellBytes_ = cellBytes;
  stripeCells_ = stripeCells;
  stripeShift_ = std::countr_zero(stripeBytes);
  depth_ = depth;
}

std::unique_ptr<Shadow::Page>& Shadow::placeOfPage(uint64_t number) {
  if (pages_.empty()) firstPage_ = number;
  if (number < firstPage_) {
    // It at least doubles, so that walking backwards through an array takes no longer than walking forwards.
    const uint64_t added = std::min<uint64_t>(firstPage_, std::max<uint64_t>(firstPage_ - number, pages_.size()));
    pages_.resize(pages_.size() + added);
    std::rotate(pages_.begin(), pages_.end() - static_cast<ptrdiff_t>(added), pages_.end());
    firstPage_ -= added;
  }
  pages_.resize(std::max<uint64_t>(pages_.size(), number - firstPage_ + 1));
  return pages_[number - firstPage_];
}

Shadow::Page* Shadow::preparePage(uint64_t offset, uint32_t bytes, uint32_t lanes) {
  std::unique_ptr<Page>& page = placeOfPage(offset / kPageBytes);
  if (*room_ <= 0) return nullptr;
  if (page != nullptr) {
    reshape(*page, std::min(bytes, page->cellBytes()), bytes == page->cellBytes() ? lanes : 1, page->depth());
    return page.get();
  }
  constexpr uint64_t kWidestAccess = 32;
  page = std::make_unique<Page>(std::min<uint64_t>(alignUp(arrayBytes_, kWidestAccess), kPageBytes), bytes, lanes);
  *room_ -= static_cast<int64_t>(page->footprintBytes() + kPageBytes);
  return page.get();
}

bool Shadow::deepen(Page& page) {
  if (*room_ <= 0) return false;
  reshape(page, page.cellBytes(), page.stripeCells(), page.depth() + std::max(page.depth() / 2, 1U));
  return true;
}

void Shadow::reshape(Page& page, uint32_t cellBytes, uint32_t stripeCells, uint32_t depth) {
  *room_ += static_cast<int64_t>(page.footprintBytes());
  page.reshape(cellBytes, stripeCells, depth);
  *room_ -= static_cast<int64_t>(page.footprintBytes());
}

}  // namespace warpwalk::analysis
