#pragma once

#include <string>
#include <vector>

namespace warpwalk::test {

/// A <text> element that was read back from an export.
struct SvgText {
  std::string words;  ///< With XML's entities resolved.
  double fontSize = 0;
  bool isValue = false;  ///< It has class="value".
};

std::vector<SvgText> textsOf(const std::string& svg);
/// All the texts in the order of the file, each followed by a space.
std::string wordsOf(const std::string& svg);
/// Has xmllint parse the file.
void expectWellFormed(const std::string& path);

}  // namespace warpwalk::test
