#include "ui/scene/palette.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "base/text.hpp"
#include "trace/dimensions.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::ui {
namespace {

Colour rampBetween(double value, double lowest, double highest) {
  return rampAt(highest > lowest ? static_cast<float>((value - lowest) / (highest - lowest)) : 0);
}

}  // namespace

replay::NumberRange rangeOfValues(const replay::Replay& replay, replay::ArrayKey key) {
  const Array& array = *replay.map().arrayInRange(key.range);
  replay::NumberRange range;
  for (const replay::Touch& touch : replay.memory().touchesOf(key)) {
    if (touch.kind == AccessKind::Read || !touch.defined) continue;
    range.include(Value{array.fieldOf(touch.cell).type, touch.bits}.number());
  }
  if (key.block != kNone) return range;

  const Contents& before = replay.memory().snapshotAt(key, 0);
  const Contents& after = replay.memory().snapshotAt(key, replay.timeline().lastStep());
  range.include(array, before);
  if (&before == &after) return range;
  if (before.bytes != after.bytes || before.defined != after.defined) range.include(array, after);
  return range;
}

void setColourMap(RasterStyle& style, const replay::NumberRange& range) {
  style.shading = Shading::ColourMap;
  if (range.isEmpty()) return;
  style.lowest = static_cast<float>(std::max<double>(range.lowest, -FLT_MAX));
  style.highest = static_cast<float>(std::min<double>(range.highest, FLT_MAX));
}

Palette::Palette(const replay::Replay& replay, const Theme& theme, Colouring by)
    : colouring(by), replay_(replay), theme_(theme) {
  if (by == Colouring::Block || by == Colouring::Thread) return;
  measureTouches();
  if (by == Colouring::Value) measureBuffers();
}

void Palette::include(uint32_t range, const std::optional<Value>& value) {
  if (value) limits_[range].include(value->number());
}

void Palette::measureTouches() {
  for (const auto& [key, touches] : replay_.memory().allTouches()) {
    const Array& array = *replay_.map().arrayInRange(key.range);
    uint32_t accessesToCell = 0;
    for (size_t i = 0; i < touches.size(); ++i) {
      const replay::Touch& touch = touches[i];
      const bool sameCell = i > 0 && touches[i - 1].cell == touch.cell;
      accessesToCell = sameCell ? accessesToCell + 1 : 1;
      mostAccesses_ = std::max(mostAccesses_, accessesToCell);

      if (colouring == Colouring::Pass && passOf(touch) != kNone) include(key.range, Value{Scalar::U32, passOf(touch)});
      if (colouring == Colouring::Value && touch.defined) {
        include(key.range, Value{array.fieldOf(touch.cell).type, touch.bits});
      }
    }
  }
}

void Palette::measureBuffers() {
  for (uint32_t i = 0; i < replay_.buffers().size(); ++i) {
    const Array& buffer = replay_.buffers()[i];
    const auto key = replay::ArrayKey::of(buffer.space, i);
    for (const uint32_t step : {0U, replay_.timeline().lastStep()}) {
      limits_[key.range].include(buffer, replay_.memory().snapshotAt(key, step));
    }
  }
}

replay::NumberRange Palette::scaleOf(uint32_t range) const {
  const auto limits = limits_.find(range);
  return limits == limits_.end() ? replay::NumberRange{} : limits->second;
}

std::vector<Palette::Scale> Palette::scales() const {
  std::vector<Scale> scales;
  for (const auto& [range, limits] : limits_) {
    const Array* array = replay_.map().arrayInRange(range);
    if (array != nullptr && !array->hidden && !limits.isEmpty()) scales.push_back({array, limits});
  }
  return scales;
}

Colour Palette::rampIn(uint32_t range, double number) const {
  const replay::NumberRange limits = scaleOf(range);
  if (limits.isEmpty() || std::isnan(number)) return theme_.faint;
  return rampBetween(number, limits.lowest, limits.highest);
}

Colour Palette::ofThread(ThreadId thread) const {
  return colouring == Colouring::Thread ? rampBetween(thread.thread, 0, replay_.launch().threadsPerBlock() - 1)
                                        : theme_.ofBlock(thread.block);
}

std::optional<Colour> Palette::ofCell(const CellLook& look, uint32_t range, const std::optional<Value>& value) const {
  if (colouring == Colouring::Value) {
    if (!value) return std::nullopt;
    return rampIn(range, value->number());
  }

  if (look.latest == nullptr) return std::nullopt;
  if (colouring == Colouring::Accesses) return rampBetween(look.accesses, 1, mostAccesses_);
  if (colouring == Colouring::Pass) {
    const uint32_t pass = passOf(*look.latest);
    return pass == kNone ? theme_.faint : rampIn(range, pass);
  }
  return ofThread(look.latest->thread);
}

std::string Palette::captionOf(const CellLook& look) const {
  if (look.latest == nullptr) return "";
  if (colouring == Colouring::Accesses) return fmt::format("{}×", look.accesses);
  const uint32_t pass = passOf(*look.latest);
  if (colouring == Colouring::Pass) return pass == kNone ? "" : fmt::format("p{}", pass);
  return look.several ? "many" : threadName(replay_.launch().block, look.latest->thread.thread);
}

std::pair<std::string, std::string> Palette::ends() const {
  switch (colouring) {
    case Colouring::Thread: return {"first thread", "last of its block"};
    case Colouring::Pass: return {"first pass", "last over that array; grey: no loop"};
    case Colouring::Accesses: return {"1 access", fmt::to_string(mostAccesses_)};
    default: return {"lowest", "highest in that array"};
  }
}

Colour verdictColour(const Theme& theme, const Recording& recording) {
  if (recording.isOfBareStarter) return theme.keyword;
  const Standing standing = standingOf(recording);
  if (standing == Standing::Clean) return theme.good;
  return standing == Standing::Mistaken ? theme.bad : theme.warning;
}

}  // namespace warpwalk::ui
