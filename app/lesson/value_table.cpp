#include "lesson/value_table.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/number_marks.hpp"

namespace warpwalk::lesson {
namespace {

using Cells = std::vector<std::string>;

struct TableLine {
  std::string_view text;
  uint32_t number = 0;
};

bool consistsOf(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == text.npos;
}

/// What spreadsheets and R write in place of a value, such as #DIV/0!. It is a mistake to name, and no heading.
bool standsForValue(std::string_view cell) {
  return cell == "NA" || cell.starts_with("#N/A") ||
         (cell.starts_with('#') && cell.size() > 2 &&
          consistsOf(cell.substr(1, cell.size() - 2), "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") &&
          consistsOf(cell.substr(cell.size() - 1), "!?"));
}

/// Without empty lines and comments.
std::vector<TableLine> contentLinesOf(std::string_view contents) {
  std::vector<TableLine> lines;
  for (uint32_t number = 1; !contents.empty(); ++number) {
    const std::string_view whole = contents.substr(0, contents.find('\n'));
    contents.remove_prefix(std::min(whole.size() + 1, contents.size()));

    const std::string_view text = trim(whole);
    const bool comment = (text.starts_with('#') && !standsForValue(text.substr(0, text.find_first_of(",;\t")))) ||
                         text.starts_with('%') || text.starts_with("//");
    // Excel may begin with a line such as "sep=;".
    if (!comment && !text.starts_with("sep=") && !consistsOf(text, ",;\t\" ")) lines.push_back({whole, number});
  }
  return lines;
}

Cells cellsOf(std::string_view line, char separator) {
  Cells cells(1);
  bool quoted = false;
  // MATLAB ends each row with a semicolon.
  for (const char c : line.substr(0, line.find_last_not_of("; \t\r") + 1)) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// A word, as opposed to a number that is mistyped.
bool isLabel(std::string_view cell) {
  return !cell.empty() && !consistsOf(cell.substr(0, 1), "0123456789+-.,") && !looksLikeNumber(cell) &&
         !standsForValue(cell);
}

/// Finds the numbers among the lines of a file, or of what was typed.
class TableReader {
 public:
  TableReader(std::string_view contents, std::string origin, std::optional<TableFile> file)
      : lines_(contentLinesOf(contents)),
        isFile_(file),
        wishes_(std::move(file).value_or(TableFile{})),
        table_{std::move(origin)} {}

  ValueTable read() {
    if (lines_.empty()) fail("{} has no values", table_.origin);
    chooseSeparator();
    // In a list that is typed, a word is a slip.
    if (isFile_) {
      skipHeadings();
      weighCommas();
      findIndexColumn();
    }
    takeEntries();
    settleMarks();
    return std::move(table_);
  }

 private:
  [[nodiscard]] Cells cellsAt(size_t line) const { return cellsOf(lines_[line].text, separator_); }

  void assume(std::string_view taken, std::string_view other, std::string_view word) {
    table_.assumptions.push_back(fmt::format("in {}, {}. For {}, write @{}:{}",
                                             std::filesystem::path(table_.origin).filename().string(), taken, other,
                                             table_.origin, word));
  }

  /// By the lines that hold numbers, since a title may have any punctuation.
  void chooseSeparator() {
    for (const char separator : {';', '\t', ','}) {
      const auto separates = [&](const TableLine& line) {
        if (line.text.find(separator) == std::string_view::npos) return false;
        const Cells cells = cellsOf(line.text, separator);
        return cells.size() > 1 && (&line == &lines_.back() || looksLikeNumber(cells[0]));
      };
      // Commas separate beside a decimal comma only if such numbers are quoted.
      const bool possible =
          separator != ',' || wishes_.decimalMark != ',' || lines_.back().text.find('"') != std::string_view::npos;
      if (possible && std::ranges::any_of(lines_, separates)) {
        separator_ = separator;
        return;
      }
    }
  }

  /// A first row of values with a slip in it must be refused, and not dropped.
  [[nodiscard]] bool isHeading(const Cells& cells) const {
    const size_t width = cellsAt(lines_.size() - 1).size();
    const bool onlyWords = std::ranges::none_of(cells, looksLikeNumber) && std::ranges::any_of(cells, isLabel);
    return onlyWords || namesIndexColumn(cells) || (isLabel(cells[0]) && cells.size() != width);
  }

  /// As pandas writes ",0,1,2" and R writes "","V1","V2".
  static bool namesIndexColumn(const Cells& cells) {
    if (cells.size() < 2 || !cells[0].empty()) return false;
    const std::span names = std::span(cells).subspan(1);
    return std::ranges::any_of(names, isLabel) || countsUpFrom(0, names);
  }

  static bool countsUpFrom(size_t first, std::span<const std::string> cells) {
    return std::ranges::all_of(cells, [&](const std::string& cell) { return cell == fmt::to_string(first++); });
  }

  void skipHeadings() {
    size_t count = 0;
    while (count < lines_.size() && isHeading(cellsAt(count))) header_ = cellsAt(count++);
    if (count == lines_.size()) fail("{} has no row of numbers", table_.origin);

    const Cells first = cellsAt(count);
    if (wishes_.header && count + 1 < lines_.size() && header_.size() != first.size()) {
      header_ = first;
      ++count;
    } else if (header_.empty() && lines_.size() > 1 && countsUpFrom(0, first) && cellsAt(1) != Cells{"1"}) {
      assume("the first row is read as values, though pandas names its columns 0, 1, 2 too", "a header", "header");
    }
    lines_.erase(lines_.begin(), lines_.begin() + static_cast<ptrdiff_t>(count));
  }

  /// "1,5" is two columns, or one number with a decimal comma.
  void weighCommas() {
    if (separator_ != ',' || wishes_.decimalMark != 0 || header_.size() > 1) return;
    bool onlyDecimal = false;
    for (const TableLine& line : lines_) {
      const std::string_view text = trim(line.text.substr(0, line.text.find(';')));
      const size_t comma = std::min(text.find(','), text.size());
      const std::string_view fraction = text.substr(std::min(comma + 1, text.size()));
      if (!consistsOf(text.substr(0, comma), "-0123456789") || !consistsOf(fraction, "0123456789")) return;
      onlyDecimal = onlyDecimal || (fraction.size() > 1 && fraction[0] == '0');
    }

    if (onlyDecimal) {
      assume("a comma is read as a decimal mark", "two columns", "decimal-point");
      separator_ = ' ';
      wishes_.decimalMark = ',';
    } else {
      assume("a comma is read as separating two columns", "one column with decimal commas", "decimal-comma");
      unevenHint_ = fmt::format(". If the commas are decimal marks, write @{}:decimal-comma", table_.origin);
    }
  }

  void findIndexColumn() {
    const size_t width = cellsAt(0).size();
    if (width < 2) return;
    Cells column;
    for (size_t line = 0; line < lines_.size(); ++line) column.push_back(std::move(cellsAt(line)[0]));

    const bool counts = countsUpFrom(0, column) || countsUpFrom(1, column);
    // R's write.table gives the index no name at all, and quotes it.
    const bool unnamed =
        namesIndexColumn(header_) || (counts && trim(lines_[0].text).starts_with('"') && header_.size() + 1 == width);
    const bool labelled = lines_.size() > 1 && std::ranges::all_of(column, isLabel);
    wishes_.index = wishes_.index || unnamed || labelled;
    if (!wishes_.index && counts && header_.size() == width && lines_.size() > 2) {
      assume("the first column is read as values, though it counts the rows", "an index", "index");
    }
  }

  void takeEntries() {
    const size_t width = cellsAt(0).size();
    table_.rows = lines_.size();
    for (const auto& [text, row] : lines_) {
      Cells cells = cellsOf(text, separator_);
      if (cells.size() != width) {
        fail("{}, row {}, column {}: the row has {}, and the first row has {}. The rows must be of equal length{}",
             table_.origin, row, std::min(cells.size(), width) + 1, counted(cells.size(), "value"), width, unevenHint_);
      }
      for (uint32_t column = wishes_.index ? 1 : 0; column < width; ++column) {
        if (cells[column].empty()) fail("{}, row {}, column {}: the cell is empty", table_.origin, row, column + 1);
        table_.entries.push_back({std::move(cells[column]), row, column + 1});
      }
    }
    if (table_.entries.empty()) fail("{} has no values", table_.origin);
  }

  /// Where every mark is followed by three digits, it goes by the separator.
  char likelyDecimalMark() {
    const auto marked = std::ranges::find_if(table_.entries, [](const ValueTable::Entry& entry) {
      return entry.text.find_first_of(".,") != std::string::npos;
    });
    if (marked == table_.entries.end()) return '.';
    const bool hasComma = marked->text.find(',') != std::string::npos;
    // Semicolons come from the countries with a decimal comma, but someone who types 1.234 there means the point.
    if (!hasComma && (separator_ != ';' || !isFile_)) return '.';
    if (!isFile_) {
      fail(
          "{}, row {}, column {}: '{}' could have a decimal mark or a thousands mark. Write it without grouping, and "
          "with a decimal point",
          table_.origin, marked->row, marked->column, marked->text);
    }

    const char mark = separator_ == ',' ? '.' : ',';
    assume(fmt::format("{} is read as {}", marked->text, withPlainMarks(marked->text, mark)),
           withPlainMarks(marked->text, mark == '.' ? ',' : '.'), mark == '.' ? "decimal-comma" : "decimal-point");
    return mark;
  }

  void settleMarks() {
    const std::optional<char> known =
        wishes_.decimalMark != 0 ? wishes_.decimalMark : evidentDecimalMark(table_.entries);
    const char mark = known ? *known : likelyDecimalMark();
    for (ValueTable::Entry& entry : table_.entries) entry.text = withPlainMarks(std::move(entry.text), mark);
  }

  std::vector<TableLine> lines_;
  bool isFile_;
  TableFile wishes_;
  ValueTable table_;
  char separator_ = ' ';
  Cells header_;  ///< The last of the headings.
  std::string unevenHint_;
};

}  // namespace

TableFile TableFile::named(std::string_view setting) {
  TableFile file;
  setting.remove_prefix(1);
  for (size_t colon = 0; (colon = setting.rfind(':')) != setting.npos; setting = setting.substr(0, colon)) {
    const std::string_view word = setting.substr(colon + 1);
    if (word == "header") {
      file.header = true;
    } else if (word == "index") {
      file.index = true;
    } else if (word == "decimal-comma" || word == "decimal-point") {
      file.decimalMark = word == "decimal-comma" ? ',' : '.';
    } else {
      break;
    }
  }
  file.path = setting;
  return file;
}

ValueTable readValues(std::string_view text, std::string_view origin, uint64_t mostBytes) {
  const std::optional<TableFile> file = text.starts_with('@') ? std::optional(TableFile::named(text)) : std::nullopt;
  const std::string contents = withPlainLetters(file ? readTableFile(file->path, mostBytes) : std::string(text));
  return TableReader(contents, file ? file->path : std::string(origin), file).read();
}

}  // namespace warpwalk::lesson
