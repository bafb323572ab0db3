#pragma once

#include <memory>

#include "export/image.hpp"

struct GifFileType;

namespace warpwalk::exporting {

/// An animation that loops. Each frame holds only what differs from the one before.
class Gif {
 public:
  Gif(uint32_t width, uint32_t height);
  Gif(const Gif&) = delete;
  Gif& operator=(const Gif&) = delete;

  /// Adds a frame that is shown for that long. It must have the animation's size.
  void add(Image image, int centiseconds);
  /// Returns the bytes of the GIF file. Nothing can be added afterwards.
  std::string finish();

 private:
  /// Throws an Error unless a call of giflib's succeeded.
  void require(int status) const;

  std::string bytes_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> file_;
  Image shown_;  ///< The latest frame.
};

}  // namespace warpwalk::exporting
