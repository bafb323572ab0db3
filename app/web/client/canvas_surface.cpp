#include "web/client/canvas_surface.hpp"

#include <fmt/format.h>

#include "base/basics.hpp"

namespace warpwalk::web {
namespace {

using Op = DisplayList::Op;

constexpr float kScrollForANotch = 100;
/// A finger that moves farther than this scrolls, and no longer presses what it began on.
constexpr float kLongestTap = 8;
constexpr size_t kLongestLabel = 24;
constexpr const char* kHeldByFinger = "scrolling finger";

const ui::Typeface& typefaceOf(ui::Face face) { return ui::kTypefaces.at(static_cast<size_t>(face)); }

}  // namespace

// Text.

float CanvasSurface::emsOf(std::string_view character, ui::Face face) {
  return host().call<float>("emsOf", bytesOver(character), static_cast<int>(face));
}

float CanvasSurface::widthOf(std::string_view words, ui::Font font) const { return measurer_.widthOf(words, font); }

size_t CanvasSurface::bytesThatFit(std::string_view words, ui::Font font, float width) const {
  return measurer_.bytesThatFit(words, font, width);
}

void CanvasSurface::text(Rect place, std::string_view words, const ui::TextStyle& style) {
  // Outside the panels, short texts are the labels of a picture, and say nothing without it.
  const bool isProse =
      words.size() > kLongestLabel || (style.face == ui::Face::Bold && style.size >= ui::kSubtitleText);
  if (style.role == ui::TextRole::Words && (area_ != 0 || isProse)) areas_[area_].text.append(words) += ' ';
  if (!place.inset(-2).overlaps(clip_)) return;

  const Point baseline = baselineOf(place, style);
  list_.add(Op::Text, baseline.x, baseline.y, place.width, static_cast<uint32_t>(style.face),
            typefaceOf(style.face).emFor(style.size), style.colour);
  list_.addText(words);
}

// Frames.

void CanvasSurface::findHoveredArea() {
  hoveredArea_.reset();
  for (const Area& area : areas_) {
    if (area.layer == activeLayer() && area.rect.contains(input_.mouse.position)) hoveredArea_ = area.id;
  }
  if (input_.mouse.pressed && !hoveredArea_ && anyPopupOpen() && popups_.back().kind == ui::PopupKind::Menu) {
    popups_.pop_back();
  }
}

void CanvasSurface::beginFrame(const ui::FrameSetup& setup, const ui::Theme& theme) {
  setup_ = setup;
  theme_ = theme;
  input_ = setup.takesInput ? events.next(setup.scale) : ui::Input{.mouse = {.position = {-1, -1}}};
  findHoveredArea();

  areas_ = {{.name = "picture", .rect = setup.bounds()}};
  controls_.clear();
  caret_.reset();
  hoverIsTaken_ = false;
  hasTextField_ = false;
  for (Popup& popup : popups_) popup.isInFrame = !setup.takesInput;

  list_.clear();
  setClip(setup.bounds());
  fill(setup.bounds(), theme.window, 0);
}

void CanvasSurface::endFrame() {
  if (!input_.mouse.down) heldControl_.clear();
  if (!hasTextField_) host()["field"].call<void>("hide");
  // A menu whose panel has gone would keep the mouse for ever.
  popups_.erase(std::ranges::find(popups_, false, &Popup::isInFrame), popups_.end());
}

// Shapes.

void CanvasSurface::fill(Rect rect, Colour colour, float radius) {
  if (rect.overlaps(clip_)) list_.addRect(Op::Fill, rect, ui::radiusWithin(rect, radius), colour);
}

void CanvasSurface::outline(Rect rect, Colour colour, float radius, float thickness) {
  const Rect path = rect.inset(0.5F);
  if (rect.inset(-thickness).overlaps(clip_)) {
    list_.addRect(Op::Outline, path, ui::radiusWithin(path, radius), thickness, colour);
  }
}

void CanvasSurface::stroke(std::span<const Point> points, Colour colour, float thickness) {
  list_.add(Op::Stroke, thickness, colour, size32(points));
  for (const Point point : points) list_.add(point.x, point.y);
}

void CanvasSurface::triangle(Point a, Point b, Point c, Colour colour) {
  list_.add(Op::Triangle, a.x, a.y, b.x, b.y, c.x, c.y, colour);
}

void CanvasSurface::circle(Point centre, float radius, Colour colour) {
  list_.addRect(Op::Fill, Rect{centre.x, centre.y}.inset(-radius), std::max(radius, 0.0F), colour);
}

void CanvasSurface::raster(Rect rect, const std::shared_ptr<const ui::Raster>& raster, const ui::RasterStyle& style) {
  if (rect.intersection(clip_).isEmpty()) return;
  list_.addRect(Op::Image, rect);
  list_.addPixels(raster, style);
}

// Clipping and scrolling.

void CanvasSurface::setClip(Rect rect) {
  clip_ = rect;
  list_.addRect(Op::Clip, rect);
}

void CanvasSurface::clipped(Rect rect, const std::function<void()>& draw) {
  const Rect outer = clip_;
  setClip(outer.intersection(rect));
  draw();
  setClip(outer);
}

void CanvasSurface::drawArea(const std::string& name, Rect rect, ui::ScrollRegion* region,
                             const std::function<void()>& draw) {
  areas_.push_back({idOf(name), name, rect.intersection(clip_), list_.layer});
  const size_t outerArea = std::exchange(area_, areas_.size() - 1);
  ui::ScrollRegion* outerRegion = std::exchange(region_, region);
  clipped(rect, draw);
  area_ = outerArea;
  region_ = outerRegion;
}

void CanvasSurface::scrollByInput(ui::ScrollRegion& region) {
  const ui::Mouse& mouse = input_.mouse;
  region.wantedOffset -= mouse.wheel * kScrollForANotch;

  const bool isSwipe = mouse.dragDistance > kLongestTap && std::abs(mouse.movement.y) > std::abs(mouse.movement.x);
  if (events.isTouch() && mouse.down && isSwipe) heldControl_ = kHeldByFinger;
  if (heldControl_ == kHeldByFinger) region.wantedOffset -= mouse.movement.y;
}

void CanvasSurface::drawScrollbar(Rect scrollbar, ui::ScrollRegion& region) {
  const Rect thumb = region.thumbIn(scrollbar);
  if (thumb.isEmpty()) return;

  // A press beside the thumb brings its middle there.
  const ui::Mouse& mouse = input_.mouse;
  const ui::Interaction use = interact(idOf("scrollbar"), scrollbar);
  const bool jumps = mouse.pressed && (mouse.position.y < thumb.y || mouse.position.y > thumb.bottom());
  const float moved = jumps ? mouse.position.y - thumb.centre().y : mouse.movement.y;
  if (use.held) {
    region.wantedOffset += moved * region.hiddenIn(scrollbar) / std::max(scrollbar.height - thumb.height, 1.0F);
  }
  fill(thumb, use.held ? theme_.soft : use.hovered ? theme_.faint : theme_.line, thumb.width / 2);
}

void CanvasSurface::scrolling(const char* name, Rect rect, const std::function<float()>& draw) {
  ui::ScrollRegion& region = regions_[idOf(name)];
  if (hoveredArea_ == idOf(name) && region.hiddenIn(rect) > 0) scrollByInput(region);

  Rect view = region.beginFrame(rect);
  drawArea(name, view, &region, [&] {
    if (region.hiddenIn(view) > 0) drawScrollbar(view.takeRight(ui::kScrollbarWidth), region);
    clipped(view, [&] { region.contentHeight = std::trunc(draw() + region.offset - view.y); });
  });
}

void CanvasSurface::scrollTo(float offset) {
  if (region_ != nullptr) region_->wantedOffset = offset;
}

ui::ScrollOffsets CanvasSurface::scrollOffsets() const {
  ui::ScrollOffsets offsets;
  for (const auto& [id, region] : regions_) offsets[id.substr(id.rfind('/') + 1)] = region.offset;
  return offsets;
}

// Controls.

ui::Interaction CanvasSurface::interact(const std::string& id, Rect rect) {
  const bool isUnderMouse = hasMouse() && rect.intersection(clip_).contains(input_.mouse.position);
  const bool hovered = isUnderMouse && !hoverIsTaken_ && (heldControl_.empty() || heldControl_ == id);
  hoverIsTaken_ = hoverIsTaken_ || hovered;
  if (hovered && input_.mouse.pressed) heldControl_ = id;

  const bool isHeld = heldControl_ == id;
  return {
      .hovered = hovered, .held = isHeld && input_.mouse.down, .clicked = isHeld && hovered && events.wasReleased()};
}

ui::Interaction CanvasSurface::control(const std::string& name, int instance, Rect rect) {
  if (rect.overlaps(clip_)) controls_.push_back({name, rect.intersection(clip_), list_.layer});
  return interact(fmt::format("{} {}", idOf(name), instance), rect);
}

bool CanvasSurface::textField(const std::string& name, const ui::TextField& field, std::string& contents) {
  fill(field.rect, theme_.well, ui::kFieldRadius);
  if (!setup_.takesInput) return true;

  const val editor = host()["field"];
  if (field.starts) editor.call<void>("begin", name, contents, field.manyLines);
  const float scale = setup_.scale;
  const Rect box = ui::Lens{{scale, scale}}(field.rect.inset(field.padding.x, field.padding.y));
  editor.call<void>("place", box.x, box.y, box.width, box.height, static_cast<int>(field.font.face),
                    typefaceOf(field.font.face).emFor(field.font.size) * scale, theme_.text);
  contents = editor.call<std::string>("text");

  // The browser's field covers this one, so a press that reaches the canvas is elsewhere.
  const bool entered = input_.pressed(ui::Key::Enter) && (!field.manyLines || input_.holds(ui::Modifier::Control));
  hasTextField_ = field.starts || !(entered || input_.pressed(ui::Key::Escape) || input_.mouse.pressed);
  return hasTextField_;
}

void CanvasSurface::setClipboard(const std::string& contents) {
  clipboardText = contents;
  host().call<void>("copy", contents);
}

// Pop-ups.

void CanvasSurface::drawOnLayer(size_t layer, const std::function<void()>& draw) {
  const size_t outerLayer = std::exchange(list_.layer, std::min(layer, DisplayList::kTopLayer));
  const Rect outerClip = clip_;
  setClip(setup_.bounds());
  draw();
  list_.layer = outerLayer;
  clip_ = outerClip;
}

void CanvasSurface::openPopup(const std::string& name) {
  // It takes the place of any that was opened from the same layer.
  popups_.resize(std::min(popups_.size(), list_.layer));
  popups_.push_back({idOf(name)});
}

bool CanvasSurface::isPopupOpen(const std::string& name) const {
  return list_.layer < popups_.size() && popups_[list_.layer].id == idOf(name);
}

void CanvasSurface::popup(const std::string& name, ui::PopupKind kind, Rect rect,
                          const std::function<void(ui::PopupState&)>& draw) {
  if (!isPopupOpen(name)) return;
  const size_t index = list_.layer;
  ui::PopupState state = popups_[index].state;

  drawOnLayer(index + 1, [&] {
    if (kind == ui::PopupKind::Dialog) fill(setup_.bounds(), ui::faded(theme_.ink, 0.6F), 0);
    fill(rect, theme_.panel, ui::kPanelRadius);
    outline(rect, theme_.line, ui::kPanelRadius, 1);
    drawArea(name, rect, nullptr, [&] { draw(state); });
  });

  popups_[index] = {idOf(name), kind, {.highlightedRow = state.highlightedRow}};
  if (state.closes) popups_.resize(index);
}

void CanvasSurface::tooltip(Point size, const std::function<void(Rect)>& draw) {
  // It goes below and right of the pointer, or where it has no room there, on the other side.
  constexpr float kGap = 18;
  const auto startFor = [](float pointer, float length, float room) {
    return std::max(pointer + kGap + length <= room ? pointer + kGap : pointer - kGap - length, 0.0F);
  };
  const Point pointer = input_.mouse.position;
  const Rect rect{startFor(pointer.x, size.x, setup_.bounds().width),
                  startFor(pointer.y, size.y, setup_.bounds().height), size.x, size.y};

  drawOnLayer(DisplayList::kTopLayer, [&] {
    fill(rect, theme_.panel, ui::kButtonRadius);
    drawArea("tooltip", rect, nullptr, [&] { draw(rect); });
  });
}

}  // namespace warpwalk::web
