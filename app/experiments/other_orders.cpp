#include "experiments/other_orders.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/memory.hpp"

namespace warpwalk::experiments {
namespace {

using Order = Schedule::Order;
constexpr auto kOrders = std::to_array<Schedule>(
    {{Order::Forward}, {Order::Reverse}, {Order::Random, 1}, {Order::Random, 2}, {Order::Random, 3}});
constexpr size_t kMostOrderRows = 300;

/// What is compared of one run.
struct Results {
  std::vector<std::string> printed;
  std::optional<Total> total;
  std::map<std::string, std::pair<Array, Contents>> buffers;  ///< By name.
  std::optional<bool> right;
};

Results resultsOf(const Recording& recording, uint32_t launch) {
  Results results;
  if (recording.total() != nullptr) results.total = *recording.total();
  if (recording.isProgram()) {
    results.printed = linesOf(recording.program().standardOutput);
    results.printed.push_back(endText(recording.program()));
  } else {
    launch = size32(recording.launches) - 1;
  }
  if (recording.hasSerialVersion()) {
    results.right = !recording.has(FindingKind::WrongResult) && !recording.has(FindingKind::UnwrittenOutput);
  }
  if (launch >= recording.launches.size() || !recording.launches[launch].isKept()) return results;
  const std::vector<Array>& buffers = recording.buffersOf(launch);
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].hidden || buffers[i].freed) continue;
    results.buffers[buffers[i].name] = {buffers[i], recording.after(launch, i)};
  }
  return results;
}

/// Leaves in each value only the words that differ, and puts the others into the label.
void shortenToDifference(OrderTable::Row& row) {
  const std::string whole = row.values[0];
  size_t head = whole.size();
  for (const std::string& line : row.values) {
    head = std::min<size_t>(head, std::ranges::mismatch(whole, line).in1 - whole.begin());
  }
  while (head > 0 && whole[head - 1] != ' ') --head;
  size_t tail = whole.size();
  for (const std::string& line : row.values) {
    const auto same = std::mismatch(whole.rbegin(), whole.rend(), line.rbegin(), line.rend()).first - whole.rbegin();
    tail = std::min({tail, static_cast<size_t>(same), line.size() - head});
  }
  while (tail > 0 && whole[whole.size() - tail] != ' ') --tail;
  row.label = whole.substr(0, head) + "…" + whole.substr(whole.size() - tail);
  for (std::string& line : row.values) line = line.substr(head, line.size() - head - tail);
}

/// What the serial version leaves in the buffer with this name. Null if there is no serial version, or it leaves
/// nothing.
const Contents* expectedIn(const Recording& recording, const std::string& name) {
  if (recording.isProgram()) return nullptr;
  const std::vector<Array>& buffers = recording.kernels().buffers;
  const std::optional<Contents>& expected =
      recording.roleOf(std::ranges::find(buffers, name, &Array::name) - buffers.begin()).expected;
  return expected ? &*expected : nullptr;
}

class TableBuilder {
 public:
  /// `control` is a second run in the first CPU order, which is column `first`. A GPU's column before it makes no row,
  /// since a GPU also rounds some functions in its own way.
  TableBuilder(OrderTable& table, const std::vector<Results>& runs, const Results& control, size_t first)
      : table_(table), runs_(runs), control_(control), first_(first), outcomeOf_(runs.size()) {}

  void addPrinted() {
    size_t count = 0;
    for (const Results& run : runs_) count = std::max(count, run.printed.size());
    for (size_t line = 0; line < count; ++line) {
      const auto textOf = [&](const Results& run) { return line < run.printed.size() ? run.printed[line] : ""; };
      OrderTable::Row* row = add(textOf);
      if (row == nullptr) continue;
      row->printed = true;
      shortenToDifference(*row);
    }
  }

  void addTotal(const Recording& shown) {
    const Total* total = shown.total();
    if (total == nullptr) return;
    OrderTable::Row* row = add([](const Results& run) { return run.total ? textOf(run.total->value) : ""; });
    if (row == nullptr) return;
    row->label = fmt::format("{} of {}", total->combine, shown.kernels().buffers[total->buffer].name);
    row->expected = total->expected.text();
  }

  void addBuffer(const Array& array, const Contents* expected) {
    const auto contentsOf = [&](const Results& run) {
      const auto found = run.buffers.find(array.name);
      return found != run.buffers.end() && found->second.first.bytes == array.bytes ? &found->second.second : nullptr;
    };
    std::vector<const Contents*> all;
    std::ranges::transform(runs_, std::back_inserter(all), contentsOf);
    if (contentsOf(control_) == nullptr || std::ranges::count(all, nullptr) != 0) return;
    for (uint64_t cell = 0; cell < array.cellCount(); ++cell) {
      const auto bitsOf = [&](const Contents* contents) {
        const std::optional<Value> value = contents->cell(array, cell);
        return value ? std::optional(value->bits) : std::nullopt;
      };
      if (std::all_of(all.begin() + first_, all.end(),
                      [&](const Contents* each) { return bitsOf(each) == bitsOf(all.back()); })) {
        continue;
      }
      OrderTable::Row* row = add([&](const Results& run) { return textOf(contentsOf(run)->cell(array, cell)); });
      if (row == nullptr) continue;
      row->label = cellName(array, cell);
      if (expected != nullptr) row->expected = textOf(expected->cell(array, cell));
    }
  }

 private:
  static std::string textOf(const std::optional<Value>& value) { return value ? value->text() : "?"; }

  /// Null unless it became a row.
  OrderTable::Row* add(const std::function<std::string(const Results&)>& valueOf) {
    std::vector<std::string> values;
    std::ranges::transform(runs_, std::back_inserter(values), valueOf);
    if (std::all_of(values.begin() + first_, values.end(), [&](const auto& each) { return each == values.back(); })) {
      return nullptr;
    }
    if (valueOf(control_) != values[first_]) {
      ++table_.unsteady;
      return nullptr;
    }
    std::map<std::pair<uint32_t, std::string_view>, uint32_t> outcomes;
    for (size_t i = first_; i < values.size(); ++i) {
      outcomeOf_[i] = outcomes.try_emplace({outcomeOf_[i], values[i]}, size32(outcomes)).first->second;
    }
    table_.outcomes = size32(outcomes);
    if (table_.differing++ >= kMostOrderRows) return nullptr;
    return &table_.rows.emplace_back(OrderTable::Row{.values = std::move(values)});
  }

  OrderTable& table_;
  const std::vector<Results>& runs_;
  const Results& control_;
  size_t first_;
  std::vector<uint32_t> outcomeOf_;  ///< By column: those that have agreed so far have the same number.
};

}  // namespace

OrderTable tryOtherOrders(protocol::Request request, const Recording& shown, uint32_t launch, const RunRequest& run) {
  if (shown.isProgram() && request.focus.launch != launch) request.focus = {launch};
  const auto resultsIn = [&](Schedule schedule) {
    const std::optional<Recording> recording = run(protocol::inOrder(request, schedule));
    if (!recording) fail("the run was stopped");
    return resultsOf(*recording, launch);
  };
  OrderTable table;
  std::vector<Results> runs;
  if (shown.device == DeviceKind::Gpu) {
    runs.push_back(resultsOf(shown, launch));
    table.columns.push_back({"this GPU", std::nullopt, runs.back().right});
  }
  const size_t first = runs.size();
  std::vector<Schedule> schedules(kOrders.begin(), kOrders.end());
  if (shown.schedule && std::ranges::count(schedules, *shown.schedule) == 0) schedules.back() = *shown.schedule;
  for (const Schedule schedule : schedules) {
    runs.push_back(resultsIn(schedule));
    table.columns.push_back({schedule.text(), schedule, runs.back().right});
  }
  const Results control = shown.isProgram() ? resultsIn(schedules[0]) : runs[first];

  TableBuilder builder(table, runs, control, first);
  builder.addPrinted();
  builder.addTotal(shown);
  for (const auto& [name, buffer] : control.buffers) {
    builder.addBuffer(buffer.first, expectedIn(shown, name));
  }
  return table;
}

}  // namespace warpwalk::experiments
