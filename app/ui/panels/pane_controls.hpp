#pragma once

#include "ui/panels/pane_layout.hpp"
#include "ui/state/place.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {

/// Lets the user resize, hide and bring back the panes: by their edges, by buttons, by a menu and by keys.
class PaneControls {
 public:
  /// Changes go to the place's panes. `preferred` gets them too, since it is how the next window opens.
  PaneControls(Place& place, Panes& preferred) : place_(place), panes_(place.panes), preferred_(preferred) {}

  /// Lays the panes out. Until the next call, the controls go by this layout.
  const PaneLayout& arrange(const PaneNeeds& needs, Rect room);
  /// Takes note of a layout that was made elsewhere, as a presentation's is.
  void follow(const PaneNeeds& needs, const PaneLayout& layout);
  [[nodiscard]] bool takesTurns() const { return takesTurns_; }

  void show(Pane pane);
  /// Where the panes take turns, puts that one in front, or else the picture.
  void bringToFront(std::optional<Pane> pane) { front_ = pane; }
  void toggle(Pane pane);
  void setPictureOnly(bool only);

  /// Takes the keys that go with Alt.
  void takeKeys(const Input& input);
  [[nodiscard]] std::vector<MenuItem> menuItems();
  /// Draws the handles in the gaps between the panes.
  void drawEdges(const Canvas& canvas);
  /// Draws four small buttons in a square.
  void drawButtons(const Canvas& canvas, Rect rect);
  /// Where the panes take turns, draws their tabs from the left of `row`.
  void drawTabs(const Canvas& canvas, Rect& row);

 private:
  /// A gap that can be dragged to resize a pane.
  struct Edge {
    Pane pane = Pane::Source;
    Rect gap;
    bool upright = false;  ///< Whether it moves sideways.
    float origin = 0;      ///< The x or y of the pane's opposite side, which stays put.
    float direction = 1;   ///< 1 if the pane grows to the right or downwards, and -1 otherwise.
    float whole = 0;       ///< The length of which the pane's size is a share.
    float least = 0;
    float most = 0;
  };

  [[nodiscard]] std::vector<Edge> edges() const;
  void drawEdge(const Canvas& canvas, const Edge& edge);
  /// Gives the pane this size, or hides it if that is far too small.
  void resize(const Edge& edge, float size);

  void setShown(Pane pane, bool shown);
  [[nodiscard]] bool showsColumn() const;
  void setColumnShown(bool shown);
  void toggleColumn();
  void toggleWideEditor();
  void reset();
  /// Makes the present arrangement the one that windows open with.
  void remember();

  Place& place_;
  Panes& panes_;
  Panes& preferred_;

  PaneLayout layout_;
  ByPane<PaneUse> use_;
  bool takesTurns_ = false;
  std::optional<Pane> front_;

  std::optional<Pane> dragged_;
  double shareBeforeDrag_ = 0;  ///< A pane that is dragged shut comes back at this size.
};

}  // namespace warpwalk::ui
