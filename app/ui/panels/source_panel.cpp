#include "ui/panels/source_panel.hpp"

#include <fmt/format.h>

#include <utility>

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
constexpr float kRowSpacing = 1.28F;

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

const SourceFile* SourcePanel::readOnlyFile(const Frame& frame) const {
  const Recording* recording = frame.walk.recording();
  if (recording == nullptr || recording->sources.empty()) return nullptr;
  const std::vector<SourceFile>& sources = recording->sources;
  const auto file = std::ranges::find(sources, frame.walk.placeInSource().file, &SourceFile::name);
  if (frame.session.target.isRecording()) return file != sources.end() ? &*file : sources.data();
  const bool follows = recording->isProgram() || frame.walk.replay()->siteOf(frame.walk.step()) != nullptr;
  const bool elsewhere = file != sources.begin() && file != sources.end();
  return elsewhere && follows && !focused_ && !frame.session.runs.failure.happened() ? &*file : nullptr;
}

std::string SourcePanel::title(const Frame& frame) const {
  if (const SourceFile* file = readOnlyFile(frame)) return file->name;
  return frame.session.document.path().filename().string() + (frame.session.document.edited() ? " •" : "");
}

void SourcePanel::layOut(const Canvas& canvas, const std::string& text, float width) {
  if (rows_ && text == text_ && width == width_) return;
  // The letters must not change their size under the user's hands, but a paste may need smaller ones.
  const bool typed = focused_ && std::abs(std::ssize(text) - std::ssize(text_)) < 40;
  text_ = text;
  width_ = width;
  syntax_ = source::syntaxOf(text_);
  const CodeRows unbroken(text_, UINT32_MAX / 2);
  gutter_ = 9 * real(std::to_string(unbroken.all().size()).size()) + 14;
  const auto columnsAt = [&](float size) {
    letter_ = canvas.widthOf(std::string(100, '0'), {Face::Code, size}) / 100;
    return static_cast<uint32_t>((width - gutter_) / letter_);
  };
  uint32_t longest = 0;
  for (const CodeRows::Row& row : unbroken.all()) longest = std::max(longest, unbroken.columnOf(row, row.end));
  if (!typed) size_ = text_.empty() ? kSmallestCode : kLargestCode;
  while (!typed && size_ > kSmallestCode && columnsAt(size_) < longest) --size_;
  rows_.emplace(text_, columnsAt(size_));
}

std::optional<SourceLine> SourcePanel::recordedLine(const Frame& frame, uint32_t line) const {
  const replay::Replay* replay = frame.walk.replay();
  const std::string* recorded = replay != nullptr ? replay->recording().sourceOf(file_) : nullptr;
  if (recorded == nullptr || frame.guide.asking() || frame.session.runs.showsProgram()) return std::nullopt;
  const std::vector<std::string>& files = replay->program().files;
  return SourceLine{static_cast<uint32_t>(std::ranges::find(files, file_) - files.begin()),
                    sameLineIn(*recorded, text_, line)};
}

SourcePanel::Marks SourcePanel::marksOf(const Frame& frame) const {
  Marks marks;
  const Recording* recording = frame.walk.recording();
  if (const std::string* recorded = recording != nullptr ? recording->sourceOf(file_) : nullptr) {
    const auto shown = [&](const HostPlace& place) {
      return place.file == file_ ? sameLineIn(text_, *recorded, place.line) : 0;
    };
    const replay::Replay* replay = frame.session.runs.showsProgram() ? nullptr : frame.walk.replay();
    marks.followed = shown(frame.walk.placeInSource());
    marks.counted = replay != nullptr && replay->siteOf(frame.walk.step()) != nullptr;
    marks.current = marks.counted || replay == nullptr ? marks.followed : 0;
    for (const SourceLine line : frame.hovering&& replay != nullptr ? frame.highlight.lines : std::set<SourceLine>{}) {
      marks.lit.insert(shown({replay->program().files[line.file], line.line}));
    }
    for (const Finding& finding : recording->findings) {
      const Finding* picked = frame.walk.shownFinding();
      if (frame.guide.asking() || (picked != nullptr && picked != &finding)) continue;
      if (finding.isWarning() && !finding.lines.empty()) marks.warned.insert(shown({finding.file, finding.lines[0]}));
      if (!finding.isError() || (finding.site == kNone && !recording->isProgram())) continue;
      for (const uint32_t line : finding.lines) marks.faulty.insert(shown({finding.file, line}));
    }
  }
  for (source::Diagnostic error :
       editable_ ? frame.session.runs.failure.diagnostics() : std::vector<source::Diagnostic>{}) {
    error.line = sameLineIn(text_, frame.session.runs.failure.diagnosedText(), error.line);
    if (marks.errors.empty()) marks.followed = error.line;
    marks.faulty.insert(error.line);
    marks.errors.push_back(std::move(error));
  }
  return marks;
}

void SourcePanel::takePointer(const Canvas& canvas, TextBuffer& buffer, Rect code) {
  const Mouse& mouse = canvas.input().mouse;
  const auto pointer = canvas.pointer();
  const bool over = pointer && pointer->x >= code.x - 4 && pointer->x < code.right();
  const bool clicked = mouse.pressed;
  if (clicked) focused_ = dragging_ = over || (focused_ && pointer && pointer->x >= code.right());
  dragging_ = dragging_ && mouse.down && (over || !clicked);
  if (!dragging_) return;
  const float row =
      std::clamp((mouse.position.y - code.y) / (size_ * kRowSpacing), 0.0F, real(rows_->all().size() - 1));
  const size_t place = rows_->placeAt(static_cast<size_t>(row), (mouse.position.x - code.x) / letter_);
  buffer.moveTo(place, !clicked || canvas.input().holds(Modifier::Shift));
  column_ = -1;
  if (!mouse.doublePressed) return;
  buffer.moveTo(buffer.before(buffer.after(place, true), true));
  buffer.moveTo(buffer.after(place, true), true);
  dragging_ = false;
}

void SourcePanel::drawCode(const Frame& frame, size_t index, Rect rect, const Marks& marks) const {
  const Canvas& canvas = frame.canvas;
  const CodeRows::Row& row = rows_->all()[index];
  const auto stretch = [&](size_t first, size_t end) {
    const float left = real(rows_->columnOf(row, std::clamp(first, row.first, row.end))) * letter_;
    const float right = real(rows_->columnOf(row, std::clamp(end, row.first, row.end))) * letter_;
    return Rect{rect.x + left, rect.y, right - left, rect.height};
  };
  const TextBuffer& buffer = frame.session.document.buffer;
  if (focused_) {
    const size_t start = buffer.selectionStart();
    Rect selected = stretch(start, start + buffer.selected().size());
    if (start <= row.end && start + buffer.selected().size() > row.end) selected.width += letter_ / 2;
    if (selected.width > 0) canvas.fill(selected, faded(canvas.theme.accent, 0.55F));
  }
  for (size_t first = row.first, end = first; first < row.end; first = end) {
    // A tab is as wide as its column says, not as the font does.
    end = first + 1;
    while (end < row.end && syntax_[end] == syntax_[first] && text_[end] != '\t' && text_[first] != '\t') ++end;
    const std::string_view run = trim(std::string_view(text_).substr(first, end - first));
    if (run.empty()) continue;
    Rect place = stretch(run.data() - text_.data(), end);
    place.width += 4 * letter_;
    canvas.text(place, run, {Face::Code, size_, colourOf(canvas.theme, syntax_[first], row.line == marks.current)});
  }
  const size_t lineStart = row.first == 0 ? 0 : text_.rfind('\n', row.first - 1) + 1;
  for (const source::Diagnostic& error : marks.errors) {
    const Rect place = stretch(lineStart + error.first, lineStart + error.end);
    if (error.line != row.line || place.width == 0) continue;
    canvas.fill({place.x, place.bottom() - 2.5F, place.width, 2.5F}, canvas.theme.bad);
    canvas.noteTarget("error at " + text_.substr(lineStart + error.first, error.end - error.first), place);
    canvas.explain(place, [&] { return error.message; });
  }
  if (focused_ && rows_->rowOf(buffer.cursor()) == index) {
    canvas.fill({stretch(buffer.cursor(), buffer.cursor()).x - 1, rect.y + 1, 2, rect.height - 2}, canvas.theme.text);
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
  }
  if (marks.lit.contains(row.line) && !focused_) canvas.outline(rect, theme.text, kRowRadius, 1.5F);
  const auto pointer = canvas.pointer();
  const auto recorded = pointer && rect.contains(*pointer) ? recordedLine(frame, row.line) : std::nullopt;
  if (recorded && !focused_) frame.hover = *recorded;

  if (row.indent == 0) canvas.noteTarget(fmt::format("line {}", row.line), rect);
  const Rect number = rect.takeLeft(gutter_);
  if (row.indent == 0) {
    const Interaction use = canvas.control(number, fmt::format("line number {}", row.line));
    if (use.clicked && recorded) frame.walk.runToLine(*recorded);
    const bool hovered = use.hovered && recorded;
    if (hovered) canvas.tooltip("Run to this line");
    canvas.text(number.inset(3, 0).moved({-5, 0}), fmt::to_string(row.line),
                {Face::Code, kNoteText,
                 hovered  ? theme.text
                 : faulty ? theme.bad
                          : theme.faint,
                 Align::Right});
  }
  if (frame.walk.gutter() != Gutter::Threads) {
    const auto line = row.indent == 0 ? recordedLine(frame, row.line) : std::nullopt;
    if (line) drawLineCost(frame, *line, Rect(rect).takeRight(kCostWidth));
  } else if (row.indent == 0 && row.line == marks.current && marks.counted) {
    const uint64_t threads = replay::threadsAt(*frame.walk.replay(), frame.walk.step());
    canvas.text(Rect(rect).takeRight(kCountWidth).inset(1, 0), shortCount(threads),
                {Face::BoldCode, kDetailText, theme.text, Align::Right}, kMarginDigits);
  }
  drawCode(frame, index, rect, marks);
}

void SourcePanel::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Document& document = frame.session.document;
  TextBuffer& buffer = document.buffer;
  const SourceFile* other = readOnlyFile(frame);
  editable_ = other == nullptr && !document.path().empty();
  const bool awaitsPaste = document.pasted() && buffer.text().empty();
  if (awaitsPaste && std::exchange(offeredRevision_, buffer.revision()) != buffer.revision()) focused_ = true;
  focused_ = focused_ && editable_ && !frame.fields.hasKeyboard();
  const float width = rect.width - 22;
  const float codeWidth = width - (frame.walk.gutter() == Gutter::Threads ? kCountWidth : kCostWidth);
  if (focused_ && !canvas.surface().anyPopupOpen()) {
    layOut(canvas, buffer.text(), codeWidth);
    takeEditorKeys(canvas.surface(), buffer, *rows_, column_, document.pasted());
    if (canvas.input().pressed(Key::Escape)) focused_ = false;
  }
  const Recording* recording = frame.walk.recording();
  file_ = other != nullptr                                      ? other->name
          : recording != nullptr && !recording->sources.empty() ? recording->sources[0].name
                                                                : "";
  layOut(canvas, other != nullptr ? replaced(other->text, "\r\n", "\n") : buffer.text(), codeWidth);
  const Marks marks = marksOf(frame);

  canvas.scrolling(rect, "source", [&](Rect& room) {
    room = {room.x - 10, room.y, width, room.height};
    const float height = size_ * kRowSpacing;
    const auto rectOf = [top = room, height](size_t row) {
      return Rect{top.x, top.y + real(row) * height, top.width, height};
    };
    if (editable_) takePointer(canvas, buffer, {room.x + gutter_, room.y, width - gutter_, 0});
    const std::tuple followed{frame.walk.version(), frame.walk.step(), marks.followed, rect.width, rect.height};
    if (std::exchange(followed_, followed) != followed && !focused_ && marks.followed != 0) {
      canvas.scrollIntoView(rectOf(std::ranges::lower_bound(rows_->all(), marks.followed, {}, &CodeRows::Row::line) -
                                   rows_->all().begin()));
    }
    const std::pair cursor{buffer.revision(), buffer.cursor()};
    if (std::exchange(cursorSeen_, cursor) != cursor && focused_) {
      canvas.scrollIntoView(rectOf(rows_->rowOf(buffer.cursor())), ScrollTarget::NearestEdge);
    }
    canvas.rows(room, rows_->all().size(), height, [&](size_t index, Rect row) { drawRow(frame, index, row, marks); });
    if (!awaitsPaste) return;
    room = room.inset(gutter_, 8);
    canvas.paragraph(room, "Paste a kernel here with Ctrl+V, with or without the host code around it. Or type one.",
                     {Face::Plain, kBodyText, canvas.theme.faint});
  });
  if (focused_) canvas.outline(rect, canvas.theme.accent, kPanelRadius, 1.5F);
}

}  // namespace warpwalk::ui
