#pragma once

#include <array>
#include <unordered_map>

#include "trace/program.hpp"
#include "trace/range_log.hpp"

namespace warpwalk::cpu {

/// One block's view of the buffers while it runs ahead of its turn. It writes to copies of their lines, which no other
/// block sees, so that any number of blocks can share the buffers.
class PrivateMemory {
 public:
  /// This object never changes `memory`.
  explicit PrivateMemory(MemoryImage& memory) : memory_(memory) {}

  /// Forgets all writes.
  void clear();
  /// Gives a block the view that it had when it logged these events, whatever the buffers hold by now.
  void rewindTo(const RangeLog& log, const Program& program);

  /// Returns where the bytes of a valid access to a buffer are. The pointer is valid until `clear`.
  uint8_t* cellAt(uint64_t address, bool writes) {
    const uint64_t line = address - address % kLineBytes;
    Latest& latest = writes ? written_ : read_;
    if (line != latest.line) latest = {line, writes ? lineToWrite(line) : lineToRead(line)};
    return latest.bytes + address % kLineBytes;
  }
  /// If this is false, reads of the address's buffer need not go through `cellAt`.
  [[nodiscard]] bool mayHoldBufferOf(uint64_t address) const { return (buffers_ & bitOf(address)) != 0; }
  /// Whether, since `clear`, anything was read from a line after a write to it.
  [[nodiscard]] bool wasReadBack() const { return wasReadBack_; }

 private:
  /// No access crosses from one line into the next, since each is aligned to its size.
  static constexpr uint64_t kLineBytes = 128;

  struct Latest {
    uint64_t line = 0;
    uint8_t* bytes = nullptr;
  };

  static uint64_t bitOf(uint64_t address) { return uint64_t{1} << arrayIndexOf(address) % 64; }
  uint8_t* lineToRead(uint64_t line);
  uint8_t* lineToWrite(uint64_t line);

  MemoryImage& memory_;
  std::unordered_map<uint64_t, std::array<uint8_t, kLineBytes>> lines_;  ///< By the addresses at which they begin.
  uint64_t buffers_ = 0;                                                 ///< The `bitOf` each of those.
  Latest read_;
  Latest written_;
  bool wasReadBack_ = false;
};

}  // namespace warpwalk::cpu
