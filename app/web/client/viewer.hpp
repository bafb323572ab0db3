#pragma once

#include "ui/state/running/precompiler.hpp"
#include "web/client/canvas_surface.hpp"
#include "web/client/page_history.hpp"

namespace warpwalk::web {

/// The window in a page. It does what desktop/main.cpp does there.
class Viewer {
 public:
  /// Opens the place in an entry of the browser's history, or else the bundle's, or else where the user left off.
  Viewer(const Bundle& bundle, const val& entry);

  /// Draws one frame of this size in CSS pixels. Returns whether the next will differ even without input.
  bool drawFrame(ui::Point pixels, float seconds);
  /// Saves the place, and returns whether leaving the page would lose edits.
  bool leave();

  /// Goes to an entry of the history, as after Back or a click on a link.
  void follow(const val& entry);
  /// Takes a file that was dropped, or with `wasPicked`, that the user chose in the browser's dialog.
  void takeFile(const std::string& path, bool wasPicked);

  [[nodiscard]] std::string reading();

  CanvasSurface surface;

 private:
  /// Returns nothing, and leaves a complaint, if the address is wrong.
  std::optional<Link> readEntry(const val& entry);
  [[nodiscard]] bool needsConsent(const Link& link) const;
  void startSession(const std::optional<Link>& link, ui::Settings& settings);
  void addPagesOwnItems();
  void askAndGoTo(const Link& link);
  void goTo(const protocol::WindowJob& place);
  /// Goes to a stop of the tour, from 1, or to the prediction after the last. 0 is none.
  void goToTourStop(uint32_t stop);
  void actOnChoices();

  const Bundle& bundle_;
  std::string complaint_;
  std::unique_ptr<ui::Session> session_;
  std::unique_ptr<ui::MainWindow> window_;
  std::unique_ptr<PageHistory> history_;
  std::unique_ptr<ui::Precompiler> precompiler_;  ///< Null unless the compiler is the user's own.
  ui::Settings savedSettings_;
  ui::UseFile usePickedFile_;
};

}  // namespace warpwalk::web
