#include <fmt/format.h>

#include <map>

#include "analysis/checks/bounds_hints.hpp"
#include "analysis/checks/host_pointer.hpp"
#include "analysis/observer_list.hpp"
#include "analysis/witnesses.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// Why the device skipped an access.
enum class AccessFault : uint8_t { NoArray, Freed, ReadOnly, Misaligned, BeforeStart, PastEnd };

/// Explains the accesses that the device skipped, with one finding for each array and each kind of fault. Arrays that
/// the same threads miss at the same index share a finding.
class BadAccessCheck final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& /*digest*/) override {}  // The block made no invalid access.
  void report(std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return hasFirstWitnessIn(witnesses_, block); }

 private:
  /// The threads that have one kind of fault in one array.
  struct Group {
    AccessFault fault;
    const Witnesses* witnesses;
    bool merged = false;  ///< An earlier group's finding covers this one.
  };

  struct Explanation {
    FindingKind kind;
    std::string where;  ///< The words that follow "24 threads read ".
    std::string hint;
  };

  [[nodiscard]] AccessFault classify(uint64_t address, const Site& site) const;
  /// Returns the index of the element that the first witness accessed, or 0 if the address is in no array.
  [[nodiscard]] int64_t elementOf(const Witnesses& witnesses) const;
  [[nodiscard]] std::string_view pastVerbOf(const Witnesses& witnesses) const;
  [[nodiscard]] Explanation explain(const Group& group, const SourceContext& source) const;
  [[nodiscard]] Finding describe(const Group& group) const;
  [[nodiscard]] bool haveSameCause(const Group& a, const Group& b) const;
  void addOtherArray(Finding& finding, const Witnesses& witnesses) const;

  std::map<std::pair<AccessFault, uint64_t>, Witnesses> witnesses_;  ///< By the fault and the array's range.
};

AccessFault BadAccessCheck::classify(uint64_t address, const Site& site) const {
  const Array* array = map().arrayAt(address);
  if (array == nullptr) return AccessFault::NoArray;
  if (array->freed) return AccessFault::Freed;

  const int64_t offset = offsetOf(address);
  if ((array->offset + offset) % site.bytes != 0) return AccessFault::Misaligned;
  if (offset < 0) return AccessFault::BeforeStart;
  return static_cast<uint64_t>(offset) + site.bytes > array->bytes ? AccessFault::PastEnd : AccessFault::ReadOnly;
}

void BadAccessCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (event.flagged == 0 || !siteOf(event).isAccess()) continue;
    for (const uint32_t lane : Lanes{event.flagged}) {
      const uint64_t address = batch.wordsOf(event, lane)[kAddressColumn];
      const AccessFault fault = classify(address, siteOf(event));
      const uint64_t range = fault == AccessFault::NoArray ? 0 : rangeOf(address);
      witnesses_[{fault, range}].add(event, lane, address);
    }
  }
}

int64_t BadAccessCheck::elementOf(const Witnesses& witnesses) const {
  const Array* array = map().arrayAt(witnesses.address());
  return array != nullptr ? array->elementAt(offsetOf(witnesses.address())) : 0;
}

std::string_view BadAccessCheck::pastVerbOf(const Witnesses& witnesses) const {
  const Site& site = siteAt(witnesses.site());
  const bool otherLinesDiffer = std::ranges::any_of(witnesses.sites(), [&](uint32_t other) {
    return siteAt(other).kind != site.kind && siteAt(other).line != site.line;
  });
  if (otherLinesDiffer) return "read or wrote";
  if (site.kind == SiteKind::Load) return "read";
  return site.kind == SiteKind::Store ? "wrote" : "updated";
}

BadAccessCheck::Explanation BadAccessCheck::explain(const Group& group, const SourceContext& source) const {
  const uint64_t address = group.witnesses->address();
  const Array* array = map().arrayAt(address);
  switch (group.fault) {
    case AccessFault::Freed:
      return {FindingKind::InvalidPointer, fmt::format("{} after it was freed", array->name),
              "Free a buffer only after the last launch that uses it."};
    case AccessFault::NoArray:
      if (isHostPointer(address)) {
        return {FindingKind::InvalidPointer, "through a pointer to host memory",
                "A kernel cannot use memory from malloc, new or a host variable. Pass it a pointer from "
                "cudaMalloc, and copy the data there with cudaMemcpy."};
      }
      return {FindingKind::InvalidPointer, "through a pointer that points to no array",
              "The pointer is null or was never set, or the index is wildly wrong."};
    case AccessFault::ReadOnly:
      return {FindingKind::InvalidPointer, fmt::format("{}, which does not allow that", array->name),
              "Kernels cannot write constant memory, and atomics need global or shared memory."};
    case AccessFault::Misaligned:
      return {FindingKind::Misaligned,
              fmt::format("{0} bytes of {1} at byte {2}, which is not a multiple of {0}",
                          siteAt(group.witnesses->site()).bytes, array->name, offsetOf(address)),
              "An access must start at a multiple of its own size: check the pointer's cast and offset."};
    case AccessFault::BeforeStart:
    case AccessFault::PastEnd: break;
  }

  const std::string_view side = group.fault == AccessFault::BeforeStart ? "before the start" : "past the end";
  const std::string& type = array->element.name;
  const std::string length = counted(array->length(), array->element.isScalar() ? type : type + " element");
  return {FindingKind::OutOfBounds, fmt::format("{} of {} ({}{})", side, array->name, length, pitchText(*array)),
          outOfBoundsHint(launch(), *array, elementOf(*group.witnesses), source)};
}

Finding BadAccessCheck::describe(const Group& group) const {
  const Witnesses& witnesses = *group.witnesses;
  const SourceContext source = witnessLog().sourceContextOf(witnesses.first());
  Explanation explanation = explain(group, source);

  // "at x[1000]" would add nothing to "where i = 1000".
  const bool variableIsTheIndex = source.variables.size() == 1 && source.variables[0].name == source.index &&
                                  source.variables[0].value.integer() == elementOf(witnesses);
  const std::string element =
      variableIsTheIndex ? "" : ", at " + map().nameAt(witnesses.address(), siteAt(witnesses.site()).bytes);

  Finding finding = witnesses.finding(launch(), explanation.kind,
                                      fmt::format("{} {}. {}{}{}.", pastVerbOf(witnesses), explanation.where,
                                                  witnesses.firstText(launch()), element, source.whereText()));
  finding.remarks = {remarkOnAccess(launch(), map(), witnesses.first())};
  finding.hint = std::move(explanation.hint);
  if (const Array* array = map().arrayAt(witnesses.address())) finding.array = array->name;
  return finding;
}

/// One missing guard sends the same threads to the same index outside several arrays.
bool BadAccessCheck::haveSameCause(const Group& a, const Group& b) const {
  const bool outOfBounds = a.fault == AccessFault::BeforeStart || a.fault == AccessFault::PastEnd;
  return outOfBounds && a.fault == b.fault && a.witnesses->hasSameThreadsAs(*b.witnesses) &&
         elementOf(*a.witnesses) == elementOf(*b.witnesses);
}

void BadAccessCheck::addOtherArray(Finding& finding, const Witnesses& witnesses) const {
  finding.otherArrays.push_back(map().arrayAt(witnesses.address())->name);

  const SourceLine line = siteAt(witnesses.site()).line;
  if (line.file != siteAt(finding.site).line.file) return;
  finding.remarks.push_back(remarkOnAccess(launch(), map(), witnesses.first()));
  finding.addLine(line.line);
}

void BadAccessCheck::report(std::vector<Finding>& findings) {
  std::vector<Group> groups;
  groups.reserve(witnesses_.size());
  for (const auto& [key, witnesses] : witnesses_) groups.push_back({key.first, &witnesses});
  std::ranges::sort(groups, {}, [](const Group& group) { return group.witnesses->site(); });

  for (auto group = groups.begin(); group != groups.end(); ++group) {
    if (group->merged) continue;

    Finding finding = describe(*group);
    for (auto later = group + 1; later != groups.end(); ++later) {
      if (later->merged || !haveSameCause(*group, *later)) continue;
      later->merged = true;
      addOtherArray(finding, *later->witnesses);
    }
    if (!finding.otherArrays.empty()) {
      finding.text += fmt::format(" The same happens with {}.", listed(finding.otherArrays));
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

std::unique_ptr<Observer> makeBadAccessCheck(const ObserverContext& context) {
  return std::make_unique<BadAccessCheck>(context);
}

}  // namespace warpwalk::analysis
