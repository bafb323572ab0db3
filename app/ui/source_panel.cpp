#include <fmt/format.h>

#include <utility>

#include "replay/narration.hpp"
#include "trace/text.hpp"
#include "ui/panels.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kLargestCode = 21;
constexpr float kSmallestCode = 16;
constexpr float kCountWidth = 30;

std::string withoutTabs(const std::string& line) {
  std::string spaced;
  for (const char c : line) spaced += c == '\t' ? std::string(4 - spaced.size() % 4, ' ') : std::string(1, c);
  return spaced;
}

std::set<uint32_t> faultyLines(const Recording& recording, const std::string& file) {
  std::set<uint32_t> lines;
  for (const Finding& finding : recording.findings) {
    if (finding.isError() && finding.site != kNone && finding.file == file) {
      lines.insert(finding.lines.begin(), finding.lines.end());
    }
  }
  return lines;
}

}  // namespace

void SourcePanel::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  canvas.panel(rect);
  if (frame.session.replay() == nullptr) return;
  const replay::Replay& replay = *frame.session.replay();
  const uint32_t step = frame.session.playback.step();
  const Site* site = replay.siteOf(step);
  const SourceLine current = site != nullptr ? site->line : replay.program().line;
  const std::string& file = replay.program().files[current.file];

  const Rect header = rect.takeTop(32).inset(16, 0).moved({0, 6});
  canvas.text(header, file, {Face::Code, 17, theme.faint});
  canvas.text(header, "threads here", {Face::Plain, 15, theme.faint, Align::Right});

  const std::string* source = replay.recording().sourceOf(file);
  std::vector<std::string> lines = linesOf(source != nullptr ? *source : "");
  std::ranges::transform(lines, lines.begin(), withoutTabs);
  const float numberWidth = 9 * static_cast<float>(std::to_string(lines.size()).size()) + 2;
  const float codeWidth = rect.width - 24 - numberWidth - 8 - kCountWidth;
  TextStyle code{Face::Code, kLargestCode};
  for (const std::string& line : lines) {
    while (code.size > kSmallestCode && canvas.widthOf(line, code) > codeWidth) --code.size;
  }
  const float rowHeight = code.size * 1.28F;
  const std::set<uint32_t> faulty = faultyLines(replay.recording(), file);
  const bool follows =
      std::exchange(followed_, {frame.session.version(), step}) != std::pair(frame.session.version(), step);

  canvas.scrolling(rect, "source", [&](Rect& room) {
    room = {room.x - 10, room.y, room.width + 12, room.height};
    for (uint32_t number = 1; number <= lines.size(); ++number) {
      const SourceLine place{current.file, number};
      const std::string& line = lines[number - 1];
      // A long line goes on in further rows, indented.
      std::vector<std::string_view> rows = canvas.wrap(line, code, codeWidth);
      const float indent =
          std::min(canvas.widthOf(line.substr(0, line.find_first_not_of(' ')) + "    ", code), codeWidth / 2);
      if (rows.size() > 1) {
        const std::string_view first = rows[0];
        rows = canvas.wrap(trim(std::string_view(line).substr(first.size())), code, codeWidth - indent);
        rows.insert(rows.begin(), first);
      }
      const Rect whole = room.takeTop(rowHeight * static_cast<float>(std::max<size_t>(rows.size(), 1)));
      const bool here = site != nullptr && place == current;
      if (place == current && follows) Canvas::scrollIntoView(whole);
      if (!whole.overlaps(rect)) continue;

      if (here) Canvas::fill(whole, mix(theme.panel, theme.blocks[0], 0.24F), 4);
      if (faulty.contains(number)) Canvas::fill({whole.x, whole.y, 3, whole.height}, theme.bad);
      if (frame.hovering && frame.highlight.lines.contains(place)) Canvas::outline(whole, theme.text, 4, 1.5F);
      if (const auto pointer = Canvas::pointer(); pointer && whole.contains(*pointer)) frame.hover = place;
      canvas.noteTarget(fmt::format("line {}", number), whole);

      Rect rest = whole.inset(4, 0);
      canvas.text(rest.takeLeft(numberWidth, 8).takeTop(rowHeight), fmt::to_string(number),
                  {Face::Code, 16, faulty.contains(number) ? theme.bad : theme.faint, Align::Right});
      if (here) {
        canvas.text(Rect(rest).takeRight(kCountWidth - 4).takeTop(rowHeight),
                    fmt::to_string(replay::threadsAt(replay, step)), {Face::BoldCode, 18, theme.text, Align::Right}, 9);
      }
      code.colour = trim(line).starts_with("//") ? theme.faint : here ? theme.text : theme.soft;
      for (size_t row = 0; row < rows.size(); ++row) {
        canvas.text(rest.takeTop(rowHeight).moved({row == 0 ? 0 : indent, 0}), rows[row], code);
      }
    }
  });
}

}  // namespace warpwalk::ui
