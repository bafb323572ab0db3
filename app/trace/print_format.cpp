#include "trace/print_format.hpp"

#include <algorithm>

namespace warpwalk {
namespace {

/// A GPU's printf does not know these modifiers, and prints a conversion that has one literally.
constexpr std::string_view kUnknownModifiers = "zjtL'";
constexpr size_t kMostPrintArguments = 32;

/// Returns the type of the value that a conversion prints, or nothing if a GPU does not know the conversion.
std::optional<Scalar> argumentOf(std::string_view conversion) {
  const auto endsIn = [&](std::string_view letters) { return letters.find(conversion.back()) != letters.npos; };
  if (conversion.find_first_of(kUnknownModifiers) != conversion.npos) return std::nullopt;

  const bool wide = conversion.find('l') != conversion.npos;
  if (endsIn("dic")) return wide ? Scalar::I64 : Scalar::I32;
  if (endsIn("ouxX")) return wide ? Scalar::U64 : Scalar::U32;
  if (endsIn("eEfFgGaA")) return Scalar::F64;
  if (endsIn("sp")) return Scalar::Pointer;
  return std::nullopt;
}

}  // namespace

std::vector<FormatPiece> parsePrintFormat(std::string_view format) {
  std::vector<FormatPiece> pieces;
  while (!format.empty()) {
    // A conversion runs up to and including its letter, and plain text up to the next conversion.
    const bool converts = format[0] == '%';
    const size_t letter = format.find_first_not_of("-+ #0123456789.*hlzjtL'", 1);
    const size_t length =
        converts ? std::min(letter, format.size() - 1) + 1 : std::min(format.find('%'), format.size());
    FormatPiece piece{std::string(format.substr(0, length)), {}};
    format.remove_prefix(length);

    if (piece.text == "%%") piece.text = "%";
    if (const auto argument = converts ? argumentOf(piece.text) : std::nullopt) {
      piece.arguments.assign(std::ranges::count(piece.text, '*'), Scalar::I32);
      piece.arguments.push_back(*argument);
    }
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

std::optional<FormatFlaw> flawOf(std::string_view format) {
  size_t arguments = 0;
  std::string shortConversion;  // An earlier conversion with the modifier h.
  for (const auto& [text, taken] : parsePrintFormat(format)) {
    if (text.size() < 2 || text[0] != '%') continue;
    if (text.find_first_of(kUnknownModifiers) != text.npos) {
      return FormatFlaw{text, "Use a plain conversion, such as %llu with a cast to unsigned long long."};
    }
    if (text.find(".*") != text.npos) return FormatFlaw{text, "Write the precision into the format, as in %.3f."};

    if (text.find("hh") != text.npos) return FormatFlaw{text, "Leave out the hh: a char is passed as an int."};

    // A GPU counts two bytes for a short, where the compiler has passed four, and so cuts the last arguments short.
    if (!shortConversion.empty()) {
      return FormatFlaw{shortConversion + " before other values", "Leave out the h: a short is passed as an int."};
    }
    if (text.find('h') != text.npos) shortConversion = text;

    arguments += taken.size();
    if (arguments > kMostPrintArguments) {
      return FormatFlaw{"more than 32 arguments", "Split it into several calls."};
    }
  }
  return std::nullopt;
}

}  // namespace warpwalk
