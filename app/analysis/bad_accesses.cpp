#include "analysis/bad_accesses.hpp"

#include <fmt/format.h>

#include "trace/text.hpp"

namespace warpwalk::analysis {
namespace {

/// Where a program's own data begins. A null pointer with an index mostly stays below it.
constexpr uint64_t kLowestHostAddress = 0x400000;

}  // namespace

BadAccesses::Fault BadAccesses::classify(uint64_t address, const Site& site) const {
  const Array* array = map().arrayAt(address);
  if (array == nullptr) return Fault::NoArray;
  if (array->freed) return Fault::Freed;
  const int64_t offset = offsetOf(address);
  if ((array->offset + offset) % site.bytes != 0) return Fault::Misaligned;
  if (offset < 0) return Fault::BeforeStart;
  return static_cast<uint64_t>(offset) + site.bytes > array->bytes ? Fault::PastEnd : Fault::ReadOnly;
}

void BadAccesses::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (event.flagged == 0 || !siteOf(event).isAccess()) continue;
    for (const uint32_t lane : Lanes{event.flagged}) {
      const uint64_t address = batch.wordsOf(event, lane)[kAddressColumn];
      const Fault fault = classify(address, siteOf(event));
      groups_[{fault, fault == Fault::NoArray ? 0 : rangeOf(address)}].add(event, lane, address);
    }
  }
}

std::string BadAccesses::hintPastEnd(const Array& array) const {
  if (array.dynamic) {
    return fmt::format("The launch gives {} of shared memory. Its third argument counts bytes, not elements.",
                       counted(array.bytes, "byte"));
  }
  if (array.space == Space::Shared && launch().threadsPerBlock() > array.length()) {
    return fmt::format("A block has {} for {}: make the array larger or the block smaller.",
                       counted(launch().threadsPerBlock(), "thread"), counted(array.length(), "element"));
  }
  if (array.space == Space::Global && launch().threadCount() > array.length()) {
    return fmt::format("The launch has {} for {}: guard the access with an if, so that the spare threads skip it.",
                       counted(launch().threadCount(), "thread"), counted(array.length(), "element"));
  }
  return fmt::format("The index must stay below {}.", array.length());
}

Finding BadAccesses::describe(Fault fault, const Witnesses& witnesses) const {
  const Site& site = launch().program.sites[witnesses.site()];
  const std::string_view verb = site.kind == SiteKind::Load    ? "read"
                                : site.kind == SiteKind::Store ? "wrote"
                                                               : "did an atomic";
  const uint64_t address = witnesses.address();
  const Array* array = map().arrayAt(address);
  const auto report = [&](FindingKind kind, const std::string& where, std::string hint) {
    Finding finding = witnesses.finding(launch(), kind,
                                        fmt::format("{} {}. {}, at {}.", verb, where, witnesses.firstText(launch()),
                                                    map().nameAt(address, site.bytes)));
    finding.hint = std::move(hint);
    if (array != nullptr) finding.array = array->name;
    return finding;
  };
  switch (fault) {
    case Fault::Freed:
      return report(FindingKind::InvalidPointer, fmt::format("in {} after it was freed", array->name),
                    "Free a buffer only after the last launch that uses it.");
    case Fault::NoArray:
      if (isHostAddress(address) && address >= kLowestHostAddress) {
        return report(FindingKind::InvalidPointer, "through a pointer to host memory",
                      "A kernel cannot use memory from malloc, new or a host variable. Pass it a pointer from "
                      "cudaMalloc, and copy the data there with cudaMemcpy.");
      }
      return report(FindingKind::InvalidPointer, "through a pointer that points to no array",
                    "The pointer is null or was never set, or the index is wildly wrong.");
    case Fault::ReadOnly:
      return report(FindingKind::InvalidPointer, fmt::format("in {}, which does not allow that", array->name),
                    "Kernels cannot write constant memory, and atomics need global or shared memory.");
    case Fault::Misaligned:
      return report(FindingKind::Misaligned,
                    fmt::format("{0} bytes of {1} at byte {2}, which is no multiple of {0}", site.bytes, array->name,
                                offsetOf(address)),
                    "An access must start at a multiple of its own size: check the pointer's cast and offset.");
    case Fault::BeforeStart:
      return report(FindingKind::OutOfBounds, fmt::format("before the start of {} ({})", array->name, sizeText(*array)),
                    "The index is negative: guard the access with an if, so that the threads at the edge skip it.");
    case Fault::PastEnd: break;
  }
  return report(FindingKind::OutOfBounds, fmt::format("past the end of {} ({})", array->name, sizeText(*array)),
                hintPastEnd(*array));
}

void BadAccesses::finish(LaunchRecord& /*record*/, std::vector<Finding>& findings) {
  for (const auto& [key, witnesses] : groups_) findings.push_back(describe(key.first, witnesses));
}

}  // namespace warpwalk::analysis
