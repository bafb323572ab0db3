#include "runtime/launch/launch_buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "trace/memory.hpp"

namespace warpwalk::runtime {
namespace {

/// An indirect buffer is named after the pointer that leads to it, such as "rows[1]", unless that is longer than this.
constexpr size_t kLongestDerivedName = 32;
/// The name of an indirect buffer that cannot be named after its pointer.
constexpr const char* kLinkedName = "linked";
/// Memory is searched for pointers in whole pieces of this size.
constexpr uint64_t kSearchedPiece = 1024;
constexpr uint32_t kPointerBytes = 8;
/// A stride of up to this many elements is more likely the channels of a pixel than the row of a matrix.
constexpr uint64_t kMostChannels = 4;

/// Sets a buffer's element type, and the shape that follows from it: rows if it has a pitch, and otherwise flat.
void giveType(ReachedBuffer& buffer, const ElementType& element) {
  Array& array = buffer.array;
  array.element = element;
  array.shape = {array.length()};
  if (buffer.allocation->isArgument && element.size == buffer.allocation->array.element.size && !array.freed) {
    array.shape = buffer.allocation->array.shape;
  }
  const uint64_t pitch = buffer.allocation->pitch;
  array.pitch = pitch;
  array.rowBytes = buffer.allocation->rowBytes;
  if (pitch != 0 && pitch % element.size == 0 && !array.freed) {
    array.shape = {array.bytes / pitch, pitch / element.size};
  }
}

/// Collects the buffers that a launch can reach, each one once.
class BufferSearch {
 public:
  enum class Route : uint8_t { Direct, Indirect };

  BufferSearch(Allocations& memory, HostMemory& hostMemory) : memory_(memory), hostMemory_(hostMemory) {}

  /// Adds the buffer that `pointer` points into, if there is one and it is new. `pointee` is null if the pointer has no
  /// declared type.
  void add(uint64_t pointer, const std::string& name, const ElementType* pointee, Route route) {
    Allocation* allocation = memory_.near(pointer);
    if (allocation == nullptr || !seen_.insert(allocation->index).second) return;

    ReachedBuffer& buffer = reached.emplace_back(allocation, allocation->array, true, route == Route::Indirect);
    if (buffer.array.freed) buffer.array.bytes = 0;
    allocation->lastReached = memory_.count();

    // A variable has its declared name and type. Any other buffer takes them from the pointer, or if that has no type,
    // keeps what an earlier launch gave it.
    if (allocation->kind != Allocation::Kind::Variable) {
      const bool keepsName = allocation->isArgument || (pointee == nullptr && !allocation->array.name.empty());
      const bool nameTooLong = buffer.indirect && name.size() > kLongestDerivedName;
      if (!keepsName) buffer.array.name = nameTooLong ? kLinkedName : name;
      if (memory_.argumentNames.contains(buffer.array.name) && !allocation->isArgument) {
        buffer.array.name = allocation->hostName.empty() ? "temporary_" + name : allocation->hostName;
      }
      buffer.typed = pointee != nullptr || allocation->array.element.size > 1;
      giveType(buffer, pointee != nullptr ? *pointee : allocation->array.element);
    }

    // Names must differ within a launch.
    const uint32_t use = buffer.array.hidden ? 0 : ++uses_[buffer.array.name];
    if (use > 1) buffer.array.name += fmt::format("_{}", use);

    // The first typed pointer to a buffer names it for the rest of the program.
    if (allocation->array.name.empty() && pointee != nullptr) {
      allocation->array.name = buffer.array.name;
      allocation->array.element = *pointee;
    }

    if (allocation->onHost() && !buffer.array.freed) hostMemory_.refresh(*allocation);
  }

  /// Adds every buffer that a pointer in a reached buffer leads to.
  void followPointers() {
    // `reached` grows while it is walked.
    for (size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert)
      for (const auto& [offset, pointer] : pointersIn(*reached[i].allocation)) {
        const Allocation* target = memory_.near(pointer);
        if (target == nullptr || seen_.contains(target->index)) continue;

        // If the holder's type declares a pointer at this offset, that gives the target its name and its type.
        const Array& holder = reached[i].array;
        std::string name = kLinkedName;
        std::optional<ElementType> pointee;
        holder.forEachCellIn(offset, 1, [&](uint64_t cell) {
          const Field& field = holder.fieldOf(cell);
          if (field.type != Scalar::Pointer) return;
          name = cellName(holder, cell);
          if (field.pointsToOwnType) {
            pointee = holder.element;
          } else if (field.pointee != nullptr) {
            pointee = *field.pointee;
          }
        });
        add(pointer, name, pointee ? &*pointee : nullptr, Route::Indirect);
      }
    }
  }

  std::vector<ReachedBuffer> reached;

 private:
  /// Brings `allocation.pointers` up to date, and returns it.
  const std::map<uint64_t, uint64_t>& pointersIn(Allocation& allocation) {
    std::map<uint64_t, uint64_t>& pointers = allocation.pointers;
    if (allocation.array.freed) pointers.clear();
    if (allocation.array.freed || allocation.unsearched.isEmpty()) return pointers;

    // Forget the pointers in the pieces that have changed.
    const Bytes& bytes = allocation.contents().bytes;
    const WrittenSpan span = std::exchange(allocation.unsearched, {});
    const uint64_t first = span.first / kSearchedPiece * kSearchedPiece;
    const uint64_t end = alignUp<uint64_t>(std::min<uint64_t>(span.end, bytes.size()), kSearchedPiece);
    pointers.erase(pointers.lower_bound(first), pointers.lower_bound(end));

    // Search those pieces again. Within a piece, only the first of a run of pointers into one allocation is kept.
    for (uint64_t start = first; start < std::min<uint64_t>(end, bytes.size()); start += kSearchedPiece) {
      const auto piece = std::span(bytes).subspan(start, std::min(kSearchedPiece, bytes.size() - start));
      if (!memory_.mayHoldPointer(piece)) continue;

      const Allocation* latest = nullptr;
      for (uint64_t offset = 0; offset + kPointerBytes <= piece.size(); offset += kPointerBytes) {
        const uint64_t word = loadBits(&piece[offset], kPointerBytes);
        const Allocation* target = memory_.mayBeNear(word) ? memory_.near(word) : nullptr;
        if (target == nullptr || target == latest) continue;
        latest = target;
        pointers.emplace(start + offset, word);
      }
    }
    return pointers;
  }

  Allocations& memory_;
  HostMemory& hostMemory_;
  std::set<uint32_t> seen_;               ///< The indices of the buffers in `reached`.
  std::map<std::string, uint32_t> uses_;  ///< How many of them have each name.
};

/// What a launch's events show of one buffer.
struct AccessSamples {
  std::set<Scalar> types;  ///< The types of the accesses to it.

  // The first two addresses that three neighbouring threads of one block used, all at the same site.
  uint32_t site = kNone;
  std::vector<uint64_t> first;  ///< From thread (0, 0).
  std::vector<uint64_t> right;  ///< From thread (1, 0).
  std::vector<uint64_t> below;  ///< From thread (0, 1).

  /// Notes an access by one of those three threads, which is given by its flat index.
  void add(uint32_t accessSite, uint32_t thread, const Dim3& block, uint64_t address) {
    if (site != kNone && site != accessSite) return;
    site = accessSite;

    std::vector<uint64_t>* addresses = &right;
    if (thread == 0) {
      addresses = &first;
    } else if (thread == block.x) {
      addresses = &below;
    }
    if (addresses->size() < 2) addresses->push_back(address);
  }

  /// Returns how many elements lie between one row and the next, or 0 if the accesses do not say.
  [[nodiscard]] uint64_t rowLength(const Array& array) const {
    if (first.empty()) return 0;

    // The next row may be where the thread below is, or the thread to the right, or the first thread's next access.
    const uint64_t origin = first[0];
    for (const uint64_t other : {below.empty() ? origin : below[0], right.empty() ? origin : right[0], first.back()}) {
      const uint64_t bytes = std::max(other, origin) - std::min(other, origin);
      const uint64_t elements = bytes / array.element.size;
      if (elements > kMostChannels && elements < array.length() && array.bytes % bytes == 0) return elements;
    }
    return 0;
  }
};

/// Returns the samples of each global buffer that the kept events touch, by its index.
std::map<uint64_t, AccessSamples> sampleAccesses(const LaunchRecord& record) {
  const Launch& launch = record.launch;
  std::map<uint64_t, AccessSamples> samples;
  for (const Event& event : record.log.events) {
    const Site& site = launch.program.sites[event.site];
    if (!site.isAccess()) continue;

    uint64_t latestRange = ~uint64_t{0};
    record.log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      const uint64_t address = words[kAddressColumn];
      if (spaceOf(address) != Space::Global) return;

      // A lane that uses the same buffer as the one before adds nothing, unless its thread is one of those sampled.
      const ThreadId id = event.threadOf(lane);
      const bool sampled = id.block == record.keptBlocks[0] && (id.thread < 2 || id.thread == launch.block.x);
      if (rangeOf(address) == latestRange && !sampled) return;
      latestRange = rangeOf(address);

      AccessSamples& seen = samples[arrayIndexOf(address)];
      seen.types.insert(site.type);
      if (sampled) seen.add(event.site, id.thread, launch.block, address);
    });
  }
  return samples;
}

/// Gives a buffer the type and the rows that the accesses to it show.
void applySamples(ReachedBuffer& buffer, const AccessSamples& samples, const Launch& launch) {
  Array& array = buffer.array;
  const bool isVariable = buffer.allocation->kind == Allocation::Kind::Variable;

  if (samples.types.size() == 1) {
    // A void* looks like a pointer to bytes, so bytes that are only used as floats have probably been cast.
    const Scalar used = likelyDeclaredAs(*samples.types.begin());
    const bool wasCast = array.element.size == 1 && isFloat(used) && !isVariable;
    if (!buffer.typed || wasCast) giveType(buffer, ElementType::of(used));
  }

  const bool mayBeMatrix =
      !isVariable && array.shape.size() == 1 && launch.block.rank() == 2 && launch.grid.rank() <= 2;
  if (!mayBeMatrix) return;
  if (const uint64_t columns = samples.rowLength(array)) array.shape = {array.length() / columns, columns};
}

}  // namespace

uint64_t bytesOf(const std::vector<ReachedBuffer>& reached) {
  uint64_t bytes = 0;
  for (const ReachedBuffer& buffer : reached) bytes += buffer.array.bytes;
  return bytes;
}

std::vector<ReachedBuffer> reachFrom(const Launch& launch, const std::vector<uint64_t>& variables, Allocations& memory,
                                     HostMemory& hostMemory) {
  using Route = BufferSearch::Route;
  BufferSearch search(memory, hostMemory);
  for (const uint64_t variable : variables) search.add(variable, "", nullptr, Route::Direct);

  // Where two parameters point into one buffer, the one that points to its start names it, so those go first.
  for (const bool onlyStarts : {true, false}) {
    for (const Parameter& parameter : launch.program.parameters) {
      const uint64_t pointer = launch.argument(parameter).bits;
      const Allocation* allocation = parameter.type == Scalar::Pointer ? memory.near(pointer) : nullptr;
      if (allocation != nullptr && (!onlyStarts || allocation->pointer() == pointer)) {
        search.add(pointer, parameter.name, &parameter.pointee, Route::Direct);
      }
    }
  }

  // The arguments may also hold pointers that the debug information does not declare.
  for (size_t offset = 0; offset + kPointerBytes <= launch.arguments.size(); offset += kPointerBytes) {
    search.add(loadBits(&launch.arguments[offset], kPointerBytes), "buffer", nullptr, Route::Indirect);
  }

  search.followPointers();
  return std::move(search.reached);
}

std::map<uint32_t, Array> learnFromEvents(const LaunchRecord& record, const std::vector<ReachedBuffer>& reached) {
  const std::map<uint64_t, AccessSamples> samples = sampleAccesses(record);
  std::map<uint32_t, Array> buffers;
  for (ReachedBuffer buffer : reached) {
    if (const auto seen = samples.find(buffer.allocation->index); seen != samples.end()) {
      applySamples(buffer, seen->second, record.launch);
    } else if (buffer.indirect) {
      buffer.array.hidden = true;
    }
    buffers[buffer.allocation->index] = std::move(buffer.array);
  }
  return buffers;
}

}  // namespace warpwalk::runtime
