#include "export/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::exporting {
namespace {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    html += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '"' ? "&quot;" : std::string(1, c);
  }
  return html;
}

std::string base64Of(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i) bits |= uint32_t{static_cast<uint8_t>(group[i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string Page::html() const {
  const std::filesystem::path parts = dataFolder() / "assets" / "page";
  std::string html = fmt::format(R"(<!doctype html>
<html lang="en" class="{0}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{1}</title>
<style>
{2}</style>
<h1>{1}</h1>
<main>
<aside>
)",
                                 light ? "light" : "dark", escaped(title), readFile(parts / "page.css"));
  for (size_t file = 0; file < sources.size(); ++file) {
    html += fmt::format("<section{}><h2>{}</h2><ol>\n", file == 0 ? "" : " hidden", escaped(sources[file].name));
    const std::vector<std::string> lines = linesOf(sources[file].text);
    for (size_t line = 0; line < lines.size(); ++line) {
      html += fmt::format("<li id=\"line-{}-{}\">{}</li>\n", file, line + 1, escaped(lines[line]));
    }
    html += "</ol></section>\n";
  }
  html += "</aside>\n<div>\n";
  for (const Slide& slide : slides) {
    html += fmt::format(
        "<figure data-line=\"line-{}-{}\" data-counter=\"{}\"{}><img alt=\"The threads and the memory at this step\" "
        "src=\"data:image/png;base64,{}\"><figcaption>{}</figcaption></figure>\n",
        std::ranges::find(sources, slide.file, &Source::name) - sources.begin(), slide.line, escaped(slide.counter),
        &slide == slides.data() ? "" : " hidden", base64Of(slide.png), escaped(slide.sentence));
  }
  html += R"(</div>
</main>
<nav><button id="back">Back</button><button id="play">Play</button><button id="step">Step</button>
<input id="timeline" type="range" min="0" value="0" aria-label="Step"><output id="counter"></output></nav>
)";
  for (const std::string& note : notes) html += fmt::format("<p>{}</p>\n", escaped(note));
  return html + fmt::format("<script>\n{}</script>\n</html>\n", readFile(parts / "page.js"));
}

}  // namespace warpwalk::exporting
