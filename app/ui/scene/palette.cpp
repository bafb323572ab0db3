#include "ui/scene/palette.hpp"

#include <fmt/format.h>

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

Colour rampAt(float position) {
  constexpr std::array kStops{rgb(0x7a72e0), rgb(0x3d9bd0), rgb(0x35bf9a), rgb(0x9bd94a), rgb(0xfde725)};
  const float place = std::clamp(position, 0.0F, 0.9999F) * (kStops.size() - 1);
  const auto stop = static_cast<size_t>(place);
  return mix(kStops[stop], kStops[stop + 1], place - real(stop));
}

Palette::Palette(const replay::Replay& replay, const Theme& theme, Colouring by)
    : colouring(by), replay_(replay), theme_(theme) {
  if (by == Colouring::Block || by == Colouring::Thread) return;
  measureTouches();
  if (by == Colouring::Value) measureBuffers();
}

void Palette::include(uint32_t range, const std::optional<Value>& value) {
  if (!value || !std::isfinite(value->number())) return;
  const double number = value->number();
  Limits& limits = limits_.try_emplace(range, Limits{number, number}).first->second;
  limits.lowest = std::min(limits.lowest, number);
  limits.highest = std::max(limits.highest, number);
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
      const Contents& contents = replay_.memory().snapshotAt(key, step);
      for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) include(key.range, contents.cell(buffer, cell));
    }
  }
}

Colour Palette::rampIn(uint32_t range, double number) const {
  const auto limits = limits_.find(range);
  if (limits == limits_.end() || std::isnan(number)) return theme_.faint;
  return rampBetween(number, limits->second.lowest, limits->second.highest);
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
  const Standing standing = standingOf(recording);
  if (standing == Standing::Clean) return theme.good;
  return standing == Standing::Mistaken ? theme.bad : theme.warning;
}

}  // namespace warpwalk::ui
