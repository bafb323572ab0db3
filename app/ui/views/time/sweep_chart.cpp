#include "ui/views/time/sweep_chart.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "ui/views/time/plot_axis.hpp"

namespace warpwalk::ui {
namespace {

using protocol::SweepPoint;

constexpr float kPointRadius = 6;
/// In the map, a launch that takes this many times as long as the best has no colour left.
constexpr double kPalestRatio = 4;

bool goesWrong(const SweepPoint& point) { return point.verdict != SweepPoint::Verdict::Pending && !point.isSound(); }

}  // namespace

SweepChart::Axis SweepChart::axisOf(std::string title, const std::vector<std::string>& texts) {
  Axis axis{std::move(title)};
  for (const std::string& text : texts) {
    if (std::ranges::count(axis.values, text) == 0) axis.values.push_back(text);
  }
  std::ranges::stable_sort(axis.values, {}, [](const std::string& text) {
    return Value::parse(Scalar::F64, text).value_or(Value{}).number();
  });
  for (const std::string& text : texts) {
    axis.placeOfPoint.push_back(std::ranges::find(axis.values, text) - axis.values.begin());
  }
  return axis;
}

SweepChart::SweepChart(const protocol::Sweep& sweep, const protocol::Advice& advice) : sweep_(sweep), advice_(advice) {
  std::vector<Axis> axes;
  const auto addIfItVaries = [&](const std::string& title,
                                 const std::function<std::string(const SweepPoint&)>& textOf) {
    std::vector<std::string> texts;
    std::ranges::transform(sweep.points, std::back_inserter(texts), textOf);
    if (Axis axis = axisOf(title, texts); axis.values.size() > 1) axes.push_back(std::move(axis));
  };

  addIfItVaries(sweep.varied, &SweepPoint::value);
  addIfItVaries("threads in a block", [](const SweepPoint& point) { return replaced(point.blockText, ",", "x"); });
  addIfItVaries("blocks in the grid", [](const SweepPoint& point) { return replaced(point.gridText, ",", "x"); });

  // If only the block varies, its two sides may do so each by itself.
  const auto hasTwoSides = [](const SweepPoint& point) { return std::ranges::count(point.blockText, ',') == 1; };
  if (axes.size() == 1 && std::ranges::all_of(sweep.points, hasTwoSides)) {
    addIfItVaries("blockDim.x", [](const SweepPoint& point) { return split(point.blockText, ',')[0]; });
    addIfItVaries("blockDim.y", [](const SweepPoint& point) { return split(point.blockText, ',')[1]; });
    if (axes.size() > 1) axes.erase(axes.begin());
  }

  if (axes.size() == 1 || axes.size() == 2) columns_ = axes[0];
  if (axes.size() == 2) rows_ = axes[1];
}

std::optional<double> SweepChart::timeOf(size_t point) const {
  return goesWrong(sweep_.points[point]) ? std::nullopt : advice_.millisecondsOf(sweep_.points[point]);
}

std::string SweepChart::textOfTime(double milliseconds) const {
  return advice_.isMeasured() ? durationText(milliseconds) : roughDurationText(milliseconds);
}

bool SweepChart::isClicked(const Canvas& canvas, size_t point, Rect rect) const {
  const SweepPoint& each = sweep_.points[point];
  const std::string label = sweep_.labelOf(each);
  canvas.tooltipOver(rect, [&] {
    if (goesWrong(each) || !each.estimate) return capitalised(label) + (goesWrong(each) ? ": it goes wrong." : "");
    return fmt::format("{}: about {}, limited by {}.", capitalised(label),
                       roughDurationText(each.estimate->milliseconds), wordsFor(each.estimate->bound).cause);
  });
  return canvas.control(rect, "plotted " + label, static_cast<int>(point)).clicked;
}

Rect SweepChart::paintColumns(const Canvas& canvas, Rect room) const {
  const TextStyle style{Face::Plain, kLabelText, canvas.theme.faint, Align::Centre};
  room.takeLeft(kLevelLabelWidth);
  canvas.text(room.takeBottom(17), columns_.title, style);
  Rect labels = room.takeBottom(20);
  for (const std::string& value : columns_.values) {
    canvas.textIfFits(labels.takeLeft(room.width / real(columns_.values.size())), value,
                      {Face::Code, kNoteText, canvas.theme.soft, Align::Centre}, kShrunkDigits);
  }
  return room;
}

std::optional<size_t> SweepChart::drawLine(const Canvas& canvas, Rect room) const {
  const Theme& theme = canvas.theme;
  room.takeTop(28);
  const Rect plot = paintColumns(canvas, room);
  const float pitch = plot.width / real(columns_.values.size());

  // Time begins at zero, so that twice as high means twice as long.
  double longest = 0;
  for (size_t index = 0; index < sweep_.points.size(); ++index) longest = std::max(longest, timeOf(index).value_or(0));
  paintLevel(canvas, plot, 0, "0");
  const auto placeOf = [&](size_t index, double milliseconds) {
    const auto height = longest > 0 ? static_cast<float>(std::min(milliseconds / longest, 1.0)) : 0;
    return Point{plot.x + pitch * (real(columns_.placeOfPoint[index]) + 0.5F), plot.bottom() - plot.height * height};
  };

  // On a GPU, the estimates run beside the measured times as a fainter line.
  std::vector<Point> line;
  std::vector<Point> estimates;
  for (size_t index = 0; index < sweep_.points.size(); ++index) {
    if (!timeOf(index)) continue;
    line.push_back(placeOf(index, *timeOf(index)));
    const std::optional<Estimate>& estimate = sweep_.points[index].estimate;
    if (advice_.isMeasured() && estimate) estimates.push_back(placeOf(index, estimate->milliseconds));
  }
  for (auto [points, colour] : {std::pair(estimates, theme.line), {line, theme.blocks[0]}}) {
    std::ranges::sort(points, {}, &Point::x);
    if (points.size() > 1) canvas.stroke(points, colour, 2);
  }

  std::optional<size_t> clicked;
  for (size_t index = 0; index < sweep_.points.size(); ++index) {
    const Point place = placeOf(index, timeOf(index).value_or(0));
    if (isClicked(canvas, index, {place.x - pitch / 2, plot.y, pitch, plot.height})) clicked = index;

    const Rect above{place.x - pitch / 2, place.y - 28, pitch, 20};
    if (goesWrong(sweep_.points[index])) {
      canvas.textIfFits(above, "wrong", {Face::Plain, kNoteText, theme.bad, Align::Centre}, kShrunkDigits);
    }
    if (!timeOf(index)) continue;
    const bool isGood = advice_.isGood(index);
    canvas.surface().circle(place, isGood ? kPointRadius + 1.5F : kPointRadius - 1,
                            isGood ? theme.good : theme.blocks[0]);
    canvas.textIfFits(above, textOfTime(*timeOf(index)),
                      {isGood ? Face::Bold : Face::Plain, kNoteText, isGood ? theme.good : theme.text, Align::Centre},
                      kShrunkDigits);
  }
  return clicked;
}

std::optional<size_t> SweepChart::drawMap(const Canvas& canvas, Rect room) const {
  const Theme& theme = canvas.theme;
  constexpr float kWidestCell = 190;
  const float width = std::min(room.width, kLevelLabelWidth + kWidestCell * real(columns_.values.size()));
  room = room.inset((room.width - width) / 2, 0);
  canvas.text(room.takeTop(17), rows_.title, {Face::Plain, kLabelText, theme.faint});
  const Rect plot = paintColumns(canvas, room);
  const Point pitch{plot.width / real(columns_.values.size()), plot.height / real(rows_.values.size())};
  for (size_t row = 0; row < rows_.values.size(); ++row) {
    canvas.textIfFits({room.x, plot.y + pitch.y * real(row), kLevelLabelWidth - kItemGap, pitch.y}, rows_.values[row],
                      {Face::Code, std::min(kNoteText, pitch.y), theme.soft, Align::Right}, kShrunkDigits);
  }

  std::optional<size_t> clicked;
  for (size_t index = 0; index < sweep_.points.size(); ++index) {
    const Rect cell = Rect{plot.x + pitch.x * real(columns_.placeOfPoint[index]),
                           plot.y + pitch.y * real(rows_.placeOfPoint[index]), pitch.x, pitch.y}
                          .inset(1.5F);
    if (isClicked(canvas, index, cell)) clicked = index;

    const std::optional<double> time = timeOf(index);
    const double ratio = time && advice_.recommended() ? *time / *timeOf(*advice_.recommended()) : kPalestRatio;
    const auto speed = static_cast<float>(std::clamp(1 - std::log(ratio) / std::log(kPalestRatio), 0.0, 1.0));
    canvas.fill(cell, mix(theme.well, theme.good, 0.5F * speed * speed), kChipRadius);
    if (advice_.isGood(index)) canvas.outline(cell, theme.good, kChipRadius, 2);

    const bool isWrong = goesWrong(sweep_.points[index]);
    if (!time && !isWrong) continue;
    canvas.textIfFits(cell, isWrong ? "wrong" : textOfTime(*time),
                      {advice_.isGood(index) ? Face::Bold : Face::Plain, std::min(kDetailText, cell.height),
                       isWrong ? theme.bad : theme.text, Align::Centre},
                      kShrunkDigits);
  }
  return clicked;
}

std::optional<size_t> SweepChart::draw(const Canvas& canvas, Rect room) const {
  return rows_.values.empty() ? drawLine(canvas, room) : drawMap(canvas, room);
}

}  // namespace warpwalk::ui
