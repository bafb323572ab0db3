#include "cpu/ahead/private_memory.hpp"

#include <algorithm>
#include <ranges>

#include "cpu/warp_state.hpp"

namespace warpwalk::cpu {

void PrivateMemory::clear() {
  if (!lines_.empty()) lines_.clear();
  buffers_ = 0;
  read_ = written_ = {};
  wasReadBack_ = false;
}

void PrivateMemory::rewindTo(const RangeLog& log, const Program& program) {
  // Going backwards leaves in each cell what its first read found. A cell that is first written needs no old value.
  clear();
  EventLog unpacked;
  for (const Event& event : log.events() | std::views::reverse) {
    const Site& site = program.sites[event.site];
    if (site.kind != SiteKind::Load && site.kind != SiteKind::Atomic) continue;

    unpacked.clear();
    log.unpackInto(unpacked, event, site.bytes);
    for (uint32_t index = laneCount(event.lanes); index-- > 0;) {
      const uint64_t* words = &unpacked.words[size_t{index} * event.columns];
      if (spaceOf(words[kAddressColumn]) != Space::Global) continue;
      copyBytes(cellAt(words[kAddressColumn], /*writes=*/true), &words[kValueColumn], site.bytes);
    }
  }
}

uint8_t* PrivateMemory::lineToRead(uint64_t line) {
  const auto found = lines_.find(line);
  if (found == lines_.end()) return &memory_[arrayIndexOf(line)].bytes[offsetOf(line)];
  wasReadBack_ = true;
  return found->second.data();
}

uint8_t* PrivateMemory::lineToWrite(uint64_t line) {
  const auto [entry, isNew] = lines_.try_emplace(line);
  if (!isNew) return entry->second.data();

  const Bytes& buffer = memory_[arrayIndexOf(line)].bytes;
  const auto first = static_cast<uint64_t>(offsetOf(line));
  std::memcpy(entry->second.data(), &buffer[first], std::min(kLineBytes, buffer.size() - first));
  buffers_ |= bitOf(line);
  if (read_.line == line) read_ = {};
  return entry->second.data();
}

}  // namespace warpwalk::cpu
