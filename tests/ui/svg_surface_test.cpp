#include "ui/widgets/svg_surface.hpp"

#include <fmt/format.h>

#include "support/support.hpp"
#include "support/svg.hpp"
#include "ui/widgets/canvas.hpp"

namespace warpwalk::test {
namespace {

/// Every byte is 10 units wide.
class FixedPitch final : public ui::TextMeasurer {
 public:
  [[nodiscard]] float widthOf(std::string_view text, ui::Font /*font*/) const override {
    return 10 * ui::real(text.size());
  }
  [[nodiscard]] size_t bytesThatFit(std::string_view text, ui::Font /*font*/, float width) const override {
    return std::min(text.size(), static_cast<size_t>(width / 10));
  }
};

constexpr ui::TextStyle kSvgWords{ui::Face::Code, 20, ui::rgb(0xffffff)};

/// Draws a few frames, so that scrolling settles, and returns the last.
std::string svgOf(const std::function<void(const ui::Canvas&)>& draw) {
  const FixedPitch measurer;
  ui::SvgSurface surface(measurer);
  ui::Canvas canvas;
  for (int frame = 0; frame < 3; ++frame) {
    canvas.beginFrame(surface, {.pixels = {4000, 400}}, ui::themeOf(false));
    draw(canvas);
    canvas.endFrame();
  }
  std::string svg = surface.svg();
  expectWellFormed(scratchFile("surface.svg", svg));
  return svg;
}

std::string svgOfText(std::string_view words) {
  return svgOf([&](const ui::Canvas& canvas) { canvas.text({0, 0, 4000, 20}, words, kSvgWords); });
}

TEST(SvgSurface, AnyBytesMakeWellFormedText) {
  std::string everyByte;
  for (int byte = 0; byte < 256; ++byte) everyByte += static_cast<char>(byte);
  EXPECT_THAT(wordsOf(svgOfText(everyByte)), HasSubstr("!\"#$%&'()*+,-./0123456789:;<=>?@ABC"));

  // A control character, a lone surrogate, a noncharacter, a valid character, and one that is cut short.
  EXPECT_EQ(wordsOf(svgOfText("\x1b|\xed\xa0\x80|\xef\xbf\xbf|µ|\xe2\x80")),
            "\uFFFD|\uFFFD\uFFFD\uFFFD|\uFFFD|µ|\uFFFD\uFFFD ");
}

TEST(SvgSurface, TextKeepsItsSpacesAndItsWidth) {
  const std::string svg = svgOfText("  a   b");
  EXPECT_EQ(textsOf(svg).at(0).words, "  a   b");
  EXPECT_THAT(svg, HasSubstr("xml:space=\"preserve\""));
  EXPECT_THAT(svg, HasSubstr("textLength=\"70\""));
  EXPECT_THAT(svg, HasSubstr("monospace"));
}

TEST(SvgSurface, ClipsWhatCrossesTheEdgeAndLeavesOutWhatIsBeyondIt) {
  const std::string svg = svgOf([](const ui::Canvas& canvas) {
    canvas.clipped({0, 0, 200, 100}, [&] {
      canvas.text({0, 0, 200, 20}, "inside", kSvgWords);
      canvas.text({0, 90, 200, 20}, "across", kSvgWords);
      canvas.text({0, 100, 200, 20}, "beyond", kSvgWords);
      canvas.fill({300, 0, 50, 50}, ui::rgb(0x123456), 4);
      canvas.line({300, 0}, {350, 50}, ui::rgb(0x123456));
    });
    canvas.text({0, 300, 200, 20}, "after", kSvgWords);
  });
  EXPECT_EQ(wordsOf(svg), "inside across after ");
  EXPECT_THAT(svg, Not(HasSubstr("#123456")));
  EXPECT_THAT(svg, HasSubstr(R"(<clipPath id="clip_0_0_200_100"><rect x="0" y="0" width="200" height="100"/>)"));
  EXPECT_THAT(svg, HasSubstr("clip-path=\"url(#clip_0_0_200_100)\">across"));
  EXPECT_THAT(svg, Not(HasSubstr(")\">inside")));
}

TEST(SvgSurface, ScrollsNoFurtherThanItsContents) {
  const std::string svg = svgOf([](const ui::Canvas& canvas) {
    canvas.scrolling({0, 0, 300, 80}, "list", [&](ui::Rect& room) {
      canvas.rows(room, 100, 20, [&](size_t i, ui::Rect row) { canvas.text(row, fmt::to_string(i), kSvgWords); });
      canvas.surface().scrollTo(1e6F);
    });
  });
  EXPECT_EQ(wordsOf(svg), "97 98 99 ");
}

TEST(SvgSurface, ARowOfTinyCellsIsOneRectangle) {
  const std::string svg = svgOf([](const ui::Canvas& canvas) {
    for (uint32_t cell = 0; cell < 2000; ++cell) canvas.fill({1.5F * ui::real(cell), 8, 1.5F, 2}, ui::rgb(0x123456));
  });
  EXPECT_THAT(svg, HasSubstr("d=\"M0 8H3000V10H0z\""));
}

}  // namespace
}  // namespace warpwalk::test
