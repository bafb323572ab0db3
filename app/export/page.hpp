#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpwalk::exporting {

/// One HTML file that steps through pictures, with nothing to fetch.
struct Page {
  struct Source {
    std::string name;
    std::string text;
  };

  struct Slide {
    std::string png;
    std::string counter;  ///< The text beside the timeline, such as "step 3 of 32".
    std::string sentence;
    std::string caption;  ///< The words of a playlist's stop, which go above the sentence.
    size_t source = 0;    ///< The index in `sources` of the one to show.
    uint32_t line = 0;    ///< The step's line in it, or 0 if it has none.
  };

  std::string title;
  std::vector<std::string> notes;  ///< The paragraphs at the foot of the page.
  std::vector<Source> sources;
  std::vector<Slide> slides;
  bool light = false;

  [[nodiscard]] std::string html() const;
};

}  // namespace warpwalk::exporting
