#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpwalk::ui {

enum class Face : uint8_t { Plain, Bold, Code, BoldCode };

/// A face at a size. The size is the height from the font's ascender to its descender, which is more than its em.
struct Font {
  Face face = Face::Plain;
  float size = 0;
};

/// What a surface needs to know to draw a Face.
struct Typeface {
  const char* file;      ///< Its name in the data folder's fonts/.
  const char* families;  ///< Its CSS name, and then common fonts that are about as wide.
  int weight;            ///< As in CSS.
  float ascender;        ///< The height above the baseline in ems, from the file's hhea table.
  float descender;       ///< The depth below the baseline in ems, from the same table.

  /// The CSS font size that draws a Font of this size.
  [[nodiscard]] constexpr float emFor(float size) const { return size / (ascender + descender); }
};

inline constexpr const char* kProseFamilies = "Ubuntu,Arial,Helvetica,sans-serif";
inline constexpr const char* kCodeFamilies = "'Source Code Pro',Menlo,Consolas,monospace";

/// Indexed by Face.
inline constexpr std::array<Typeface, 4> kTypefaces{{{"Ubuntu-R.ttf", kProseFamilies, 400, 0.932F, 0.189F},
                                                     {"Ubuntu-B.ttf", kProseFamilies, 700, 0.932F, 0.189F},
                                                     {"SourceCodePro-Medium.ttf", kCodeFamilies, 500, 0.984F, 0.273F},
                                                     {"SourceCodePro-Bold.ttf", kCodeFamilies, 700, 0.984F, 0.273F}}};

/// Measures UTF-8 text in layout units.
class TextMeasurer {
 public:
  virtual ~TextMeasurer() = default;

  [[nodiscard]] virtual float widthOf(std::string_view text, Font font) const = 0;
  /// The length in bytes of the longest run of whole characters, from the start, that is narrower than `width`.
  [[nodiscard]] virtual size_t bytesThatFit(std::string_view text, Font font, float width) const = 0;
};

}  // namespace warpwalk::ui
