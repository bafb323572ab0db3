#include "ui/panels/inspector/inspector.hpp"

#include "replay/addressing.hpp"

namespace warpwalk::ui {

void drawVariableRow(Frame& frame, Rect row, const std::string& name, const std::string& value) {
  const Canvas& canvas = frame.canvas;
  // If two variables have the same name, `name` goes on to give the line.
  const std::string variable = name.substr(0, name.find(' '));
  const bool shown = frame.walk.tileVariable == variable;
  const Interaction use = canvas.link(row, "variable " + name, shown);
  if (use.clicked) frame.walk.tileVariable = shown ? "" : variable;
  if (use.hovered && !shown) canvas.tooltip("Show it on every thread");

  row.takeRight(canvas.text(Rect(row).takeRight(row.width * 0.6F), value,
                            {Face::Code, kDetailText, canvas.theme.text, Align::Right}, kShrunkDigits),
                kItemGap);
  canvas.text(row, name, {Face::Code, kDetailText, canvas.theme.soft}, kShrunkDigits);
}

void Inspector::find(Walk& walk, const std::string& typed) {
  findError_.clear();
  try {
    walk.selectByName(typed);
  } catch (const replay::BlockNotKept& error) {
    // To record the block now would throw away all that the run has done.
    if (!target_.isRecording() && !runs_.showsPreview()) return runs_.recordBlock(error.culprit(), typed);
    findError_ = error.what();
  } catch (const Error& error) {
    findError_ = error.what();
  }
}

void Inspector::followSelection(const Walk& walk) {
  if (version_ == walk.version() && selection_ == walk.selection()) return;
  version_ = walk.version();
  selection_ = walk.selection();
  findError_.clear();

  const replay::Replay& replay = *walk.replay();
  const ThreadId* thread = walk.selectedThread();
  accesses_ = thread != nullptr ? replay.timeline().piecesOf(*thread) : std::vector<replay::Piece>{};
  std::erase_if(accesses_, [&](const replay::Piece& piece) { return !replay.siteOf(piece.step)->isAccess(); });
}

void Inspector::drawFacts(Frame& frame, Rect& room) const {
  if (!findError_.empty()) frame.canvas.paragraph(room, findError_, {Face::Plain, kNoteText, frame.canvas.theme.bad});

  if (const ThreadId* thread = std::get_if<ThreadId>(&selection_)) {
    return drawThreadFacts(frame, target_, room, *thread, accesses_);
  }
  if (const CellId* cell = std::get_if<CellId>(&selection_)) return drawCellFacts(frame, room, *cell);
  drawLaunchFacts(frame, target_, room);
}

void Inspector::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  canvas.panel(rect);

  Rect top = rect.takeTop(38).inset(12, 0).moved({0, 10}).takeTop(28);
  if (hasSelection(walk) && canvas.button(top.takeRight(28, kControlGap), "×", false, "Select nothing (Escape)")) {
    walk.select({});
  }
  if (const auto typed = frame.fields.field(canvas, top, kFindField, "", {"Find block:thread or name[3]"})) {
    find(walk, *typed);
  }
  followSelection(walk);

  // Each page has a name of its own, so that it keeps its own scroll position.
  const char* page = "launch";
  if (walk.selectedThread() != nullptr) page = "thread";
  if (walk.selectedCell() != nullptr) page = "cell";
  canvas.scrolling(rect, page, [&](Rect& room) { drawFacts(frame, room); });
}

}  // namespace warpwalk::ui
