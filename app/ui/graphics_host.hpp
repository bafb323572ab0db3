#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "ui/geometry.hpp"

struct GLFWwindow;

namespace warpwalk::ui {

/// A window, or a surface with no display, with an OpenGL context and an ImGui context. There is one at a time.
class GraphicsHost {
 public:
  enum class Kind : uint8_t { Window, Offscreen };

  /// Throws an Error that says what the system lacks.
  GraphicsHost(Kind kind, Point pixels);
  ~GraphicsHost();
  GraphicsHost(const GraphicsHost&) = delete;
  GraphicsHost& operator=(const GraphicsHost&) = delete;

  [[nodiscard]] Point pixels() const;
  [[nodiscard]] static std::string rendererName();
  /// Whether the user has tried to close the window since this was last asked.
  bool takeCloseRequest();

  /// Takes input. With `wait`, sleeps until there is some, or until `wake`.
  static void takeInput(bool wait);
  /// From any thread.
  static void wake();
  /// Draws the frame that ImGui has made.
  void present(const std::string& title);
  /// For an offscreen host, after `present`.
  void savePng(const std::filesystem::path& path) const;

  std::function<void(const std::string&)> onFileDropped;

 private:
  void connectInput();

  Kind kind_;
  Point offscreenPixels_;
  GLFWwindow* window_ = nullptr;
  std::string title_;
};

}  // namespace warpwalk::ui
