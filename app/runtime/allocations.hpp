#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "runtime/child.hpp"
#include "trace/memory.hpp"

namespace warpwalk::runtime {

struct Allocation {
  enum class Kind : uint8_t { Device, Variable, Managed, Pinned, Registered };

  /// The latest launch that wrote it, or while none has, the latest that was given it.
  struct Producer {
    uint32_t launch = kNone;
    Array array;  ///< As that kernel knows it.
    bool typed = false;
    bool wrote = false;
  };

  Kind kind = Kind::Device;
  uint32_t index = 0;
  /// It has no name until a kernel has given it one. A freed one keeps its size here.
  Array array;
  HostPlace place;
  uint64_t pitch = 0;
  uint64_t rowBytes = 0;  ///< The rest of the pitch is padding.
  std::optional<Producer> producer;
  /// A mistake that has been reported may have kept it from being written.
  bool spoilt = false;
  /// Of a variable, which is there for as long as the program runs.
  const Bytes* initial = nullptr;

  /// What the program's pointer to it is.
  [[nodiscard]] uint64_t pointer() const { return onHost() ? array.hostAddress : baseOf(array.space, index); }
  /// If so, the program's own memory holds it, and `contents` is a copy as of the latest launch that could reach it.
  [[nodiscard]] bool onHost() const { return array.hostAddress != 0; }
  /// A variable's name, or "the buffer from line 12": host code does not know the kernels' names.
  [[nodiscard]] std::string description() const;

  /// Takes up memory only once it is asked for.
  Contents& contents();
  /// Takes back contents that were moved out for a launch.
  void restore(Contents contents) { contents_ = std::move(contents); }
  /// Call after changing `contents`. What is derived from them is later brought up to date only within the span, so
  /// that many small launches on one large buffer stay cheap.
  void changed(WrittenSpan span);
  /// A copy that is shared for as long as nothing changes.
  const std::shared_ptr<Contents>& snapshot();
  [[nodiscard]] bool hasSnapshot() const { return !snapshots_.empty() && snapshots_.back().outdated.isEmpty(); }
  void release();

  /// By offset, the words that may be pointers to other allocations, but for those in `unsearched`.
  std::map<uint64_t, uint64_t> pointers;
  WrittenSpan unsearched{0, UINT64_MAX};
  WrittenSpan sinceLaunch{0, UINT64_MAX};  ///< Since the start of the latest launch that could reach it.

 private:
  struct Snapshot {
    std::shared_ptr<Contents> contents;
    WrittenSpan outdated;
  };

  Contents contents_;
  std::vector<Snapshot> snapshots_;  ///< The latest few, and the very latest last.
};

/// All the memory that the runtime knows of. Neither an index nor an address is ever used twice.
class Allocations {
 public:
  Allocations(Child& child, uint64_t capacity) : child_(child), capacity_(capacity) {}

  /// Null if there is no room.
  Allocation* allocate(Allocation::Kind kind, uint64_t bytes, const HostPlace& place);
  Allocation& registerHost(uint64_t address, uint64_t bytes, const HostPlace& place);
  Allocation& addVariable(const Array& array, const Bytes& initial);
  /// Moves a `__managed__` variable to where the host can use it.
  void shareWithHost(Allocation& variable);
  void free(Allocation& allocation);
  /// Frees everything, and gives the variables their first values again.
  void reset();

  /// The one in whose range or window the pointer lies, even outside its bytes, and even if it is freed.
  Allocation* near(uint64_t pointer);
  /// A quick test that most words of plain data fail.
  [[nodiscard]] bool mayBeNear(uint64_t word) const {
    return isHostAddress(word) ? word != 0 && !windows_.empty() : arrayIndexOf(word) < all_.size();
  }
  /// The one that holds this byte; null for none.
  Allocation* at(uint64_t pointer);
  [[nodiscard]] bool overlapsHostMemory(uint64_t address, uint64_t bytes) const;

  Allocation& operator[](uint32_t index) { return all_[index]; }
  [[nodiscard]] uint32_t count() const { return size32(all_); }
  [[nodiscard]] uint64_t freeBytes() const { return capacity_ - used_; }

 private:
  Allocation& add(Allocation::Kind kind, Array array, const HostPlace& place);
  /// 0 if the program has no room for it.
  uint64_t mapOnHost(uint64_t bytes);
  void openWindow(const Allocation& allocation);

  Child& child_;
  uint64_t capacity_;
  uint64_t used_ = 0;
  uint64_t nextHostAddress_ = kHostArea;
  std::deque<Allocation> all_;
  std::map<uint64_t, uint32_t> windows_;  ///< By where they end.
};

}  // namespace warpwalk::runtime
