#include "trace/print_format.hpp"

#include <algorithm>

namespace warpwalk {
namespace {

std::optional<Scalar> argumentOf(std::string_view conversion) {
  const auto endsIn = [&](std::string_view letters) { return letters.find(conversion.back()) != letters.npos; };
  // The device's printf does not know these sizes, and prints such a conversion as it stands.
  if (conversion.find_first_of("zjt") != conversion.npos) return std::nullopt;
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
    const bool converts = format[0] == '%';
    const size_t letter = format.find_first_not_of("-+ #0123456789.*hlzjt", 1);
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

}  // namespace warpwalk
