#include "replay/addressing.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "trace/device/console.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::replay {
namespace {

constexpr const char* kThreadForm = "a thread is BLOCK:THREAD, such as 1:3 or 1,0:3,2";

/// Parses coordinates within `extent`. For messages, `what` is the thing that they name and `whole` is what holds it.
uint32_t parseIndex(Dim3 extent, std::string_view text, std::string_view what, std::string_view whole) {
  const std::optional<Dim3> coordinates = parsePoint(text);
  if (!coordinates) throw Error(kThreadForm);
  if (!extent.contains(*coordinates)) {
    fail("there is no {} {}: the {} has {}, counted from 0", what, text, whole, extentText(extent));
  }
  return extent.indexOf(*coordinates);
}

/// Parses a block, which must be one whose events the recording has.
uint32_t parseKeptBlock(const Replay& replay, std::string_view text) {
  for (const Finding& finding : replay.recording().findings) {
    if (replay.record().refused && finding.launch == replay.launchIndex()) fail("no thread ran. {}", finding.message());
  }
  const uint32_t block = parseIndex(replay.launch().grid, text, "block", "grid");
  if (!replay.record().keeps(block)) {
    throw BlockNotKept(text, fmt::format("the recording does not have the events of block {}: it keeps {}", text,
                                         counted(replay.record().keptBlocks.size(), "block")));
  }
  return block;
}

/// Removes the subscripts from the front of `rest`, and returns the index of the element that they name.
uint64_t takeSubscripts(const Array& array, std::string_view& rest) {
  std::vector<uint64_t> subscripts;
  while (rest.starts_with('[')) {
    const size_t close = rest.find(']');
    const auto number = close == rest.npos ? std::nullopt : Value::parse(Scalar::U64, trim(rest.substr(1, close - 1)));
    if (!number) fail("an element is NAME[INDEX], such as {}[0]", array.name);
    subscripts.push_back(number->bits);
    rest.remove_prefix(close + 1);
  }

  // An array of one element needs no subscript, and an array of any shape can take a single, flat one.
  if (subscripts.empty() && array.length() == 1) return 0;
  const std::vector<uint64_t> shape = subscripts.size() == 1 ? std::vector{array.length()} : array.shape;
  if (subscripts.size() != shape.size()) fail("an element is NAME[INDEX], such as {}[0]", array.name);

  uint64_t element = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (subscripts[axis] >= shape[axis]) {
      fail("{} has no index {}: it has {}, counted from 0", array.name, subscripts[axis], shape[axis]);
    }
    element = element * shape[axis] + subscripts[axis];
  }
  if (element >= array.length()) fail("{} ends before that: it has {}", array.name, counted(array.length(), "element"));
  return element;
}

/// Whether `text` is `name`, or goes on from it with a subscript or a member.
bool beginsWithName(std::string_view text, std::string_view name) {
  if (!text.starts_with(name)) return false;
  return text.size() == name.size() || text[name.size()] == '[' || text[name.size()] == '.';
}

/// Parses what follows an array's name, such as "[4].position".
std::vector<CellId> parseCellsOf(const Array& array, ArrayKey key, std::string_view rest) {
  const uint64_t first = takeSubscripts(array, rest) * array.element.fields.size();
  std::vector<CellId> cells;
  for (uint64_t cell = first; cell < first + array.element.fields.size(); ++cell) {
    if (rest.empty() || beginsWithName(array.fieldOf(cell).name, rest)) {
      cells.push_back({key, static_cast<int64_t>(cell)});
    }
  }
  if (cells.empty()) fail("the elements of {} have no member {}", array.name, rest);
  return cells;
}

}  // namespace

ThreadId parseThread(const Replay& replay, std::string_view text) {
  const std::vector<std::string> parts = split(withoutBrackets(std::string(text)), ':');
  if (parts.size() != 2) throw Error(kThreadForm);
  return {parseKeptBlock(replay, parts[0]), parseIndex(replay.launch().block, parts[1], "thread", "block")};
}

bool namesThread(std::string_view text) { return text.find_first_of("(0123456789") == 0; }

std::string blockNamedBy(std::string_view thread, std::string_view element) {
  const size_t at = element.find('@');
  const std::string_view block = at != element.npos ? element.substr(at + 1) : thread.substr(0, thread.find(':'));
  return withoutBrackets(std::string(block));
}

std::string threadText(const Launch& launch, ThreadId thread) {
  return withoutBrackets(pointText(launch.grid, thread.block) + ":" + pointText(launch.block, thread.thread));
}

std::string blocksText(const Launch& launch, const std::vector<uint32_t>& blocks) {
  std::string text;
  for (const uint32_t block : blocks) {
    if (!text.empty()) text += Focus::kBetweenBlocks;
    text += withoutBrackets(pointText(launch.grid, block));
  }
  return text;
}

std::vector<ArrayKey> arraysOf(const Replay& replay, uint32_t block) {
  std::vector<ArrayKey> keys;
  const std::vector<Array>& buffers = replay.buffers();
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    if (!buffers[i].hidden) keys.push_back(ArrayKey::of(buffers[i].space, i));
  }
  if (replay.record().keptBlocks.empty()) return keys;
  for (uint32_t i = 0; i < replay.program().sharedArrays.size(); ++i) {
    keys.push_back(ArrayKey::of(Space::Shared, i, block));
  }
  return keys;
}

std::vector<CellId> parseElement(const Replay& replay, std::string_view text) {
  const size_t at = text.find('@');
  const uint32_t block = at != text.npos ? parseKeptBlock(replay, text.substr(at + 1)) : 0;
  const std::string_view element = trim(text.substr(0, at));

  std::vector<std::string> names;
  for (const ArrayKey key : arraysOf(replay, block)) {
    const Array& array = *replay.map().arrayInRange(key.range);
    if (beginsWithName(element, array.name)) return parseCellsOf(array, key, element.substr(array.name.size()));
    names.push_back(array.name);
  }
  fail("there is no array '{}'; there {} {}", element.substr(0, element.find('[')), names.size() > 1 ? "are" : "is",
       names.empty() ? "none" : listed(names));
}

std::string elementText(const Replay& replay, CellId cell) {
  std::string name = cellName(*replay.map().arrayInRange(cell.array.range), cell.cell);
  if (cell.array.block != kNone) name += "@" + withoutBrackets(pointText(replay.launch().grid, cell.array.block));
  return name;
}

std::optional<CellId> likelyResult(const Replay& replay) {
  const std::vector<uint32_t>& kept = replay.record().keptBlocks;
  std::optional<CellId> unwritten;
  for (const ArrayKey key : arraysOf(replay, kept.empty() ? 0 : kept[0])) {
    const auto touches = replay.memory().touchesOf(key);
    const Array& array = *replay.map().arrayInRange(key.range);
    const auto written = std::ranges::find_if(
        touches, [&](const Touch& touch) { return touch.kind != AccessKind::Read && array.hasCell(touch.cell); });
    if (written != touches.end()) return CellId{key, written->cell};
    if (array.hasCell(0) && key.block == kNone) unwritten = {key, 0};
  }
  return unwritten;
}

}  // namespace warpwalk::replay
