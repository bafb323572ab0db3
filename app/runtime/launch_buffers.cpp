#include "runtime/launch_buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "trace/memory.hpp"

namespace warpwalk::runtime {
namespace {

constexpr size_t kLongestDerivedName = 32;
/// Memory is searched for pointers in whole pieces of this size.
constexpr uint64_t kSearchedPiece = 1024;

void giveType(ReachedBuffer& buffer, const ElementType& element) {
  Array& array = buffer.array;
  array.element = element;
  array.shape = {array.length()};
  const uint64_t pitch = buffer.allocation->pitch;
  if (pitch != 0 && pitch % element.size == 0 && !array.freed) {
    array.shape = {array.bytes / pitch, pitch / element.size};
  }
}

void refreshFromHost(Allocation& allocation, Child& child) {
  Bytes now(allocation.array.bytes);
  child.read(now.data(), allocation.pointer(), now.size());
  if (now == allocation.contents().bytes) return;
  allocation.contents().bytes = std::move(now);
  allocation.changed({0, allocation.array.bytes});
}

class Reach {
 public:
  Reach(Allocations& memory, Child& child) : memory_(memory), child_(child) {}

  /// `pointee` is null where the pointer has no declared type.
  void add(uint64_t pointer, const std::string& name, const ElementType* pointee, bool indirect) {
    Allocation* allocation = memory_.near(pointer);
    if (allocation == nullptr || !seen_.insert(allocation->index).second) return;
    ReachedBuffer& buffer = reached.emplace_back(allocation, allocation->array, true, indirect);
    if (allocation->onHost() && !buffer.array.freed) refreshFromHost(*allocation, child_);
    if (buffer.array.freed) buffer.array.bytes = 0;
    if (allocation->kind != Allocation::Kind::Variable) {
      const bool namedBefore = pointee == nullptr && !allocation->array.name.empty();
      if (!namedBefore) buffer.array.name = name.size() <= kLongestDerivedName || !indirect ? name : "linked";
      buffer.typed = pointee != nullptr || allocation->array.element.size > 1;
      giveType(buffer, pointee != nullptr ? *pointee : allocation->array.element);
    }
    if (const uint32_t use = buffer.array.hidden ? 0 : ++uses_[buffer.array.name]; use > 1) {
      buffer.array.name += fmt::format("_{}", use);
    }
    if (allocation->array.name.empty() && pointee != nullptr) {
      allocation->array.name = buffer.array.name;
      allocation->array.element = *pointee;
    }
  }

  void followPointers() {
    // It grows as it is walked.
    for (size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert)
      for (const auto& [offset, pointer] : pointersIn(*reached[i].allocation)) {
        const Allocation* target = memory_.near(pointer);
        if (target == nullptr || seen_.contains(target->index)) continue;
        const Array& holder = reached[i].array;
        std::string name = "linked";
        std::optional<ElementType> pointee;
        holder.forEachCellIn(offset, 1, [&](uint64_t cell) {
          const Field& field = holder.fieldOf(cell);
          if (field.type != Scalar::Pointer) return;
          name = cellName(holder, cell);
          if (field.pointsToOwnType || field.pointee != nullptr) {
            pointee = field.pointsToOwnType ? holder.element : *field.pointee;
          }
        });
        add(pointer, name, pointee ? &*pointee : nullptr, true);
      }
    }
  }

  std::vector<ReachedBuffer> reached;

 private:
  const std::map<uint64_t, uint64_t>& pointersIn(Allocation& allocation) {
    std::map<uint64_t, uint64_t>& pointers = allocation.pointers;
    if (allocation.array.freed) pointers.clear();
    if (allocation.array.freed || allocation.unsearched.isEmpty()) return pointers;

    const Bytes& bytes = allocation.contents().bytes;
    const WrittenSpan span = std::exchange(allocation.unsearched, {});
    const uint64_t first = span.first / kSearchedPiece * kSearchedPiece;
    const uint64_t end = alignUp<uint64_t>(std::min<uint64_t>(span.end, bytes.size()), kSearchedPiece);
    pointers.erase(pointers.lower_bound(first), pointers.lower_bound(end));

    // Within a piece, the first of a run of pointers into one allocation stands for the rest.
    const Allocation* latest = nullptr;
    for (uint64_t offset = first; offset < end && offset + 8 <= bytes.size(); offset += 8) {
      if (offset % kSearchedPiece == 0) latest = nullptr;
      const uint64_t word = loadBits(&bytes[offset], 8);
      const Allocation* target = memory_.mayBeNear(word) ? memory_.near(word) : nullptr;
      if (target != nullptr && std::exchange(latest, target) != target) pointers.emplace(offset, word);
    }
    return pointers;
  }

  Allocations& memory_;
  Child& child_;
  std::set<uint32_t> seen_;
  std::map<std::string, uint32_t> uses_;
};

/// The first addresses of a few neighbouring threads at one site.
struct Samples {
  uint32_t site = kNone;
  std::set<Scalar> types;
  std::vector<uint64_t> first, right, below;

  /// How many elements lie between one row and the next; 0 if the accesses do not say.
  [[nodiscard]] uint64_t rowLength(const Array& array) const {
    if (first.empty()) return 0;
    for (const uint64_t other :
         {below.empty() ? first[0] : below[0], right.empty() ? first[0] : right[0], first.back()}) {
      const uint64_t bytes = std::max(other, first[0]) - std::min(other, first[0]);
      const uint64_t elements = bytes / array.element.size;
      // Up to four are more likely the channels of a pixel.
      if (elements > 4 && elements < array.length() && array.bytes % bytes == 0) return elements;
    }
    return 0;
  }
};

}  // namespace

uint64_t bytesOf(const std::vector<ReachedBuffer>& reached) {
  uint64_t bytes = 0;
  for (const ReachedBuffer& buffer : reached) bytes += buffer.array.bytes;
  return bytes;
}

std::vector<ReachedBuffer> reachFrom(const Launch& launch, const std::vector<uint64_t>& variables, Allocations& memory,
                                     Child& child) {
  Reach reach(memory, child);
  for (const uint64_t variable : variables) reach.add(variable, "", nullptr, false);
  // Where two parameters point into one buffer, the one that points to its start names it.
  for (const bool atStart : {true, false}) {
    for (const Parameter& parameter : launch.program.parameters) {
      const uint64_t pointer = launch.argument(parameter).bits;
      const Allocation* allocation = parameter.type == Scalar::Pointer ? memory.near(pointer) : nullptr;
      if (allocation != nullptr && (!atStart || allocation->pointer() == pointer)) {
        reach.add(pointer, parameter.name, &parameter.pointee, false);
      }
    }
  }
  for (size_t offset = 0; offset + 8 <= launch.arguments.size(); offset += 8) {
    reach.add(loadBits(&launch.arguments[offset], 8), "buffer", nullptr, true);
  }
  reach.followPointers();
  return std::move(reach.reached);
}

std::map<uint32_t, Array> learnFromEvents(const LaunchRecord& record, const std::vector<ReachedBuffer>& reached) {
  const Launch& launch = record.launch;
  std::map<uint64_t, Samples> samples;
  for (const Event& event : record.log.events) {
    const Site& site = launch.program.sites[event.site];
    if (!site.isAccess()) continue;
    uint64_t latest = ~uint64_t{0};
    record.log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      const uint64_t address = words[kAddressColumn];
      const ThreadId id = event.threadOf(lane);
      const bool sampled = id.block == record.keptBlocks[0] && (id.thread < 2 || id.thread == launch.block.x);
      if (spaceOf(address) != Space::Global ||
          (std::exchange(latest, rangeOf(address)) == rangeOf(address) && !sampled)) {
        return;
      }
      Samples& seen = samples[arrayIndexOf(address)];
      seen.types.insert(site.type);
      if (!sampled || (seen.site != kNone && seen.site != event.site)) return;
      seen.site = event.site;
      std::vector<uint64_t>& addresses = id.thread == 0                ? seen.first
                                         : id.thread == launch.block.x ? seen.below
                                                                       : seen.right;
      if (addresses.size() < 2) addresses.push_back(address);
    });
  }

  std::map<uint32_t, Array> buffers;
  for (ReachedBuffer buffer : reached) {
    Array& array = buffer.array;
    const auto seen = samples.find(buffer.allocation->index);
    if (buffer.indirect && seen == samples.end()) array.hidden = true;
    if (seen != samples.end() && seen->second.types.size() == 1) {
      // A void* looks like a pointer to bytes.
      const Scalar used = likelyDeclaredAs(*seen->second.types.begin());
      const bool cast =
          array.element.size == 1 && isFloat(used) && buffer.allocation->kind != Allocation::Kind::Variable;
      if (!buffer.typed || cast) giveType(buffer, ElementType::of(used));
    }
    const bool flat = buffer.allocation->kind != Allocation::Kind::Variable && array.shape.size() == 1;
    if (seen != samples.end() && flat && launch.block.rank() == 2 && launch.grid.rank() <= 2) {
      if (const uint64_t columns = seen->second.rowLength(array)) array.shape = {array.length() / columns, columns};
    }
    buffers[buffer.allocation->index] = std::move(array);
  }
  return buffers;
}

}  // namespace warpwalk::runtime
