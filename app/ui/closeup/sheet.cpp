#include "ui/closeup/sheet.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

/// A matrix with no longer sides than this is shown whole, and not only where the threads use it.
constexpr int64_t kLongestWholeSide = 6;
constexpr size_t kMostSampledValues = 400;
/// Longer floating-point values are rounded further to fit. Integers are never rounded.
constexpr size_t kMostFloatCharacters = 6;
constexpr size_t kMostIntegerCharacters = 11;

float pitchForCharacters(size_t count) { return real(std::max<size_t>(count, 2)) * kValueDigitWidth + 5 + kCellGap.x; }

/// Returns the pitch that a sample of the values needs which the block finds or leaves in an array.
float pitchForValuesOf(const replay::BlockStudy& study, const replay::ArrayUse& use) {
  const replay::MemoryHistory& memory = study.replay.memory();
  const std::span<const replay::Touch> all = memory.touchesOf(use.key);
  const auto first = std::ranges::lower_bound(all, use.form.cellAt({use.extent.rows.first, use.extent.columns.first}),
                                              {}, &replay::Touch::cell);
  const auto end = std::ranges::upper_bound(all, use.form.cellAt({use.extent.rows.last, use.extent.columns.last}), {},
                                            &replay::Touch::cell);
  const std::span<const replay::Touch> touches(first, end);

  float pitch = pitchForCharacters(1);
  for (size_t index = 0; index < touches.size(); index += (touches.size() / kMostSampledValues) | 1) {
    const replay::Touch& touch = touches[index];
    if (!touch.defined) continue;
    pitch = std::max(pitch, pitchForValue({use.array->fieldOf(touch.cell).type, touch.bits}));
  }
  return pitch;
}

/// Writes an array's size as "1,024" or "16 x 16", in the form in which it is drawn.
std::string sizeOfSheet(const Sheet& sheet) {
  const replay::ArrayForm& form = sheet.form;
  if (form.rows == 1) return grouped(sheet.array.length());
  if (form.rowsPerSlice != 0) return fmt::format("{}", fmt::join(sheet.array.shape, " x "));
  return fmt::format("{} x {}", form.rows, form.columns / std::ssize(sheet.array.element.fields));
}

std::string noteOfArray(const Sheet& sheet) {
  std::string kind = sheet.array.element.name;
  if (sheet.array.space == Space::Shared) kind = "shared";
  if (sheet.array.space == Space::Constant) kind = "constant";
  if (sheet.array.length() == 1) return kind;
  if (sheet.isStrip() && sheet.form.rows > 1) return "row " + sheet.rowName(sheet.extent.rows.first);
  return fmt::format("{}, {}{}", kind, sizeOfSheet(sheet), sheet.form.transposed ? ", stored transposed" : "");
}

}  // namespace

AxisId Sheet::idOf(bool isRows) const {
  if (shows == Shows::Threads) return {kNone, isRows};
  return {shows == Shows::LocalArray ? static_cast<uint32_t>(rangeOf(Space::Local, variable)) : key.range, isRows};
}

float Sheet::gutterWidth() const {
  if (shows == Shows::Threads || isStrip()) return 0;
  return real(std::max(rowName(extent.rows.first).size(), rowName(extent.rows.last).size())) * kIndexDigitWidth + 12;
}

std::string Sheet::rowName(int64_t row) const {
  if (form.rowsPerSlice == 0 || row < 0) return fmt::to_string(row);
  return fmt::format("[{}][{}]", row / form.rowsPerSlice, row % form.rowsPerSlice);
}

std::string Sheet::columnName(int64_t column) const {
  const auto fields = std::ssize(array.element.fields);
  if (fields == 1 || column < 0 || form.transposed) return fmt::to_string(column);
  const std::string& path = array.fieldOf(column).name;
  return fmt::to_string(column / fields) + path.substr(path.find('.') == path.npos ? 0 : path.rfind('.'));
}

Rect Sheet::rectOf(const FoldedAxis::Slot& row, const FoldedAxis::Slot& column) const {
  return {origin.x + column.start * pitch.x, origin.y + row.start * pitch.y, column.size * pitch.x - kCellGap.x,
          row.size * pitch.y - kCellGap.y};
}

std::optional<Rect> Sheet::rectOf(int64_t cell) const {
  const replay::Spot spot = form.spotOf(cell);
  const FoldedAxis::Slot* row = rows.slotOf(spot.row);
  const FoldedAxis::Slot* column = columns.slotOf(spot.column);
  if (row == nullptr || column == nullptr) return std::nullopt;
  return rectOf(*row, *column);
}

bool Sheet::showsCell(int64_t cell) const {
  const replay::Spot spot = form.spotOf(cell);
  return rows.shows(spot.row) && columns.shows(spot.column);
}

Rect Sheet::bounds() const {
  return {origin.x, origin.y, columns.length() * pitch.x - kCellGap.x, rows.length() * pitch.y - kCellGap.y};
}

float pitchForValue(Value value) {
  // A small or a large number needs its exponent, however it is rounded.
  const size_t most =
      isFloat(value.type) ? std::max(kMostFloatCharacters, value.roundedText(1).size()) : kMostIntegerCharacters;
  return pitchForCharacters(std::min(value.roundedText(3).size(), most));
}

Sheet sheetOfArray(const replay::BlockStudy& study, const replay::ArrayUse& use) {
  return sheetOfArray(study, use, use.form);
}

Sheet sheetOfArray(const replay::BlockStudy& study, const replay::ArrayUse& use, const replay::ArrayForm& form) {
  Sheet sheet{.key = use.key, .array = *use.array, .form = form, .stray = use.firstStray, .title = use.array->name};
  sheet.leastPitch = use.cells > 0 ? pitchForValuesOf(study, use) : pitchForCharacters(1);

  if (use.cells > 0) {
    for (const int64_t row : {use.extent.rows.first, use.extent.rows.last}) {
      for (const int64_t column : {use.extent.columns.first, use.extent.columns.last}) {
        sheet.extent.add(form.spotOf(use.form.cellAt({row, column})));
      }
    }
  }
  const bool isSmall = std::max(form.rows, form.columns) <= kLongestWholeSide;
  const bool isRecut = form.rows * form.columns != 0 && use.form.rows == 1 && form.rows > 1;
  if ((isSmall && use.cells > 0) || isRecut) sheet.extent = form.whole();

  // A stray row has to be drawn as a row, and a stray column needs a row to be in.
  if (sheet.stray) {
    const replay::Spot spot = form.spotOf(*sheet.stray);
    if (sheet.isStrip()) sheet.extent.rows.add(spot.row);
    if (sheet.extent.columns.isEmpty()) sheet.extent.columns.add(spot.column);
  }
  sheet.note = noteOfArray(sheet);
  return sheet;
}

Sheet sheetOfThreads(const replay::BlockStudy& study, replay::ThreadRange threads) {
  const Dim3 block = study.replay.launch().block;
  Sheet sheet{.shows = Sheet::Shows::Threads, .title = "threads"};
  if (threads == study.allThreads()) {
    sheet.form = replay::ArrayForm::of(block);
    sheet.extent = sheet.form.whole();
    sheet.note = extentText(block);
  } else {
    sheet.form = replay::ArrayForm::flat(block.volume());
    sheet.extent = {{0, 0}, {threads.first, threads.end - 1}};
    sheet.note = counted(threads.size(), "lane");
  }
  // Where a strip of threads is tight, their names lose the "t".
  const size_t letters = threadName(block, threads.end - 1).size() - (block.rank() == 1 ? 1 : 0);
  sheet.leastPitch = real(letters) * kIndexDigitWidth + kCellGap.x + (sheet.isStrip() ? 1 : 6);
  return sheet;
}

Sheet sheetOfLocalArray(const replay::BlockStudy& study, uint32_t variable, uint32_t thread) {
  const Variable& declared = study.replay.program().variables[variable];
  Sheet sheet{
      .shows = Sheet::Shows::LocalArray, .array = declared.asArray(), .variable = variable, .title = declared.name};
  sheet.form = replay::ArrayForm::of(sheet.array);
  sheet.extent = sheet.form.whole();
  sheet.note = threadName(study.replay.launch().block, thread) + "'s own";
  sheet.leastPitch = pitchForCharacters(5);
  return sheet;
}

}  // namespace warpwalk::ui
