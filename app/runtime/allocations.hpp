#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "analysis/write_pattern.hpp"
#include "runtime/checks/size_mistake.hpp"
#include "runtime/child.hpp"
#include "runtime/host/pointee.hpp"
#include "trace/memory.hpp"

namespace warpwalk::runtime {

/// One buffer of the program's: a block of memory that it allocated or registered, or a variable of its device code.
struct Allocation {
  enum class Kind : uint8_t {
    Device,      ///< From cudaMalloc.
    Variable,    ///< A `__device__`, `__constant__` or `__managed__` variable.
    Managed,     ///< From cudaMallocManaged.
    Pinned,      ///< From cudaMallocHost.
    Registered,  ///< Host memory that was passed to cudaHostRegister.
  };

  /// The launch to blame for elements that were never written. It is the latest launch that wrote to the buffer, or if
  /// none has, the latest that could reach it.
  struct Producer {
    uint32_t launch = kNone;  ///< The launch's entry in the journal.
    Array array;              ///< The name, type and shape that the buffer had in that launch.
    bool typed = false;       ///< Whether a parameter or a declaration gave that type.
    bool wrote = false;
    /// What decided which elements it wrote. `analysis::weighGaps` applies that to a finding.
    analysis::WritePattern pattern = analysis::WritePattern::ByIndices;
  };

  Kind kind = Kind::Device;
  uint32_t index = 0;
  /// The name is empty until a kernel has given the buffer one. The size stays here after the buffer is freed.
  Array array;
  HostPlace place;             ///< The line of host code that allocated the buffer.
  std::string hostName;        ///< The host code's name for its pointer, or empty if that is not known.
  Pointee hostPointee;         ///< What that pointer is declared to point to.
  bool streamOrdered = false;  ///< It is from cudaMallocAsync.
  bool isArgument = false;     ///< warpwalk passes it to solve(), so it has one name and shape in every launch.
  /// How many allocations the program had made when a copy or a kernel last had this one, or 0 if none has.
  uint32_t lastReached = 0;
  uint64_t pitch = 0;     ///< The distance between rows, or 0 unless the buffer was allocated with a pitch.
  uint64_t rowBytes = 0;  ///< The bytes of a row that hold data. The rest of the pitch is padding.
  std::optional<Producer> producer;
  /// The latest call of a library that wrote to it, such as "cublasSgemm on line 12". It is empty if none has.
  std::string libraryWriter;
  /// Set when a mistake that is already reported may have kept the buffer from being written. Its unwritten elements
  /// are then not reported as well.
  bool gapsExcused = false;
  /// The name of the managed or pinned buffer from which a copy brought unset bytes, if one did.
  std::string unsetSource;
  std::optional<SizeMistake> wrongSize;  ///< The first wrong size that it was allocated, copied to or set with.
  /// A variable's initial value, which lives as long as the program runs. It is null for the other kinds.
  const Bytes* initial = nullptr;

  /// The pointer by which the program knows the buffer.
  [[nodiscard]] uint64_t pointer() const { return onHost() ? array.hostAddress : baseOf(array.space, index); }
  /// Whether the program's own memory holds the data. If so, `contents` is only a copy, made for the latest launch that
  /// could reach the buffer.
  [[nodiscard]] bool onHost() const { return array.hostAddress != 0; }
  /// Whether this is pinned or registered memory, which belongs to the host though kernels can use it.
  [[nodiscard]] bool isPageLocked() const { return kind == Kind::Pinned || kind == Kind::Registered; }
  /// A variable's name, or "the buffer from line 12", since host code does not use the names that kernels give.
  [[nodiscard]] std::string description() const;
  /// The host code's name for the buffer if that is known, or else a kernel's, or else its description.
  [[nodiscard]] std::string name() const;

  /// The buffer's bytes, and which of them are initialised. They take no memory until they are first asked for.
  Contents& contents();
  /// Takes back contents that were moved out for a launch.
  void restore(Contents contents) { contents_ = std::move(contents); }
  /// Must be called after a change to `contents`. Whatever is derived from them is later updated only within the span,
  /// so that many small launches on one large buffer stay cheap.
  void changed(WrittenSpan span);
  /// Returns a copy of the contents. Callers share one copy for as long as nothing changes.
  const std::shared_ptr<Contents>& snapshot();
  /// Whether an up-to-date snapshot exists, so that `snapshot` would copy nothing.
  [[nodiscard]] bool hasSnapshot() const { return !snapshots_.empty() && snapshots_.back().outdated.isEmpty(); }
  /// Drops the contents and the snapshots.
  void release();

  /// The words of the buffer that may point to allocations, by their offset. It is out of date within `unsearched`.
  std::map<uint64_t, uint64_t> pointers;
  /// What has changed since the buffer was last searched for pointers.
  WrittenSpan unsearched{0, UINT64_MAX};
  /// What has changed since the start of the latest launch that could reach the buffer.
  WrittenSpan sinceLaunch{0, UINT64_MAX};
  uint64_t changes = 0;  ///< Counts the calls of `changed`.

 private:
  struct Snapshot {
    std::shared_ptr<Contents> contents;
    WrittenSpan outdated;  ///< What has changed in the buffer since this copy was made.
  };

  Contents contents_;
  std::vector<Snapshot> snapshots_;  ///< The latest few. The newest comes last.
};

/// All the memory that the runtime knows of. Neither an index nor an address is ever used twice.
class Allocations {
 public:
  Allocations(Child& child, uint64_t capacity) : child_(child), capacity_(capacity) {}

  /// Allocates device, managed or pinned memory. Returns null if there is no room.
  Allocation* allocate(Allocation::Kind kind, uint64_t bytes, const HostPlace& place);
  Allocation& registerHost(uint64_t address, uint64_t bytes, const HostPlace& place);
  /// `initial` must outlive this object.
  Allocation& addVariable(const Array& array, const Bytes& initial);
  /// Moves a `__managed__` variable into the program's own memory, where host code can use it.
  void shareWithHost(Allocation& variable);
  void free(Allocation& allocation);
  /// Frees everything, and gives the variables their initial values again.
  void reset();

  /// Returns the allocation in whose address range or host window the pointer lies, or null if there is none. The
  /// pointer may be out of bounds, and the allocation may be freed.
  Allocation* near(uint64_t pointer);
  /// A quick test to make before `near`. Most words of plain data fail it.
  [[nodiscard]] bool mayBeNear(uint64_t word) const {
    return isHostAddress(word) ? word != 0 && !windows_.empty() : arrayIndexOf(word) < all_.size();
  }
  /// A quicker test still, of all the aligned words in these bytes. If it fails, none of them `mayBeNear`.
  [[nodiscard]] bool mayHoldPointer(std::span<const uint8_t> bytes) const;
  /// Returns the live allocation that holds the byte at `pointer`, or null if there is none.
  Allocation* at(uint64_t pointer);
  /// Whether any of these host addresses already belong to an allocation.
  [[nodiscard]] bool overlapsHostMemory(uint64_t address, uint64_t bytes) const;

  Allocation& operator[](uint32_t index) { return all_[index]; }
  [[nodiscard]] uint32_t count() const { return size32(all_); }
  [[nodiscard]] uint64_t freeBytes() const { return capacity_ - used_; }

  /// The names of the device's buffers that solve() is given. No other buffer should take one from a kernel.
  std::set<std::string> argumentNames;

 private:
  Allocation& add(Allocation::Kind kind, Array array, const HostPlace& place);
  /// Maps memory into the program, with a margin on each side. Returns its address, or 0 if there is no room.
  uint64_t mapOnHost(uint64_t bytes);
  /// Lets `near` find the allocation by its host addresses.
  void openWindow(const Allocation& allocation);

  Child& child_;
  uint64_t capacity_;
  uint64_t used_ = 0;
  uint64_t nextWatchedAddress_ = stand_in::kWatchedArea;
  uint64_t nextUnwatchedAddress_ = stand_in::kWatchedAreaEnd;
  uint32_t watchedCount_ = 0;  ///< The live allocations in the watched area.
  std::deque<Allocation> all_;
  std::map<uint64_t, uint32_t> windows_;  ///< Maps the end of each host window to its allocation's index.
};

}  // namespace warpwalk::runtime
