#pragma once

#include <functional>
#include <optional>
#include <string>

#include "desktop/imgui_surface.hpp"
#include "desktop/raster_renderer.hpp"
#include "export/image.hpp"
#include "ui/widgets/geometry.hpp"

struct GLFWwindow;

namespace warpwalk::ui {

/// An OpenGL context that renders an ImGuiSurface's frames, in a window or with no display. There is one at a time.
class GraphicsHost {
 public:
  enum class Kind : uint8_t { Window, Offscreen };

  /// `surface` must outlive this. Throws an Error that says what the system lacks.
  GraphicsHost(ImGuiSurface& surface, Kind kind);
  ~GraphicsHost();
  GraphicsHost(const GraphicsHost&) = delete;
  GraphicsHost& operator=(const GraphicsHost&) = delete;

  /// Returns the size of the window's framebuffer.
  [[nodiscard]] Point pixels() const;
  [[nodiscard]] static std::string rendererName();
  /// Whether the user has tried to close the window since this was last asked.
  bool takeCloseRequest();

  /// Takes input. With `wait`, sleeps until there is some, or until `wake`.
  static void takeInput(bool wait);
  /// Takes input, and waits for it up to this long. Returns whether anything ended the wait early.
  static bool takeInputWithin(double seconds);
  /// Ends a wait in `takeInput`. It may be called from any thread.
  static void wake();
  /// Draws the frame that ImGui has made.
  void present(const std::string& title);
  /// Draws ImGui's frame into an image. Throws an Error if OpenGL cannot make one so large.
  static exporting::Image capture(Point pixels);
  /// Fills the monitor that the window's middle is on, or goes back to the window's earlier place.
  void setFullScreen(bool wanted);

  std::function<void(const std::string&)> onFileDropped;

 private:
  struct WindowPlace {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
  };

  void connectInput();

  Kind kind_;
  WindowPlace windowedPlace_;  ///< Where the window was before it went to full screen.
  GLFWwindow* window_ = nullptr;
  std::optional<RasterRenderer> rasters_;
  std::string title_;
};

}  // namespace warpwalk::ui
