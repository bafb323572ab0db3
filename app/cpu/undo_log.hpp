#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "trace/array.hpp"

namespace warpwalk::cpu {

/// Keeps the pages of buffers as they were before their first write, so that a trial run can be taken back.
class UndoLog {
 public:
  /// No access crosses from one page into the next, since each is aligned to its size.
  static constexpr uint64_t kPageBytes = 256;
  /// Contents of pages, by the addresses at which they begin.
  using Pages = std::unordered_map<uint64_t, Bytes>;

  explicit UndoLog(MemoryImage& memory) : memory_(memory) {}
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;
  ~UndoLog() { undo(); }

  /// Call it before a valid write to a buffer.
  void save(uint64_t address) {
    const uint64_t page = address / kPageBytes * kPageBytes;
    if (page == latestPage_) return;
    latestPage_ = page;

    const auto [entry, isNew] = saved_.try_emplace(page);
    if (!isNew) return;
    const Bytes& buffer = memory_[arrayIndexOf(page)].bytes;
    const auto first = static_cast<uint64_t>(offsetOf(page));
    entry->second.assign(&buffer[first], buffer.data() + std::min<uint64_t>(first + kPageBytes, buffer.size()));
  }

  /// Restores the buffers, and returns what the written pages held until then.
  Pages undo() {
    for (auto& [page, bytes] : saved_) {
      std::swap_ranges(bytes.begin(), bytes.end(), &memory_[arrayIndexOf(page)].bytes[offsetOf(page)]);
    }
    latestPage_ = 0;
    return std::exchange(saved_, {});
  }

 private:
  MemoryImage& memory_;
  Pages saved_;
  uint64_t latestPage_ = 0;
};

}  // namespace warpwalk::cpu
