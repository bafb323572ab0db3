#include "ui/panels/panels.hpp"

namespace warpwalk::ui {
namespace {

struct Shortcut {
  const char* keys;
  const char* action;
};

void paintShortcutColumn(const Canvas& canvas, Rect& room, std::initializer_list<Shortcut> shortcuts) {
  for (const auto& [keys, action] : shortcuts) {
    Rect row = room.takeTop(27);
    canvas.text(row.takeLeft(136, kItemGap), keys, {Face::Bold, kSecondaryText, canvas.theme.keyword}, kIndexText);
    canvas.text(row, action, {Face::Plain, kSecondaryText, canvas.theme.text}, kIndexText);
  }
}

}  // namespace

void drawShortcuts(const Canvas& canvas, Rect& room) {
  Rect right = room;
  Rect left = right.takeLeft(room.width / 2, kItemGap);
  paintShortcutColumn(canvas, left,
                      {{"Right, Left", "Step forward, back"},
                       {"Space", "Play or pause"},
                       {"+, -", "Faster, slower"},
                       {"Home, End", "First step, last step"},
                       {"E, S, B", "Skip a phase, a loop, to a barrier"},
                       {"[, ]", "Another launch"},
                       {"1 to 6, C, O, P", "Another view"},
                       {"Z, Shift+Z", "Closer, farther away"},
                       {"Comma, full stop", "Another block or warp"},
                       {"Up, Down, F", "Zoom in, out, to fit"},
                       {"G", "Find a thread or an element"},
                       {"M", "Next mistake"},
                       {"Tab", "Change the launch"},
                       {"K", "Make it small, and back"},
                       {"L", "Lessons"},
                       {"T", "Next stop of the tour"}});

  paintShortcutColumn(canvas, right,
                      {{"F5", "Present, and stop"},
                       {"Alt+P, Alt+W", "Picture only, wide editor"},
                       {"Alt+C, Alt+I", "Left column, inspector"},
                       {"Alt+L, S, F, O", "Lesson, source, findings, output"},
                       {"Page Down, Up", "Next stop, the one before"},
                       {"Backspace", "Back to the stop"},
                       {"Ctrl+D", "Add as stop"},
                       {"Ctrl+E", "Export"},
                       {"Ctrl+O, Ctrl+S", "Open, save"},
                       {"Ctrl+V", "Paste a kernel"},
                       {"Ctrl+Enter", "Run again"},
                       {"Ctrl++, Ctrl+-", "Larger text, smaller"},
                       {"Ctrl+T", "Light or dark"},
                       {"Arrows, Enter", "Move in a timeline, open"},
                       {"Escape", "Select nothing, or leave"},
                       {"F1", "This sheet"}});
  room.takeTop(std::max(left.y, right.y) - room.y);
}

}  // namespace warpwalk::ui
