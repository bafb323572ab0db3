#pragma once

#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The view that the window opens with, and goes back to when another one is closed.
inline constexpr ViewKind kDefaultView = ViewKind::Threads;

/// What the stage must have before it calls a view's `draw`. Without it, the stage says what is missing.
enum class ViewNeeds : uint8_t {
  Nothing,  ///< The view gets the stage's whole rectangle, and draws its own background.
  Launch,   ///< The stage draws a panel and the launch's header, and the view gets the rest.
  Steps     ///< The same, and the recording must have kept the launch's events.
};

enum class TabRow : uint8_t {
  Main,           ///< Above the stage.
  Configurations  ///< Within the stage, under the main row's "Configurations" tab.
};

/// How the stage writes the launch, `kernel<<<grid, block>>>(...)`, above a view.
enum class LaunchLine : uint8_t { Full, Short, None };

/// The facts about a view that never change.
struct ViewTraits {
  ViewKind kind = kDefaultView;
  const char* title = "";  ///< The label of its tab.
  const char* hint = "";   ///< The tooltip of its tab.
  TabRow tabRow = TabRow::Main;
  std::optional<lesson::Panel> panel;  ///< The tab is hidden in the lessons before the one that brings in this panel.
  char32_t digit = 0;                  ///< Typing this opens the view, unless it is 0.
  ViewNeeds needs = ViewNeeds::Launch;
  bool wide = false;                 ///< It takes the side panels' room too. A program's panels go below it.
  bool hasTransportBar = true;       ///< Without one, it has a program's output and the bar that runs the program.
  bool presentsCaption = false;      ///< A presentation shows the stop's words below it, in place of the step's.
  bool exportsLaterLaunches = true;  ///< An animation goes on from the shown launch to those after it.
};

/// Where a view may draw.
struct ViewRoom {
  Rect body;
  Rect controls;  ///< The room beside the Configurations row of tabs. It has no width if there is no such row.
};

/// One way to look at a run. Each view is private to its source file, and is listed in view_list.hpp. Its
/// constructor takes the parts of the window's state that it uses.
class View {
 public:
  explicit View(const ViewTraits& stated) : traits(stated) {}
  virtual ~View() = default;
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  /// The stage calls this only once it has what `traits.needs` asks for.
  virtual void draw(Frame& frame, const ViewRoom& room) = 0;

  /// Whether the stage should show this view. If several say so, it shows the first in the list.
  [[nodiscard]] virtual bool isShown(const Walk& walk) const { return walk.view == traits.kind; }
  /// Whether the view has a tab for what is open.
  [[nodiscard]] virtual bool isOffered(const Walk& walk) const { return walk.replay() != nullptr; }
  /// Whether there are no tabs at all while this view is shown.
  [[nodiscard]] virtual bool hidesTabs(const Walk& walk) const { return walk.replay() == nullptr; }
  /// Draws controls in what the main row of tabs leaves free.
  virtual void drawBesideTabs(Frame& /*frame*/, Rect /*row*/) {}
  /// Draws controls at the right end of the launch's line, and takes their width from `row`.
  virtual void drawBesideLaunch(Frame& /*frame*/, Rect& /*row*/) {}
  /// How the stage should write the launch above this view.
  [[nodiscard]] virtual LaunchLine launchLine(const Frame& frame) const {
    return frame.presenting ? LaunchLine::Short : LaunchLine::Full;
  }
  /// Returns null unless the view can be zoomed.
  [[nodiscard]] virtual Camera* camera() { return nullptr; }
  /// Lets a letter open the view. Every view is asked, in each frame in which there is a launch and nothing is typed.
  /// Without a launch, only those that are offered are asked.
  virtual void takeKeys(const Input& /*input*/, Walk& /*walk*/) const {}
  /// Takes the keys that work within the view. Only the view that is shown is asked.
  virtual void takeOwnKeys(const Input& /*input*/, Walk& /*walk*/) {}
  /// Throws an Error if `warpwalk render` would get a notice from this view, and not the picture that the job asks for.
  virtual void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& /*walk*/) const {}

  const ViewTraits traits;

 protected:
  /// Opens this view, or goes back to the default one if it is open.
  void toggle(Walk& walk) const { walk.view = walk.view == traits.kind ? kDefaultView : traits.kind; }
};

}  // namespace warpwalk::ui
