#pragma once

#include "trace/recording.hpp"

namespace warpwalk::exporting {

/// One HTML file that steps through pictures, with nothing to fetch.
struct Page {
  struct Slide {
    std::string png;
    std::string counter;  ///< "step 3 of 32"
    std::string sentence;
    HostPlace place;
  };

  std::string title;
  std::vector<std::string> notes;  ///< Paragraphs at its foot.
  std::vector<SourceFile> sources;
  std::vector<Slide> slides;
  bool light = false;

  [[nodiscard]] std::string html() const;
};

}  // namespace warpwalk::exporting
