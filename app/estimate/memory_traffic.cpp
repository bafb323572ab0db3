#include "estimate/memory_traffic.hpp"

#include <cmath>

#include "trace/device/limits.hpp"

namespace warpwalk::estimate {
namespace {

constexpr double kPairBytes = 2 * kSectorBytes;

double distanceBetween(uint64_t one, uint64_t other) {
  return static_cast<double>(std::max(one, other) - std::min(one, other));
}

}  // namespace

void TrafficModel::addSample(const Footprint& block) {
  ++samples_;
  for (const auto& [index, touched] : block.buffers()) {
    Buffer& buffer = buffers_[index];
    buffer.bytes = static_cast<double>(map_.arrayAt(touched.lowest)->bytes);
    buffer.once.add(touched.once);
    buffer.again.add(touched.again);
  }
}

void TrafficModel::addNeighbour(uint32_t axis, const Footprint& block, const Footprint& neighbour) {
  for (const auto& [index, newShare] : neighbour.sharesNewAfter(block)) {
    if (!block.buffers().contains(index)) continue;
    Shift& shift = buffers_[index].shifts[axis];
    shift.newShare = newShare;

    const BufferFootprint& own = block.buffers().at(index);
    const BufferFootprint& theirs = neighbour.buffers().at(index);
    const double moved = distanceBetween(own.lowest, theirs.lowest);
    if (std::abs(moved - distanceBetween(own.highest, theirs.highest)) < kLineBytes) {
      // The two may lie at the ends of the buffer, where an index wraps round.
      shift.bytes = std::min(moved, static_cast<double>(map_.arrayAt(own.lowest)->bytes) - moved);
    }
  }
}

double TrafficModel::piecesIn(Dim3 part, const Buffer& buffer, double Extent::* amount, double pieceBytes,
                              uint32_t sharingAxes) const {
  double pieces = buffer.once.*amount / samples_;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    pieces *= 1 + (part[axis] - 1) * (axis < sharingAxes ? buffer.shifts[axis].newShareOf(pieceBytes) : 1);
  }
  return pieces;
}

double TrafficModel::cachedBytesFor(Dim3 part) const {
  double bytes = 0;
  for (const auto& [index, buffer] : buffers_) {
    // The usable size was measured with a copy, and what is only read stays longer than what is written.
    const double weight = buffer.once.writtenLines > 0 ? 1.25 : 0.75;
    bytes += weight * std::min(kLineBytes * piecesIn(part, buffer, &Extent::lines, kLineBytes, 3), buffer.bytes);
  }
  return bytes;
}

double TrafficModel::droppedShareOf(double bytes) const {
  // The change from keeping all to keeping none spans half of the usable size.
  return std::clamp(0.5 + 2 * (bytes / (speeds_.l2UsableMiB * kMiB) - 1), 0.0, 1.0);
}

double TrafficModel::droppedShareOf(const Buffer& buffer) const {
  // Blocks that move through the buffer in even steps come round again after a known number of blocks.
  if (const std::optional<double> step = buffer.shifts[0].bytes; step > 0) {
    const double round = std::clamp<double>(buffer.bytes / *step, 1, grid_.x);
    return droppedShareOf(cachedBytesFor({static_cast<uint32_t>(round)}));
  }

  // Otherwise any part is as likely as any other. Each half of the cache keeps its own copy of what all blocks use.
  return std::max(1 - speeds_.l2UsableMiB * kMiB / 2 / buffer.bytes, 0.0);
}

Extent TrafficModel::movedOf(const Buffer& buffer, uint32_t sharingAxes) const {
  const double dropped = droppedShareOf(buffer);
  const double againDropped = droppedShareOf(cachedBytesFor(grid_)) * static_cast<double>(grid_.volume()) / samples_;

  Extent moved;
  const auto scaleUp = [&](double Extent::* amount, double pieceBytes) {
    const double pieces = piecesIn(grid_, buffer, amount, pieceBytes, sharingAxes);
    const double distinct =
        std::min({piecesIn(grid_, buffer, amount, pieceBytes, 3), pieces, std::ceil(buffer.bytes / pieceBytes)});
    moved.*amount = distinct + (pieces - distinct) * dropped + buffer.again.*amount * againDropped;
  };
  scaleUp(&Extent::readLines, kLineBytes);
  scaleUp(&Extent::readPairs, kPairBytes);
  scaleUp(&Extent::writtenLines, kLineBytes);
  scaleUp(&Extent::writtenSectors, kSectorBytes);
  moved.writtenBytes =
      (buffer.once.writtenBytes + buffer.again.writtenBytes) * static_cast<double>(grid_.volume()) / samples_;
  return moved;
}

MemoryTraffic TrafficModel::traffic() const {
  // Blocks start in the order x, y, z. A neighbour along y comes a whole row of blocks later.
  uint32_t sharingAxes = 1;
  if (droppedShareOf(cachedBytesFor({grid_.x})) < 1) ++sharingAxes;
  if (droppedShareOf(cachedBytesFor({grid_.x, grid_.y})) < 1) ++sharingAxes;

  MemoryTraffic all{.repeatedShare = droppedShareOf(cachedBytesFor(grid_))};
  for (const auto& [index, buffer] : buffers_) {
    const Extent moved = movedOf(buffer, sharingAxes);
    const double readBytes = moved.readPairs * kPairBytes;
    const double writtenBytes = moved.writtenSectors * kSectorBytes;

    // A sector that is written only in part must be read first, unless the kernel has done so anyway.
    const double filled = writtenBytes > 0 ? moved.writtenBytes / writtenBytes : 1;
    const double partialShare = std::clamp(2 * (1 - filled), 0.0, 1.0);
    const double completingBytes = std::max(partialShare * writtenBytes - readBytes, 0.0);
    all.readBytes += readBytes + completingBytes;
    all.writtenBytes += writtenBytes;

    // Memory that both reads and writes loses some time in turning round.
    const double writeNsPerByte = 2 / speeds_.memoryCopyGBs - 1 / speeds_.memoryReadGBs;
    const double inBulk = (readBytes + completingBytes) / speeds_.memoryReadGBs + writtenBytes * writeNsPerByte;
    all.ns +=
        std::max({inBulk, moved.readLines * speeds_.memoryLoneReadNs,
                  moved.writtenLines * std::lerp(speeds_.memoryLoneReadNs, speeds_.memoryLoneWriteNs, partialShare)});
  }
  return all;
}

}  // namespace warpwalk::estimate
