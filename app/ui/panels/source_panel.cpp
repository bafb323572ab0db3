#include "ui/panels/source_panel.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/narration.hpp"
#include "ui/editor/editor_keys.hpp"
#include "ui/views/cost_gutter.hpp"

namespace warpwalk::ui {
namespace {

using source::Syntax;

constexpr float kLargestCode = kLeadText;
constexpr float kSmallestCode = kNoteText;
constexpr float kCountWidth = 30;
constexpr float kCostWidth = 46;
constexpr float kColumnsForANotch = 6;
constexpr float kRowSpacing = 1.28F;
/// An edit that changes the text's length by this much or more counts as a paste, and not as typing.
constexpr ptrdiff_t kLeastPastedLetters = 40;

Colour colourOf(const Theme& theme, Syntax syntax, bool current) {
  switch (syntax) {
    case Syntax::Keyword: return theme.keyword;
    case Syntax::Cuda: return theme.good;
    case Syntax::Literal: return theme.warning;
    case Syntax::Comment: return theme.faint;
    default: return current ? theme.text : theme.soft;
  }
}

}  // namespace

const SourceFile* SourcePanel::readOnlyFile(const Walk& walk) const {
  const Recording* recording = walk.recording();
  if (recording == nullptr || recording->sources.empty()) return nullptr;
  const std::vector<SourceFile>& sources = recording->sources;
  const auto file = std::ranges::find(sources, walk.placeInSource().file, &SourceFile::name);
  if (target_.isRecording()) return file != sources.end() ? &*file : sources.data();

  // The panel follows a step or a call into a header, unless the user is typing or has an error to mend.
  if (focused_ || runs_.failure.happened()) return nullptr;
  const bool inHeader = file != sources.begin() && file != sources.end();
  const bool hasCurrentLine = recording->isProgram() || walk.replay()->siteOf(walk.step()) != nullptr;
  return inHeader && hasCurrentLine ? &*file : nullptr;
}

std::string SourcePanel::title(const Walk& walk) const {
  if (const SourceFile* file = readOnlyFile(walk)) return file->name;
  return document_.path().filename().string() + (document_.edited() ? " •" : "");
}

float SourcePanel::height() const { return rows_ ? real(rows_->all().size()) * fontSize_ * kRowSpacing + 22 : 0; }

void SourcePanel::layOut(const Canvas& canvas, const std::string& text, float width) {
  if (rows_ && text == text_ && width == width_) return;
  const bool typed = focused_ && std::abs(std::ssize(text) - std::ssize(text_)) < kLeastPastedLetters;
  text_ = text;
  width_ = width;
  syntax_ = source::syntaxOf(text_);

  const CodeRows unwrapped(text_, UINT32_MAX / 2);
  numbersWidth_ = 9 * real(std::to_string(unwrapped.all().size()).size()) + 14;
  const auto letterWidthAt = [&](float size) {
    return canvas.widthOf(std::string(100, '0'), {Face::Code, size}) / 100;
  };
  const auto columnsAt = [&](float size) {
    return static_cast<uint32_t>(std::max((width - numbersWidth_) / letterWidthAt(size), 1.0F));
  };

  // Take the largest font in which no line wraps. It must not change under the user's hands, but a paste may need a
  // smaller one.
  if (!typed) {
    fontSize_ = text_.empty() ? kSmallestCode : kLargestCode;
    while (fontSize_ > kSmallestCode && columnsAt(fontSize_) < unwrapped.widest()) --fontSize_;
  }

  letterWidth_ = letterWidthAt(fontSize_);
  columns_ = columnsAt(fontSize_);
  rows_.emplace(text_, columns_);
}

std::optional<SourceLine> SourcePanel::recordedLine(const Walk& walk, uint32_t line) const {
  const replay::Replay* replay = walk.replay();
  const std::string* recorded = replay != nullptr ? replay->recording().sourceOf(file_) : nullptr;
  if (recorded == nullptr || guide_.asking() || runs_.showsProgram()) return std::nullopt;
  const std::vector<std::string>& files = replay->program().files;
  return SourceLine{static_cast<uint32_t>(std::ranges::find(files, file_) - files.begin()),
                    sameLineIn(*recorded, text_, line)};
}

void SourcePanel::markRecordedLines(const Frame& frame, Marks& marks) const {
  const Walk& walk = frame.walk;
  const Recording* recording = walk.recording();
  const std::string* recorded = recording != nullptr ? recording->sourceOf(file_) : nullptr;
  if (recorded == nullptr) return;

  // The text may have been edited since the run, which moves its lines.
  const auto shownLine = [&](const HostPlace& place) {
    return place.file == file_ ? sameLineIn(text_, *recorded, place.line) : 0;
  };

  const replay::Replay* replay = runs_.showsProgram() ? nullptr : walk.replay();
  marks.followed = shownLine(walk.placeInSource());
  marks.currentHasThreads = replay != nullptr && replay->siteOf(walk.step()) != nullptr;
  if (marks.currentHasThreads || replay == nullptr) marks.current = marks.followed;
  if (frame.hovering && replay != nullptr) {
    for (const SourceLine line : frame.highlight.lines) {
      marks.highlighted.insert(shownLine({replay->program().files[line.file], line.line}));
    }
  }

  for (const Constant& constant : recording->constants) {
    if (constant.isChanged()) marks.changedConstants.emplace(shownLine(constant.place), &constant);
  }

  // Findings would give a prediction away. Once one has been picked, only its lines are marked.
  if (guide_.asking()) return;
  for (const Finding& finding : recording->findings) {
    if (walk.shownFinding() != nullptr && walk.shownFinding() != &finding) continue;
    if (finding.isWarning() && !finding.lines.empty()) marks.warned.insert(shownLine({finding.file, finding.lines[0]}));
    if (walk.shownFinding() == &finding && !finding.isError()) {
      for (const uint32_t line : finding.lines) {
        (finding.isWarning() ? marks.warned : marks.noted).insert(shownLine({finding.file, line}));
      }
    }
    if (!finding.isError() || (finding.site == kNone && !recording->isProgram())) continue;
    for (const uint32_t line : finding.lines) marks.faulty.insert(shownLine({finding.file, line}));
  }
}

void SourcePanel::markCompileErrors(Marks& marks) const {
  for (source::Diagnostic error : runs_.failure.diagnostics()) {
    error.line = sameLineIn(text_, runs_.failure.diagnosedText(), error.line);
    if (marks.errors.empty()) marks.followed = error.line;
    marks.faulty.insert(error.line);
    marks.errors.push_back(std::move(error));
  }
}

SourcePanel::Marks SourcePanel::marksOf(const Frame& frame) const {
  Marks marks;
  markRecordedLines(frame, marks);
  if (editable_) markCompileErrors(marks);
  return marks;
}

void SourcePanel::takeKeyboard(const Frame& frame, float codeWidth) {
  const Canvas& canvas = frame.canvas;
  TextBuffer& buffer = document_.buffer;

  // An editor that waits for a paste takes the keyboard by itself, but only once.
  if (awaitsPaste() && offeredRevision_ != buffer.revision()) {
    offeredRevision_ = buffer.revision();
    focused_ = true;
  }
  if (!editable_ || frame.fields.hasKeyboard()) focused_ = false;
  if (!focused_ || canvas.surface().anyPopupOpen()) return;

  layOut(canvas, buffer.text(), codeWidth);
  takeEditorKeys(canvas.surface(), buffer, *rows_, goalColumn_, document_.pasted());
  if (canvas.input().pressed(Key::Escape)) focused_ = false;
}

void SourcePanel::takePointer(const Canvas& canvas, Rect code) {
  const Mouse& mouse = canvas.input().mouse;
  if (mouse.pressed) {
    // A press in the code takes the keyboard. One on the scroll bar keeps it, and one anywhere else gives it up.
    const auto pointer = canvas.pointer();
    const bool inCode = pointer && pointer->x >= code.x - 4 && pointer->x < code.right();
    const bool onScrollBar = pointer && pointer->x >= code.right();
    focused_ = inCode || (focused_ && onScrollBar);
    dragging_ = inCode;
  }
  if (!mouse.down) dragging_ = false;
  if (!dragging_) return;

  TextBuffer& buffer = document_.buffer;
  const float row =
      std::clamp((mouse.position.y - code.y) / (fontSize_ * kRowSpacing), 0.0F, real(rows_->all().size() - 1));
  const size_t place =
      rows_->placeAt(static_cast<size_t>(row), (mouse.position.x - code.x) / letterWidth_ + firstColumn_);
  const bool extendsSelection = !mouse.pressed || canvas.input().holds(Modifier::Shift);
  buffer.moveTo(place, extendsSelection);
  goalColumn_ = -1;

  // A double click selects the word.
  if (!mouse.doublePressed) return;
  const size_t wordEnd = buffer.after(place, true);
  buffer.moveTo(buffer.before(wordEnd, true));
  buffer.moveTo(wordEnd, true);
  dragging_ = false;
}

void SourcePanel::scrollSideways(const Canvas& canvas) {
  const Input& input = canvas.input();
  if (canvas.pointer() && input.holds(Modifier::Shift)) firstColumn_ -= input.mouse.wheel * kColumnsForANotch;

  const TextBuffer& buffer = document_.buffer;
  if (focused_ && (seenRevision_ != buffer.revision() || seenCursor_ != buffer.cursor())) {
    const float cursor = real(rows_->columnOf(rows_->all()[rows_->rowOf(buffer.cursor())], buffer.cursor()));
    firstColumn_ = std::clamp(firstColumn_, cursor - real(columns_), cursor);
  }
  firstColumn_ = std::clamp(firstColumn_, 0.0F, std::max(real(rows_->widest()) - real(columns_), 0.0F));
}

void SourcePanel::keepInView(const Canvas& canvas, const FollowKey& followed, Rect room) {
  const float height = fontSize_ * kRowSpacing;
  const auto rectOf = [&](size_t row) { return Rect{room.x, room.y + real(row) * height, room.width, height}; };

  // An export has no buttons, which makes the panel taller. That is no reason to scroll away from what the user sees.
  FollowKey key = followed;
  const bool isOnlyTaller = key.panelSize.x == followed_.panelSize.x && key.panelSize.y > followed_.panelSize.y;
  if (canvas.isExport() && isOnlyTaller) key.panelSize = followed_.panelSize;
  if (followed_ != key && !focused_ && followed.line != 0) {
    const auto row = std::ranges::lower_bound(rows_->all(), followed.line, {}, &CodeRows::Row::line);
    canvas.scrollIntoView(rectOf(row - rows_->all().begin()));
  }
  followed_ = key;

  const TextBuffer& buffer = document_.buffer;
  if (focused_ && (seenRevision_ != buffer.revision() || seenCursor_ != buffer.cursor())) {
    canvas.scrollIntoView(rectOf(rows_->rowOf(buffer.cursor())), ScrollTarget::NearestEdge);
  }
  seenRevision_ = buffer.revision();
  seenCursor_ = buffer.cursor();
}

Rect SourcePanel::rectOfSpan(const CodeRows::Row& row, Rect rect, size_t first, size_t end) const {
  const float left = real(rows_->columnOf(row, std::clamp(first, row.first, row.end))) * letterWidth_;
  const float right = real(rows_->columnOf(row, std::clamp(end, row.first, row.end))) * letterWidth_;
  return {rect.x + left, rect.y, right - left, rect.height};
}

void SourcePanel::paintColouredText(const Canvas& canvas, const CodeRows::Row& row, Rect rect, bool current) const {
  for (size_t first = row.first, end = first; first < row.end; first = end) {
    // A run has one colour. It also ends at a tab, which is as wide as its column says, not as the font does.
    end = first + 1;
    while (end < row.end && syntax_[end] == syntax_[first] && text_[end] != '\t' && text_[first] != '\t') ++end;
    const std::string_view run = trim(std::string_view(text_).substr(first, end - first));
    if (run.empty()) continue;

    Rect place = rectOfSpan(row, rect, run.data() - text_.data(), end);
    place.width += 4 * letterWidth_;
    canvas.text(place, run, {Face::Code, fontSize_, colourOf(canvas.theme, syntax_[first], current)});
  }
}

/// Says after a line's last row which values its constants had in the run, where those are not the written ones.
void SourcePanel::paintChangedValues(const Canvas& canvas, size_t index, Rect rect, const Marks& marks) const {
  const CodeRows::Row& row = rows_->all()[index];
  const auto [first, last] = marks.changedConstants.equal_range(row.line);
  if (first == last) return;
  canvas.fill(rect, faded(canvas.theme.warning, 0.14F), kChipRadius);
  if (index + 1 < rows_->all().size() && rows_->all()[index + 1].line == row.line) return;

  std::vector<std::string> values;
  for (auto each = first; each != last; ++each) {
    values.push_back(fmt::format("{} is {}", each->second->name, each->second->value));
  }
  rect.takeLeft(rectOfSpan(row, rect, row.end, row.end).x - rect.x + letterWidth_);
  rect.width = std::min(rect.width, canvas.clipRect().right() - rect.x);
  canvas.textIfFits(rect, listed(values) + " here", {Face::Bold, fontSize_, canvas.theme.warning}, kIndexText);
}

void SourcePanel::underlineErrors(const Canvas& canvas, const CodeRows::Row& row, Rect rect, const Marks& marks) const {
  const size_t lineStart = row.first == 0 ? 0 : text_.rfind('\n', row.first - 1) + 1;
  for (const source::Diagnostic& error : marks.errors) {
    const Rect place = rectOfSpan(row, rect, lineStart + error.first, lineStart + error.end);
    if (error.line != row.line || place.width == 0) continue;
    canvas.fill({place.x, place.bottom() - 2.5F, place.width, 2.5F}, canvas.theme.bad);
    canvas.noteTarget("error at " + text_.substr(lineStart + error.first, error.end - error.first), place);
    canvas.tooltipOver(place, [&] { return error.message; });
  }
}

void SourcePanel::drawCode(const Canvas& canvas, size_t index, Rect rect, const Marks& marks) const {
  const CodeRows::Row& row = rows_->all()[index];
  const TextBuffer& buffer = document_.buffer;
  if (focused_) {
    // A selection that goes on past the row's end shows that by half a letter.
    const size_t start = buffer.selectionStart();
    const size_t end = start + buffer.selected().size();
    Rect selected = rectOfSpan(row, rect, start, end);
    if (start <= row.end && end > row.end) selected.width += letterWidth_ / 2;
    if (selected.width > 0) canvas.fill(selected, faded(canvas.theme.accent, 0.55F));
  }

  paintChangedValues(canvas, index, rect, marks);
  paintColouredText(canvas, row, rect, row.line == marks.current);
  underlineErrors(canvas, row, rect, marks);

  if (focused_ && rows_->rowOf(buffer.cursor()) == index) {
    const float cursorX = rectOfSpan(row, rect, buffer.cursor(), buffer.cursor()).x;
    const Rect caret{cursorX - 1, rect.y + 1, 2, rect.height - 2};
    canvas.fill(caret, canvas.theme.text);
    canvas.surface().noteCaret(caret);
  }
}

/// Draws the number at the right of a line: one of its costs, or how many threads are on it.
void SourcePanel::drawLineCount(const Frame& frame, uint32_t line, Rect rect, const Marks& marks) const {
  if (frame.walk.gutter() != Gutter::Threads) {
    const auto recorded = recordedLine(frame.walk, line);
    if (recorded) drawLineCost(frame, *recorded, rect.takeRight(kCostWidth));
  } else if (line == marks.current && marks.currentHasThreads) {
    // Only the blocks whose steps were kept can be counted.
    const replay::Replay& replay = *frame.walk.replay();
    const uint64_t threads = replay::threadsAt(replay, frame.walk.step());
    const bool mayBeMore = !replay.record().hasAllEvents() && threads > replay.launch().threadsPerBlock();
    const std::string count = shortCount(threads) + (mayBeMore ? "+" : "");

    // In a presentation, text cannot shrink to fit the margin.
    const float width = std::max(kCountWidth, frame.canvas.widthOf(count, {Face::BoldCode, kMarginDigits}) + 2);
    frame.canvas.text(rect.takeRight(width).inset(1, 0), count,
                      {Face::BoldCode, kDetailText, frame.canvas.theme.text, Align::Right}, kMarginDigits);
  }
}

void SourcePanel::drawRow(Frame& frame, size_t index, Rect rect, const Marks& marks) const {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const CodeRows::Row& row = rows_->all()[index];
  const bool faulty = marks.faulty.contains(row.line);
  if (row.line == marks.current) canvas.fill(rect, mix(theme.panel, theme.blocks[0], 0.24F), kChipRadius);
  if (faulty || marks.warned.contains(row.line)) {
    canvas.fill({rect.x, rect.y, 3, rect.height}, faulty ? theme.bad : theme.warning);
  } else if (marks.noted.contains(row.line)) {
    canvas.fill({rect.x, rect.y, 3, rect.height}, theme.keyword);
  }
  if (marks.highlighted.contains(row.line) && !focused_) canvas.outline(rect, theme.text, kRowRadius, 1.5F);

  const auto pointer = canvas.pointer();
  const auto pointedLine = pointer && rect.contains(*pointer) ? recordedLine(frame.walk, row.line) : std::nullopt;
  if (pointedLine && !focused_) frame.hover = *pointedLine;

  // Only the first row of a wrapped line has its number and its count.
  const Rect whole = rect;
  const Rect number = rect.takeLeft(numbersWidth_);
  if (row.indent == 0) {
    canvas.noteTarget(fmt::format("line {}", row.line), whole);
    const Interaction use = canvas.control(number, fmt::format("line number {}", row.line));
    if (use.clicked && pointedLine) frame.walk.runToLine(*pointedLine);

    Colour ink = faulty ? theme.bad : theme.faint;
    if (use.hovered && pointedLine) {
      canvas.tooltip("Run to this line");
      ink = theme.text;
    }
    canvas.text(number.inset(3, 0).moved({-5, 0}), fmt::to_string(row.line),
                {Face::Code, kNoteText, ink, Align::Right});
    drawLineCount(frame, row.line, rect, marks);
  }

  if (rows_->widest() <= columns_) return drawCode(canvas, index, rect, marks);

  // A row that goes on beyond the edge ends in a mark, and stays clear of the numbers on both sides.
  const Rect window = Rect(rect).takeLeft(real(columns_) * letterWidth_).inset(-1, 0);
  canvas.clipped(window, [&] { drawCode(canvas, index, rect.moved({-firstColumn_ * letterWidth_, 0}), marks); });
  if (real(rows_->widthOf(row)) > firstColumn_ + real(columns_)) {
    const Point tip{window.right() + 7, window.centre().y};
    canvas.triangle(tip, tip + Point{-5, 4}, tip + Point{-5, -4}, theme.faint);
  }
}

void SourcePanel::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Walk& walk = frame.walk;
  const SourceFile* readOnly = readOnlyFile(walk);
  const float width = rect.width - 22;
  const float codeWidth = width - (walk.gutter() == Gutter::Threads ? kCountWidth : kCostWidth);
  const bool invitesPaste = awaitsPaste();
  editable_ = readOnly == nullptr && !document_.path().empty();
  takeKeyboard(frame, codeWidth);

  if (readOnly != nullptr) {
    file_ = readOnly->name;
    layOut(canvas, replaced(readOnly->text, "\r\n", "\n"), codeWidth);
  } else {
    const Recording* recording = walk.recording();
    file_ = recording != nullptr && !recording->sources.empty() ? recording->sources[0].name : "";
    layOut(canvas, document_.buffer.text(), codeWidth);
  }
  const Marks marks = marksOf(frame);

  canvas.scrolling(rect, "source", [&](Rect& room) {
    room = {room.x - 10, room.y, width, room.height};
    if (editable_) takePointer(canvas, {room.x + numbersWidth_, room.y, width - numbersWidth_, 0});
    scrollSideways(canvas);
    keepInView(canvas, {walk.version(), walk.step(), marks.followed, {rect.width, rect.height}}, room);
    canvas.rows(room, rows_->all().size(), fontSize_ * kRowSpacing,
                [&](size_t index, Rect row) { drawRow(frame, index, row, marks); });

    if (!invitesPaste) return;
    room = room.inset(numbersWidth_, 8);
    canvas.paragraph(room, "Paste a kernel here with Ctrl+V, with or without the host code around it. Or type one.",
                     {Face::Plain, kBodyText, canvas.theme.faint});
  });
  if (focused_) canvas.outline(rect, canvas.theme.accent, kPanelRadius, 1.5F);
}

}  // namespace warpwalk::ui
