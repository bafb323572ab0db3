#include "replay/closeup/array_use.hpp"

#include <fmt/format.h>

#include <unordered_set>

namespace warpwalk::replay {
namespace {

std::string subscriptOf(Interval indices) {
  if (indices.size() == 1) return fmt::format("[{}]", indices.first);
  return fmt::format("[{}..{}]", indices.first, indices.last);
}

}  // namespace

std::vector<ArrayUse> usesOf(const Replay& replay, const BlockAccesses& accesses, ThreadRange threads) {
  std::vector<ArrayUse> uses;
  std::vector<std::unordered_set<int64_t>> cells;
  for (const Access& access : accesses.all()) {
    if (!threads.holds(access.thread)) continue;
    const size_t index =
        std::ranges::find(uses, access.range, [](const ArrayUse& use) { return use.key.range; }) - uses.begin();
    if (index == uses.size()) {
      uses.push_back({accesses.keyOf(access.range), replay.map().arrayInRange(access.range),
                      formAsUsed(replay, accesses, access.range)});
      cells.emplace_back();
    }

    ArrayUse& use = uses[index];
    use.reads = use.reads || access.kind != AccessKind::Write;
    use.writes = use.writes || access.kind != AccessKind::Read;
    if (!use.array->hasCell(access.cell)) {
      use.firstStray = use.firstStray.value_or(access.cell);
      continue;
    }

    const Spot spot = use.form.spotOf(access.cell);
    if (use.visits.empty() || use.visits.back().step != access.step) use.visits.push_back({access.step});
    use.visits.back().extent.add(spot);
    use.extent.add(spot);
    if (cells[index].insert(access.cell).second) ++use.cells;
  }
  return uses;
}

std::string usedPartText(const ArrayUse& use) {
  const Array& array = *use.array;
  if (use.cells == 0) return "only outside " + array.name;
  if (use.cells == array.cellCount()) return (array.length() > 1 ? "all of " : "") + array.name;

  const auto& [rows, columns] = use.extent;
  const auto fields = std::ssize(array.element.fields);
  std::string subscripts = subscriptOf({columns.first / fields, columns.last / fields});
  if (const int64_t depth = use.form.rowsPerSlice; depth != 0) {
    return fmt::format("parts of {}{}", array.name, subscriptOf({rows.first / depth, rows.last / depth}));
  }
  if (use.form.rows > 1) subscripts = subscriptOf(rows) + subscripts;

  const bool hasGaps = use.cells < static_cast<uint64_t>(rows.size() * columns.size());
  return fmt::format("{}{}{}", hasGaps ? "parts of " : "", array.name, subscripts);
}

}  // namespace warpwalk::replay
