#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "base/text.hpp"
#include "ui/views/time/plot_axis.hpp"
#include "ui/views/time/timed_view.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kDotRadius = 8;
constexpr TextStyle kDotLabel{Face::Plain, kSecondaryText};

/// A launch in the plot.
struct RooflineDot {
  std::string label;
  const Estimate* estimate = nullptr;

  [[nodiscard]] bool hasPlace() const { return estimate->flops > 0 && estimate->memoryBytes > 0; }
  [[nodiscard]] double intensity() const { return estimate->flops / estimate->memoryBytes; }
  [[nodiscard]] double gflops() const { return estimate->flops / estimate->milliseconds / 1e6; }
  /// The most that the card could do at this intensity.
  [[nodiscard]] double roof() const { return std::min(estimate->peakGflops, intensity() * estimate->peakGBs); }
};

/// Formats a power of ten in full, as in "0.01" or "1,000".
std::string powerText(double value) { return value < 1 ? fmt::format("{:g}", value) : grouped(std::llround(value)); }

std::string rooflineSentence(const RooflineDot& dot) {
  const Estimate& estimate = *dot.estimate;
  const std::string_view cause = wordsFor(estimate.bound).cause;
  if (!dot.hasPlace()) {
    return fmt::format("This kernel {}, so it has no place here. It is limited by {}.",
                       estimate.flops > 0 ? "moves no data" : "does no floating-point arithmetic", cause);
  }

  constexpr double kAtRoof = 0.7;
  const double share = dot.gflops() / dot.roof();
  const bool isUnderSlope = dot.roof() < estimate.peakGflops;
  if (share > 1 && isUnderSlope) return "Its data stay in the L2 cache, so this kernel outruns memory.";
  if (share < kAtRoof) {
    return fmt::format("This kernel reaches {:.2g}% of its roof. It is limited by {}.", 100 * share, cause);
  }
  return isUnderSlope ? "This kernel is at the slope. Only more operations for each byte can take it higher."
                      : "This kernel is at the roof: the card can hardly compute faster.";
}

/// Plots launches by their operations for each byte and their speed, under the card's two limits.
class RooflinePlot {
 public:
  /// The first dot is the shown launch, whose card and kind of arithmetic give the roof.
  RooflinePlot(const Canvas& canvas, const std::vector<RooflineDot>& dots, Rect room)
      : canvas_(canvas), dots_(dots), card_(*dots[0].estimate) {
    double leftmost = ridge() / 50;
    double rightmost = ridge() * 4;
    double lowest = card_.peakGflops / 50;
    double highest = card_.peakGflops * 1.3;
    for (const RooflineDot& dot : dots) {
      if (!dot.hasPlace()) continue;
      leftmost = std::min(leftmost, dot.intensity() / 1.2);
      rightmost = std::max(rightmost, dot.intensity() * 1.2);
      lowest = std::min(lowest, dot.gflops() / 1.2);
      highest = std::max(highest, dot.gflops());
    }
    across_ = LogAxis::spanning(leftmost, rightmost);
    up_ = LogAxis::spanning(lowest, highest);

    canvas.heading(room, "BILLIONS OF OPERATIONS A SECOND");
    room.takeTop(kItemGap);
    canvas.text(room.takeBottom(20), "operations for each byte that moves to or from memory",
                {Face::Plain, kNoteText, canvas.theme.faint, Align::Centre});
    room.takeBottom(22);
    room.takeLeft(kLevelLabelWidth);
    room.takeRight(24);
    plot_ = room;
  }

  void paint() {
    for (const double tick : up_.ticks()) paintLevel(canvas_, plot_, up_.placeOf(tick), powerText(tick));
    for (const double tick : across_.ticks()) {
      const float x = at(tick, 1).x;
      canvas_.line({x, plot_.y}, {x, plot_.bottom()}, canvas_.theme.control);

      // The first label keeps clear of the other axis's last.
      const bool isFirst = x < plot_.x + 1;
      canvas_.text({isFirst ? x : x - 40, plot_.bottom() + 2, 80, 18}, powerText(tick),
                   {Face::Plain, kLabelText, canvas_.theme.faint, isFirst ? Align::Left : Align::Centre});
    }
    paintRoof();

    // The shown launch is painted last, but has the first choice of a place for its label.
    for (const RooflineDot& dot : dots_) {
      if (dot.hasPlace()) taken_.push_back(rectOf(dot));
    }
    for (const RooflineDot& dot : dots_) {
      if (dot.hasPlace()) paintLabel(dot);
    }
    for (const RooflineDot& dot : dots_ | std::views::reverse) {
      if (dot.hasPlace()) paintDot(dot);
    }
  }

 private:
  [[nodiscard]] double ridge() const { return card_.peakGflops / card_.peakGBs; }
  [[nodiscard]] bool isShown(const RooflineDot& dot) const { return &dot == dots_.data(); }

  [[nodiscard]] Point at(double intensity, double gflops) const {
    return {plot_.x + plot_.width * across_.placeOf(intensity), plot_.bottom() - plot_.height * up_.placeOf(gflops)};
  }

  [[nodiscard]] Rect rectOf(const RooflineDot& dot) const {
    const Point centre = at(dot.intensity(), dot.gflops());
    return Rect{centre.x, centre.y}.inset(-kDotRadius);
  }

  void paintRoof() {
    const Theme& theme = canvas_.theme;
    const double first = std::max(across_.ticks().front(), up_.ticks().front() / card_.peakGBs);
    const Point foot = at(first, first * card_.peakGBs);
    const Point corner = at(ridge(), card_.peakGflops);
    canvas_.stroke(std::array{foot, corner, Point{plot_.right(), corner.y}}, theme.soft, 2.5F);

    const auto name = [&](const std::string& words, Point end) {
      const float width = canvas_.widthOf(words, kDotLabel);
      const Rect rect =
          taken_.emplace_back(Rect{std::max(end.x - width, plot_.x + kTightGap), end.y - 26, width + 1, 22});
      canvas_.text(rect, words, {Face::Plain, kSecondaryText, theme.soft});
    };
    name(fmt::format("memory: {:.2g} TB/s", card_.peakGBs / 1000), foot + (corner - foot) * 0.8F);
    name(fmt::format("arithmetic: {:.3g} TFLOP/s", card_.peakGflops / 1000), {plot_.right(), corner.y});
  }

  void paintDot(const RooflineDot& dot) const {
    const Theme& theme = canvas_.theme;
    const Rect rect = rectOf(dot);
    canvas_.surface().circle(rect.centre(), kDotRadius + 1.5F, theme.panel);
    canvas_.surface().circle(rect.centre(), kDotRadius, isShown(dot) ? theme.blocks[0] : theme.faint);
    canvas_.tooltipOver(rect, [&] {
      return fmt::format("{}: about {}, with {:.3g} operations for each byte. It is limited by {}.", dot.label,
                         roughDurationText(dot.estimate->milliseconds), dot.intensity(),
                         wordsFor(dot.estimate->bound).cause);
    });
  }

  /// Puts a dot's name to its right or its left, and further down if other names are in the way.
  void paintLabel(const RooflineDot& dot) {
    const std::string words = fmt::format("{}, {}", dot.label, roughDurationText(dot.estimate->milliseconds));
    const TextStyle style{isShown(dot) ? Face::Bold : Face::Plain, kSecondaryText,
                          isShown(dot) ? canvas_.theme.text : canvas_.theme.soft};
    const Point centre = rectOf(dot).centre();
    const float width = canvas_.widthOf(words, style) + 1;

    constexpr float kHeight = 20;
    constexpr float kAway = 22;
    for (const float down : {0.0F, 1.0F, 2.0F, -1.0F, 3.0F, 4.0F, -2.0F, 5.0F}) {
      for (const bool isLeft : {false, true}) {
        const Rect rect{isLeft ? centre.x - kAway - width : centre.x + kAway, centre.y + (down - 0.5F) * kHeight, width,
                        kHeight};
        const bool isInside = rect.x >= plot_.x && rect.right() <= plot_.right() && rect.bottom() <= plot_.bottom();
        if (!isInside || std::ranges::any_of(taken_, [&](Rect other) { return other.overlaps(rect.inset(0.5F)); })) {
          continue;
        }

        canvas_.line(centre, {isLeft ? rect.right() + 3 : rect.x - 3, rect.centre().y}, canvas_.theme.line);
        canvas_.label(taken_.emplace_back(rect), words, style, canvas_.theme.panel);
        return;
      }
    }
  }

  const Canvas& canvas_;
  const std::vector<RooflineDot>& dots_;
  const Estimate& card_;
  LogAxis across_;
  LogAxis up_;
  Rect plot_;
  std::vector<Rect> taken_;  ///< Where there are dots and words already.
};

class RooflineView final : public TimedView {
 public:
  RooflineView(const Target& target, Explorer& explorer, const Comparison& comparison)
      : TimedView(ViewKind::Roofline, "Roofline", "The kernel's speed against the limits of memory and arithmetic",
                  target, explorer),
        comparison_(comparison) {}

 private:
  void drawEstimate(Frame& frame, const protocol::Sweep& timed, Rect room) override {
    // A wrong variant, or a run for another card, would be no fair rival.
    const Estimate& own = *timed.points[0].estimate;
    std::vector<RooflineDot> dots{{frame.walk.replay()->program().name, &own}};
    if (const protocol::Sweep* rivals = timings().rivals(comparison_)) {
      for (const protocol::SweepPoint& point : rivals->points) {
        const bool isFair = point.isSound() && point.estimate && point.estimate->card == own.card;
        if (isFair) dots.push_back({point.title, &*point.estimate});
      }
    }

    frame.canvas.paragraph(room, rooflineSentence(dots[0]), {Face::Bold, kLeadText, frame.canvas.theme.text});
    RooflinePlot(frame.canvas, dots, room).paint();
  }

  const Comparison& comparison_;
};

}  // namespace

std::unique_ptr<View> makeRooflineView(const ViewParts& parts) {
  return std::make_unique<RooflineView>(parts.target, parts.explorer, parts.comparison);
}

}  // namespace warpwalk::ui
