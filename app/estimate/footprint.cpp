#include "estimate/footprint.hpp"

namespace warpwalk::estimate {

void Extent::add(const Extent& other, double times) {
  for (double Extent::* const amount : {&Extent::lines, &Extent::readLines, &Extent::readPairs, &Extent::writtenLines,
                                        &Extent::writtenSectors, &Extent::writtenBytes}) {
    this->*amount += times * other.*amount;
  }
}

Extent Footprint::Line::extent() const {
  const auto count = [](bool holds) { return holds ? 1.0 : 0.0; };
  Extent extent{.lines = count(sectors() != 0),
                .readLines = count(read != 0),
                .readPairs = count((read & 0b0011) != 0) + count((read & 0b1100) != 0),
                .writtenLines = count(written.sectors() != 0),
                .writtenSectors = static_cast<double>(sectorCount(written.sectors()))};
  for (const uint32_t bytes : written.bytes) extent.writtenBytes += bytes == 0 ? 0 : std::popcount(bytes);
  return extent;
}

void Footprint::add(const LineAccess& access, AccessKind kind) {
  const uint64_t address = access.firstByte();
  BufferFootprint& buffer = buffers_[arrayIndexOf(address)];
  buffer.lowest = std::min(buffer.lowest, address);
  buffer.highest = std::max(buffer.highest, address);

  Line& line = lines_[access.line];
  if (recency_.use(line.stamp) > cachedLines_ && line.sectors() != 0) line = {.wasDropped = true, .stamp = line.stamp};
  if (kind == AccessKind::Read && (access.sectors() & ~line.read) == 0) return;

  Extent& extent = line.wasDropped ? buffer.again : buffer.once;
  extent.add(line.extent(), -1);
  if (kind != AccessKind::Write) line.read |= access.sectors();
  for (size_t sector = 0; kind != AccessKind::Read && sector < access.bytes.size(); ++sector) {
    line.written.bytes[sector] |= access.bytes[sector];
  }
  extent.add(line.extent());
}

std::map<uint64_t, double> Footprint::sharesNewAfter(const Footprint& other) const {
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> newAndAll;
  for (const auto& [number, line] : lines_) {
    const auto theirs = other.lines_.find(number);
    const SectorMask known = theirs != other.lines_.end() ? theirs->second.sectors() : 0;
    auto& [fresh, all] = newAndAll[arrayIndexOf(number * kLineBytes)];
    fresh += sectorCount(line.sectors() & static_cast<SectorMask>(~known));
    all += sectorCount(line.sectors());
  }

  std::map<uint64_t, double> shares;
  for (const auto& [buffer, counts] : newAndAll) shares[buffer] = shareOf(counts.first, counts.second);
  return shares;
}

}  // namespace warpwalk::estimate
