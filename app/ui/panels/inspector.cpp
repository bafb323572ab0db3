#include "ui/panels/inspector.hpp"

#include <utility>
#include "replay/addressing.hpp"

namespace warpwalk::ui {

void drawVariableRow(Frame& frame, Rect row, const std::string& name, const std::string& value) {
  const Canvas& canvas = frame.canvas;
  // A range names the line where two variables have one name.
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

void Inspector::offerToRecord(Frame& frame, Rect row) const {
  if (!frame.canvas.button(row, "Record block " + unkept_->block, true, "Runs it all again")) return;
  const replay::Replay& replay = *frame.walk.replay();
  const uint64_t repeat = replay.record().hosted ? replay.record().hosted->shownRepeat : 0;
  frame.session.runs.recordAgain({replay.launchIndex(), static_cast<uint32_t>(repeat), unkept_->block},
                                 unkept_->subject);
}

void Inspector::draw(Frame& frame, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  canvas.panel(rect);
  Rect top = rect.takeTop(38).inset(12, 0).moved({0, 10}).takeTop(28);
  if (walk.selection().index() != 0 &&
      canvas.button(top.takeRight(28, kControlGap), "×", false, "Select nothing (Escape)")) {
    walk.select({});
  }
  if (const auto typed = frame.fields.field(canvas, top, kFindField, "", {"Find block:thread or name[3]"})) {
    try {
      complaint_.clear();
      unkept_.reset();
      walk.selectByName(*typed);
    } catch (const replay::BlockNotKept& error) {
      complaint_ = error.what();
      if (!frame.session.target.isRecording()) unkept_ = {error.culprit(), *typed};
    } catch (const Error& error) {
      complaint_ = error.what();
    }
  }

  const replay::Replay& replay = *walk.replay();
  const Selection selection = walk.selection();
  const ThreadId* thread = std::get_if<ThreadId>(&selection);
  const bool changed = std::exchange(shown_, {walk.version(), selection}) != std::pair(walk.version(), selection);
  if (changed) {
    complaint_.clear();
    unkept_.reset();
    accesses_ = thread != nullptr ? replay.timeline().piecesOf(*thread) : std::vector<replay::Piece>{};
    std::erase_if(accesses_, [&](const replay::Piece& piece) { return !replay.siteOf(piece.step)->isAccess(); });
  }
  canvas.scrolling(rect,
                   selection.index() == 0 ? "launch"
                   : thread != nullptr    ? "thread"
                                          : "cell",
                   [&](Rect& room) {
                     if (!complaint_.empty())
                       canvas.paragraph(room, complaint_, {Face::Plain, kNoteText, canvas.theme.bad});
                     if (unkept_) offerToRecord(frame, room.takeTop(32, kGroupGap));
                     if (thread != nullptr) return drawThreadFacts(frame, room, *thread, accesses_);
                     if (const CellId* cell = std::get_if<CellId>(&selection)) return drawCellFacts(frame, room, *cell);
                     drawLaunchFacts(frame, room);
                   });
}

}  // namespace warpwalk::ui
