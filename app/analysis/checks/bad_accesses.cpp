#include "analysis/checks/bad_accesses.hpp"

#include <fmt/format.h>

#include "analysis/checks/bounds_cures.hpp"
#include "base/text.hpp"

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

Remark BadAccesses::remarkOn(const ThreadAtSite& deed) const {
  const Site& site = launch().program.sites[deed.site];
  const Array* array = map().arrayAt(deed.address);
  return {site.line.line, array != nullptr ? array->name : "",
          fmt::format("{} {} {}", launch().nameOf(deed.thread), verbOf(site), map().nameAt(deed.address, site.bytes)),
          site.kind == SiteKind::Store};
}

Finding BadAccesses::describe(Fault fault, const Witnesses& witnesses) const {
  const Site& site = launch().program.sites[witnesses.site()];
  const bool mixed = std::ranges::any_of(witnesses.sites(), [&](uint32_t other) {
    return launch().program.sites[other].kind != site.kind && launch().program.sites[other].line != site.line;
  });
  const std::string_view verb = mixed                          ? "read or wrote"
                                : site.kind == SiteKind::Load  ? "read"
                                : site.kind == SiteKind::Store ? "wrote"
                                                               : "updated";
  const uint64_t address = witnesses.address();
  const Array* array = map().arrayAt(address);
  const Circumstances witness = log_.circumstancesOf(witnesses.first());
  const int64_t element = array != nullptr ? array->elementAt(offsetOf(address)) : 0;
  const bool isTheIndex = witness.names.size() == 1 && witness.names[0].name == witness.index &&
                          witness.names[0].value.integer() == element;
  const auto report = [&](FindingKind kind, const std::string& where, std::string hint) {
    Finding finding = witnesses.finding(
        launch(), kind,
        fmt::format("{} {}. {}{}{}.", verb, where, witnesses.firstText(launch()),
                    isTheIndex ? "" : ", at " + map().nameAt(address, site.bytes), witness.whereText()));
    finding.remarks = {remarkOn(witnesses.first())};
    finding.hint = std::move(hint);
    if (array != nullptr) finding.array = array->name;
    return finding;
  };
  switch (fault) {
    case Fault::Freed:
      return report(FindingKind::InvalidPointer, fmt::format("{} after it was freed", array->name),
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
      return report(FindingKind::InvalidPointer, fmt::format("{}, which does not allow that", array->name),
                    "Kernels cannot write constant memory, and atomics need global or shared memory.");
    case Fault::Misaligned:
      return report(FindingKind::Misaligned,
                    fmt::format("{0} bytes of {1} at byte {2}, which is no multiple of {0}", site.bytes, array->name,
                                offsetOf(address)),
                    "An access must start at a multiple of its own size: check the pointer's cast and offset.");
    case Fault::BeforeStart:
      return report(FindingKind::OutOfBounds, fmt::format("before the start of {} ({})", array->name, sizeText(*array)),
                    cureForBounds(launch(), *array, element, witness));
    case Fault::PastEnd: break;
  }
  return report(FindingKind::OutOfBounds, fmt::format("past the end of {} ({})", array->name, sizeText(*array)),
                cureForBounds(launch(), *array, element, witness));
}

void BadAccesses::finish(LaunchRecord& /*record*/, std::vector<Finding>& findings) {
  std::vector<std::pair<Fault, const Witnesses*>> causes;
  causes.reserve(groups_.size());
  for (const auto& [key, witnesses] : groups_) causes.emplace_back(key.first, &witnesses);
  std::ranges::sort(causes, {}, [](const auto& cause) { return cause.second->site(); });
  const auto elementOf = [this](const Witnesses& each) {
    return map().arrayAt(each.address())->elementAt(offsetOf(each.address()));
  };
  for (auto cause = causes.begin(); cause != causes.end(); ++cause) {
    const auto [fault, witnesses] = *cause;
    if (witnesses == nullptr) continue;
    Finding& finding = findings.emplace_back(describe(fault, *witnesses));
    // One missing guard sends the same threads to the same index outside several arrays.
    for (auto other = cause + 1; other != causes.end() && finding.kind == FindingKind::OutOfBounds; ++other) {
      const Witnesses* theirs = other->second;
      if (theirs == nullptr || other->first != fault || !theirs->areTheSameAs(*witnesses) ||
          elementOf(*theirs) != elementOf(*witnesses)) {
        continue;
      }
      other->second = nullptr;
      finding.otherArrays.push_back(map().arrayAt(theirs->address())->name);
      if (launch().program.sites[theirs->site()].line.file != launch().program.sites[finding.site].line.file) continue;
      finding.addLine(finding.remarks.emplace_back(remarkOn(theirs->first())).line);
    }
    if (!finding.otherArrays.empty()) {
      finding.text += fmt::format(" The same happens with {}.", listed(finding.otherArrays));
    }
  }
}

}  // namespace warpwalk::analysis
