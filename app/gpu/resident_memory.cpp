#include "gpu/resident_memory.hpp"

#include <set>
#include <utility>

#include "trace/limits.hpp"

namespace warpwalk::gpu {
namespace {

/// More would be missed by the optimised kernel's run, and by whatever else uses the GPU while a window stands open.
constexpr uint64_t kMostResidentBytes = 256 * kMiB;

std::vector<std::pair<uint32_t, uint64_t>> layoutOf(const MemoryMap& map) {
  std::vector<std::pair<uint32_t, uint64_t>> layout;
  for (const uint32_t index : map.bufferIndices()) {
    layout.emplace_back(index, map.placements()[map.ranges()[layout.size()]].size);
  }
  return layout;
}

/// Calls `copy(index, offset in the buffer, offset in the storage, bytes)` for each span, or for each whole buffer.
template <class Copy>
void forEachSpan(const MemoryMap& map, const std::vector<WrittenSpan>* spans, Copy copy) {
  for (size_t slot = 0; slot < map.bufferIndices().size(); ++slot) {
    const Placement& placement = map.placements()[map.ranges()[slot]];
    const uint64_t first = spans != nullptr ? spans->at(slot).first : 0;
    const uint64_t end = spans != nullptr ? std::min(spans->at(slot).end, placement.size) : placement.size;
    if (first < end) copy(map.bufferIndices()[slot], first, placement.offset + first, end - first);
  }
}

}  // namespace

void ResidentMemory::upload(const MemoryMap& map, const MemoryImage& memory,
                            const std::optional<std::vector<WrittenSpan>>& changes) {
  // If the run fails, the GPU's copy is no longer the host's.
  const bool same = std::exchange(held_, {}) == layoutOf(map) && storage_;
  if (!storage_ || storage_->size() != map.bufferBytes()) {
    backup_.reset();
    storage_.emplace(driver_, map.bufferBytes());
  }
  if (!backup_) backup_.emplace(driver_, map.bufferBytes());

  forEachSpan(map, same && changes ? &*changes : nullptr,
              [&](uint32_t index, uint64_t first, uint64_t place, uint64_t bytes) {
                driver_.upload(storage_->address() + place, &memory[index].bytes[first], bytes);
              });
  uploadPlacements(map);
}

void ResidentMemory::download(const MemoryMap& map, MemoryImage& memory,
                              const std::optional<std::vector<WrittenSpan>>& written) {
  forEachSpan(map, written ? &*written : nullptr, [&](uint32_t index, uint64_t first, uint64_t place, uint64_t bytes) {
    driver_.download(&memory[index].bytes[first], storage_->address() + place, bytes);
  });
  held_ = layoutOf(map);
  if (storage_->size() <= kMostResidentBytes) return;
  storage_.reset();
  backup_.reset();
}

void ResidentMemory::uploadPlacements(const MemoryMap& map) {
  const std::vector<Placement>& placements = map.placements();
  const size_t bytes = placements.size() * sizeof(Placement);
  if (!placements_ || placements_->size() < bytes) {
    placements_.emplace(driver_, 2 * bytes);
    driver_.clear(placements_->address(), placements_->size());
    placedRanges_.clear();
  }

  // The table has a row for each allocation that a program has ever made, and a launch changes only a few.
  std::set<uint64_t> changed(map.ranges().begin(), map.ranges().end());
  changed.insert(placedRanges_.begin(), placedRanges_.end());
  for (const uint64_t range : changed) {
    const Placement placement = range < placements.size() ? placements[range] : Placement{};
    driver_.upload(placements_->address() + range * sizeof(Placement), &placement, sizeof(placement));
  }
  placedRanges_ = map.ranges();
}

}  // namespace warpwalk::gpu
