#include "cpu/ahead/tape_builder.hpp"

#include <algorithm>
#include <ranges>

#include "cpu/warp_state.hpp"

namespace warpwalk::cpu {
namespace {

// With these limits a tape takes at most about 50 MiB, and each core that plays it 4 MiB for constants.
constexpr size_t kMostSteps = size_t{1} << 20;
constexpr size_t kMostTableEntries = size_t{1} << 14;

std::string_view bytesOf(const Row& row) { return {reinterpret_cast<const char*>(&row), sizeof(row)}; }

}  // namespace

TapeBuilder::Value TapeBuilder::constant(const Row& row) {
  const size_t hash = std::hash<std::string_view>()(bytesOf(row));
  for (auto [entry, end] = constantsByHash_.equal_range(hash); entry != end; ++entry) {
    if (bytesOf(tape_.constants[constantOfValue_[entry->second]]) == bytesOf(row)) return entry->second;
  }

  const Value value = append(constantOfValue_, size32(tape_.constants));
  tape_.constants.push_back(row);
  constantsByHash_.emplace(hash, value);
  return value;
}

uint16_t TapeBuilder::maskOf(LaneMask lanes) {
  const auto [entry, isNew] = masks_.try_emplace(lanes, tape_.masks.size());
  if (isNew) tape_.masks.push_back({expandMask(lanes), lanes});
  return entry->second;
}

void TapeBuilder::add(Tape::Step step, LaneMask lanes) {
  step.mask = maskOf(lanes);
  tape_.steps.push_back(step);
}

TapeBuilder::Value TapeBuilder::addWithResult(Tape::Step step, LaneMask lanes) {
  step.result = append(constantOfValue_, kNone);
  add(step, lanes);
  return step.result;
}

TapeBuilder::Value TapeBuilder::addUnlessRepeated(Tape::Step step, LaneMask lanes, uint64_t place) {
  const auto [entry, isNew] = latestSteps_.try_emplace(place);
  if (!isNew) {
    const Tape::Step& latest = tape_.steps[entry->second];
    const bool doesTheSame =
        latest.action == step.action && latest.handler == step.handler && latest.detail == step.detail;
    if (doesTheSame && latest.inputs == step.inputs && tape_.masks[latest.mask].lanes == lanes) return latest.result;
  }

  entry->second = size32(tape_.steps);
  if (step.action != Tape::Action::Guard) return addWithResult(step, lanes);
  add(step, lanes);
  return kNone;
}

uint32_t TapeBuilder::addSharedAccess(const Tape::SharedAccess& access) {
  const auto [entry, isNew] =
      sharedAccesses_.try_emplace({access.operation, access.offsets}, tape_.sharedAccesses.size());
  if (isNew) tape_.sharedAccesses.push_back(access);
  return entry->second;
}

void TapeBuilder::addSynchronisation(const EventLog& log, const Event& event) {
  add({.action = Tape::Action::Synchronise, .detail = size32(tape_.synchronisations.events)}, event.lanes);
  tape_.synchronisations.addCopy(log, event);
}

bool TapeBuilder::isFull() const {
  return tape_.steps.size() > kMostSteps ||
         std::max({tape_.constants.size(), tape_.masks.size(), tape_.sharedAccesses.size()}) > kMostTableEntries;
}

Tape TapeBuilder::finish(const std::function<bool(uint64_t)>& isOrdered) && {
  dropUnneededSteps(isOrdered);
  assignRows();
  return std::move(tape_);
}

void TapeBuilder::dropUnneededSteps(const std::function<bool(uint64_t)>& isOrdered) {
  std::vector<Tape::Step>& steps = tape_.steps;
  size_t firstOrdered = steps.size();
  size_t lastOrdered = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].action != Tape::Action::AccessBuffer || !isOrdered(tape_.bufferAccesses[steps[i].detail].base)) {
      continue;
    }
    firstOrdered = std::min(firstOrdered, i);
    lastOrdered = i;
  }

  // Going backwards, move each step that is needed to the end.
  std::vector<bool> isRead(constantOfValue_.size());
  size_t firstKept = steps.size();
  for (size_t i = steps.size(); i-- > 0;) {
    const Tape::Step step = steps[i];
    if (step.action == Tape::Action::Synchronise && (i < firstOrdered || i > lastOrdered)) continue;
    if (step.result != kNone && !isRead[step.result]) continue;

    for (const Value input : step.inputs) {
      if (input != kNone) isRead[input] = true;
    }
    steps[--firstKept] = step;
  }
  steps.erase(steps.begin(), steps.begin() + static_cast<ptrdiff_t>(firstKept));
}

void TapeBuilder::assignRows() {
  std::vector<uint32_t> rowOfValue(constantOfValue_.size(), kNone);
  for (Value value = 0; value < rowOfValue.size(); ++value) {
    if (value < Tape::kBlockIndexRows) rowOfValue[value] = value;
    if (constantOfValue_[value] != kNone) rowOfValue[value] = Tape::kBlockIndexRows + constantOfValue_[value];
  }
  tape_.rowCount = Tape::kBlockIndexRows + size32(tape_.constants);

  // Going backwards, a value takes a row at its last read, and gives it up at its write.
  std::vector<uint32_t> freeRows;
  for (Tape::Step& step : tape_.steps | std::views::reverse) {
    if (step.result != kNone) {
      step.result = rowOfValue[step.result];
      freeRows.push_back(step.result);
    }
    for (uint32_t& input : step.inputs) {
      if (input == kNone) continue;
      if (rowOfValue[input] == kNone) {
        if (freeRows.empty()) freeRows.push_back(tape_.rowCount++);
        rowOfValue[input] = freeRows.back();
        freeRows.pop_back();
      }
      input = rowOfValue[input];
    }
  }
}

}  // namespace warpwalk::cpu
