#pragma once

#include <optional>

#include "lesson/value_table.hpp"

// Tells decimal marks from thousands separators. 1,234 is over a thousand in some countries, and a little over one in
// others.
namespace warpwalk::lesson {

/// Whether a cell is a number in any country's spelling.
bool looksLikeNumber(std::string_view cell);

/// Returns the decimal mark, '.' or ',', that the first unambiguous number shows. Returns nothing if there is none.
std::optional<char> evidentDecimalMark(const std::vector<ValueTable::Entry>& entries);

/// Rewrites a number that has this decimal mark as C would have it: with a point, and without thousands separators.
std::string withPlainMarks(std::string cell, char decimalMark);

/// Returns '.' for ',' and ',' for '.'.
inline char otherMark(char mark) { return mark == '.' ? ',' : '.'; }

}  // namespace warpwalk::lesson
