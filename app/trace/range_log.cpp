#include "trace/range_log.hpp"

namespace warpwalk {
namespace {

void copyValues(void* to, const void* from, uint32_t bytes) {
  // Most values have this size, and a size that the compiler knows saves a call.
  if (bytes == sizeof(uint32_t)) {
    std::memcpy(to, from, sizeof(uint32_t));
  } else {
    std::memcpy(to, from, bytes);
  }
}

LaneLinks linksOf(const EventLog& log, const Event& event, uint32_t bytes) {
  LaneLinks links;
  uint64_t previous = 0;
  log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    const uint64_t step = words[kAddressColumn] - previous;
    links.follows |= LaneMask{step == bytes} << lane;
    links.repeats |= LaneMask{step == 0} << lane;
    previous = words[kAddressColumn];
  });

  const LaneMask linkable = linkableLanes(event.lanes & ~event.flagged);
  return {links.follows & linkable, links.repeats & linkable};
}

}  // namespace

void PackedAccess::unpack(uint64_t* words) const {
  forEachRunOrSkippedLane([&](const AccessRun& run) {
    for (uint32_t index = 0; index < run.count; ++index, words += event_.columns) {
      words[kAddressColumn] = run.address(index);
      copyValues(&words[kValueColumn], run.valuesOf(index), run.pitch);
    }
  });
}

void RangeLog::addCopy(const EventLog& from, const Event& event, uint32_t bytes) {
  if (bytes == 0) return packed.addCopy(from, event);

  const LaneLinks links = linksOf(from, event, bytes);
  const LaneMask unlinked = links.unlinkedOf(event.lanes);
  const uint32_t pitch = packedValueBytes(event.columns, bytes);
  uint64_t* addresses = addAccess(event, bytes, links);
  auto* values = reinterpret_cast<uint8_t*>(addresses + laneCount(unlinked));
  from.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    if (hasLane(unlinked, lane)) *addresses++ = words[kAddressColumn];
    copyValues(values, &words[kValueColumn], pitch);
    values += pitch;
  });
}

void RangeLog::unpackInto(EventLog& log, const Event& event, uint32_t bytes) const {
  if (bytes == 0) return log.addCopy(packed, event);
  accessOf(event, bytes).unpack(log.add(event));
}

}  // namespace warpwalk
