#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "replay/multiprocessor.hpp"
#include "replay/occupancy.hpp"
#include "ui/views/time/timed_view.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

using replay::SchedulerPlay;
using Doing = SchedulerPlay::Spell::Doing;

constexpr float kSecondsToPlay = 7;
constexpr float kRowNameWidth = 116;
constexpr uint32_t kMostWarpsOfBlock = 32;
constexpr uint32_t kSharedStepBytes = 1024;

/// What the user has made of the launch with the sliders.
struct TriedBlock {
  uint32_t threads = 0;
  uint32_t sharedBytes = 0;  ///< Static and dynamic together.

  bool operator==(const TriedBlock&) const = default;
};

/// Draws what a warp does as a mark that needs no colour to be told from the others.
void paintSpell(const Canvas& canvas, Doing doing, Colour ofBlock, Rect rect) {
  const Theme& theme = canvas.theme;
  const Rect middle = rect.inset(0, rect.height / 2 - 1);
  switch (doing) {
    case Doing::Issuing: return canvas.fill({rect.x, rect.y, std::max(rect.width, 2.5F), rect.height}, ofBlock);
    case Doing::AwaitingResult: return canvas.fill(middle, ofBlock);
    case Doing::AwaitingTurn: return canvas.fill(rect.inset(0, rect.height / 4), faded(ofBlock, 0.45F));
    case Doing::AtBarrier:
      canvas.fill(middle, theme.text);
      return canvas.fill({rect.right() - 2, rect.y, 2, rect.height}, theme.text);
    case Doing::AwaitingMemory:
      constexpr float kDotPitch = 7;
      for (int dot = 0; (static_cast<float>(dot) + 0.7F) * kDotPitch < rect.width; ++dot) {
        canvas.fill({rect.x + (static_cast<float>(dot) + 0.4F) * kDotPitch, middle.y, 2, 2}, theme.faint);
      }
  }
}

std::string schedulerSentence(const SchedulerPlay& play) {
  constexpr double kBusy = 0.85;
  constexpr double kOftenEmpty = 0.5;
  const std::string warps = counted(play.places.size(), "warp");
  if (play.memoryShare > kBusy) {
    return fmt::format("With {}, memory itself is the limit. More warps would only queue for it.", warps);
  }
  if (play.issuingShare > kBusy) {
    return fmt::format("With {}, the waiting is hidden: while one waits, another runs.", warps);
  }
  if (play.emptyShare > kOftenEmpty) return "These blocks end faster than new ones arrive, so most places stand empty.";
  return fmt::format("With {}, the scheduler often has none that can run.", warps);
}

/// Draws a SchedulerPlay up to a moment.
struct SchedulerPainter {
  const Canvas& canvas;
  const SchedulerPlay& play;
  double spanNs;
  double nowNs;

  [[nodiscard]] Rect across(Rect row, replay::TimeSpan time) const {
    const auto xOf = [&](double ns) { return row.x + row.width * static_cast<float>(std::min(ns, nowNs) / spanNs); };
    return {xOf(time.start), row.y, xOf(time.end) - xOf(time.start), row.height};
  }

  void paintWarpRow(size_t place, Rect row) const {
    const Theme& theme = canvas.theme;
    canvas.textIfFits(row.takeLeft(kRowNameWidth, kItemGap), fmt::format("warp {}", place),
                      {Face::Code, std::min(kCaptionText, row.height + 2), theme.faint, Align::Right}, kCrampedText);

    // A place is shaded while a block holds it, so that the arrivals show.
    const std::vector<SchedulerPlay::Spell>& spells = play.places[place];
    canvas.fill(row, theme.well, kSliverRadius);
    for (size_t first = 0, end = 0; first < spells.size() && spells[first].time.start < nowNs; first = end) {
      while (end < spells.size() && spells[end].block == spells[first].block) ++end;
      canvas.fill(across(row, {spells[first].time.start, spells[end - 1].time.end}),
                  mix(theme.well, theme.ofBlock(spells[first].block), 0.16F));
    }
    for (const SchedulerPlay::Spell& spell : spells) {
      if (spell.time.start < nowNs) {
        paintSpell(canvas, spell.doing, theme.ofBlock(spell.block), across(row, spell.time));
      }
    }
  }

  void paintBusyRow(const char* name, const std::vector<replay::TimeSpan>& times, double share, Rect row) const {
    const Theme& theme = canvas.theme;
    canvas.text(row.takeLeft(kRowNameWidth, kItemGap), fmt::format("{} {:.0f}%", name, 100 * share),
                {Face::Bold, kCaptionText, theme.text, Align::Right}, kShrunkText);
    canvas.fill(row, theme.well, kSliverRadius);
    for (size_t first = 0, end = 1; first < times.size() && times[first].start < nowNs; first = end++) {
      while (end < times.size() && times[end].start <= times[end - 1].end) ++end;
      canvas.fill(across(row, {times[first].start, times[end - 1].end}), theme.good);
    }
  }

  void paintLegend(Rect row) const {
    row.takeLeft(kRowNameWidth, kItemGap);
    canvas.text(row.takeRight(90), durationText(spanNs / 1e6),
                {Face::Plain, kCaptionText, canvas.theme.faint, Align::Right});
    for (const auto& [doing, meaning] : {std::pair(Doing::Issuing, "runs"),
                                         {Doing::AwaitingMemory, "waits for memory"},
                                         {Doing::AwaitingResult, "waits for a result"},
                                         {Doing::AtBarrier, "at a barrier"},
                                         {Doing::AwaitingTurn, "waits its turn"}}) {
      canvas.legendEntry(row, meaning,
                         [&](Rect swatch) { paintSpell(canvas, doing, canvas.theme.ofBlock(0), swatch); });
    }
  }

  void paint(Rect room) const {
    paintLegend(room.takeBottom(24, kTightGap));
    const float pitch = std::min((room.height - kItemGap) / real(play.places.size() + 2), 34.0F);
    const float gap = pitch > 14 ? 3 : 1;
    const Point top{across(Rect(room).takeRight(room.width - kRowNameWidth - kItemGap), {0, nowNs}).right(), room.y};
    for (size_t place = 0; place < play.places.size(); ++place) paintWarpRow(place, room.takeTop(pitch - gap, gap));
    room.takeTop(kItemGap);
    paintBusyRow("scheduler", play.issuing, play.issuingShare, room.takeTop(pitch - gap, gap));
    paintBusyRow("memory", play.memoryBusy, play.memoryShare, room.takeTop(pitch - gap, gap));
    if (nowNs < spanNs) canvas.line(top, {top.x, room.y}, canvas.theme.text, 1.5F);
  }
};

/// Plays how the warps of one scheduler take turns, for the launch's block or for another.
class MultiprocessorView final : public TimedView {
 public:
  MultiprocessorView(const Target& target, Explorer& explorer)
      : TimedView(ViewKind::Multiprocessor, "Multiprocessor", "How warps take turns, and hide each other's waiting",
                  target, explorer) {}

 private:
  void drawEstimate(Frame& frame, const protocol::Sweep& timed, Rect room) override;
  void drawSliders(const Canvas& canvas, const KernelOnCard& kernel, Rect row);

  uint64_t version_ = 0;  ///< The value of Walk::version that the two below are for.
  std::optional<TriedBlock> tried_;
  float secondsPlayed_ = 0;
};

void MultiprocessorView::drawSliders(const Canvas& canvas, const KernelOnCard& kernel, Rect row) {
  if (canvas.button(row.takeRight(canvas.controlRoom(70), kSectionGap), "Play", false,
                    "Play it again from the start")) {
    secondsPlayed_ = 0;
  }

  const TriedBlock before = *tried_;
  const auto slide = [&, half = row.width / 2](const char* name, const std::string& label, float position) {
    Rect part = row.takeLeft(half - kSectionGap, kSectionGap);
    canvas.text(part.takeLeft(std::min(200.0F, part.width * 0.6F)), label,
                {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
    return canvas.slider(part, name, position);
  };

  const float warpsPosition = real(divideRoundingUp(before.threads, kWarpSize) - 1) / (kMostWarpsOfBlock - 1);
  if (const auto moved = slide("tried threads", counted(before.threads, "thread") + " in a block", warpsPosition)) {
    tried_->threads = kWarpSize * (1 + static_cast<uint32_t>(std::lround(*moved * (kMostWarpsOfBlock - 1))));
  }

  // Small amounts matter most, so they get most of the slider.
  const float mostSteps = real(kernel.card.mostSharedBytesPerBlock() / kSharedStepBytes);
  const float sharedPosition = std::sqrt(real(before.sharedBytes) / kSharedStepBytes / mostSteps);
  if (const auto moved =
          slide("tried shared memory", sizeText(before.sharedBytes) + " of shared memory", sharedPosition)) {
    tried_->sharedBytes = kSharedStepBytes * static_cast<uint32_t>(std::lround(*moved * *moved * mostSteps));
  }
  if (tried_ != before) secondsPlayed_ = kSecondsToPlay;
}

void MultiprocessorView::drawEstimate(Frame& frame, const protocol::Sweep& timed, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  const protocol::SweepPoint& point = timed.points[0];
  const Estimate& estimate = *point.estimate;
  KernelOnCard kernel = *point.onCard;
  if (std::exchange(version_, frame.walk.version()) != frame.walk.version() || !tried_) {
    tried_ = {static_cast<uint32_t>(point.block.volume()), kernel.resources.sharedBytes + point.sharedBytes};
    secondsPlayed_ = 0;
  }
  drawSliders(canvas, kernel, room.takeTop(28, kControlGap));

  // The launch keeps its number of threads, whatever the size of its blocks.
  kernel.resources.sharedBytes = 0;
  const replay::Occupancy occupancy(kernel, tried_->threads, tried_->sharedBytes);
  if (occupancy.blocks == 0) return canvas.notice(room, capitalised(occupancy.text()) + ".");
  const uint64_t blocks = divideRoundingUp(std::max<uint64_t>(point.timedThreads(), 1),
                                           uint64_t{tried_->threads} * kernel.card.multiprocessors);
  const SchedulerPlay::Work work{divideRoundingUp(tried_->threads, kWarpSize),
                                 static_cast<uint32_t>(std::min<uint64_t>(occupancy.blocks, blocks)), blocks};
  const double spanNs = replay::tellingSpanNs(estimate.warp);
  const SchedulerPlay play(estimate.warp, work, spanNs);

  canvas.paragraph(room, schedulerSentence(play), {Face::Bold, kLeadText, theme.text}, kLineGap);
  const std::string reason = blocks < occupancy.blocks ? "the grid has no more for it"
                                                       : "it has no more room for " + listed(occupancy.limiters());
  canvas.paragraph(room,
                   fmt::format("A multiprocessor runs {} of {} at once, since {}. This is one of its four schedulers.",
                               counted(work.residentBlocks, "block"), counted(work.warpsPerBlock, "warp"), reason),
                   {Face::Plain, kSecondaryText, theme.soft});

  const bool moves = frame.walk.playback.animates && !canvas.isExport();
  secondsPlayed_ = moves ? std::min(secondsPlayed_ + frame.seconds, kSecondsToPlay) : kSecondsToPlay;
  frame.unsettled = frame.unsettled || secondsPlayed_ < kSecondsToPlay;
  SchedulerPainter{canvas, play, spanNs, spanNs * (secondsPlayed_ / kSecondsToPlay)}.paint(room);
}

}  // namespace

std::unique_ptr<View> makeMultiprocessorView(const ViewParts& parts) {
  return std::make_unique<MultiprocessorView>(parts.target, parts.explorer);
}

}  // namespace warpwalk::ui
