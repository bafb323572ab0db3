#include "analysis/shadow.hpp"

namespace warpwalk::analysis {

static_assert(sizeof(Footprint) == 12);

Shadow::Page::Page(uint32_t bytes, uint32_t cellBytes)
    : bytes_(bytes), shift_(std::countr_zero(cellBytes)), footprints_(bytes >> shift_) {}

void Shadow::Page::reshape(uint32_t cellBytes, uint32_t depth) {
  std::vector<Footprint> footprints(size_t{bytes_} / cellBytes * depth);
  for (size_t cell = 0; cell < bytes_ / cellBytes; ++cell) {
    std::ranges::copy(footprintsAt(cell * cellBytes), &footprints[cell * depth]);
  }
  footprints_ = std::move(footprints);
  shift_ = std::countr_zero(cellBytes);
  depth_ = depth;
}

Shadow::Page* Shadow::preparePage(uint64_t offset, uint32_t bytes) {
  pages_.resize(divideRoundingUp(arrayBytes_, kPageBytes));
  std::unique_ptr<Page>& page = pages_[offset / kPageBytes];
  if (*room_ <= 0) return nullptr;
  if (page != nullptr) {
    reshape(*page, bytes, page->depth());
    return page.get();
  }
  constexpr uint64_t kWidestAccess = 32;
  page = std::make_unique<Page>(std::min<uint64_t>(alignUp(arrayBytes_, kWidestAccess), kPageBytes), bytes);
  *room_ -= static_cast<int64_t>(page->footprintBytes() + kPageBytes);
  return page.get();
}

bool Shadow::deepen(Page& page) {
  if (*room_ <= 0) return false;
  reshape(page, page.cellBytes(), page.depth() + std::max(page.depth() / 2, 1U));
  return true;
}

void Shadow::reshape(Page& page, uint32_t cellBytes, uint32_t depth) {
  *room_ += static_cast<int64_t>(page.footprintBytes());
  page.reshape(cellBytes, depth);
  *room_ -= static_cast<int64_t>(page.footprintBytes());
}

}  // namespace warpwalk::analysis
