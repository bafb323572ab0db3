#include "analysis/values/origins.hpp"

#include <algorithm>

namespace warpwalk::analysis {

void Origin::addWitness(const EventLog& log, const Event& event, const Site& site, uint32_t lane, const Details& what) {
  const ThreadAtSite before = witnesses.first();
  witnesses.add(event, lane, site.isAccess() ? log.wordsOf(event, lane)[kAddressColumn] : 0);
  if (witnesses.site() != before.site || witnesses.first().thread != before.thread) details = what;
}

Origin& Origins::at(const Origin::Key& key) {
  const auto [entry, added] = byKey_.try_emplace(key);
  Origin& origin = entry->second;
  if (!added) return origin;

  origin.key = key;
  const OriginSet next = OriginSet{1} << byBit_.size();
  origin.lostTrack = next == kSkippedLoad;
  if (origin.lostTrack) return origin;

  origin.bit = next;
  byBit_.push_back(&origin);
  if (key.kind == Origin::Kind::Overflow) overflows_ |= next;
  if (key.part != UnsetPart::Whole) parts_ |= next;
  return origin;
}

bool Origins::hasFirstWitnessIn(uint32_t block) const {
  return std::ranges::any_of(byKey_,
                             [&](const auto& entry) { return entry.second.witnesses.first().thread.block == block; });
}

UnsetBytes unsetBytesOf(const Array& array, uint64_t offset, uint32_t bytes, const HasWrittenByte& hasWrittenByte) {
  // A benchmark that never fills its input comes here for every load.
  const bool isAllInCells = array.element.isScalar() && offset + bytes <= array.length() * array.element.size;
  if (isAllInCells && !hasWrittenByte(offset, bytes)) {
    return {.mask = static_cast<uint32_t>((uint64_t{1} << bytes) - 1)};
  }

  UnsetBytes unset;
  array.forEachCellIn(offset, bytes, [&](uint64_t cell) {
    const Field& field = array.fieldOf(cell);
    if (field.isBitField()) return;
    const uint64_t start = array.offsetOfCell(cell);
    for (uint64_t byte = std::max(start, offset); byte < std::min(start + field.bytes(), offset + bytes); ++byte) {
      if (!hasWrittenByte(byte, 1)) unset.mask |= 1U << (byte - offset);
    }
  });
  if (unset.mask == 0) return unset;

  if (hasWrittenByte(offset, bytes)) {
    unset.part = UnsetPart::Bytes;
  } else if (!array.element.isScalar() && hasWrittenByte(offset - offset % array.element.size, array.element.size)) {
    unset.part = UnsetPart::Member;
  }
  return unset;
}

}  // namespace warpwalk::analysis
