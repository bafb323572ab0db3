#pragma once

#include "cpu/ahead/tape.hpp"
#include "cpu/warp_runner.hpp"
#include "trace/range_log.hpp"

namespace warpwalk::cpu {

/// Plays a Tape for other blocks than the one that it was recorded from. It logs only their accesses to buffers, and
/// the synchronisations between those. It never writes to a buffer.
class TapePlayer {
 public:
  /// The arguments must outlive this object, and the machine must have a private memory.
  TapePlayer(const Tape& tape, Machine& machine);

  /// Sends the block's events to `sink`. Returns false as soon as the block departs from the tape, or makes an invalid
  /// access.
  bool play(uint32_t block, RangeSink& sink);

 private:
  /// The loop over the steps. For x86 it is compiled twice: for any host, and for one with AVX2.
  bool playSteps(RangeSink& sink);
  bool playStepsWithAvx2(RangeSink& sink);

  [[nodiscard]] bool passesGuard(const Tape::Step& step) const;
  void shuffle(const Tape::Step& step);
  void loadShared(const Tape::Step& step);
  void storeShared(const Tape::Step& step);
  void updateShared(const Tape::Step& step);
  /// Returns false unless every lane's access is valid, and is to the same buffer as on the tape.
  bool findOffsets(const Tape::Step& step, LaneWords& offsets) const;
  bool accessBuffer(const Tape::Step& step);
  void prefetchLaterLoad(const Operation& load, const Bytes& buffer, uint32_t offset);
  /// Carries out an access of one word for each lane, and fills in `values` as a RangeLog has them.
  void moveWords(const Tape::Step& step, const LaneWords& offsets, LaneLinks links, uint8_t* values);
  /// The same for any access.
  void moveValues(const Tape::Step& step, const LaneWords& offsets, bool isPrivate, uint8_t* values);
  void takeLoaded(const Tape::Step& step);

  [[nodiscard]] uint64_t read(uint32_t row, uint32_t lane) const {
    return uint64_t{rows_[row].high[lane]} << 32 | rows_[row].low[lane];
  }
  /// Writes the value of this type that is at `from` to one lane of a row, and extends it to 64 bits.
  void load(uint32_t row, uint32_t lane, const uint8_t* from, PtxType type);

  const Tape& tape_;
  Machine& machine_;
  uint32_t block_ = 0;
  std::vector<Row> rows_;
  Bytes shared_;
  std::vector<uint32_t> latestOffsets_;  ///< For each site, where its latest load began in its buffer.
  RangeLog batch_;
  const Operation* latestLoad_ = nullptr;  ///< Its event is the last in the batch.
  const uint8_t* loadedValues_ = nullptr;  ///< That event's values.
};

}  // namespace warpwalk::cpu
