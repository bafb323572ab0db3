#include "ui/panels/presentation.hpp"

#include <fmt/format.h>

#include "trace/verdict.hpp"
#include "ui/panels/panels.hpp"
#include "ui/scene/palette.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kLeastForSourceAndInspector = 320;

/// A paragraph under a heading. Either may be empty.
struct Passage {
  std::string heading;
  std::string text;
};

/// Returns the words of the playlist's or the tour's stop, of the prediction, or else of the lesson.
Passage captionOf(const Session& session, const Guide& guide) {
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

float heightOfWords(const Canvas& canvas, const Passage& words, float width) {
  return real(canvas.wrap(words.heading, {Face::Bold, kSecondaryText}, width).size() +
              canvas.wrap(words.text, {Face::Plain, kSecondaryText}, width).size()) *
         kSecondaryText * kLineSpacing;
}

/// Returns the run's verdict, with the finding that is shown, or else the gravest, or else what was not checked.
Passage resultOf(const Session& session) {
  if (session.runs.failure.happened()) return {"It could not run", session.runs.failure.message()};
  if (session.runs.awaitsRun()) {
    return {"A whole program runs with your rights",
            fmt::format("Ctrl+Enter runs {}.", session.document.canonicalPath())};
  }

  const Recording* recording = session.walk.recording();
  if (recording == nullptr) return {};
  const Finding* finding = session.walk.shownFinding();
  if (finding == nullptr && standingOf(*recording) >= Standing::Doubtful) finding = recording->findings.data();
  return {headlineOf(*recording), finding != nullptr ? finding->message() : assurancesOf(*recording).back()};
}

void drawWordsPanel(const Canvas& canvas, const char* name, const Passage& words, Colour colour, Rect rect) {
  canvas.scrolling(rect.inset(-4, 0), name, [&](Rect& inside) {
    canvas.paragraph(inside, words.heading, {Face::Bold, kSecondaryText, colour}, 0);
    canvas.paragraph(inside, words.text, {Face::Plain, kSecondaryText, canvas.theme.text}, 0);
  });
}

void drawPredictionChoices(const Canvas& canvas, Guide& guide, const std::vector<std::string>& choices, Rect row) {
  const float width = row.width / real(choices.size()) - 6;
  for (const std::string& choice : choices) {
    if (canvas.labelButton(row.takeLeft(width, kControlGap), choice, true)) guide.choose(choice);
  }
}

}  // namespace

Presentation::Presentation(Parts parts)
    : session_(parts.session),
      guide_(parts.guide),
      lessons_(parts.lessons),
      source_(parts.source),
      stage_(parts.stage),
      output_(parts.output),
      inspector_(parts.inspector),
      panes_(parts.panes) {}

PaneNeeds Presentation::needs(bool searches) const {
  const ViewTraits& view = stage_.shownView().traits;
  const Walk& walk = session_.walk;
  const bool stuck = session_.runs.failure.happened() || session_.runs.awaitsRun();
  const bool hasLaunch = walk.replay() != nullptr && view.hasTransportBar;

  // A program's views and the wide ones take the side's room, unless there is no picture to show.
  const bool showsProgram = !view.hasTransportBar && !session_.runs.awaitsRun();
  const PaneUse ofSide = showsProgram || (view.wide && hasLaunch && !stuck) ? PaneUse::OnDemand : PaneUse::Useful;
  PaneNeeds needs;
  needs.use[Pane::Source] = ofSide;
  if (showsProgram) needs.use[Pane::Console] = PaneUse::Useful;
  if (const Passage caption = captionOf(session_, guide_); !caption.heading.empty() || !caption.text.empty()) {
    needs.use[Pane::Lesson] = guide_.asking() ? PaneUse::Needed : ofSide;
  }
  if (guide_.asking()) return needs;

  if (hasLaunch) needs.use[Pane::Inspector] = searches ? PaneUse::Needed : PaneUse::OnDemand;
  if (stuck && !showsProgram) {
    needs.use[Pane::Findings] = PaneUse::Needed;
  } else if (walk.recording() != nullptr) {
    const bool hasNews = standingOf(*walk.recording()) != Standing::Clean || walk.shownFinding() != nullptr;
    needs.use[Pane::Findings] = hasNews ? ofSide : PaneUse::OnDemand;
  }
  return needs;
}

void Presentation::drawSide(Frame& frame, const ByPane<bool>& wanted, Rect room, PaneLayout& layout) const {
  const Canvas& canvas = frame.canvas;
  const auto heightOf = [&](const Passage& words, float most) {
    return std::min(heightOfWords(canvas, words, room.width - 24) + 22, most);
  };

  if (wanted[Pane::Lesson]) {
    const Passage caption = captionOf(session_, guide_);
    const float most = room.height / (wanted[Pane::Inspector] ? 3.0F : 2.0F);
    layout.panes[Pane::Lesson] = room.takeTop(heightOf(caption, most), kControlGap);
    drawWordsPanel(canvas, "caption", caption, canvas.theme.keyword, layout.panes[Pane::Lesson]);
  }

  if (guide_.asking()) {
    // The choices are copied, since answering may read the lesson again.
    const std::vector<std::string> choices = session_.target.file().prediction->choices;
    if (!choices.empty()) drawPredictionChoices(canvas, guide_, choices, room.takeTop(34, kControlGap));
  }

  if (const Passage result = resultOf(session_); wanted[Pane::Findings] && !result.heading.empty()) {
    const bool ran = !session_.runs.failure.happened() && !session_.runs.awaitsRun();
    const Colour colour = ran ? verdictColour(canvas.theme, *frame.walk.recording()) : canvas.theme.bad;
    const float height = heightOf(result, wanted[Pane::Inspector] ? 66 : std::max(room.height - 130, 66.0F));
    layout.panes[Pane::Findings] = room.takeBottom(height, kControlGap);
    drawWordsPanel(canvas, "result", result, colour, layout.panes[Pane::Findings]);
  }

  // Beside the inspector, the source keeps a few lines around the current one, if there is room for both.
  const bool hasSource =
      wanted[Pane::Source] && (!wanted[Pane::Inspector] || room.height > kLeastForSourceAndInspector);
  room = room.inset(-4, 0);
  if (hasSource) {
    layout.panes[Pane::Source] = wanted[Pane::Inspector] ? room.takeTop(room.height * 0.28F, kControlGap) : room;
    source_.draw(frame, layout.panes[Pane::Source]);
  }
  if (wanted[Pane::Inspector] && frame.walk.replay() != nullptr) {
    layout.panes[Pane::Inspector] = room;
    inspector_.draw(frame, room);
  }
}

void Presentation::drawSentence(const Frame& frame, Rect room) const {
  const Canvas& canvas = frame.canvas;
  const ViewTraits& view = stage_.shownView().traits;
  Walk& walk = session_.comparison.leaderOf(frame.walk);
  room = room.inset(12, 2);

  std::string sentence = view.presentsCaption ? captionOf(session_, guide_).text : "";
  if (sentence.empty() && guide_.asking()) {
    sentence = "Page Down shows the answer.";
  } else if (sentence.empty()) {
    sentence = walk.sentence();
    canvas.text(room.takeRight(128, kItemGap), fmt::format("step {} of {}", walk.step(), walk.playback.lastStep()),
                {Face::Plain, kNoteText, canvas.theme.faint, Align::Right});
  }

  if (!canvas.textIfFits(room, sentence, {Face::Plain, kFigureText, canvas.theme.text}, kDetailText)) {
    canvas.clipped(room, [&] { canvas.paragraph(room, sentence, {Face::Plain, kNoteText, canvas.theme.text}); });
  }
}

bool Presentation::draw(Frame& frame, Rect room, bool searches, bool live) const {
  const bool leaves = drawPresentingBar(frame, session_, guide_, lessons_, room);
  room = room.inset(kPaneGap);

  const Panes& panes = session_.place.panes;
  const PaneNeeds present = needs(searches);
  ByPane<bool> wanted;
  for (const Pane pane : protocol::kPanes) wanted[pane] = isWanted(present.use[pane], panes.showing[pane]);
  // In an export, a playlist's caption is above the whole picture.
  if (frame.canvas.isExport() && session_.player.isAtStop()) wanted[Pane::Lesson] = false;

  const ViewTraits& view = stage_.shownView().traits;
  if (session_.walk.replay() != nullptr && view.hasTransportBar) {
    Rect bar = room.takeBottom(46, kControlGap);
    frame.canvas.panel(bar);
    if (live && present.use[Pane::Inspector] != PaneUse::None &&
        frame.canvas.button(bar.takeRight(100).inset(8, 9), "Inspector", wanted[Pane::Inspector],
                            "Show or hide the inspector (Alt+I)")) {
      panes_.toggle(Pane::Inspector);
    }
    drawSentence(frame, bar);
  }

  PaneLayout layout;
  const bool hasSide =
      wanted[Pane::Lesson] || wanted[Pane::Source] || wanted[Pane::Findings] || wanted[Pane::Inspector];
  if (hasSide) drawSide(frame, wanted, room.takeLeft(350, kControlGap).inset(4, 0), layout);
  if (!layout.shows(Pane::Source)) source_.dropKeyboard();
  if (wanted[Pane::Console]) {
    layout.panes[Pane::Console] =
        view.wide || hasSide ? room.takeBottom(88, kControlGap) : room.takeRight(340, kControlGap);
    output_.draw(frame, layout.panes[Pane::Console]);
  }

  panes_.follow(present, layout);
  stage_.draw(frame, room);
  return leaves;
}

}  // namespace warpwalk::ui
