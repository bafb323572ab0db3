#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/views/time/timed_view.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

struct TimeBar {
  std::string label;
  double milliseconds = 0;
  std::string text;
  Colour colour = 0;
  bool standsOut = false;
  std::string help;
};

/// The time that a GPU took for the same launch as the estimate is of, if one ran it.
std::optional<double> measuredMillisecondsOf(const protocol::Sweep& timed, const LaunchRecord& record) {
  if (timed.points[0].timing) return timed.points[0].timing->median;
  return timed.timedSizes.empty() ? record.plainMilliseconds : std::nullopt;
}

void paintTimeBar(const Canvas& canvas, const TimeBar& bar, double longest, Rect row) {
  const Theme& theme = canvas.theme;
  canvas.tooltipOver(row, [&] { return bar.help; });
  const Face face = bar.standsOut ? Face::Bold : Face::Plain;
  const Colour ink = bar.standsOut ? theme.text : theme.soft;
  canvas.text(row.takeLeft(220, kSectionGap), bar.label, {face, kDetailText, ink, Align::Right}, kIndexText);

  const float width = std::max((row.width - 100) * static_cast<float>(bar.milliseconds / longest), 2.0F);
  canvas.fill(row.takeLeft(width, kItemGap).inset(0, row.height * 0.14F), bar.colour, kChipRadius);
  canvas.text(row, bar.text, {face, kDetailText, ink});
}

/// Shows a launch's estimated time, with a bar for each thing that it cannot be faster than.
class TimeView final : public TimedView {
 public:
  TimeView(const Target& target, Explorer& explorer)
      : TimedView(ViewKind::Time, "Time", "How long the launch would take, and what limits it", target, explorer) {}

 private:
  void drawEstimate(Frame& frame, const protocol::Sweep& timed, Rect room) override;
};

void TimeView::drawEstimate(Frame& frame, const protocol::Sweep& timed, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const Estimate& estimate = *timed.points[0].estimate;
  const std::string time = roughDurationText(estimate.milliseconds);
  canvas.paragraph(room,
                   fmt::format("About {}{}, limited by {}.", time, protocol::withSizesText(timed.timedSizes),
                               wordsFor(estimate.bound).cause),
                   {Face::Bold, kLeadText, theme.text}, kLineGap);
  canvas.paragraph(room, wordsFor(estimate.bound).remedy, {Face::Plain, kDetailText, theme.soft}, kSectionGap);

  std::vector<TimeBar> totals{{"estimate", estimate.milliseconds, time, theme.blocks[0], true,
                               "The longest bar below, and a little more where others come close to it"}};
  if (const auto measured = measuredMillisecondsOf(timed, frame.walk.replay()->record())) {
    totals.push_back({"measured", *measured, durationText(*measured), theme.blocks[2], true,
                      "On the " + frame.walk.recording()->deviceName + ", for one launch by itself"});
  }
  std::vector<TimeBar> bounds;
  for (const Bound bound : estimate.notableBounds()) {
    const double milliseconds = estimate.millisecondsOf(bound);
    const bool decides = bound == estimate.bound;
    bounds.push_back({std::string(wordsFor(bound).label), milliseconds, roughDurationText(milliseconds),
                      decides ? theme.blocks[1] : theme.line, decides, std::string(wordsFor(bound).remedy)});
  }

  // The smallest bounds are left out where there is no room for them.
  constexpr float kHeadingRoom = 40;
  double longest = estimate.millisecondsOf(estimate.bound);
  for (const TimeBar& bar : totals) longest = std::max(longest, bar.milliseconds);
  const float pitch = std::clamp((room.height - kHeadingRoom) / real(totals.size() + bounds.size()), 24.0F, 46.0F);
  for (const TimeBar& bar : totals) paintTimeBar(canvas, bar, longest, room.takeTop(pitch));
  room.takeTop(kSectionGap);
  canvas.heading(room, "HOW LONG EACH PART OF THE CARD WOULD NEED BY ITSELF. THEY WORK AT THE SAME TIME.");
  for (const TimeBar& bar : bounds) {
    if (room.height >= pitch - 1) paintTimeBar(canvas, bar, longest, room.takeTop(pitch));
  }
}

}  // namespace

std::unique_ptr<View> makeTimeView(const ViewParts& parts) {
  return std::make_unique<TimeView>(parts.target, parts.explorer);
}

}  // namespace warpwalk::ui
