#pragma once

#include <map>

#include "desktop/imgui_surface.hpp"

namespace warpwalk::ui {

/// Draws rasters with the shaders in shaders/, and keeps the textures of each raster for as long as that lives. One
/// OpenGL context must be current for all of this object's life.
class RasterRenderer {
 public:
  /// Throws an Error if a shader is missing, or if the driver rejects it.
  RasterRenderer();
  ~RasterRenderer();
  RasterRenderer(const RasterRenderer&) = delete;
  RasterRenderer& operator=(const RasterRenderer&) = delete;

  /// Draws into the viewport, which shows `frameSize` layout units. It changes the program, the vertex array and the
  /// scissor test, which the caller must set again.
  void draw(const RasterCall& call, Point frameSize);

 private:
  struct Textures {
    std::weak_ptr<const Raster> raster;
    uint32_t starts = 0;
    uint32_t states = 0;
  };

  /// Binds a raster's textures, which are made on first use.
  void bindTextures(const std::shared_ptr<const Raster>& raster);
  void deleteUnusedTextures();
  void setStyle(const RasterStyle& style) const;
  [[nodiscard]] int uniform(const char* name) const;

  uint32_t program_ = 0;
  uint32_t vertexArray_ = 0;
  std::map<const Raster*, Textures> textures_;
};

}  // namespace warpwalk::ui
