#pragma once

#include "replay/closeup/block_study.hpp"
#include "ui/closeup/folded_axis.hpp"
#include "ui/widgets/geometry.hpp"
#include "ui/widgets/theme.hpp"

namespace warpwalk::ui {

/// The room between neighbouring cells, in which arrows can pass.
inline constexpr Point kCellGap{6, 4};
/// The room above or below cells that their indices take.
inline constexpr float kIndexRowHeight = 18;
/// The width of a digit of a value in a close-up, and of an index.
inline constexpr float kValueDigitWidth = 8.2F;
inline constexpr float kIndexDigitWidth = 7.3F;

/// Names one axis of one sheet, in a way that outlasts the sheet.
struct AxisId {
  uint32_t sheet = 0;
  bool isRows = false;

  auto operator<=>(const AxisId&) const = default;
};

/// One array of a close-up, or its threads, with dots for what is left out. A sheet of a single row is a *strip*.
struct Sheet {
  enum class Shows : uint8_t {
    Array,
    FinalValues,  ///< A copy of a buffer, with the values at the end of the launch.
    MoreCells,    ///< A further line of a strip, with the cells that follow the first ones there.
    LocalArray,   ///< An array that only one thread has.
    Threads,
  };

  // What it shows.
  Shows shows = Shows::Array;
  replay::ArrayKey key;
  Array array;
  uint32_t variable = kNone;  ///< For a local array, its index in the program.
  replay::ArrayForm form;
  replay::Extent extent;         ///< The part that is worth showing.
  std::optional<int64_t> stray;  ///< A cell out of bounds that a thread tries to access.
  std::string title;
  std::string note;
  std::optional<Colour> colour;  ///< If present, it takes the place of the block's colour.
  float leastPitch = 0;          ///< The least distance between columns at which the values can be read.

  // Where it is.
  Rect label;
  Point origin;  ///< The corner of the first cell.
  Point pitch;
  AxisRoom rowRoom;
  AxisRoom columnRoom;
  bool hasIndicesBelow = false;  ///< Arrows come from above, and would cross them there.

  // What is in view at the step that is shown.
  FoldedAxis rows;
  FoldedAxis columns;

  [[nodiscard]] bool isStrip() const { return extent.rows.size() <= 1; }
  [[nodiscard]] AxisId idOf(bool isRows) const;
  /// The width that the indices of the rows need.
  [[nodiscard]] float gutterWidth() const;
  [[nodiscard]] std::string rowName(int64_t row) const;
  [[nodiscard]] std::string columnName(int64_t column) const;

  [[nodiscard]] Rect rectOf(const FoldedAxis::Slot& row, const FoldedAxis::Slot& column) const;
  /// Returns the box of a cell or a thread, or of the dots that it is among. Returns nothing if it has neither.
  [[nodiscard]] std::optional<Rect> rectOf(int64_t cell) const;
  [[nodiscard]] bool showsCell(int64_t cell) const;
  /// The bounds of all its boxes.
  [[nodiscard]] Rect bounds() const;

  /// Calls `visit(cell, rect)` for each cell or thread that is in view.
  template <class Visit>
  void forEachCell(Visit visit) const {
    for (const FoldedAxis::Slot& row : rows.slots()) {
      for (const FoldedAxis::Slot& column : columns.slots()) {
        if (row.isDots() || column.isDots()) continue;
        visit(form.cellAt({row.indices.first, column.indices.first}), rectOf(row, column));
      }
    }
  }
};

/// Makes the sheet of an array in the form that its use has, or in another.
Sheet sheetOfArray(const replay::BlockStudy& study, const replay::ArrayUse& use);
Sheet sheetOfArray(const replay::BlockStudy& study, const replay::ArrayUse& use, const replay::ArrayForm& form);
/// Makes the sheet of some threads. All of a block have its shape, and a warp is a strip.
Sheet sheetOfThreads(const replay::BlockStudy& study, replay::ThreadRange threads);
Sheet sheetOfLocalArray(const replay::BlockStudy& study, uint32_t variable, uint32_t thread);

/// Returns the distance between columns at which a value can be read.
float pitchForValue(Value value);

}  // namespace warpwalk::ui
