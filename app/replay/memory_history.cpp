#include "replay/memory_history.hpp"

#include <algorithm>

namespace warpwalk::replay {

int64_t cellAtAddress(const Array& array, uint64_t address) {
  const int64_t element = array.elementAt(offsetOf(address));
  const int64_t offsetInElement = offsetOf(address) - element * array.element.size;

  // Padding counts as a part of the field before it.
  const auto& fields = array.element.fields;
  const auto nextField =
      std::ranges::find_if(fields, [&](const Field& field) { return field.offset > offsetInElement; });
  return element * std::ssize(fields) + std::max<int64_t>(nextField - fields.begin() - 1, 0);
}

Value valueOfAccess(const Program& program, const MemoryMap& map, const Event& event, const uint64_t* words,
                    uint32_t column) {
  const Site& site = program.sites[event.site];
  Scalar type = likelyDeclaredAs(site.type);
  if (const Array* array = map.arrayAt(words[kAddressColumn])) {
    // The cell is negative for an access before the array.
    const auto fieldCount = std::ssize(array->element.fields);
    const int64_t cell = cellAtAddress(*array, words[kAddressColumn]);
    const Field& field = array->element.fields[(cell % fieldCount + fieldCount) % fieldCount];
    if (field.isBitField()) return {Scalar::U8, lowBytes(words[column], 1)};

    // A struct or a fragment is copied in words of any width, whereas other arrays are read wider only through a cast.
    const bool copiesParts = (fieldCount > 1 || site.operation.movesMatrix) && sizeOf(field.type) < sizeOf(type);
    const bool movesPlainBits = sizeOf(field.type) == sizeOf(type) && !isFloat(type);
    if (copiesParts || movesPlainBits) type = field.type;
  }
  return {type, lowBytes(words[column], sizeOf(type))};
}

MemoryHistory::MemoryHistory(const Recording& recording, uint32_t launch, const MemoryMap& map,
                             const Timeline& timeline)
    : recording_(recording), launch_(launch), map_(map), lastStep_(timeline.lastStep()) {
  const LaunchRecord& record = recording.launches[launch];
  std::map<ArrayKey, Contents> live;
  for (uint32_t step = 1; step < lastStep_; ++step) {
    for (const Piece& piece : timeline.piecesOf(step)) {
      const Event& event = record.log.events[piece.event];
      if (!record.launch.program.sites[event.site].isAccess()) continue;
      for (const uint32_t lane : Lanes{piece.lanes}) addAccess(event, lane, step, live);
    }
  }
  for (auto& [key, touches] : touches_) std::ranges::stable_sort(touches, {}, &Touch::cell);
}

void MemoryHistory::addAccess(const Event& event, uint32_t lane, uint32_t step, std::map<ArrayKey, Contents>& live) {
  const LaunchRecord& record = recording_.launches[launch_];
  const Site& site = record.launch.program.sites[event.site];
  const uint64_t* words = record.log.wordsOf(event, lane);
  const uint64_t address = words[kAddressColumn];
  const Array* array = map_.arrayAt(address);
  if (array == nullptr || isPrivate(array->space)) return;

  // A bad access changes nothing, and is shown only if it is outside the array.
  const ArrayKey key = ArrayKey::at(address, event.block);
  std::vector<Touch>& touches = touches_[key];
  Touch touch{cellAtAddress(*array, address), step, event.threadOf(lane), site.accessKind()};
  if (hasLane(event.flagged, lane)) {
    if (!array->hasCell(touch.cell)) touches.push_back(touch);
    return;
  }
  if (site.kind == SiteKind::Load && array->space == Space::Global) ++bufferReads_;

  // Bring the array's contents up to date. A shared array begins with no values. A buffer is copied at its first write.
  auto entry = live.find(key);
  if (entry == live.end() && key.block != kNone) entry = live.emplace(key, Contents::unset(array->bytes)).first;
  if (site.kind != SiteKind::Load) {
    if (entry == live.end()) entry = live.emplace(key, recording_.before(launch_, key.index()).copy()).first;
    entry->second.store(offsetOf(address), &words[site.resultColumn()], site.bytes);
  }
  const Contents& contents = entry != live.end() ? entry->second : recording_.before(launch_, key.index());

  // A wide access touches several cells.
  array->forEachCellIn(offsetOf(address), site.bytes, [&](uint64_t cell) {
    const auto value = contents.cell(*array, cell);
    touch.cell = static_cast<int64_t>(cell);
    touch.defined = value.has_value();
    touch.bits = value ? value->bits : 0;
    touches.push_back(touch);
  });
}

std::span<const Touch> MemoryHistory::touchesOf(ArrayKey array) const {
  const auto found = touches_.find(array);
  return found == touches_.end() ? std::span<const Touch>{} : found->second;
}

const Contents& MemoryHistory::snapshotAt(ArrayKey buffer, uint32_t step) const {
  return step == lastStep_ ? recording_.after(launch_, buffer.index()) : recording_.before(launch_, buffer.index());
}

CellState MemoryHistory::cellAt(ArrayKey key, int64_t cell, uint32_t step) const {
  const auto all = std::ranges::equal_range(touchesOf(key), cell, {}, &Touch::cell);
  CellState state{.touches = {all.begin(), std::ranges::upper_bound(all, step, {}, &Touch::step)}};
  const Array& array = *map_.arrayInRange(key.range);
  if (!array.hasCell(cell) || isPrivate(array.space)) return state;

  if (key.block == kNone && (state.touches.empty() || step == lastStep_)) {
    state.value = snapshotAt(key, step).cell(array, cell);
  } else if (!state.touches.empty() && state.touches.back().defined) {
    state.value = {array.fieldOf(cell).type, state.touches.back().bits};
  }
  return state;
}

}  // namespace warpwalk::replay
