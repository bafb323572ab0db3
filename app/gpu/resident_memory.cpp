#include "gpu/resident_memory.hpp"

#include <set>
#include <utility>

#include "trace/device/limits.hpp"

namespace warpwalk::gpu {
namespace {

/// Buffers that take more than this are freed after each launch. The run of the optimised kernel needs the memory, and
/// so may other programs while warpwalk's window stays open.
constexpr uint64_t kMostResidentBytes = 256 * kMiB;

const Placement& placementOfSlot(const MemoryMap& map, size_t slot) { return map.placements()[map.ranges()[slot]]; }

/// A run of bytes to copy between a buffer on the host and the storage on the GPU.
struct Piece {
  uint32_t buffer;
  uint64_t offsetInBuffer;
  uint64_t offsetInStorage;
  uint64_t bytes;
};

/// Calls `copy(piece)` for the span of each buffer, or for each whole buffer if `spans` is null.
template <class Copy>
void forEachPiece(const MemoryMap& map, const std::vector<WrittenSpan>* spans, Copy copy) {
  for (size_t slot = 0; slot < map.bufferIndices().size(); ++slot) {
    const Placement& placement = placementOfSlot(map, slot);
    const uint64_t first = spans != nullptr ? spans->at(slot).first : 0;
    const uint64_t end = spans != nullptr ? std::min(spans->at(slot).end, placement.size) : placement.size;
    if (first < end) copy(Piece{map.bufferIndices()[slot], first, placement.offset + first, end - first});
  }
}

}  // namespace

std::vector<ResidentMemory::HeldBuffer> ResidentMemory::layoutOf(const MemoryMap& map) {
  std::vector<HeldBuffer> layout;
  for (size_t slot = 0; slot < map.bufferIndices().size(); ++slot) {
    layout.push_back({map.bufferIndices()[slot], placementOfSlot(map, slot).size});
  }
  return layout;
}

void ResidentMemory::upload(const MemoryMap& map, const MemoryImage& memory,
                            const std::optional<std::vector<WrittenSpan>>& changes) {
  const bool holdsSameBuffers = held_ == layoutOf(map) && storage_.has_value();
  // Nothing counts as held until `download`, since a run that fails leaves the GPU's copy different from the host's.
  held_.clear();

  if (!storage_ || storage_->size() != map.bufferBytes()) {
    backup_.reset();
    storage_.emplace(driver_, map.bufferBytes());
  }
  if (!backup_) backup_.emplace(driver_, map.bufferBytes());

  forEachPiece(map, holdsSameBuffers && changes ? &*changes : nullptr, [&](const Piece& piece) {
    driver_.upload(storage_->address() + piece.offsetInStorage, &memory[piece.buffer].bytes[piece.offsetInBuffer],
                   piece.bytes);
  });
  uploadPlacements(map);
}

void ResidentMemory::download(const MemoryMap& map, MemoryImage& memory,
                              const std::optional<std::vector<WrittenSpan>>& written) {
  forEachPiece(map, written ? &*written : nullptr, [&](const Piece& piece) {
    driver_.download(&memory[piece.buffer].bytes[piece.offsetInBuffer], storage_->address() + piece.offsetInStorage,
                     piece.bytes);
  });
  held_ = layoutOf(map);

  if (storage_->size() > kMostResidentBytes) {
    storage_.reset();
    backup_.reset();
  }
}

void ResidentMemory::uploadPlacements(const MemoryMap& map) {
  const std::vector<Placement>& placements = map.placements();
  const size_t bytes = placements.size() * sizeof(Placement);
  if (!placements_ || placements_->size() < bytes) {
    // The table gets room to grow.
    placements_.emplace(driver_, 2 * bytes);
    driver_.clear(placements_->address(), placements_->size());
    placedRanges_.clear();
  }

  // The table has rows for every allocation that the program has ever made. Only those of this launch and the one
  // before are uploaded.
  std::set<uint64_t> changed(map.ranges().begin(), map.ranges().end());
  changed.insert(placedRanges_.begin(), placedRanges_.end());
  for (const uint64_t range : changed) {
    const Placement placement = range < placements.size() ? placements[range] : Placement{};
    driver_.upload(placements_->address() + range * sizeof(Placement), &placement, sizeof(placement));
  }
  placedRanges_ = map.ranges();
}

}  // namespace warpwalk::gpu
