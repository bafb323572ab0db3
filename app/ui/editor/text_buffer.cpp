#include "ui/editor/text_buffer.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "source/tokens.hpp"

namespace warpwalk::ui {
namespace {

constexpr std::string_view kIndent = "  ";

/// Returns a line without its first tab, or without up to one level of spaces.
std::string unindented(const std::string& line) {
  if (line.starts_with('\t')) return line.substr(1);
  return line.substr(std::min({line.find_first_not_of(' '), line.size(), kIndent.size()}));
}

}  // namespace

void TextBuffer::reset(std::string text) {
  const size_t revision = revision_ + 1;
  *this = {};
  text_ = std::move(text);
  revision_ = revision;
}

void TextBuffer::replace(size_t place, size_t length, std::string_view text, bool typed) {
  if (std::string_view(text_).substr(place, length) == text) return moveTo(place + length);

  // Typing joins the latest change, but a space after a word begins a new one, so that undo goes word by word.
  const bool typesOn = typed && typing_ && length == 0;
  if (typesOn && (text != " " || done_.back().added.ends_with(' '))) {
    done_.back().added += text;
  } else {
    done_.push_back({place, text_.substr(place, length), std::string(text)});
  }
  undone_.clear();

  text_.replace(place, length, text);
  ++revision_;
  moveTo(place + text.size());
  typing_ = typed;
}

void TextBuffer::replaceAll(std::string_view text) {
  const size_t firstDifference = std::ranges::mismatch(text_, text).in1 - text_.begin();
  replace(0, text_.size(), text, false);
  moveTo(lineStart(firstDifference));
}

void TextBuffer::insert(std::string_view text, bool typed) {
  replace(selectionStart(), selected().size(), text, typed);
}

void TextBuffer::eraseTo(size_t place) {
  if (selected().empty()) anchor_ = place;
  insert("");
}

void TextBuffer::breakLine() {
  const size_t place = selectionStart();
  const size_t start = lineStart(place);
  const bool opensBlock = trim(std::string_view(text_).substr(start, place - start)).ends_with('{');

  std::string indentation = text_.substr(start, std::min(indentEnd(place), place) - start);
  if (opensBlock) indentation += kIndent;
  insert("\n" + indentation);
}

void TextBuffer::changeIndent(bool deeper) {
  if (deeper && selected().find('\n') == std::string_view::npos) return insert(kIndent);

  // A selection that ends at the start of a line does not include that line.
  const size_t first = lineStart(selectionStart());
  const size_t end = lineEnd(selectionStart() + selected().size() - (selected().ends_with('\n') ? 1 : 0));
  std::string changed;
  for (const std::string& line : split(std::string_view(text_).substr(first, end - first), '\n')) {
    changed += deeper ? std::string(kIndent) + line : unindented(line);
    changed += '\n';
  }
  changed.pop_back();

  replace(first, end - first, changed, false);
  anchor_ = first;
}

void TextBuffer::revert(std::vector<Change>& from, std::vector<Change>& to) {
  if (from.empty()) return;
  Change& change = to.emplace_back(std::move(from.back()));
  from.pop_back();
  text_.replace(change.place, change.added.size(), change.removed);
  std::swap(change.added, change.removed);
  ++revision_;
  moveTo(change.place + change.added.size());
}

void TextBuffer::undo() { revert(done_, undone_); }
void TextBuffer::redo() { revert(undone_, done_); }

void TextBuffer::moveTo(size_t place, bool selecting) {
  cursor_ = std::min(place, text_.size());
  if (!selecting) anchor_ = cursor_;
  typing_ = false;
}

size_t TextBuffer::before(size_t place, bool word) const {
  while (word && place > 1 && text_[place - 1] == ' ') --place;
  if (place > 0) --place;
  while (place > 0 && continuesCharacter(text_[place])) --place;
  while (word && place > 0 && source::isWordCharacter(text_[place]) && source::isWordCharacter(text_[place - 1])) {
    --place;
  }
  return place;
}

size_t TextBuffer::after(size_t place, bool word) const {
  while (word && place < text_.size() && text_[place] == ' ') ++place;
  if (place < text_.size()) ++place;
  while (place < text_.size() && continuesCharacter(text_[place])) ++place;
  while (word && place < text_.size() && source::isWordCharacter(text_[place - 1]) &&
         source::isWordCharacter(text_[place])) {
    ++place;
  }
  return place;
}

}  // namespace warpwalk::ui
