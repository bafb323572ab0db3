#include "support/svg.hpp"

#include <regex>

#include "base/text.hpp"
#include "support/support.hpp"

namespace warpwalk::test {

std::vector<SvgText> textsOf(const std::string& svg) {
  static const std::regex kText(R"re(<text( class="value")?[^>]* font-size="([0-9.]+)"[^>]*>([^<]*)</text>)re");
  std::vector<SvgText> texts;
  for (const std::string& line : linesOf(svg)) {
    std::smatch match;
    if (!line.starts_with("<text") || !std::regex_match(line, match, kText)) continue;
    const std::string words = replaced(replaced(replaced(match.str(3), "&lt;", "<"), "&gt;", ">"), "&amp;", "&");
    texts.push_back({words, std::stod(match.str(2)), match[1].matched});
  }
  return texts;
}

std::string wordsOf(const std::string& svg) {
  std::string words;
  for (const SvgText& text : textsOf(svg)) words += text.words + " ";
  return words;
}

void expectWellFormed(const std::string& path) {
  const Finished parsed = runProgram({WARPWALK_XMLLINT, "--noout", "--nonet", path});
  EXPECT_EQ(parsed.status, 0);
  EXPECT_EQ(parsed.err, "");
}

}  // namespace warpwalk::test
