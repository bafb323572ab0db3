#pragma once

#include "replay/sentences/cast.hpp"

// How the cells that a step touches lie in relation to its threads, in words that hold for every one of the threads.
namespace warpwalk::replay {

/// The element of one array that each thread of a cast touches at one site.
struct Reach {
  const Array* array = nullptr;
  uint64_t base = 0;   ///< The array's address.
  uint32_t bytes = 0;  ///< The size of each access.
  bool isRead = false;
  std::vector<int64_t> elements;  ///< In the order of Cast::threads.
  std::vector<uint64_t> values;   ///< The first word of what each thread read or wrote, in the same order.
  const Array* picker = nullptr;  ///< An array of integers whose values went into the addresses, if there is one.

  /// Returns nothing unless each thread makes one good access there in that step, and all of them to the same array.
  static std::optional<Reach> of(const Replay& replay, const Cast& cast, uint32_t step, uint32_t site);

  [[nodiscard]] bool isShared() const { return array->space == Space::Shared; }
  /// Whether each access is to one whole number, and not to a struct, a part of one, or several at once.
  [[nodiscard]] bool isOfWholeCells() const { return array->element.isScalar() && bytes == array->element.size; }
  [[nodiscard]] bool isOneElement() const;
  /// Returns how many elements further on every thread is here than in another reach, if that is the same for all.
  [[nodiscard]] std::optional<int64_t> distanceFrom(const Reach& other) const;
};

/// Names the cells of reaches, as the object of a clause that begins with Cast::each.
///
/// A thread's *own* cell has the thread's index: that in its block for a shared array, and that in the grid for a
/// buffer. In a matrix, the thread's y is the row and its x the column.
class Places {
 public:
  Places(const Replay& replay, const Cast& cast) : replay_(replay), cast_(cast) {}

  /// Returns words such as "their own cell of in[0..7]", "cell 3 of their row of a" or "one cell of column 2 of b".
  [[nodiscard]] std::string wordsFor(const Reach& reach) const;
  /// Lists several reaches. Those in one array are put in relation, as in "its own cell of in and its 2 neighbours".
  [[nodiscard]] std::string wordsFor(const std::vector<Reach>& reaches) const;
  /// Names a reach by where it is from an `anchor` that was just named, as "the cell 4 places to the left of it".
  [[nodiscard]] std::optional<std::string> besideWords(const Reach& reach, const Reach& anchor) const;
  /// Says where a reach is from the threads' own cells, as "64 places to their right" or "1 row above their own".
  [[nodiscard]] std::optional<std::string> directionWords(const Reach& reach) const;
  /// Names all the cells that one block touches, as "in[0..255]" or "a 16 × 16 tile of a", if they have such a shape
  /// and each thread has a different one.
  [[nodiscard]] std::optional<std::string> regionWords(const Reach& reach) const;
  /// Returns "in[8..15]" if the cells are consecutive and the cast's words are about just those, or else "in".
  [[nodiscard]] std::string rangeWords(const Reach& reach) const;

  [[nodiscard]] bool isOwn(const Reach& reach) const;
  /// Whether, within each block, the rows of one matrix go with the columns of the other.
  [[nodiscard]] bool isTransposeOf(const Reach& reach, const Reach& other) const;

 private:
  /// A position or a distance in an array: the column, the row and the layer.
  using Spot = std::array<int64_t, 3>;

  struct Tile {
    int64_t rows = 0;
    int64_t columns = 0;

    bool operator==(const Tile&) const = default;
  };

  /// Whether the threads and the array both have several dimensions, so that a thread has a row and a column in it.
  [[nodiscard]] bool isGridded(const Reach& reach) const;
  /// Whether `holds(cell, own)` for every thread, with the spots of the cell that it touches and of its own cell.
  bool holdsForAll(const Reach& reach, const std::function<bool(const Spot&, const Spot&)>& holds) const;
  /// Returns how far every thread is from its own cell, if that is the same for all.
  [[nodiscard]] std::optional<Spot> offsetFromOwn(const Reach& reach) const;
  /// Returns each block's elements.
  [[nodiscard]] std::vector<std::span<const int64_t>> byBlock(const Reach& reach) const;
  /// Returns the elements that the words may name by their indices. There are none if each block has others.
  [[nodiscard]] std::span<const int64_t> nameable(const Reach& reach) const;
  /// Returns the size of the rectangle that each block's cells fill, in rows of this length.
  [[nodiscard]] std::optional<Tile> tileOf(const Reach& reach, int64_t rowLength) const;

  [[nodiscard]] std::string elementName(const Reach& reach, int64_t element) const;
  [[nodiscard]] std::optional<std::string> wordsByOwnCell(const Reach& reach) const;
  [[nodiscard]] std::optional<std::string> wordsByBlock(const Reach& reach) const;
  [[nodiscard]] std::optional<std::string> wordsByTile(const Reach& reach) const;
  [[nodiscard]] std::optional<std::string> wordsBySpacing(const Reach& reach) const;
  [[nodiscard]] std::string wordsForOneArray(std::vector<const Reach*> reaches) const;

  const Replay& replay_;
  const Cast& cast_;
};

}  // namespace warpwalk::replay
