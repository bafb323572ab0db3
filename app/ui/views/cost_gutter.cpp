#include "ui/views/cost_gutter.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

uint64_t countIn(const Cost& cost, Gutter gutter) {
  switch (gutter) {
    case Gutter::Requests: return cost.requests();
    case Gutter::Sectors: return cost.sectors();
    case Gutter::Wavefronts: return cost.wavefronts();
    default: return cost.divergentBranches;
  }
}

}  // namespace

std::string costText(const Cost& cost) {
  std::vector<std::string> parts;
  if (cost.requests() > 0) parts.push_back(counted(cost.requests(), "request"));
  if (cost.sectors() > 0) parts.push_back(counted(cost.sectors(), "sector"));
  if (cost.wavefronts() > 0) parts.push_back(counted(cost.wavefronts(), "wavefront"));
  if (cost.branches > 0) {
    parts.push_back(
        fmt::format("{} of {} branches divergent", grouped(cost.divergentBranches), grouped(cost.branches)));
  }
  parts.push_back(fmt::format("{:.3g} of 32 lanes active", cost.activeLanes()));
  return listed(parts);
}

void drawGutterChoice(Frame& frame, Rect rect) {
  static const std::vector<std::string> kLabels{"threads here", "requests",  "sectors",
                                                "wavefronts",   "divergent", "active lanes"};
  const auto current = static_cast<size_t>(frame.walk.gutter());
  if (const auto picked = drawChoice(frame.canvas, rect, "gutter", kLabels[current], kLabels, current,
                                     "What is counted beside each line")) {
    frame.walk.chosenGutter = static_cast<Gutter>(*picked);
  }
}

void drawLineCost(const Frame& frame, SourceLine line, Rect rect) {
  const Canvas& canvas = frame.canvas;
  const LaunchRecord& record = frame.walk.replay()->record();
  const Cost* cost = record.costOf(line);
  if (cost == nullptr) return;
  const char* extent = record.end == RunEnd::Cancelled ? "So far" : "Over the whole launch";
  canvas.tooltipOver(rect, [&] { return fmt::format("{}: {}.\n{}", extent, costText(*cost), kAsWritten); });

  // The heat, from 0 to 1, is the share of lanes that are idle, or the count's share of the largest on any line.
  const Gutter gutter = frame.walk.gutter();
  double heat = 0;
  std::string text;
  if (gutter == Gutter::Lanes) {
    heat = 1 - cost->activeLanes() / kWarpSize;
    text = fmt::format("{:.3g}", cost->activeLanes());
  } else {
    const uint64_t count = countIn(*cost, gutter);
    if (count == 0) return;
    uint64_t largest = 0;
    for (const LineCost& each : record.lineCosts) largest = std::max(largest, countIn(each.cost, gutter));
    heat = shareOf(count, largest);
    text = shortCount(count);
  }

  canvas.fill(rect.inset(0, 1), faded(canvas.theme.warning, 0.05F + 0.33F * static_cast<float>(heat)), kChipRadius);
  canvas.text(rect.inset(3, 0), text, {Face::BoldCode, kNoteText, canvas.theme.text, Align::Right}, kShrunkDigits);
  canvas.noteTarget(fmt::format("cost of line {}", line.line), rect);
}

}  // namespace warpwalk::ui
