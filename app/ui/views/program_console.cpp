#include "ui/views/program_console.hpp"

#include <iomanip>
#include <sstream>

namespace warpwalk::ui {
namespace {

constexpr size_t kMostShownOutput = size_t{1} << 20;
constexpr const char* kInputField = "program input";

std::string argumentsText(const std::vector<std::string>& arguments) {
  std::ostringstream text;
  for (const std::string& argument : arguments) {
    if (&argument != arguments.data()) text << ' ';
    argument.empty() || argument.find_first_of(" \t\"") != argument.npos ? text << std::quoted(argument)
                                                                         : text << argument;
  }
  return text.str();
}

void drawInput(Frame& frame, Rect row) {
  const Canvas& canvas = frame.canvas;
  LiveRun& live = frame.session.runs.live;
  if (canvas.button(row.takeRight(110, kItemGap), "End input", false, "As Ctrl+D does in a terminal")) {
    live.type({.ended = true});
  }
  const auto typed =
      frame.fields.field(canvas, row, kInputField, "", {"Type the program's input here, and press Enter"});
  if (!frame.fields.entered(kInputField)) return;
  live.type({typed.value_or("") + "\n"});
  frame.fields.begin(kInputField);
}

void drawArguments(Frame& frame, Rect row) {
  protocol::Request request = frame.session.target.request;
  const auto typed = frame.fields.field(frame.canvas, row, "program arguments", argumentsText(request.arguments),
                                        {"The program's arguments"});
  if (!typed) return;
  request.arguments.clear();
  std::istringstream words(*typed);
  for (std::string word; words >> std::quoted(word);) request.arguments.push_back(word);
  frame.session.runs.change(std::move(request));
}

}  // namespace

std::string printable(std::string_view output) {
  std::string text;
  size_t lineStart = 0;
  for (size_t i = 0; i < output.size(); ++i) {
    const char c = output[i];
    if (c == '\x1b' && output.substr(i + 1).starts_with('[')) {
      i = std::min(output.find_first_not_of("0123456789;?", i + 2), output.size());
    } else if (c == '\r') {
      if (i + 1 < output.size() && output[i + 1] != '\n') text.resize(lineStart);
    } else if (c == '\t') {
      text.append(8 - (text.size() - lineStart) % 8, ' ');
    } else if (c == '\n' || static_cast<unsigned char>(c) >= ' ') {
      text += c;
      if (c == '\n') lineStart = text.size();
    }
  }
  return text;
}

void OutputPanel::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const bool live = frame.session.runs.running();
  const Recording* recording = frame.walk.recording();
  const TextStyle style{Face::Code, kNoteText, canvas.theme.text};
  canvas.panel(rect);
  Rect head = rect.takeTop(26).inset(16, 0).moved({0, 10});
  canvas.heading(head, "THE PROGRAM'S OUTPUT");
  canvas.scrolling(rect, "output", [&](Rect& room) {
    const size_t rowsBefore = rows_.size();
    const std::pair wanted{live ? 0 : frame.walk.version(), room.width};
    if (std::exchange(laidOutFor_, wanted) != wanted || live) {
      const std::string_view kept =
          recording != nullptr && recording->isProgram() ? std::string_view(recording->program().transcript) : "";
      text_ = printable(live ? frame.session.runs.live.output() : kept.substr(0, kMostShownOutput));
      if (!live && kept.size() > kMostShownOutput) text_ += "\n(`warpwalk check` prints the rest.)";
      rows_ = canvas.wrap(text_, style, room.width);
    }
    if (rows_.empty() && !live)
      canvas.paragraph(room, "It printed nothing.", {Face::Plain, kNoteText, canvas.theme.faint});
    canvas.rows(room, rows_.size(), style.size * kLineSpacing,
                [&](size_t index, Rect row) { canvas.text(row, rows_[index], style); });
    if (live && rows_.size() != rowsBefore)
      canvas.scrollIntoView({room.x, room.y - 1, 1, 1}, ScrollTarget::NearestEdge);
  });
}

void drawRunBar(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const Recording* recording = frame.walk.recording();
  canvas.panel(rect);
  Rect room = rect.inset(16, 8);
  const std::string sentence =
      session.runs.running() ? session.runs.live.progress() + "…"
      : session.runs.awaitsRun()
          ? fmt::format("{} runs as native code, and so only when you ask. Press Run.", session.document.wholePath())
      : session.runs.failure.happened() ? "The program could not run."
      : recording->launches.empty() ? endText(recording->program()) + ". It launched no kernel."
                                    : endText(recording->program()) + ". Pick a launch to see what its threads did.";
  canvas.text(room.takeTop(34, kTightGap), sentence, {Face::Plain, kTitleText, canvas.theme.text}, kLabelText);
  if (session.target.isRecording()) return;
  Rect row = room.takeTop(36);
  const Rect button = row.takeLeft(110, kSectionGap);
  if (session.runs.running()) {
    if (canvas.button(button, "Cancel", false, "Stop the program, and keep what has been recorded")) {
      session.runs.live.cancel();
    }
    return drawInput(frame, row.takeLeft(640));
  }
  if (canvas.button(button, session.runs.awaitsRun() ? "Run" : "Run again", session.runs.awaitsRun(),
                    "Compile and run it (Ctrl+Enter)")) {
    session.navigator.reload();
  }
  drawArguments(frame, row.takeLeft(520));
}

}  // namespace warpwalk::ui
