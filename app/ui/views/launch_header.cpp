#include "ui/views/launch_header.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/captions.hpp"
#include "replay/narration.hpp"
#include "trace/verdict.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

/// With more launches than this, a menu takes the place of the buttons.
constexpr uint32_t kMostLaunchButtons = 5;
constexpr float kGapBeforeSummary = 22;

void drawLaunches(Frame& frame, Rect row) {
  const std::vector<LaunchRecord>& launches = frame.walk.replay()->recording().launches;
  const uint32_t shown = frame.walk.replay()->launchIndex();
  if (launches.size() <= kMostLaunchButtons) {
    for (uint32_t index = 0; index < launches.size(); ++index) {
      if (frame.canvas.labelButton(row.takeLeft(104, kControlGap), fmt::format("Launch {}", index), index == shown,
                                   "[ and ] go to the launch before and after")) {
        frame.walk.showLaunch(index);
      }
    }
    return;
  }

  const auto labelOf = [&](size_t index) {
    return fmt::format("Launch {}: {}", index, launches[index].launch.program.name);
  };
  const auto list = [&] {
    Menu menu{.current = shown};
    for (size_t index = 0; index < launches.size(); ++index) menu.items.push_back({labelOf(index)});
    return menu;
  };
  if (const auto picked = drawChoice(frame.canvas, row.takeLeft(340), "launch", labelOf(shown), list)) {
    frame.walk.showLaunch(static_cast<uint32_t>(*picked));
  }
}

/// Says which repeat of a launch in a loop is shown, and lets the user record another. It fills `row` from the right.
void drawRepeat(Frame& frame, const Target& target, RunControl& runs, uint32_t launch, Rect& row) {
  const HostedLaunch& hosted = *frame.walk.recording()->launches[launch].hosted;
  const Canvas& canvas = frame.canvas;
  const TextStyle style{Face::Plain, kSecondaryText, canvas.theme.soft, Align::Right};
  row.takeRight(canvas.text(row, fmt::format("of 0 to {}", grouped(hosted.repeats - 1)), style), kItemGap);

  const Rect box = row.takeRight(70, kItemGap);
  const std::string shown = fmt::to_string(hosted.shownRepeat);
  if (target.isRecording()) {
    canvas.text(box, shown, {Face::Code, kDetailText, canvas.theme.text, Align::Centre}, kShrunkText);
  } else if (const auto typed = frame.fields.field(canvas, box, "repeat", shown, {})) {
    const uint64_t wanted = Value::parse(Scalar::U32, *typed).value_or(Value{Scalar::U32, hosted.shownRepeat}).bits;
    runs.recordAgain({launch, static_cast<uint32_t>(std::min(wanted, hosted.repeats - 1))});
  }
  row.takeRight(canvas.text(row, "repeat", style), kSectionGap);
}

Rect takeChoiceRow(Rect& room) { return room.takeTop(28, kLineGap).moved({0, 3}); }

Colour colourOfLaunch(const Theme& theme, const replay::Replay& replay) {
  return replay.record().refused ? theme.bad : theme.text;
}

}  // namespace

void drawLaunchChoice(Frame& frame, Rect& room) {
  if (frame.walk.recording()->launches.size() > 1) drawLaunches(frame, takeChoiceRow(room));
}

void drawHostedLaunchChoice(Frame& frame, const Target& target, RunControl& runs, Rect& room) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  const uint32_t index = walk.replay()->launchIndex();
  Rect row = takeChoiceRow(room);

  if (walk.recording()->launches.size() > 1 && !canvas.isExport()) {
    if (canvas.button(row.takeLeft(76, kTightGap), "Earlier", false, "The launch before ([)")) {
      walk.showLaunch(index - 1);
    }
    if (canvas.button(row.takeLeft(64, kGroupGap), "Later", false, "The next launch (])")) walk.showLaunch(index + 1);
  }

  const HostedLaunch& hosted = *walk.recording()->launches[index].hosted;
  if (hosted.repeats > 1) drawRepeat(frame, target, runs, index, row);
  canvas.text(row, fmt::format("Launch {}, from {}", index, hosted.place.text()),
              {Face::Plain, kSecondaryText, canvas.theme.soft}, kIndexText);
}

void drawSmallButton(Frame& frame, Shrinker& shrinker, const Target& target, Rect& row) {
  if (frame.canvas.isExport() || frame.withoutMenus || (!shrinker.isSmall() && !shrinker.canMakeSmall())) return;
  const char* caption = "Make it small";
  const char* help = "The same kernel on about a dozen elements, with sliders (K)";
  if (target.request.small) {
    caption = target.request.small->isOfProgram ? "Back to the program" : "Back to full size";
    help = "The real launch, where you left it (K)";
  }

  const Canvas& canvas = frame.canvas;
  const Rect button = row.takeRight(canvas.buttonWidth(caption) - 8, kGroupGap);
  if (canvas.button(button, caption, shrinker.isSmall(), help)) shrinker.toggle();
}

void paintLaunchLine(const Canvas& canvas, const replay::Replay& replay, Rect& room) {
  const std::string call = launchText(replay.recording(), replay.launchIndex());
  std::string summary = replay::describeLaunch(replay);
  if (const std::string formulas = launchFormulasText(replay.record()); !formulas.empty()) summary += " · " + formulas;
  TextStyle callStyle{Face::BoldCode, kFigureText, colourOfLaunch(canvas.theme, replay)};
  const TextStyle summaryStyle{Face::Plain, kDetailText, canvas.theme.faint};

  // Both share one line if the call need not shrink below the summary's size for that.
  for (; callStyle.size >= summaryStyle.size; --callStyle.size) {
    const float width = canvas.widthOf(call, callStyle) + kGapBeforeSummary + canvas.widthOf(summary, summaryStyle);
    if (width > room.width) continue;
    Rect row = room.takeTop(32);
    row.takeLeft(canvas.text(row, call, callStyle), kGapBeforeSummary);
    canvas.text(row, summary, summaryStyle);
    return;
  }

  // Otherwise the call wraps if it must, and the summary follows its last line or takes its own.
  callStyle.size = canvas.widthOf(call, {callStyle.face, kFigureText}) <= room.width ? kFigureText : summaryStyle.size;
  room.takeTop(kTightGap);
  Rect row;
  for (const std::string_view line : canvas.wrap(call, callStyle, room.width)) {
    row = room.takeTop(22);
    row.takeLeft(canvas.text(row, line, callStyle), kGapBeforeSummary);
  }
  if (!canvas.textIfFits(row, summary, summaryStyle, kNoteText)) canvas.paragraph(room, summary, summaryStyle, 0);
  room.takeTop(kTightGap);
}

void paintShortLaunchLine(const Canvas& canvas, const replay::Replay& replay, Rect& room) {
  const Rect row = room.takeTop(24);
  const TextStyle style{Face::BoldCode, kSubtitleText, colourOfLaunch(canvas.theme, replay)};
  if (canvas.textIfFits(row, launchText(replay.recording(), replay.launchIndex()), style, kNoteText)) return;
  if (canvas.textIfFits(row, replay::shortLaunchText(replay), style, kNoteText)) return;
  canvas.text(row, configurationText(replay.launch()), style, kNoteText);
}

void paintDepartures(const Canvas& canvas, const Recording& recording, const Shrinker& shrinker, Rect& room) {
  std::string words = recording.standIn ? standInText(*recording.standIn) + ' ' : "";
  words += changedConstantsText(recording);
  if (!words.empty()) {
    canvas.paragraph(room, trim(words), {Face::Plain, kSecondaryText, canvas.theme.warning}, kLineGap);
  }

  const std::string refusal = capitalised(shrinker.refusal());
  if (!refusal.empty()) canvas.paragraph(room, refusal, {Face::Plain, kSecondaryText, canvas.theme.bad}, kLineGap);
}

void paintStaleness(const Canvas& canvas, const Recording& recording, const RunControl& runs, Rect& room) {
  std::string warning;
  if (runs.showsPreview()) {
    warning = fmt::format("This is only the beginning of the run. {}.", runs.live.progress());
  } else if (recording.isPreview) {
    warning = "This is only the beginning of a run that was given up.";
  } else if (runs.awaitsRun()) {
    warning = "This run is from before your edit. Ctrl+Enter runs the program again.";
  } else if (runs.failure.happened()) {
    warning = "This is the last run that worked, not the latest change.";
  } else {
    return;
  }
  canvas.text(room.takeTop(20, kLineGap), warning, {Face::Bold, kSecondaryText, canvas.theme.warning}, kCaptionText);
}

}  // namespace warpwalk::ui
