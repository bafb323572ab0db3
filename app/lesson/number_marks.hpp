#pragma once

#include <optional>

#include "lesson/value_table.hpp"

// 1,234 is over a thousand in some countries, and a little over one in others.

namespace warpwalk::lesson {

/// Whether it is a number in any country's spelling.
bool looksLikeNumber(std::string_view cell);

/// '.' or ',', if some number can be read in only one way.
std::optional<char> evidentDecimalMark(const std::vector<ValueTable::Entry>& entries);

/// With no grouping of thousands, and with a decimal point.
std::string withPlainMarks(std::string cell, char decimalMark);

}  // namespace warpwalk::lesson
