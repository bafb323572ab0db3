#pragma once

#include "estimate/card_speeds.hpp"
#include "estimate/footprint.hpp"

namespace warpwalk::estimate {

/// What a whole launch moves between the card's memory and the L2 cache, if that starts empty.
struct MemoryTraffic {
  double readBytes = 0;
  double writtenBytes = 0;
  double ns = 0;
  /// The share of it that the next launch moves too. It is 0 if all the data stay in the cache.
  double repeatedShare = 0;
};

/// Scales the footprints of a few blocks up to the whole grid. How one block overlaps with its neighbour along each
/// axis of the grid says what the other blocks will find in the L2 cache.
class TrafficModel {
 public:
  TrafficModel(const Launch& launch, const MemoryMap& map, const CardSpeeds& speeds)
      : grid_(launch.grid), map_(map), speeds_(speeds) {}

  void addSample(const Footprint& block);
  void addNeighbour(uint32_t axis, const Footprint& block, const Footprint& neighbour);

  [[nodiscard]] MemoryTraffic traffic() const;

 private:
  /// How a block's part of a buffer differs from that of its neighbour.
  struct Shift {
    double newShare = 1;
    /// By how many bytes it has moved, if it has moved as a whole.
    std::optional<double> bytes;

    /// The share of the block's pieces of this size that are new, on average over many blocks.
    [[nodiscard]] double newShareOf(double pieceBytes) const {
      return bytes && *bytes > 0 && *bytes < pieceBytes ? *bytes / pieceBytes : newShare;
    }
  };

  struct Buffer {
    double bytes = 0;
    Extent once;  ///< Summed over the sample.
    Extent again;
    std::array<Shift, 3> shifts;
  };

  /// Counts a buffer's pieces in a part of the grid. Only along the first `sharingAxes` do neighbours share any.
  [[nodiscard]] double piecesIn(Dim3 part, const Buffer& buffer, double Extent::* amount, double pieceBytes,
                                uint32_t sharingAxes) const;
  /// The room that the lines of all buffers take in the L2 cache, for a part of the grid.
  [[nodiscard]] double cachedBytesFor(Dim3 part) const;
  /// The share of data of this size that the L2 cache has dropped by the time that they are needed again.
  [[nodiscard]] double droppedShareOf(double bytes) const;
  /// The share of a buffer that is dropped before blocks come back to it that are not neighbours.
  [[nodiscard]] double droppedShareOf(const Buffer& buffer) const;
  [[nodiscard]] Extent movedOf(const Buffer& buffer, uint32_t sharingAxes) const;

  Dim3 grid_;
  const MemoryMap& map_;
  const CardSpeeds& speeds_;
  std::map<uint64_t, Buffer> buffers_;
  uint32_t samples_ = 0;
};

}  // namespace warpwalk::estimate
