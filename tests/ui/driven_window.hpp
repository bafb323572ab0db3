#pragma once

#include <imgui.h>

#include "desktop/imgui_surface.hpp"
#include "support/support.hpp"
#include "ui/panels/main_window.hpp"

namespace warpwalk::test {

/// The real interface with its real worker, driven by injected input and with no display.
class DrivenWindow {
 public:
  explicit DrivenWindow(Request request, ui::Point pixels = {1600, 900}, bool allPanels = true);

  void frame(float seconds = 1.0F / 60);
  /// Draws frames until no run, and nothing else that the picture waits for, is pending.
  void settle();

  // The keyboard.
  void press(ImGuiKey key, bool shift = false);
  /// Presses the key with Ctrl held.
  void control(ImGuiKey key, bool shift = false);
  /// Presses the key with Alt held.
  void alt(ImGuiKey key);
  void type(const std::string& text);

  // The mouse. `across` is how far along the named control the pointer goes, from 0 to 1.
  void moveTo(const std::string& name, float across = 0.5F);
  /// Takes the pointer out of the window, so that no tooltip shows.
  void moveAway();
  void setButton(bool down);
  void click(const std::string& name, float across = 0.5F);

  // Whole gestures, each of which settles afterwards.
  /// Types into a field, and ends with Enter, or with Ctrl+Enter if the field has many lines.
  void fill(const std::string& field, const std::string& text, bool manyLines = false);
  void choose(const std::string& menu, const std::string& item);
  /// Searches the list of lessons for a title, and opens that lesson.
  void pickLesson(const std::string& title);
  void scroll(float notches);
  void drag(ui::Point by);

  /// Draws frames until the words are in view, for what another thread notices in its own time. Gives up after 30 s.
  bool eventuallyShows(const std::string& words);

  /// All the text that is in view, in the order in which it was drawn.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool has(const std::string& target) const;
  [[nodiscard]] ui::Rect rectOf(const std::string& target) const;
  [[nodiscard]] const ui::FrameLog& log() const { return log_; }
  [[nodiscard]] ui::MainWindow& window() { return window_; }
  [[nodiscard]] ui::ImGuiSurface& surface() { return surface_; }
  [[nodiscard]] uint32_t step() const { return session_.walk.step(); }
  [[nodiscard]] const std::string& source() const { return session_.document.buffer.text(); }
  [[nodiscard]] ui::Session& session() { return session_; }

 private:
  ui::ImGuiSurface surface_;
  ui::Point pixels_;
  ui::Session session_;
  ui::MainWindow window_;
  ui::FrameLog log_;
};

/// Expects that no text overlaps another or is cut short.
void expectTidyText(const DrivenWindow& window);
/// Expects that too of a presentation, and that its text can be read from the back of a room.
void expectLargeTidyText(DrivenWindow& window);

}  // namespace warpwalk::test
