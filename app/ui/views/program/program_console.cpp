#include "ui/views/program/program_console.hpp"

#include <iomanip>
#include <sstream>

#include "trace/verdict.hpp"

namespace warpwalk::ui {
namespace {

constexpr size_t kMostShownOutput = size_t{1} << 20;
constexpr const char* kInputField = "program input";
constexpr size_t kTerminalTabWidth = 8;

/// Joins the arguments with spaces, and quotes those that would not be read back as one word.
std::string argumentsText(const std::vector<std::string>& arguments) {
  std::ostringstream text;
  for (const std::string& argument : arguments) {
    if (&argument != arguments.data()) text << ' ';
    if (argument.empty() || argument.find_first_of(" \t\"") != argument.npos) {
      text << std::quoted(argument);
    } else {
      text << argument;
    }
  }
  return text.str();
}

}  // namespace

std::string printable(std::string_view output) {
  std::string text;
  size_t lineStart = 0;
  for (size_t i = 0; i < output.size(); ++i) {
    const char c = output[i];
    if (c == '\x1b' && output.substr(i + 1).starts_with('[')) {
      // Skip an ANSI escape sequence, up to and including its final letter.
      i = std::min(output.find_first_not_of("0123456789;?", i + 2), output.size());
    } else if (c == '\r') {
      // What follows a lone carriage return replaces the line, as in a progress counter.
      if (i + 1 < output.size() && output[i + 1] != '\n') text.resize(lineStart);
    } else if (c == '\t') {
      text.append(kTerminalTabWidth - (text.size() - lineStart) % kTerminalTabWidth, ' ');
    } else if (c == '\n' || static_cast<unsigned char>(c) >= ' ') {
      text += c;
      if (c == '\n') lineStart = text.size();
    }
  }
  return text;
}

std::string OutputPanel::outputToShow(const Walk& walk) const {
  if (runs_.running()) return printable(runs_.live.output());
  if (walk.recording() == nullptr || !walk.recording()->isProgram()) return "";

  const std::string_view transcript = walk.recording()->program().transcript;
  std::string text = printable(transcript.substr(0, kMostShownOutput));
  if (transcript.size() > kMostShownOutput) text += "\n(`warpwalk check` prints the rest.)";

  // What solve() gives is in its buffers.
  if (const std::optional<KernelRun>& call = walk.recording()->solveCall) {
    text += text.empty() ? "After solve:" : "\nAfter solve:";
    for (size_t i = 0; i < call->buffers.size(); ++i) {
      const Array& buffer = call->buffers[i];
      text += fmt::format("\n{} ({}): {}", buffer.name, typeText(buffer), cellsText(buffer, call->memory.back()[i]));
    }
  }
  return text;
}

void OutputPanel::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const bool running = runs_.running();
  const TextStyle style{Face::Code, kNoteText, canvas.theme.text};
  canvas.panel(rect);
  Rect head = rect.takeTop(26).inset(16, 0).moved({0, 10});
  canvas.heading(head, "THE PROGRAM'S OUTPUT");

  canvas.scrolling(rect, "output", [&](Rect& room) {
    const size_t rowsBefore = rows_.size();
    const uint64_t version = running ? 0 : frame.walk.version();
    if (running || wrappedVersion_ != version || wrappedWidth_ != room.width) {
      wrappedVersion_ = version;
      wrappedWidth_ = room.width;
      text_ = outputToShow(frame.walk);
      rows_ = canvas.wrap(text_, style, room.width);
    }

    if (rows_.empty() && !running) {
      canvas.paragraph(room, "It printed nothing.", {Face::Plain, kNoteText, canvas.theme.faint});
    }
    canvas.rows(room, rows_.size(), style.size * kLineSpacing,
                [&](size_t index, Rect row) { canvas.text(row, rows_[index], style); });

    // Follow the end of the output while it grows.
    if (running && rows_.size() != rowsBefore) {
      canvas.scrollIntoView({room.x, room.y - 1, 1, 1}, ScrollTarget::NearestEdge);
    }
  });
}

std::string RunBar::status(const Recording* recording) const {
  if (runs_.running()) return runs_.live.progress() + "…";
  if (runs_.awaitsRun() && document_.edited() && !document_.isForeign()) {
    return "You have changed the program. Press Run.";
  }
  if (runs_.awaitsRun()) {
    return fmt::format("{} runs as native code, and so only when you ask. Press Run.", document_.canonicalPath());
  }
  if (runs_.failure.happened()) return "The program could not run.";

  // The recording may still be of the kernels from before the user typed a main().
  if (recording == nullptr || !recording->isProgram()) return "";
  const char* advice =
      recording->launches.empty() ? ". It launched no kernel." : ". Pick a launch to see what its threads did.";
  return endText(recording->program()) + advice;
}

void RunBar::drawInput(Frame& frame, Rect row) const {
  const Canvas& canvas = frame.canvas;
  if (canvas.button(row.takeRight(110, kItemGap), "End input", false, "As Ctrl+D does in a terminal")) {
    runs_.live.type({.ended = true});
  }

  const auto typed =
      frame.fields.field(canvas, row, kInputField, "", {"Type the program's input here, and press Enter"});
  if (!frame.fields.entered(kInputField)) return;
  runs_.live.type({typed.value_or("") + "\n"});
  frame.fields.begin(kInputField);
}

void RunBar::drawArguments(Frame& frame, Rect row) const {
  protocol::Request request = target_.request;
  const auto typed = frame.fields.field(frame.canvas, row, "program arguments", argumentsText(request.arguments),
                                        {"The program's arguments"});
  if (!typed) return;

  request.arguments.clear();
  std::istringstream words(*typed);
  for (std::string word; words >> std::quoted(word);) request.arguments.push_back(word);
  runs_.change(std::move(request));
}

void RunBar::draw(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  canvas.panel(rect);
  Rect room = rect.inset(16, 8);
  canvas.text(room.takeTop(34, kTightGap), status(frame.walk.recording()), {Face::Plain, kTitleText, canvas.theme.text},
              kLabelText);
  if (target_.isRecording() || canvas.isExport()) return;

  Rect row = room.takeTop(36);
  const Rect button = row.takeLeft(110, kSectionGap);
  if (runs_.running()) {
    if (canvas.button(button, "Cancel", false, "Stop the program, and keep what has been recorded")) {
      runs_.cancel();
    }
    return drawInput(frame, row.takeLeft(std::min(row.width, 640.0F)));
  }

  const bool awaitsRun = runs_.awaitsRun();
  if (canvas.button(button, awaitsRun ? "Run" : "Run again", awaitsRun, "Compile and run it (Ctrl+Enter)")) {
    navigator_.reload();
  }
  const Recording* recording = frame.walk.recording();
  if (recording == nullptr || !recording->solveCall) drawArguments(frame, row.takeLeft(std::min(row.width, 520.0F)));
}

}  // namespace warpwalk::ui
