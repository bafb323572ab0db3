#include "replay/pictures/sparse_matrix.hpp"

namespace warpwalk::replay {
namespace {

/// The accesses are judged by about this many reads of the columns.
constexpr size_t kSampledReads = 128;

/// Returns up to `count` of a buffer's first values if they can be indices, and otherwise none. With `rising`, none may
/// be less than the one before it.
std::vector<uint32_t> indicesIn(const Replay& replay, ArrayKey key, uint64_t count, bool rising) {
  const Array& array = *replay.map().arrayInRange(key.range);
  if (!array.element.isScalar() || !isInteger(array.element.fields[0].type)) return {};

  const Contents& contents = replay.memory().snapshotAt(key, 0);
  std::vector<uint32_t> indices;
  for (uint64_t cell = 0; cell < std::min(count, array.length()); ++cell) {
    const std::optional<Value> value = contents.cell(array, cell);
    if (!value || value->integer() < 0 || value->integer() >= INT32_MAX) return {};
    if (rising && (indices.empty() ? value->integer() != 0 : value->integer() < indices.back())) return {};
    indices.push_back(static_cast<uint32_t>(value->integer()));
  }
  return indices;
}

/// Whether a buffer seems to hold 0, 1, 2 and so on. Any kernel that goes through such a buffer would pass for one that
/// follows its offsets or indices.
bool holdsOwnIndices(const Replay& replay, ArrayKey key) {
  constexpr uint64_t kSamples = 256;
  const Array& array = *replay.map().arrayInRange(key.range);
  for (uint64_t cell = 0; cell < array.cellCount(); cell += 1 + array.cellCount() / kSamples) {
    const std::optional<Value> value = replay.memory().snapshotAt(key, 0).cell(array, cell);
    if (!value || value->number() != static_cast<double>(cell)) return false;
  }
  return true;
}

class SparseFinder {
 public:
  explicit SparseFinder(const Replay& replay) : replay_(replay) {
    // A kernel with more buffers than this follows pointers, and every pair of them would be tried.
    constexpr size_t kMostBuffers = 24;
    for (const auto& [key, touches] : replay.memory().allTouches()) {
      if (key.block == kNone && !touches.empty() && buffers_.size() < kMostBuffers) buffers_.push_back(key);
    }
  }

  std::optional<SparseMatrix> find() {
    for (const ArrayKey offsets : buffers_) {
      if (holdsOwnIndices(replay_, offsets)) continue;
      matrix_ = {.offsets = offsets, .starts = indicesIn(replay_, offsets, UINT32_MAX, true)};
      if (matrix_.starts.size() < 3 || matrix_.starts.back() < 2 || isWritten(offsets)) continue;
      for (const ArrayKey columns : buffers_) {
        if (columns != offsets && takeColumns(columns) && findGathered()) {
          findValuesAndResult();
          return std::move(matrix_);
        }
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] const Array& arrayOf(ArrayKey key) const { return *replay_.map().arrayInRange(key.range); }

  [[nodiscard]] bool isWritten(ArrayKey key) const {
    const auto writes = [](const Touch& touch) { return touch.kind != AccessKind::Read; };
    return std::ranges::any_of(replay_.memory().touchesOf(key), writes);
  }

  /// Returns the accesses to `count` cells from `first`.
  [[nodiscard]] std::span<const Touch> touchesIn(ArrayKey key, uint64_t first, uint64_t count) const {
    const std::span<const Touch> all = replay_.memory().touchesOf(key);
    return {std::ranges::lower_bound(all, static_cast<int64_t>(first), {}, &Touch::cell),
            std::ranges::lower_bound(all, static_cast<int64_t>(first + count), {}, &Touch::cell)};
  }

  /// Whether nearly all of the sampled reads pass a test. The others may be of a kernel's mistake.
  template <class Test>
  [[nodiscard]] bool mostReads(Test passes) const {
    return 10 * std::ranges::count_if(reads_, passes) >= 9 * std::ssize(reads_);
  }

  /// Tries a buffer as the columns. Each entry must be read by a warp that has read the bounds of its row.
  bool takeColumns(ArrayKey columns) {
    const uint32_t entries = matrix_.starts.back();
    if (arrayOf(columns).length() < entries || isWritten(columns) || holdsOwnIndices(replay_, columns)) return false;
    const std::span<const Touch> touches = touchesIn(columns, 0, entries);
    reads_.clear();
    for (size_t i = 0; i < touches.size(); i += 1 + touches.size() / kSampledReads) reads_.push_back(touches[i]);

    const auto followsOffsets = [&](const Touch& read) {
      const auto isEarlierInWarp = [&](const Touch& other) {
        return other.thread.block == read.thread.block &&
               other.thread.thread / kWarpSize == read.thread.thread / kWarpSize && other.step < read.step;
      };
      const uint32_t row = matrix_.rowOf(static_cast<uint32_t>(read.cell));
      return std::ranges::any_of(touchesIn(matrix_.offsets, row, 1), isEarlierInWarp) &&
             std::ranges::any_of(touchesIn(matrix_.offsets, row + 1, 1), isEarlierInWarp);
    };
    if (reads_.empty() || !mostReads(followsOffsets)) return false;

    matrix_.columns = columns;
    matrix_.columnOf = indicesIn(replay_, columns, entries, false);
    return !matrix_.columnOf.empty();
  }

  /// Looks for the buffer whose element, or whose row, a thread accesses once it has read a column.
  bool findGathered() {
    for (const ArrayKey key : buffers_) {
      if (key == matrix_.offsets || key == matrix_.columns) continue;
      const Array& array = arrayOf(key);
      if (array.cellCount() == 0) continue;
      const uint64_t cells = array.shape.size() > 1 ? array.cellCount() / array.shape[0] : array.element.fields.size();
      const auto gathers = [&](const Touch& read) {
        return std::ranges::any_of(touchesIn(key, matrix_.columnOf[read.cell] * cells, cells), [&](const Touch& other) {
          return other.thread == read.thread && other.step >= read.step;
        });
      };
      if (!mostReads(gathers)) continue;

      matrix_.gathered = key;
      matrix_.gatheredCells = cells;
      matrix_.columnCount = std::max(static_cast<uint32_t>(std::min<uint64_t>(array.cellCount() / cells, INT32_MAX)),
                                     std::ranges::max(matrix_.columnOf) + 1);
      return true;
    }
    return false;
  }

  void findValuesAndResult() {
    for (const ArrayKey key : buffers_) {
      const bool hasRole = key == matrix_.offsets || key == matrix_.columns || key == matrix_.gathered;
      if (hasRole || !arrayOf(key).element.isScalar()) continue;

      const auto isReadAlike = [&](const Touch& read) {
        return std::ranges::count(touchesIn(key, read.cell, 1), read.thread, &Touch::thread) != 0;
      };
      if (!matrix_.values && arrayOf(key).length() >= matrix_.starts.back() && mostReads(isReadAlike)) {
        matrix_.values = key;
      } else if (!matrix_.result && arrayOf(key).length() == matrix_.rowCount() && isWritten(key)) {
        matrix_.result = key;
      }
    }
  }

  const Replay& replay_;
  std::vector<ArrayKey> buffers_;  ///< Those that were accessed.
  SparseMatrix matrix_;            ///< What is being tried.
  std::vector<Touch> reads_;       ///< A sample of the reads of its columns.
};

}  // namespace

std::optional<SparseMatrix> sparseMatrixOf(const Replay& replay) { return SparseFinder(replay).find(); }

}  // namespace warpwalk::replay
