#include "ui/panels/pane_controls.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace warpwalk::ui {
namespace {

struct PaneCommand {
  Pane pane;
  const char* tab;
  const char* noun;
  Key key;
  const char* keys;
};

constexpr auto kPaneCommands = std::to_array<PaneCommand>({
    {Pane::Lesson, "Lesson", "the lesson", Key::L, "Alt+L"},
    {Pane::Source, "Source", "the source", Key::S, "Alt+S"},
    {Pane::Findings, "Findings", "the findings", Key::F, "Alt+F"},
    {Pane::Inspector, "Inspector", "the inspector", Key::I, "Alt+I"},
    {Pane::Console, "Output", "the program's output", Key::O, "Alt+O"},
});

constexpr std::array kColumnsPanes{Pane::Lesson, Pane::Source, Pane::Findings};
/// A hand that clicks moves a little, and a click must not fix a pane's size.
constexpr float kLeastEdgeDrag = 3;
constexpr float kGripLength = 36;

/// Draws a button with a sketch of the window, in which the part from `from` to `to` of its width stands out.
bool drawLayoutButton(const Canvas& canvas, Rect rect, const char* name, float from, float to, bool on,
                      const char* help) {
  const Theme& theme = canvas.theme;
  const Interaction use = canvas.control(rect, name);
  canvas.fill(rect, use.hovered ? theme.controlHover : theme.control, kButtonRadius);

  const Rect window{rect.centre().x - 11, rect.centre().y - 8, 22, 16};
  const Rect inside = window.inset(3);
  canvas.outline(window, theme.soft, kChipRadius, 1.5F);
  canvas.fill({inside.x + inside.width * from, inside.y, inside.width * (to - from), inside.height},
              on ? theme.blocks[0] : theme.faint, 1);
  if (use.hovered && !use.held) canvas.tooltip(help);
  return use.clicked;
}

}  // namespace

const PaneLayout& PaneControls::arrange(const PaneNeeds& needs, Rect room) {
  if (!ui::takesTurns(room)) {
    front_.reset();
    follow(needs, arrangePanes(panes_, needs, room));
    return layout_;
  }

  // A pane comes to the front when the user begins to need it, and goes when it has nothing left to show.
  for (const Pane pane : protocol::kPanes) {
    if (needs.use[pane] == PaneUse::Needed && use_[pane] != PaneUse::Needed) front_ = pane;
  }
  if (front_ && needs.use[*front_] == PaneUse::None) front_.reset();
  follow(needs, arrangeInTurns(front_, needs, room));
  takesTurns_ = true;
  return layout_;
}

void PaneControls::follow(const PaneNeeds& needs, const PaneLayout& layout) {
  use_ = needs.use;
  layout_ = layout;
  takesTurns_ = false;
}

void PaneControls::remember() {
  preferred_ = panes_;
  preferred_.pictureOnly = false;
}

void PaneControls::setShown(Pane pane, bool shown) {
  // If the window would do the same by itself, it may go on deciding.
  const bool isUsual = use_[pane] != PaneUse::OnDemand;
  const bool gaveWay = isWanted(use_[pane], panes_.showing[pane]) && !layout_.shows(pane) && !panes_.pictureOnly;
  if (shown == isUsual && !gaveWay) {
    panes_.showing[pane] = Showing::WhenUseful;
  } else {
    panes_.showing[pane] = shown ? Showing::Always : Showing::Never;
  }
}

void PaneControls::show(Pane pane) {
  front_ = pane;
  if (!takesTurns_ && !layout_.shows(pane)) setShown(pane, true);
  setPictureOnly(false);
  remember();
}

void PaneControls::toggle(Pane pane) {
  if (!layout_.shows(pane)) return show(pane);
  front_.reset();
  if (!takesTurns_) setShown(pane, false);
  remember();
}

bool PaneControls::showsColumn() const {
  return std::ranges::any_of(kColumnsPanes, [&](Pane pane) { return layout_.shows(pane); });
}

void PaneControls::setColumnShown(bool shown) {
  for (const Pane pane : kColumnsPanes) panes_.showing[pane] = shown ? Showing::WhenUseful : Showing::Never;
}

void PaneControls::toggleColumn() {
  if (takesTurns_) return toggle(Pane::Source);
  setColumnShown(!showsColumn());
  setPictureOnly(false);
  remember();
}

void PaneControls::toggleWideEditor() {
  panes_.wideEditor = !panes_.wideEditor;
  if (panes_.wideEditor) show(Pane::Source);
  remember();
}

void PaneControls::setPictureOnly(bool only) {
  panes_.pictureOnly = only;
  if (!only) place_.keepsPictureOnly = false;
}

void PaneControls::reset() {
  panes_ = {};
  front_.reset();
  remember();
}

void PaneControls::takeKeys(const Input& input) {
  for (const PaneCommand& command : kPaneCommands) {
    if (input.pressedAfresh(command.key) && use_[command.pane] != PaneUse::None) toggle(command.pane);
  }
  if (input.pressedAfresh(Key::C)) toggleColumn();
  if (input.pressedAfresh(Key::W)) toggleWideEditor();
  if (input.pressedAfresh(Key::P)) setPictureOnly(!panes_.pictureOnly);
  if (input.pressedAfresh(Key::R)) reset();
}

std::vector<MenuItem> PaneControls::menuItems() {
  std::vector<MenuItem> items{{.label = "PANES", .heading = true},
                              {.label = "Picture only", .note = "Alt+P", .action = [this] { setPictureOnly(true); }},
                              {.label = panes_.wideEditor ? "Narrow editor" : "Wide editor",
                               .note = "Alt+W",
                               .action = [this] { toggleWideEditor(); }}};
  for (const PaneCommand& command : kPaneCommands) {
    const Pane pane = command.pane;
    if (use_[pane] == PaneUse::None || use_[pane] == PaneUse::Needed) continue;
    items.push_back({.label = fmt::format("{} {}", layout_.shows(pane) ? "Hide" : "Show", command.noun),
                     .note = command.keys,
                     .action = [this, pane] { toggle(pane); }});
  }
  if (panes_ != Panes{}) items.push_back({.label = "Reset the panes", .note = "Alt+R", .action = [this] { reset(); }});
  return items;
}

std::vector<PaneControls::Edge> PaneControls::edges() const {
  const Rect room = layout_.room;
  const Rect stack = layout_.stack;
  const Rect middle = layout_.middle;
  std::vector<Edge> all{{.pane = Pane::Source,
                         .gap = {layout_.column.right(), room.y, kPaneGap, room.height},
                         .upright = true,
                         .origin = room.x,
                         .whole = room.width,
                         .least = kNarrowestColumn,
                         .most = room.width - kPaneGap - kNarrowestStage}};

  // A hidden pane keeps its edge, at the side from which it comes back.
  if (use_[Pane::Inspector] != PaneUse::None && !layout_.inspectorInColumn) {
    all.push_back({.pane = Pane::Inspector,
                   .gap = {middle.right(), middle.y, kPaneGap, middle.height},
                   .upright = true,
                   .origin = room.right(),
                   .direction = -1,
                   .whole = room.width,
                   .least = kNarrowestInspector,
                   .most = room.right() - middle.x - kPaneGap - kNarrowestStage});
  }

  const auto addLevelEdge = [&](Pane pane, Rect column, float direction) {
    if (use_[pane] == PaneUse::None) return;
    const float origin = direction > 0 ? column.y : column.bottom();
    const float size = layout_.shows(pane) ? layout_.panes[pane].height : -kPaneGap;
    all.push_back({.pane = pane,
                   .gap = {column.x, direction > 0 ? origin + size : origin - size - kPaneGap, column.width, kPaneGap},
                   .origin = origin,
                   .direction = direction,
                   .whole = column.height,
                   .least = kLowestPane,
                   .most = column.height * 0.75F});
  };
  addLevelEdge(Pane::Console, middle, -1);
  if (layout_.shows(Pane::Source)) addLevelEdge(Pane::Findings, stack, -1);
  if (layout_.shows(Pane::Source) || layout_.shows(Pane::Findings)) addLevelEdge(Pane::Lesson, stack, 1);
  return all;
}

void PaneControls::resize(const Edge& edge, float size) {
  const bool shown = size >= edge.least / 2;
  const double share = std::max(std::min(size, edge.most), edge.least) / edge.whole;
  panes_.share[edge.pane] = shown ? std::round(share * 1000) / 1000 : shareBeforeDrag_;

  // The source's edge is that of its whole column.
  if (edge.pane == Pane::Source) {
    panes_.wideEditor = false;
    if (shown != showsColumn()) setColumnShown(shown);
  } else if (shown != layout_.shows(edge.pane)) {
    setShown(edge.pane, shown);
  }
}

void PaneControls::drawEdge(const Canvas& canvas, const Edge& edge) {
  const Mouse& mouse = canvas.input().mouse;
  const Rect reach = edge.upright ? edge.gap.inset(-2, 0) : edge.gap.inset(0, -3);
  const Interaction use = canvas.control(reach, fmt::format("{} edge", nameOf(edge.pane)));

  if (use.held && mouse.dragDistance > kLeastEdgeDrag) {
    if (std::exchange(dragged_, edge.pane) != edge.pane) shareBeforeDrag_ = panes_.share[edge.pane];
    resize(edge, ((edge.upright ? mouse.position.x : mouse.position.y) - edge.origin) * edge.direction - kPaneGap / 2);
  } else if (use.held && mouse.doublePressed) {
    panes_.share[edge.pane] = 0;
    if (edge.pane == Pane::Source) panes_.wideEditor = false;
    if (edge.pane == Pane::Source && !showsColumn()) setColumnShown(true);
    if (edge.pane != Pane::Source && !layout_.shows(edge.pane)) setShown(edge.pane, true);
    remember();
  }

  const Rect line = edge.upright ? edge.gap.inset(1.5F, 0) : edge.gap.inset(0, 1.5F);
  const Rect grip =
      edge.upright ? line.inset(0, (line.height - kGripLength) / 2) : line.inset((line.width - kGripLength) / 2, 0);
  const bool lit = use.hovered || use.held;
  canvas.fill(lit ? line : grip, lit ? canvas.theme.accent : canvas.theme.line, kSliverRadius);
  if (use.hovered && !use.held) canvas.tooltip("Drag to resize, or all the way to hide. A double click resets it.");
}

void PaneControls::drawEdges(const Canvas& canvas) {
  if (dragged_ && !canvas.input().mouse.down) {
    dragged_.reset();
    remember();
  }
  if (takesTurns_) return;
  for (const Edge& edge : edges()) drawEdge(canvas, edge);
}

void PaneControls::drawButtons(const Canvas& canvas, Rect rect) {
  const float width = (rect.width - kTightGap) / 2;
  Rect top = rect.takeTop((rect.height - kTightGap) / 2, kTightGap);
  if (drawLayoutButton(canvas, top.takeLeft(width, kTightGap), "left column", 0, 0.3F, showsColumn(),
                       "Show or hide the left column (Alt+C)")) {
    toggleColumn();
  }
  if (drawLayoutButton(canvas, top, "inspector", 0.7F, 1, layout_.shows(Pane::Inspector),
                       "Show or hide the inspector (Alt+I)") &&
      use_[Pane::Inspector] != PaneUse::None) {
    toggle(Pane::Inspector);
  }
  if (drawLayoutButton(canvas, rect.takeLeft(width, kTightGap), "wide editor", 0, 0.6F, panes_.wideEditor,
                       "A wide editor, or a narrow one (Alt+W)")) {
    toggleWideEditor();
  }
  if (drawLayoutButton(canvas, rect, "picture only", 0, 1, false, "Only the picture (Alt+P)")) setPictureOnly(true);
}

void PaneControls::drawTabs(const Canvas& canvas, Rect& row) {
  const auto drawPaneTab = [&](const char* title, const char* help, std::optional<Pane> pane) {
    const Rect tab = row.takeLeft(canvas.widthOf(title, {Face::Plain, kNoteText}) + 16, kTightGap);
    if (canvas.button(tab, title, front_ == pane, help)) front_ = pane;
  };

  drawPaneTab("Picture", nullptr, std::nullopt);
  for (const PaneCommand& command : kPaneCommands) {
    if (use_[command.pane] != PaneUse::None) drawPaneTab(command.tab, command.keys, command.pane);
  }
  row.takeLeft(kSectionGap);
}

}  // namespace warpwalk::ui
