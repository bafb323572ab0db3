#pragma once

#include "cpu/code.hpp"
#include "trace/range_log.hpp"

namespace warpwalk::cpu {

/// Gives a block that ran ahead its turn, by carrying out its logged accesses on the buffers. If each load finds the
/// value that it logged, the block did exactly what it would have done in its turn.
class Committer {
 public:
  /// All the arguments must outlive this object.
  Committer(const Program& program, const Code& code, MemoryImage& memory);

  /// Carries out the accesses in `log`, which must all be valid and be to buffers. An atomic whose result is not used
  /// takes what it finds, and its words are corrected. If any other read finds another value than it logged, this
  /// leaves the buffers as they were and returns false.
  bool commit(RangeLog& log);

 private:
  struct SavedRun {
    uint8_t* cells = nullptr;
    uint32_t bytes = 0;
  };

  bool commitEvent(RangeLog& log, const Event& event);
  /// Returns false if the atomic's result is used, and is not the logged one. `values` are one lane's.
  static bool commitAtomic(const Operation& atomic, uint8_t* cell, uint64_t* values);
  void undo();

  const Program& program_;
  MemoryImage& memory_;
  std::vector<const Operation*> atomics_;  ///< For each site, its operation if it is an atomic.
  std::vector<SavedRun> savedRuns_;        ///< What the present block has overwritten, in order.
  Bytes savedBytes_;                       ///< The old contents of those runs, one after another.
};

}  // namespace warpwalk::cpu
