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
  uint32_t number = 0;  ///< Its line in the file, from 1.
};

bool consistsOf(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == text.npos;
}

/// Whether a cell is what R or a spreadsheet writes in place of a value, such as NA, #DIV/0! or #NAME?. Such a cell has
/// to be reported, so it must not pass for a heading or a comment.
bool isErrorValue(std::string_view cell) {
  if (cell == "NA" || cell.starts_with("#N/A")) return true;
  if (cell.size() < 3 || !cell.starts_with('#') || !(cell.ends_with('!') || cell.ends_with('?'))) return false;
  return consistsOf(cell.substr(1, cell.size() - 2), "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
}

bool isCommentLine(std::string_view line) {
  const std::string_view firstCell = line.substr(0, line.find_first_of(",;\t"));
  return (line.starts_with('#') && !isErrorValue(firstCell)) || line.starts_with('%') || line.starts_with("//");
}

/// Returns the lines that are not comments and have something in a cell.
std::vector<TableLine> contentLinesOf(std::string_view contents) {
  std::vector<TableLine> lines;
  for (uint32_t number = 1; !contents.empty(); ++number) {
    const std::string_view whole = contents.substr(0, contents.find('\n'));
    contents.remove_prefix(std::min(whole.size() + 1, contents.size()));

    // Excel may begin with a line such as "sep=;".
    const std::string_view text = trim(whole);
    const bool isBlank = consistsOf(text, ",;\t\" ");
    if (!isBlank && !isCommentLine(text) && !text.starts_with("sep=")) lines.push_back({whole, number});
  }
  return lines;
}

/// Splits a line into trimmed cells without their quotes, and drops the empty cells at its end.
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

/// Whether a cell is a word, as opposed to a number, a mistyped number or an error value.
bool isLabel(std::string_view cell) {
  return !cell.empty() && !consistsOf(cell.substr(0, 1), "0123456789+-.,") && !looksLikeNumber(cell) &&
         !isErrorValue(cell);
}

/// Finds the numbers among the lines of a file, or of what was typed.
class TableReader {
 public:
  TableReader(std::string_view contents, std::string origin, std::optional<TableFile> file)
      : lines_(contentLinesOf(contents)),
        isFile_(file.has_value()),
        options_(std::move(file).value_or(TableFile{})),
        table_{std::move(origin)} {}

  ValueTable read() {
    if (lines_.empty()) fail("{} has no values", table_.origin);
    chooseSeparator();
    // Only a file can have headings. In a list that is typed, a word is a mistake.
    if (isFile_) {
      skipHeadings();
      decideWhatCommasMean();
      findIndexColumn();
    }
    takeEntries();
    normaliseMarks();
    return std::move(table_);
  }

 private:
  [[nodiscard]] Cells cellsAt(size_t line) const { return cellsOf(lines_[line].text, separator_); }

  /// Notes that the reading `taken` was chosen, and that adding `option` to the file's name gives the reading `other`.
  void assume(std::string_view taken, std::string_view other, std::string_view option) {
    const std::string name = std::filesystem::path(table_.origin).filename().string();
    table_.assumptions.push_back(
        fmt::format("in {}, {}. For {}, write @{}:{}", name, taken, other, table_.origin, option));
  }

  /// Chooses the first separator that splits a line of values, and otherwise leaves it at spaces. Only the last line
  /// and those that begin with a number count, since a title may have any punctuation.
  void chooseSeparator() {
    // With a decimal comma, commas can also separate only if the numbers are quoted.
    const bool commasMaySeparate =
        options_.decimalMark != ',' || lines_.back().text.find('"') != std::string_view::npos;

    for (const char separator : {';', '\t', ','}) {
      if (separator == ',' && !commasMaySeparate) continue;
      const auto separates = [&](const TableLine& line) {
        if (line.text.find(separator) == std::string_view::npos) return false;
        const Cells cells = cellsOf(line.text, separator);
        return cells.size() > 1 && (&line == &lines_.back() || looksLikeNumber(cells[0]));
      };
      if (std::ranges::any_of(lines_, separates)) {
        separator_ = separator;
        return;
      }
    }
  }

  /// Whether a line is a title or a header. A first row of values with a typo in it is not: it has to be refused, and
  /// not dropped.
  [[nodiscard]] bool isHeading(const Cells& cells) const {
    const size_t width = cellsAt(lines_.size() - 1).size();
    const bool onlyWords = std::ranges::none_of(cells, looksLikeNumber) && std::ranges::any_of(cells, isLabel);
    return onlyWords || namesIndexColumn(cells) || (isLabel(cells[0]) && cells.size() != width);
  }

  /// Whether a header begins with an empty name for an index column, as in ",0,1,2" from pandas and "","V1","V2" from
  /// R.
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
    for (; count < lines_.size() && isHeading(cellsAt(count)); ++count) header_ = cellsAt(count);
    if (count == lines_.size()) fail("{} has no row of numbers", table_.origin);

    // The first row of numbers is a header too if the user says so, unless a header of its width came before it.
    const Cells first = cellsAt(count);
    if (options_.header && count + 1 < lines_.size() && header_.size() != first.size()) {
      header_ = first;
      ++count;
    } else if (header_.empty() && lines_.size() > 1 && countsUpFrom(0, first) && cellsAt(1) != Cells{"1"}) {
      assume("the first row is read as values, though pandas names its columns 0, 1, 2 too", "a header", "header");
    }
    lines_.erase(lines_.begin(), lines_.begin() + static_cast<ptrdiff_t>(count));
  }

  /// In a file whose lines all look like "1,5", that is either two columns or one number with a decimal comma.
  void decideWhatCommasMean() {
    if (separator_ != ',' || options_.decimalMark || header_.size() > 1) return;

    // A second column would hardly have a leading zero, as in "1,05".
    bool hasLeadingZero = false;
    for (const TableLine& line : lines_) {
      const std::string_view text = trim(line.text.substr(0, line.text.find(';')));
      const size_t comma = std::min(text.find(','), text.size());
      const std::string_view fraction = text.substr(std::min(comma + 1, text.size()));
      if (!consistsOf(text.substr(0, comma), "-0123456789") || !consistsOf(fraction, "0123456789")) return;
      hasLeadingZero = hasLeadingZero || (fraction.size() > 1 && fraction[0] == '0');
    }

    if (hasLeadingZero) {
      assume("a comma is read as a decimal mark", "two columns", "decimal-point");
      separator_ = ' ';
      options_.decimalMark = ',';
    } else {
      assume("a comma is read as separating two columns", "one column with decimal commas", "decimal-comma");
      unevenHint_ = fmt::format(". If the commas are decimal marks, write @{}:decimal-comma", table_.origin);
    }
  }

  /// Decides whether the first column names or counts the rows, and so holds no values.
  void findIndexColumn() {
    const size_t width = cellsAt(0).size();
    if (width < 2) return;
    Cells column;
    for (size_t line = 0; line < lines_.size(); ++line) column.push_back(std::move(cellsAt(line)[0]));

    const bool counts = countsUpFrom(0, column) || countsUpFrom(1, column);
    // R's write.table gives the index no name at all, and quotes it.
    const bool writtenByR = counts && trim(lines_[0].text).starts_with('"') && header_.size() + 1 == width;
    const bool labelled = lines_.size() > 1 && std::ranges::all_of(column, isLabel);
    if (namesIndexColumn(header_) || writtenByR || labelled) options_.index = true;

    if (!options_.index && counts && header_.size() == width && lines_.size() > 2) {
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
      for (uint32_t column = options_.index ? 1 : 0; column < width; ++column) {
        if (cells[column].empty()) fail("{}, row {}, column {}: the cell is empty", table_.origin, row, column + 1);
        table_.entries.push_back({std::move(cells[column]), row, column + 1});
      }
    }
    if (table_.entries.empty()) fail("{} has no values", table_.origin);
  }

  /// Guesses the decimal mark from the separator, for a table in which every mark is followed by three digits.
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
           withPlainMarks(marked->text, otherMark(mark)), mark == '.' ? "decimal-comma" : "decimal-point");
    return mark;
  }

  /// Gives every entry a decimal point and no thousands separators.
  void normaliseMarks() {
    const std::optional<char> known = options_.decimalMark ? options_.decimalMark : evidentDecimalMark(table_.entries);
    const char mark = known ? *known : likelyDecimalMark();
    for (ValueTable::Entry& entry : table_.entries) entry.text = withPlainMarks(std::move(entry.text), mark);
  }

  std::vector<TableLine> lines_;
  bool isFile_;
  TableFile options_;  ///< What the user asked for, and then also what has been decided.
  ValueTable table_;
  char separator_ = ' ';
  Cells header_;            ///< The last of the headings.
  std::string unevenHint_;  ///< Is added to the message about rows of unequal length.
};

}  // namespace

TableFile TableFile::named(std::string_view setting) {
  TableFile file;
  setting.remove_prefix(1);  // The '@'.

  // Take options off the end. A colon that is followed by anything else is a part of the path.
  for (size_t colon = setting.rfind(':'); colon != setting.npos; colon = setting.rfind(':')) {
    const std::string_view option = setting.substr(colon + 1);
    if (option == "header") {
      file.header = true;
    } else if (option == "index") {
      file.index = true;
    } else if (option == "decimal-comma") {
      file.decimalMark = ',';
    } else if (option == "decimal-point") {
      file.decimalMark = '.';
    } else if (option == "grey" || option == "gray") {
      file.channels = 1;
    } else if (option == "rgb" || option == "rgba") {
      file.channels = size32(option);
    } else if (option == "planar") {
      file.planar = true;
    } else if (option == "unit") {
      file.unit = true;
    } else if (option == "same-type") {
      file.sameType = true;
    } else if (option.starts_with("rtol=") || option.starts_with("atol=")) {
      const std::optional<Value> number = Value::parse(Scalar::F64, option.substr(option.find('=') + 1));
      if (!number || !(number->number() >= 0)) fail("{} is no tolerance: it takes a number such as 1e-4", option);
      (option.starts_with('r') ? file.relativeTolerance : file.absoluteTolerance) = number->number();
    } else {
      break;
    }
    setting = setting.substr(0, colon);
  }
  file.path = setting;
  return file;
}

ValueTable readValues(std::string_view text, std::string_view origin, uint64_t mostBytes) {
  std::optional<TableFile> file = text.starts_with('@') ? std::optional(TableFile::named(text)) : std::nullopt;
  if (const TableFile sample = TableFile::named("@" + std::string(text.substr(0, 64))); sample.path == kSamplePhoto) {
    file = sample;
    file->path = dataFolder() / "assets" / "images" / "sample.png";
  }

  const bool isBinary = file && arrayfile::isArrayFile(file->path);
  const auto array =
      isBinary ? std::make_shared<const arrayfile::NumberArray>(arrayfile::readArrayFile(file->path, mostBytes))
               : nullptr;
  if (file && (file->channels || file->unit || file->planar) && !(array && array->isPicture)) {
    fail("{} is no picture, so it takes none of :grey, :rgb, :rgba, :planar and :unit", file->path);
  }
  if (array) return {.origin = file->path, .array = array, .options = *file, .setting = std::string(text)};

  const std::string contents = withPlainLetters(file ? readTableFile(file->path, mostBytes) : std::string(text));
  return TableReader(contents, file ? file->path : std::string(origin), file).read();
}

}  // namespace warpwalk::lesson
