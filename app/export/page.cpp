#include "export/page.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::exporting {
namespace {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    switch (c) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      default: html += c;
    }
  }
  return html;
}

std::string base64Of(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += 3) {
    // Three bytes make four digits of six bits each. A short last group is padded with '='.
    const std::string_view group = bytes.substr(first, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i) bits |= uint32_t{static_cast<uint8_t>(group[i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

/// Returns a source's listing, whose lines have ids that the slides refer to. Only the first source begins visible.
std::string sourceHtml(const Page::Source& source, size_t index) {
  std::string html = fmt::format("<section{}><h2>{}</h2><ol>\n", index == 0 ? "" : " hidden", escaped(source.name));
  const std::vector<std::string> lines = linesOf(source.text);
  for (size_t line = 0; line < lines.size(); ++line) {
    html += fmt::format("<li id=\"line-{}-{}\">{}</li>\n", index, line + 1, escaped(lines[line]));
  }
  return html + "</ol></section>\n";
}

/// Returns a slide's figure, with its picture embedded. Only the first slide begins visible.
std::string slideHtml(const Page& page, size_t index) {
  const Page::Slide& slide = page.slides[index];
  const std::string caption = slide.caption.empty() ? "" : "<strong>" + escaped(slide.caption) + "</strong>";
  return fmt::format(
      "<figure data-line=\"line-{}-{}\" data-counter=\"{}\"{}><img alt=\"The threads and the memory at this step\" "
      "src=\"data:image/png;base64,{}\"><figcaption>{}{}</figcaption></figure>\n",
      slide.source, slide.line, escaped(slide.counter), index == 0 ? "" : " hidden", base64Of(slide.png), caption,
      escaped(slide.sentence));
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

  for (size_t index = 0; index < sources.size(); ++index) html += sourceHtml(sources[index], index);
  html += "</aside>\n<div>\n";
  for (size_t index = 0; index < slides.size(); ++index) html += slideHtml(*this, index);

  html += R"(</div>
</main>
<nav><button id="back">Back</button><button id="play">Play</button><button id="step">Step</button>
<input id="timeline" type="range" min="0" value="0" aria-label="Step"><output id="counter"></output></nav>
)";
  for (const std::string& note : notes) html += fmt::format("<p>{}</p>\n", escaped(note));
  return html + fmt::format("<script>\n{}</script>\n</html>\n", readFile(parts / "page.js"));
}

}  // namespace warpwalk::exporting
