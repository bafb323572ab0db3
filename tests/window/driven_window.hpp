#pragma once

#include <imgui.h>

#include "support/support.hpp"
#include "ui/main_window.hpp"

namespace warpwalk::test {

/// The real interface with its real worker, driven by injected input and with no display.
class DrivenWindow {
 public:
  explicit DrivenWindow(Request request, ui::Point pixels = {1600, 900});

  void frame(float seconds = 1.0F / 60);
  /// Draws frames until no run is pending.
  void settle();
  void press(ImGuiKey key, bool shift = false);
  void type(const char* text);
  /// `across` is how far along the control, from 0 to 1.
  void moveTo(const std::string& name, float across = 0.5F);
  void setButton(bool down);
  void click(const std::string& name, float across = 0.5F);

  /// All the text that is in view, in the order in which it was drawn.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const ui::FrameLog& log() const { return log_; }
  [[nodiscard]] const ui::MainWindow& window() const { return window_; }
  [[nodiscard]] uint32_t step() const { return session_.playback.step(); }
  [[nodiscard]] const ui::Session& session() const { return session_; }

 private:
  std::unique_ptr<ImGuiContext, decltype(&ImGui::DestroyContext)> context_;
  ui::Point pixels_;
  ui::Session session_;
  ui::MainWindow window_;
  ui::FrameLog log_;
};

}  // namespace warpwalk::test
