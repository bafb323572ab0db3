#include "ui/views/wrong/contrast_panel.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

using replay::Contrast;
using replay::ValueStory;
using StoryMoment = ValueStory::Moment;

constexpr float kStoryLine = 21;
constexpr float kReadHeight = 45;
constexpr float kFoldHeight = 22;
constexpr float kDifferenceMark = 22;
constexpr int kContrastDigits = 7;
constexpr size_t kMostQuotedLines = 3;
/// A list that is longer than this keeps only its ends and the rows around each difference, until it is opened.
constexpr size_t kMostUnfoldedRows = 8;
constexpr size_t kMostListedDifferences = 64;

std::string lineOfSource(const Recording& recording, const HostPlace& place) {
  const std::string* text = recording.sourceOf(place.file);
  if (text == nullptr || place.line == 0) return "";
  size_t start = 0;
  for (uint32_t line = 1; line < place.line && start < text->size(); ++line) {
    start = std::min(text->find('\n', start), text->size() - 1) + 1;
  }
  return replaced(trim(std::string_view(*text).substr(start, text->find('\n', start) - start)), "\t", " ");
}

/// Says where an input lies as seen from the result's cell, as in "1 up, 2 left". It is empty unless the input's array
/// has the result's size, and the input is near.
std::string offsetText(const CheckedResult& result, const Array& source, CellId input, CellId output) {
  constexpr int64_t kFarthest = 32;
  if (source.length() != result.array.length() || !source.hasCell(input.cell)) return "";
  const auto columns = static_cast<int64_t>(result.columns());
  const auto from = static_cast<int64_t>(result.array.elementOf(output.cell));
  const auto to = static_cast<int64_t>(source.elementOf(input.cell));
  const int64_t down = to / columns - from / columns;
  const int64_t across = to % columns - from % columns;
  if (std::max(std::abs(down), std::abs(across)) > kFarthest) return "";

  std::string text = down != 0 ? fmt::format("{} {}", std::abs(down), down < 0 ? "up" : "down") : "";
  if (across != 0) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", std::abs(across), across < 0 ? "left" : "right");
  }
  return text.empty() ? "same place" : text;
}

/// A row of the contrast, or a fold that stands for several.
struct ListedRow {
  size_t first = 0;
  size_t count = 1;
};

std::vector<ListedRow> foldedRows(const std::vector<Contrast::Row>& rows) {
  std::vector<ListedRow> listed;
  size_t differences = 0;
  bool isFolding = false;
  for (size_t index = 0; index < rows.size(); ++index) {
    const auto differs = [&](size_t at) {
      return at < rows.size() && rows[at].differs && differences < kMostListedDifferences;
    };
    const bool stays = rows.size() <= kMostUnfoldedRows || index < 2 || index + 1 == rows.size() || differs(index) ||
                       differs(index - 1) || differs(index + 1);
    if (rows[index].differs) ++differences;
    if (!stays && isFolding) {
      ++listed.back().count;
    } else {
      listed.push_back({index});
    }
    isFolding = !stays;
  }
  return listed;
}

class ContrastPanel {
 public:
  ContrastPanel(const Frame& frame, const CheckedResult& result, const Contrast& contrast)
      : canvas_(frame.canvas),
        theme_(canvas_.theme),
        recording_(*frame.walk.recording()),
        result_(result),
        contrast_(contrast) {}

  void drawCause(Rect& room);
  void drawHeads(Rect& room);
  void drawRows(Rect& room, bool& listsAll);

  std::optional<StoryMoment> wanted;

 private:
  /// Splits a strip into the wrong cell's side and the right one's, with room for a mark between them.
  [[nodiscard]] std::pair<Rect, Rect> sidesOf(Rect strip) const {
    if (!contrast_.right) return {strip, {}};
    const Rect left = strip.takeLeft((strip.width - kDifferenceMark) / 2, kDifferenceMark);
    return {left, strip};
  }
  void drawHead(Rect rect, const ValueStory& story, const std::string& arithmetic);
  void drawRead(Rect rect, const ValueStory& story, uint32_t index, Colour emphasis);
  void drawRow(Rect strip, const Contrast::Row& row);

  const Canvas& canvas_;
  const Theme& theme_;
  const Recording& recording_;
  const CheckedResult& result_;
  const Contrast& contrast_;
};

void ContrastPanel::drawCause(Rect& room) {
  canvas_.paragraph(room, contrast_.conclusion, {Face::Bold, kDetailText, theme_.text}, kControlGap);
  if (!contrast_.cause) return;

  const TextStyle code{Face::Code, kCaptionText, theme_.text};
  const std::string source = lineOfSource(recording_, contrast_.cause->place);
  const std::string number = fmt::to_string(contrast_.cause->place.line);
  const float margin = canvas_.widthOf(number, code) + kGroupGap;
  const float width = room.width - margin - 2 * kItemGap;
  std::vector<std::string_view> lines = canvas_.wrap(source, code, width);
  lines.resize(std::min(lines.size(), kMostQuotedLines));
  const TextStyle working{Face::BoldCode, kNoteText, theme_.warning};
  const std::vector<std::string_view> workings = canvas_.wrap(contrast_.working, working, width);
  if (lines.empty() && workings.empty()) return;

  Rect box = room.takeTop(real(lines.size() + workings.size()) * kStoryLine + 2 * kTightGap, kItemGap);
  const Interaction use = canvas_.control(box, "cause");
  if (use.clicked) wanted = contrast_.cause;
  if (use.hovered) canvas_.tooltip("Go to this thread and this step");
  canvas_.fill(box, use.hovered ? theme_.control : theme_.well, kFieldRadius);

  box = box.inset(kItemGap, kTightGap);
  canvas_.text(box.takeLeft(margin).takeTop(kStoryLine), number, {Face::Code, kCaptionText, theme_.faint});
  for (const std::string_view line : lines) canvas_.text(box.takeTop(kStoryLine), line, code);
  for (const std::string_view line : workings) canvas_.text(box.takeTop(kStoryLine), line, working);
}

void ContrastPanel::drawHead(Rect rect, const ValueStory& story, const std::string& arithmetic) {
  const auto cell = static_cast<uint64_t>(story.cell.cell);
  const bool isWrong = result_.isWrong(cell);
  const Colour colour = isWrong ? theme_.bad : theme_.good;
  const Interaction use = story.write ? canvas_.control(rect, "writer of " + story.name) : Interaction{};
  if (use.clicked) wanted = story.write;
  if (use.hovered) canvas_.tooltip("Go to the step that writes it");
  canvas_.fill(rect, mix(theme_.well, colour, use.hovered ? 0.26F : 0.16F), kFieldRadius);

  rect = rect.inset(kItemGap, kTightGap);
  const std::string value = story.value ? story.value->roundedText(kContrastDigits) : "?";
  canvas_.text(rect.takeTop(kStoryLine + 2), fmt::format("{} = {}", story.name, value),
               {Face::BoldCode, kDetailText, theme_.text}, kLabelText);

  std::string verdict = result_.isRight(cell) ? "correct" : "not compared";
  if (isWrong) {
    verdict =
        "wrong: should be " + result_.expected.cell(result_.array, cell).value_or(Value{}).roundedText(kContrastDigits);
  }
  canvas_.text(rect.takeTop(kStoryLine), verdict, {Face::Bold, kNoteText, colour}, kLabelText);
  if (!story.write) return;

  const Launch& launch = recording_.launches[story.write->launch].launch;
  canvas_.text(rect.takeTop(kStoryLine),
               fmt::format("{}, line {}", launch.nameOf(story.write->thread), story.write->place.line),
               {Face::Plain, kCaptionText, theme_.soft}, kLabelText);
  // A formula that is cut short would say something else.
  if (!arithmetic.empty()) {
    canvas_.textIfFits(rect, "= " + arithmetic, {Face::Code, kCaptionText, theme_.soft}, kLabelText);
  }
}

void ContrastPanel::drawHeads(Rect& room) {
  const bool computes = !contrast_.wrongArithmetic.empty() || !contrast_.rightArithmetic.empty();
  const auto [left, right] = sidesOf(room.takeTop((computes ? 4 : 3) * kStoryLine + 2 * kTightGap + 2, kControlGap));
  drawHead(left, contrast_.wrong, contrast_.wrongArithmetic);
  if (contrast_.right) drawHead(right, *contrast_.right, contrast_.rightArithmetic);
}

void ContrastPanel::drawRead(Rect rect, const ValueStory& story, uint32_t index, Colour emphasis) {
  const ValueStory::Read& read = story.reads[index];
  const Interaction use = canvas_.control(rect, fmt::format("input {} of {}", index, story.name));
  if (use.clicked) wanted = read.moment;
  if (use.hovered) {
    const Launch& launch = recording_.launches[read.moment.launch].launch;
    canvas_.tooltip(fmt::format("Read by {}. Click to go there.", launch.nameOf(read.moment.thread)));
  }
  canvas_.fill(rect, use.hovered ? theme_.control : theme_.well, kRowRadius);
  if (emphasis != 0) canvas_.outline(rect, emphasis, kRowRadius, 2);

  rect = rect.inset(kItemGap, 1);
  const TextStyle style{emphasis != 0 ? Face::BoldCode : Face::Code, kSecondaryText, theme_.text, Align::Left,
                        TextRole::CellValue};
  Rect first = rect.takeTop(kStoryLine);
  first.takeLeft(canvas_.text(first, read.text(), style, kLabelText), kItemGap);
  if (read.input) {
    const Array& source = recording_.buffersOf(read.moment.launch)[read.input->array.index()];
    canvas_.textIfFits(
        first, offsetText(result_, source, *read.input, story.cell),
        {emphasis != 0 ? Face::Bold : Face::Plain, kNoteText, emphasis != 0 ? emphasis : theme_.soft, Align::Right},
        kLabelText);
  }
  const std::string through = read.copy.empty() ? "" : ", through " + read.copy;
  canvas_.text(rect, fmt::format("line {}{}", read.moment.place.line, through), {Face::Plain, kLabelText, theme_.soft});
}

void ContrastPanel::drawRow(Rect strip, const Contrast::Row& row) {
  const auto [left, right] = sidesOf(strip.inset(0, 1));
  const auto drawAbsent = [&](Rect rect, const std::string& words) {
    if (!row.differs) return;
    canvas_.dashedOutline(rect, theme_.bad);
    canvas_.text(rect.inset(kItemGap, 0), words, {Face::Plain, kNoteText, theme_.soft}, kLabelText);
  };

  if (row.wrong != kNone) {
    drawRead(left, contrast_.wrong, row.wrong, row.differs ? theme_.bad : 0);
  } else {
    drawAbsent(left, row.expected.empty() ? "no such input" : "missing: " + row.expected);
  }
  if (!contrast_.right) return;
  if (row.right != kNone) {
    drawRead(right, *contrast_.right, row.right, row.differs ? theme_.good : 0);
  } else {
    drawAbsent(right, "no such input");
  }
  if (row.differs) {
    canvas_.text({left.right(), left.y, kDifferenceMark, left.height}, "≠",
                 {Face::Bold, kLeadText, theme_.bad, Align::Centre});
  }
}

void ContrastPanel::drawRows(Rect& room, bool& listsAll) {
  if (listsAll) {
    return canvas_.rows(room, contrast_.rows.size(), kReadHeight,
                        [&](size_t index, Rect strip) { drawRow(strip, contrast_.rows[index]); });
  }
  for (const auto [first, count] : foldedRows(contrast_.rows)) {
    if (count == 1) {
      drawRow(room.takeTop(kReadHeight), contrast_.rows[first]);
      continue;
    }
    const Rect strip = room.takeTop(kFoldHeight);
    if (canvas_.link(strip.inset(kControlGap, 0), "more inputs", false).clicked) listsAll = true;
    canvas_.text(strip, fmt::format("… {} more: click to list them all", grouped(count)),
                 {Face::Plain, kCaptionText, theme_.faint, Align::Centre});
  }
}

}  // namespace

std::optional<StoryMoment> drawContrast(Frame& frame, Rect room, const CheckedResult& result, const Contrast& contrast,
                                        bool& listsAll) {
  ContrastPanel panel(frame, result, contrast);
  const std::string name = "inputs of " + contrast.wrong.name;
  frame.canvas.scrolling(room.inset(-16, -10), name.c_str(), [&](Rect& inner) {
    panel.drawCause(inner);
    panel.drawHeads(inner);
    panel.drawRows(inner, listsAll);
  });
  return panel.wanted;
}

}  // namespace warpwalk::ui
