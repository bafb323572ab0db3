#include "ui/panels/presentation.hpp"

#include <fmt/format.h>

#include "trace/verdict.hpp"
#include "ui/panels/panels.hpp"
#include "ui/scene/palette.hpp"

namespace warpwalk::ui {
namespace {

/// What there is to say here, under its heading.
std::pair<std::string, std::string> captionOf(const Session& session, const Guide& guide) {
  const lesson::LaunchFile& file = session.target.file();
  if (session.player.hasStops()) {
    const Playlist& playlist = *session.player.playlist;
    return {fmt::format("Stop {} of {}", playlist.current + 1, playlist.stops().size()),
            session.player.leftItsStop() ? "A detour. Backspace goes back to the stop."
                                         : playlist.stops()[playlist.current].text};
  }
  switch (guide.phase()) {
    case Guide::Phase::Touring:
      return {fmt::format("Stop {} of {}", guide.stop() + 1, file.tour.size()),
              guide.strayed() ? "A detour. Backspace goes back to the stop." : file.tour[guide.stop()].text};
    case Guide::Phase::Asking: return {"Your prediction", file.prediction->question};
    case Guide::Phase::Answered: return {guide.verdict(), file.prediction->explanation};
    case Guide::Phase::Free: break;
  }
  return {"", file.text};
}

float heightOfWords(const Canvas& canvas, const std::pair<std::string, std::string>& words, float width) {
  return real(canvas.wrap(words.first, {Face::Bold, kSecondaryText}, width).size() +
              canvas.wrap(words.second, {Face::Plain, kSecondaryText}, width).size()) *
         kSecondaryText * kLineSpacing;
}

std::pair<std::string, std::string> resultOf(const Session& session) {
  if (session.runs.failure.happened()) return {"It could not run", session.runs.failure.message()};
  if (session.runs.awaitsRun()) {
    return {"A whole program runs with your rights", fmt::format("Ctrl+Enter runs {}.", session.document.wholePath())};
  }
  const Recording* recording = session.walk.recording();
  if (recording == nullptr) return {};
  const Finding* finding = session.walk.shownFinding();
  if (finding == nullptr && standingOf(*recording) >= Standing::Doubtful) finding = recording->findings.data();
  return {headlineOf(*recording), finding != nullptr ? finding->message() : assurancesOf(*recording).back()};
}

void drawWordsPanel(const Canvas& canvas, const char* name, const std::pair<std::string, std::string>& words,
                    Colour colour, Rect rect) {
  canvas.scrolling(rect.inset(-4, 0), name, [&](Rect& inside) {
    canvas.paragraph(inside, words.first, {Face::Bold, kSecondaryText, colour}, 0);
    canvas.paragraph(inside, words.second, {Face::Plain, kSecondaryText, canvas.theme.text}, 0);
  });
}

void drawSide(Frame& frame, SourcePanel& source, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Session& session = frame.session;
  const auto heightOf = [&](const auto& words, float most) {
    return std::min(heightOfWords(canvas, words, room.width - 24) + 22, most);
  };
  if (const auto caption = captionOf(session, frame.guide); !(caption.first + caption.second).empty()) {
    drawWordsPanel(canvas, "caption", caption, canvas.theme.keyword,
                   room.takeTop(heightOf(caption, room.height / 2), kControlGap));
  }
  if (frame.guide.asking() && !session.target.file().prediction->choices.empty()) {
    const std::vector<std::string> choices = session.target.file().prediction->choices;
    Rect row = room.takeTop(34, kControlGap);
    for (const std::string& choice : choices) {
      if (canvas.button(row.takeLeft(room.width / real(choices.size()) - 6, kControlGap), choice, true)) {
        frame.guide.choose(choice);
      }
    }
  }
  if (const auto result = resultOf(session); !frame.guide.asking() && !result.first.empty()) {
    const bool ran = !session.runs.failure.happened() && !session.runs.awaitsRun();
    drawWordsPanel(canvas, "result", result,
                   ran ? verdictColour(canvas.theme, *frame.walk.recording()) : canvas.theme.bad,
                   room.takeBottom(heightOf(result, std::max(room.height - 130, 66.0F)), kControlGap));
  }
  source.draw(frame, room.inset(-4, 0));
}

void drawSentence(Frame& frame, const ViewTraits& view, Rect room) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.session.comparison.leaderOf(frame.walk);
  canvas.panel(room);
  room = room.inset(12, 2);
  std::string sentence = "Page Down shows the answer.";
  if (view.presentsCaption && !captionOf(frame.session, frame.guide).second.empty()) {
    sentence = captionOf(frame.session, frame.guide).second;
  } else if (!frame.guide.asking()) {
    sentence = walk.sentence();
    canvas.text(room.takeRight(128, kItemGap), fmt::format("step {} of {}", walk.step(), walk.playback.lastStep()),
                {Face::Plain, kNoteText, canvas.theme.faint, Align::Right});
  }
  if (!canvas.textIfFits(room, sentence, {Face::Plain, kFigureText, canvas.theme.text}, kDetailText)) {
    canvas.clipped(room, [&] { canvas.paragraph(room, sentence, {Face::Plain, kNoteText, canvas.theme.text}); });
  }
}

}  // namespace

bool drawPresentation(Frame& frame, LessonMenu& lessons, SourcePanel& source, Stage& stage, OutputPanel& output,
                      Rect room) {
  const Session& session = frame.session;
  const bool leaves = drawPresentingBar(frame, lessons, room);
  room = room.inset(6);
  const ViewTraits& view = stage.shownView(session).traits;
  if (session.walk.replay() != nullptr && view.hasTransportBar)
    drawSentence(frame, view, room.takeBottom(46, kControlGap));
  if (!view.hasTransportBar && !session.runs.awaitsRun()) {
    output.draw(frame, room.takeRight(340, kControlGap));
  } else if (!view.wide || session.walk.replay() == nullptr || session.runs.failure.happened()) {
    drawSide(frame, source, room.takeLeft(350, kControlGap).inset(4, 0));
  }
  stage.draw(frame, room);
  return leaves;
}

}  // namespace warpwalk::ui
