#include "lesson/number_marks.hpp"

#include <algorithm>

#include "trace/value.hpp"

namespace warpwalk::lesson {
namespace {

/// A separator and the three digits after it.
constexpr size_t kGroupLength = 4;

/// Whether `mark` could be a thousands separator in this number, as the comma is in 1,234 and 12,345,678.9.
bool isGroupedBy(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::string_view whole = cell.substr(0, cell.find(otherMark(mark)));

  // One to three digits, of which the first is not 0, come before the full groups.
  const size_t first = whole.find(mark);
  if (first < 1 || first >= kGroupLength || whole[0] == '0' || (whole.size() - first) % kGroupLength != 0) return false;

  for (size_t i = 0; i < whole.size(); ++i) {
    const bool startsGroup = i >= first && (i - first) % kGroupLength == 0;
    const bool fits = startsGroup ? whole[i] == mark : whole[i] >= '0' && whole[i] <= '9';
    if (!fits) return false;
  }
  return true;
}

}  // namespace

bool looksLikeNumber(std::string_view cell) {
  return std::ranges::any_of(std::array{'.', ','}, [&](char mark) {
    const std::string plain = withPlainMarks(std::string(cell), mark);
    return Value::parse(Scalar::F64, plain) || Value::parse(Scalar::U64, plain) || Value::parse(Scalar::Bool, plain);
  });
}

std::optional<char> evidentDecimalMark(const std::vector<ValueTable::Entry>& entries) {
  for (const ValueTable::Entry& entry : entries) {
    const size_t last = entry.text.find_last_of(".,");
    if (last == std::string::npos) continue;

    // A last mark that cannot separate thousands is the decimal mark. One that occurs twice cannot be it.
    const char mark = entry.text[last];
    if (!isGroupedBy(entry.text, mark)) return mark;
    if (entry.text.find(mark) != last) return otherMark(mark);
  }
  return std::nullopt;
}

std::string withPlainMarks(std::string cell, char decimalMark) {
  if (isGroupedBy(cell, otherMark(decimalMark))) std::erase(cell, otherMark(decimalMark));
  std::ranges::replace(cell, ',', '.');
  return cell;
}

}  // namespace warpwalk::lesson
