#include "ui/state/running/run_control.hpp"
#include "ui/views/launch_header.hpp"
#include "ui/views/program/timeline_picture.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kTimelineSentenceHeight = 54;

/// Writes a sentence at the largest size at which it fits.
void paintTimelineSentence(const Canvas& canvas, Rect room, std::string_view sentence) {
  TextStyle style{Face::Plain, kSubtitleText, canvas.theme.text};
  const auto height = [&] { return real(canvas.wrap(sentence, style, room.width).size()) * style.size * kLineSpacing; };
  while (style.size > std::max(kLabelText, canvas.smallestText) && height() > room.height + 1) --style.size;

  canvas.clipped(room.inset(0, -4), [&] {
    room.takeTop(std::max((room.height - height()) / 2, -4.0F));
    canvas.paragraph(room, sentence, style);
  });
}

/// Shows a whole program's host and streams, what waits for what, and where each buffer's data is.
class TimelineView final : public View {
 public:
  explicit TimelineView(const RunControl& runs)
      : View({.kind = ViewKind::Timeline,
              .title = "Timeline",
              .hint = "The host and its streams, and what waits for what (P)",
              .needs = ViewNeeds::Nothing,
              .wide = true,
              .hasTransportBar = false}),
        runs_(runs) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  /// For a program that launched nothing, it stands in for the views of a launch.
  [[nodiscard]] bool isShown(const Walk& walk) const override {
    return runs_.showsProgram() && !runs_.running() && walk.hasTimeline() && walk.view != ViewKind::Program;
  }
  [[nodiscard]] bool isOffered(const Walk& walk) const override { return walk.hasTimeline(); }
  [[nodiscard]] bool hidesTabs(const Walk& /*walk*/) const override { return false; }

  void takeOwnKeys(const Input& input, Walk& walk) override {
    if (picture_ && picture_->isOf(walk.recording())) picture_->takeKeys(input, walk);
  }

 private:
  void drawHeader(const Frame& frame, Rect row);

  const RunControl& runs_;
  std::optional<TimelinePicture> picture_;
};

void TimelineView::drawHeader(const Frame& frame, Rect row) {
  const Canvas& canvas = frame.canvas;
  row.takeLeft(canvas.text(row, "What waits for what", {Face::Bold, kSubtitleText, canvas.theme.text}), 18);
  if (picture_->hasOpenFolds() &&
      canvas.button(row.takeLeft(104, kSectionGap), "Fold again", true, "Close all that you have opened (F)")) {
    picture_->closeFolds();
  }

  const std::string& source = frame.walk.recording()->program().timeline.estimatedFor;
  canvas.text(row,
              source.empty() ? "Left to right is order only. Widths are not times."
                             : "Widths are times, " + source + ". Short steps are drawn wider.",
              {Face::Plain, kNoteText, canvas.theme.faint, Align::Right}, kIndexText);
}

void TimelineView::draw(Frame& frame, const ViewRoom& room) {
  if (!picture_ || !picture_->isOf(frame.walk.recording())) picture_.emplace(frame.walk.sharedRecording());

  const Canvas& canvas = frame.canvas;
  canvas.panel(room.body);
  Rect body = room.body.inset(16, 8);
  const Rect header = body.takeTop(26);
  paintStaleness(canvas, *frame.walk.recording(), runs_, body);
  const Rect below = body.takeBottom(kTimelineSentenceHeight);

  // A scrolling region has margins of its own.
  const std::string sentence = picture_->draw(frame, {room.body.x, body.y - 4, room.body.width, body.height + 4});
  drawHeader(frame, header);
  paintTimelineSentence(canvas, below, sentence);
}

}  // namespace

std::unique_ptr<View> makeTimelineView(const ViewParts& parts) { return std::make_unique<TimelineView>(parts.runs); }

}  // namespace warpwalk::ui
