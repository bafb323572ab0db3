#include "runtime/allocations.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpwalk::runtime {
namespace {

/// A kept repeat of a launch holds two snapshots, from before and after it, while the next repeat needs two more.
constexpr size_t kMostSnapshots = 4;
constexpr uint32_t kMostAllocations = 1'000'000;
/// Each takes several of the 65,530 memory mappings that Linux gives a process.
constexpr uint32_t kMostWatchedAllocations = 4096;

static_assert(stand_in::kWatchedArea == kHostArea && stand_in::kWatchedAreaEnd < kHostAreaEnd);
static_assert(stand_in::kWatchedArea + stand_in::kAliasDistance >= kHostAreaEnd);

/// The address space that a buffer of this size takes in the program.
uint64_t withMargins(uint64_t bytes) { return alignUp(bytes, kHostMargin) + 2 * kHostMargin; }

}  // namespace

std::string Allocation::description() const {
  return kind == Kind::Variable || isArgument ? array.name : fmt::format("the buffer from line {}", place.line);
}

std::string Allocation::name() const {
  if (!hostName.empty()) return hostName;
  return array.name.empty() ? description() : array.name;
}

Contents& Allocation::contents() {
  if (contents_.bytes.size() == array.bytes || array.freed) return contents_;

  if (initial != nullptr) {
    contents_ = Contents::holding(*initial);
  } else if (onHost()) {
    contents_ = Contents::holding(Bytes(array.bytes));
  } else {
    contents_ = Contents::unset(array.bytes);
  }
  return contents_;
}

void Allocation::changed(WrittenSpan span) {
  for (Snapshot& snapshot : snapshots_) snapshot.outdated.add(span);
  unsearched.add(span);
  sinceLaunch.add(span);
  ++changes;
}

const std::shared_ptr<Contents>& Allocation::snapshot() {
  if (hasSnapshot()) return snapshots_.back().contents;

  // A snapshot that nothing else holds any more is updated in place, which copies only what has changed.
  const auto spare = std::ranges::find(snapshots_, 1, [](const Snapshot& each) { return each.contents.use_count(); });
  if (spare != snapshots_.end()) {
    const auto [first, end] = std::exchange(spare->outdated, {});
    std::memcpy(&spare->contents->bytes[first], &contents().bytes[first], end - first);
    spare->contents->defined.copy(first, contents().defined, first, end - first);
    std::iter_swap(spare, snapshots_.end() - 1);
  } else {
    if (snapshots_.size() == kMostSnapshots) snapshots_.erase(snapshots_.begin());
    snapshots_.push_back({std::make_shared<Contents>(contents().copy())});
  }
  return snapshots_.back().contents;
}

void Allocation::release() {
  contents_ = {};
  snapshots_.clear();
  changed({0, array.bytes});
}

bool Allocations::mayHoldPointer(std::span<const uint8_t> bytes) const {
  // Only the high half of each word is looked at. Host addresses lie below all the others.
  const auto first =
      static_cast<uint32_t>(windows_.empty() ? (baseOf(Space::Global, 0) >> 32) - (1U << (kRangeBits - 32)) : 0);
  const auto last = static_cast<uint32_t>(baseOf(Space::Global, count()) >> 32);
  const uint8_t* const words = bytes.data();
  uint32_t nearest = UINT32_MAX;
  for (size_t i = 0, size = bytes.size() / sizeof(uint64_t); i < size; ++i) {
    nearest = std::min(nearest,
                       static_cast<uint32_t>(loadBits(words + i * sizeof(uint64_t), sizeof(uint64_t)) >> 32) - first);
  }
  return nearest <= last - first;
}

Allocation& Allocations::add(Allocation::Kind kind, Array array, const HostPlace& place) {
  if (all_.size() == kMostAllocations) {
    fail("{}: warpwalk follows at most {} in one run", place.text(), counted(kMostAllocations, "allocation"));
  }
  Allocation& allocation = all_.emplace_back();
  allocation.kind = kind;
  allocation.index = count() - 1;
  allocation.array = std::move(array);
  allocation.place = place;
  if (allocation.onHost()) openWindow(allocation);
  return allocation;
}

void Allocations::openWindow(const Allocation& allocation) {
  windows_[allocation.array.windowAs(allocation.index).end] = allocation.index;
}

uint64_t Allocations::mapOnHost(uint64_t bytes) {
  const auto mapAt = [&](uint64_t& next, uint64_t areaEnd) -> uint64_t {
    if (next + withMargins(bytes) > areaEnd || !child_.map(next, withMargins(bytes))) return 0;
    return std::exchange(next, next + withMargins(bytes)) + kHostMargin;
  };

  if (watchedCount_ < kMostWatchedAllocations) {
    if (const uint64_t address = mapAt(nextWatchedAddress_, stand_in::kWatchedAreaEnd)) {
      ++watchedCount_;
      return address;
    }
  }
  return mapAt(nextUnwatchedAddress_, kHostAreaEnd);
}

Allocation* Allocations::allocate(Allocation::Kind kind, uint64_t bytes, const HostPlace& place) {
  // Pinned memory is the host's, so it takes none of the device's.
  const bool takesDeviceMemory = kind != Allocation::Kind::Pinned;
  if (bytes > (takesDeviceMemory ? freeBytes() : capacity_)) return nullptr;

  uint64_t hostAddress = 0;
  if (kind != Allocation::Kind::Device) {
    hostAddress = mapOnHost(bytes);
    if (hostAddress == 0) return nullptr;
  }

  if (takesDeviceMemory) used_ += bytes;
  return &add(kind, {.shape = {bytes}, .bytes = bytes, .hostAddress = hostAddress}, place);
}

Allocation& Allocations::registerHost(uint64_t address, uint64_t bytes, const HostPlace& place) {
  return add(Allocation::Kind::Registered, {.shape = {bytes}, .bytes = bytes, .hostAddress = address}, place);
}

Allocation& Allocations::addVariable(const Array& array, const Bytes& initial) {
  Allocation& variable = add(Allocation::Kind::Variable, array, {});
  variable.initial = &initial;
  return variable;
}

void Allocations::shareWithHost(Allocation& variable) {
  variable.array.hostAddress = mapOnHost(variable.array.bytes);
  if (!variable.onHost()) fail("the program has no room for {}", variable.array.name);
  openWindow(variable);
  child_.write(variable.pointer(), variable.initial->data(), variable.array.bytes);
}

void Allocations::free(Allocation& allocation) {
  const uint64_t bytes = allocation.array.bytes;
  if (allocation.kind == Allocation::Kind::Device || allocation.kind == Allocation::Kind::Managed) used_ -= bytes;

  if (allocation.kind == Allocation::Kind::Registered) {
    // The memory becomes plain host memory again. Other windows stay, so that a use after free can be named.
    windows_.erase(allocation.array.windowAs(allocation.index).end);
  } else if (allocation.onHost()) {
    child_.unmap(allocation.pointer() - kHostMargin, withMargins(bytes));
    if (stand_in::isInWatchedArea(allocation.pointer())) --watchedCount_;
  }

  allocation.array.freed = true;
  allocation.release();
}

void Allocations::reset() {
  for (Allocation& allocation : all_) {
    if (allocation.kind != Allocation::Kind::Variable && !allocation.array.freed) free(allocation);
    allocation.release();
  }
}

Allocation* Allocations::near(uint64_t pointer) {
  if (!isHostAddress(pointer)) {
    const uint64_t index = arrayIndexOf(pointer);
    return index < all_.size() && all_[index].array.space == spaceOf(pointer) ? &all_[index] : nullptr;
  }

  const auto window = windows_.upper_bound(pointer);
  if (window == windows_.end()) return nullptr;
  Allocation& allocation = all_[window->second];
  return pointer >= allocation.array.windowAs(allocation.index).first ? &allocation : nullptr;
}

Allocation* Allocations::at(uint64_t pointer) {
  Allocation* allocation = near(pointer);
  const bool holds =
      allocation != nullptr && !allocation->array.freed && pointer - allocation->pointer() < allocation->array.bytes;
  return holds ? allocation : nullptr;
}

bool Allocations::overlapsHostMemory(uint64_t address, uint64_t bytes) const {
  const auto window = windows_.upper_bound(address);
  return window != windows_.end() && all_[window->second].array.hostAddress < address + bytes;
}

}  // namespace warpwalk::runtime
