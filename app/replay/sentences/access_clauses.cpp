// The clauses for steps that move values: accesses and shuffles.
#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/sentences/arithmetic_words.hpp"
#include "replay/sentences/clauses.hpp"

namespace warpwalk::replay {
namespace {

/// The same access in a loop's previous pass is looked for at most this many steps back.
constexpr uint32_t kMostStepsPerPass = 100;
/// A step with more accesses for each thread is told without their pattern.
constexpr size_t kMostStudiedSites = 32;

std::string_view verbOfAccess(SiteKind kind) {
  switch (kind) {
    case SiteKind::Load: return "read";
    case SiteKind::Store: return "write";
    default: return "update";
  }
}

/// Names some elements of the array in an address range, as "in[8..15]", "in[5]" or "6 elements of in".
std::string elementsText(const Replay& replay, uint64_t range, std::vector<int64_t> elements) {
  const Array* array = replay.map().arrayInRange(range);
  if (array == nullptr) return "memory that is in no array";

  if (!std::ranges::is_sorted(elements)) std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
  const int64_t first = elements.front();
  const int64_t last = elements.back();

  if (first == last) {
    const uint64_t base = (range + kFirstRange) << kRangeBits;
    return replay.map().nameAt(base + first * array->element.size, array->element.size);
  }
  const bool flat = array->space == Space::Global || array->shape.size() < 2;
  if (flat && last - first + 1 == std::ssize(elements)) return fmt::format("{}[{}..{}]", array->name, first, last);
  return fmt::format("{} of {}", counted(elements.size(), "element"), array->name);
}

/// Lists all that the threads touch between them, for a step that has bad accesses or no pattern.
std::string footprintClause(const StepStudy& study) {
  // Addresses that are in no array are under kNone.
  const Replay& replay = study.replay;
  std::map<uint64_t, std::vector<int64_t>> elementsByRange;
  study.cast.forEachEvent(study.step, kNone, [&](size_t, const Event& event, const uint64_t* words) {
    const uint64_t address = words[kAddressColumn];
    const Array* array = replay.map().arrayAt(address);
    std::vector<int64_t>& touched = elementsByRange[array != nullptr ? rangeOf(address) : kNone];
    if (array == nullptr) return;
    for (uint32_t byte = 0; byte < replay.program().sites[event.site].bytes; byte += array->element.size) {
      touched.push_back(array->elementAt(offsetOf(address) + byte));
    }
  });

  // What all the blocks touch together must not be said of each.
  std::vector<std::string> parts;
  for (auto& [range, touched] : elementsByRange) {
    const Array* array = replay.map().arrayInRange(range);
    const bool namesOnlyArray = array != nullptr && study.cast.scope() == Cast::Scope::EachBlock;
    parts.push_back(namesOnlyArray ? array->name : elementsText(replay, range, touched));
  }
  return fmt::format("{} {}", study.cast.together(verbOfAccess(study.site.kind)), listed(parts));
}

/// Says how far the threads have moved since the loop's previous pass, if all have moved forward alike.
std::string strideWords(const StepStudy& study, uint32_t site, const Reach& reach) {
  const std::vector<Step>& steps = study.replay.timeline().steps();
  const Step& now = steps[study.step];
  uint32_t before = study.step - 1;
  while (before > 0 && study.step - before < kMostStepsPerPass && steps[before].site != now.site) --before;
  if (reach.isShared() || steps[before].site != now.site || steps[before].pass + 1 != now.pass) return "";

  const std::optional<Reach> earlier = Reach::of(study.replay, study.cast, before, site);
  const int64_t stride = earlier ? reach.distanceFrom(*earlier).value_or(0) : 0;
  if (stride <= 0) return "";

  const Launch& launch = study.replay.launch();
  const bool isGridWidth = stride > 1 && static_cast<uint64_t>(stride) == uint64_t{launch.grid.x} * launch.block.x &&
                           launch.program.uses(Builtin::GridDimX);
  return fmt::format(", {} further on than before{}", grouped(stride), isGridWidth ? " (blockDim.x × gridDim.x)" : "");
}

/// Returns the value in a column of the logged words, if it is the same for all the threads.
std::optional<std::string> commonValue(const StepStudy& study, const Reach& reach, uint32_t column) {
  if (!reach.isOfWholeCells()) return std::nullopt;
  std::optional<Value> common;
  bool isSame = true;
  study.cast.forEachEvent(study.step, kNone, [&](size_t, const Event& event, const uint64_t* words) {
    if (!common) common = valueOfAccess(study.replay.program(), study.replay.map(), event, words, column);
    isSame = isSame && lowBytes(words[column], reach.bytes) == lowBytes(common->bits, reach.bytes);
  });
  return isSame && common->type != Scalar::Pointer ? std::optional(common->text()) : std::nullopt;
}

/// Says that the threads read or write their cells, and nothing of the values.
std::string touchClause(const StepStudy& study, const std::vector<Reach>& reaches) {
  const std::string_view verb = verbOfAccess(study.site.kind);
  const Reach& first = reaches[0];
  const bool isOneCell = reaches.size() == 1 && first.isOneElement() && first.isOfWholeCells();
  if (isOneCell && !study.cast.isOneThread()) {
    return fmt::format("{} the same cell, {}", study.cast.together(verb), study.places.wordsFor(first));
  }
  return fmt::format("{} {}{}", study.cast.each(verb), first.isRead ? "" : "to ", study.places.wordsFor(reaches));
}

/// Returns ", to work out x" for a step that assigns variables from what it has fetched, or else nothing.
std::string purposeWords(const StepStudy& study) {
  std::vector<std::string> names;
  for (const ThreadTrace::Assignment& assignment : study.assignments()) {
    if (assignment.line == study.site.line) names.push_back(study.variableOf(assignment).name);
  }
  return names.empty() ? "" : ", to work out " + listed(names);
}

std::string atomicClause(const StepStudy& study, const Reach& reach) {
  const std::string cells = study.places.wordsFor(reach);
  const std::string_view turns = study.cast.threads().size() > 1 ? ". Only one thread at a time changes a cell" : "";
  if (study.site.text != "add") {
    return fmt::format("{} {}, with an atomic {}{}", study.cast.each("update"), cells, study.site.text, turns);
  }
  return fmt::format("{} {} to {}, atomically{}", study.cast.each("add"),
                     commonValue(study, reach, kAtomicOperandColumn).value_or("a value"), cells, turns);
}

std::string storeClause(const StepStudy& study, uint32_t site, const Reach& target) {
  if (const std::optional<std::string> clause = storedValueClause(study, site, target)) return *clause;
  if (const std::optional<std::string> value = commonValue(study, target, kValueColumn)) {
    return fmt::format("{} {} to {}", study.cast.each("write"), *value, study.places.wordsFor(target));
  }
  return touchClause(study, {target}) + (target.isShared() ? ", in shared memory" : "");
}

}  // namespace

std::string accessClause(const StepStudy& study) {
  const std::vector<uint32_t> sites = study.sitesAt(study.step);
  if (sites.size() > kMostStudiedSites) return footprintClause(study);
  std::vector<Reach> reaches;
  for (const uint32_t site : sites) {
    std::optional<Reach> reach = study.reachAt(site);
    if (!reach) return footprintClause(study);
    reaches.push_back(std::move(*reach));
  }

  if (study.site.kind == SiteKind::Atomic) return atomicClause(study, reaches[0]);
  const std::string stride = sites.size() == 1 ? strideWords(study, sites[0], reaches[0]) : "";
  if (study.site.kind == SiteKind::Store) {
    if (sites.size() > 1) return touchClause(study, reaches);
    const std::string clause = storeClause(study, sites[0], reaches[0]);
    return clause + (clause.ends_with(study.places.wordsFor(reaches[0])) ? stride : "");
  }

  const std::optional<std::string> clause = assignedValueClause(study);
  if (!clause) return touchClause(study, reaches) + stride + purposeWords(study);
  return *clause + (stride.empty() ? "" : ". That cell is" + stride.substr(1));
}

std::string badAccessRemark(const StepStudy& study) {
  if (!study.site.isAccess()) return "";
  uint64_t bad = 0;
  study.cast.forEachEvent(study.step, kNone, [&](size_t index, const Event& event, const uint64_t*) {
    if (hasLane(event.flagged, study.cast.threads()[index].thread % kWarpSize)) ++bad;
  });
  if (bad == 0) return "";

  const std::string_view scope = study.cast.scope() == Cast::Scope::EachBlock ? "In those blocks together, " : "";
  return fmt::format(" {}{} of these accesses {} bad, and skipped.", scope, grouped(bad), bad == 1 ? "is" : "are");
}

std::string shuffleClause(const StepStudy& study) {
  const Shuffled shuffled = shuffledAt(study, study.step);
  const std::string plain = fmt::format("{} {}", study.cast.each("take"), shuffled.words);
  return assignedValueClause(study).value_or(plain) + ", by a shuffle" +
         (shuffled.someHaveNoSource ? ". Where there is no such lane, a thread gets its own value" : "");
}

}  // namespace warpwalk::replay
