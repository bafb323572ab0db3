#include "ui/widgets/svg_document.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/codecs.hpp"
#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

constexpr std::string_view kReplacementCharacter = "\uFFFD";
/// Edges that are closer than this, in pixels, are the same edge.
constexpr float kSameEdge = 0.01F;

/// Rounds to a hundredth of a pixel, which prints briefly and cannot be seen. Adding zero turns -0 into 0.
float brief(float number) { return std::round(number * 100) / 100 + 0.0F; }

/// Returns the attributes that set `property`, which is "fill" or "stroke", to a colour.
std::string paintAttributes(std::string_view property, Colour colour) {
  const Channels channels = channelsOf(colour);
  std::string text = fmt::format(R"( {}="#{:02x}{:02x}{:02x}")", property, channels.red, channels.green, channels.blue);
  if (channels.alpha < 255) text += fmt::format(R"( {}-opacity="{}")", property, brief(real(channels.alpha) / 255));
  return text;
}

std::string strokeAttributes(Colour colour, float thickness) {
  return fmt::format(R"( fill="none"{} stroke-width="{}")", paintAttributes("stroke", colour), brief(thickness));
}

std::string rectAttributes(Rect rect, float radius) {
  std::string text = fmt::format(R"( x="{}" y="{}" width="{}" height="{}")", brief(rect.x), brief(rect.y),
                                 brief(rect.width), brief(rect.height));
  if (radius > 0) text += fmt::format(R"( rx="{}")", brief(radius));
  return text;
}

std::string pathThrough(std::span<const Point> points) {
  std::string commands;
  for (const Point point : points) {
    commands += fmt::format("{}{} {}", commands.empty() ? 'M' : 'L', brief(point.x), brief(point.y));
  }
  return commands;
}

Rect boundsOf(std::span<const Point> points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

/// Replaces each byte that is not part of a UTF-8 character, and also U+FFFE and U+FFFF, which XML forbids.
std::string withValidCharacters(std::string_view bytes) {
  const std::string text = withValidUtf8(bytes);
  return replaced(replaced(text, "\xEF\xBF\xBE", kReplacementCharacter), "\xEF\xBF\xBF", kReplacementCharacter);
}

/// Makes any bytes safe as the contents of an XML element. Tabs and line endings become what the window draws for them.
std::string xmlTextOf(std::string_view bytes) {
  std::string text;
  for (const char c : withValidCharacters(bytes)) {
    switch (c) {
      case '&': text += "&amp;"; break;
      case '<': text += "&lt;"; break;
      case '>': text += "&gt;"; break;
      case '\t': text += "    "; break;
      case '\n': text += ' '; break;
      case '\r': break;
      default: text += static_cast<unsigned char>(c) < ' ' ? kReplacementCharacter : std::string_view(&c, 1);
    }
  }
  return text;
}

/// Anchors text at the end that it is aligned by, which keeps it in place for viewers that ignore textLength.
std::string anchorAttributes(Rect place, Align align) {
  switch (align) {
    case Align::Centre: return fmt::format(R"( text-anchor="middle" x="{}")", brief(place.centre().x));
    case Align::Right: return fmt::format(R"( text-anchor="end" x="{}")", brief(place.right()));
    case Align::Left: break;
  }
  return fmt::format(R"( x="{}")", brief(place.x));
}

}  // namespace

std::optional<std::string> SvgDocument::clippingFor(Rect bounds, Colour colour) {
  const Rect shown = bounds.intersection(clip_);
  if (channelsOf(colour).alpha == 0 || shown.isEmpty()) return std::nullopt;
  if (shown.width > bounds.width - kSameEdge && shown.height > bounds.height - kSameEdge) return "";

  // The name says what the clip is, so that it stays right when several pictures are put into one page.
  const std::string name =
      fmt::format("clip_{}_{}_{}_{}", brief(clip_.x), brief(clip_.y), brief(clip_.width), brief(clip_.height));
  if (clipNames_.insert(name).second) {
    definitions_ += fmt::format("<clipPath id=\"{}\"><rect{}/></clipPath>\n", name, rectAttributes(clip_, 0));
  }
  return fmt::format(" clip-path=\"url(#{})\"", name);
}

void SvgDocument::fill(Rect rect, Colour colour, float radius) {
  if (radius == 0) return fillSquare(rect.intersection(clip_), colour);
  if (const auto clipping = clippingFor(rect, colour)) {
    addElement(fmt::format("<rect{}{}{}/>", rectAttributes(rect, radius), paintAttributes("fill", colour), *clipping));
  }
}

/// A large array is tens of thousands of tiny squares, so neighbours of one colour in a row are merged.
void SvgDocument::fillSquare(Rect rect, Colour colour) {
  if (rect.isEmpty() || channelsOf(colour).alpha == 0) return;
  const bool sameRow = strip_ && strip_->rect.y == rect.y && std::abs(strip_->rect.height - rect.height) < kSameEdge;
  if (sameRow && strip_->colour == colour && std::abs(strip_->rect.right() - rect.x) < kSameEdge) {
    strip_->rect.width = rect.right() - strip_->rect.x;
    return;
  }
  flushStrip();
  strip_ = {rect, colour};
}

void SvgDocument::flushStrip() {
  if (!strip_) return;
  const auto [rect, colour] = *strip_;
  strip_.reset();
  // Smoothed edges would leave faint seams between neighbours.
  addToPath(
      paintAttributes("fill", colour) + R"( shape-rendering="crispEdges")",
      fmt::format("M{0} {1}H{2}V{3}H{0}z", brief(rect.x), brief(rect.y), brief(rect.right()), brief(rect.bottom())));
}

void SvgDocument::outline(Rect rect, Colour colour, float radius, float thickness) {
  if (rect.isEmpty()) return;
  if (const auto clipping = clippingFor(rect.inset(-thickness / 2), colour)) {
    addElement(
        fmt::format("<rect{}{}{}/>", rectAttributes(rect, radius), strokeAttributes(colour, thickness), *clipping));
  }
}

void SvgDocument::stroke(std::span<const Point> points, Colour colour, float thickness) {
  if (points.size() < 2) return;
  const auto clipping = clippingFor(boundsOf(points).inset(-thickness / 2), colour);
  if (!clipping) return;

  // Translucent lines get darker where they cross, which they would not as parts of one path.
  flushStrip();
  if (channelsOf(colour).alpha < 255) closePath();
  addToPath(strokeAttributes(colour, thickness) + *clipping, pathThrough(points));
}

void SvgDocument::polygon(std::span<const Point> points, Colour colour) {
  if (const auto clipping = clippingFor(boundsOf(points), colour)) {
    addElement(fmt::format(R"(<path{}{} d="{}z"/>)", paintAttributes("fill", colour), *clipping, pathThrough(points)));
  }
}

void SvgDocument::image(Rect rect, const exporting::Image& pixels) {
  const auto clipping = clippingFor(rect, rgb(0));
  if (!clipping) return;

  addElement(fmt::format(R"(<image{}{} preserveAspectRatio="none" style="image-rendering:pixelated" )"
                         R"(xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="data:image/png;base64,{}"/>)",
                         rectAttributes(onWholePixels(rect), 0), *clipping,
                         base64Of(exporting::translucentPngOf(pixels))));
}

void SvgDocument::text(Rect place, float baseline, std::string_view words, const TextStyle& style) {
  const auto clipping = clippingFor(place, style.colour);
  if (!clipping) return;

  const Typeface& typeface = kTypefaces.at(static_cast<size_t>(style.face));
  const std::string contents = xmlTextOf(words);
  std::string element = style.role == TextRole::CellValue ? R"(<text class="value")" : "<text";
  element += fmt::format(R"({} y="{}")", anchorAttributes(place, style.align), brief(baseline));
  element += fmt::format(R"( font-size="{}" font-family="{}" font-weight="{}")", brief(typeface.emFor(style.size)),
                         typeface.families, typeface.weight);
  element += fmt::format(R"( textLength="{}" lengthAdjust="spacingAndGlyphs")", brief(place.width));
  // Browsers do not inherit this from the root element.
  if (contents.find(' ') != std::string::npos) element += R"( xml:space="preserve")";
  element += fmt::format("{}{}>{}</text>", paintAttributes("fill", style.colour), *clipping, contents);
  addElement(element);
}

void SvgDocument::addToPath(const std::string& attributes, std::string_view commands) {
  if (attributes != openPath_) {
    closePath();
    body_ += fmt::format(R"(<path{} d=")", attributes);
    openPath_ = attributes;
  }
  body_ += commands;
}

void SvgDocument::closePath() {
  if (!openPath_.empty()) body_ += "\"/>\n";
  openPath_.clear();
}

void SvgDocument::addElement(std::string_view element) {
  flushStrip();
  closePath();
  body_ += element;
  body_ += '\n';
}

std::string SvgDocument::finish() {
  flushStrip();
  closePath();
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<defs>
{2}</defs>
{3}</svg>
)",
                     size_.x, size_.y, definitions_, body_);
}

}  // namespace warpwalk::ui
