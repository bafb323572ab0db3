#include <fmt/format.h>

#include "ui/panels/panels.hpp"

namespace warpwalk::ui {

void drawPlaylistBar(Frame& frame, Dialogs& dialogs, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const size_t current = session.player.playlist->current;
  const size_t stops = session.player.playlist->stops().size();
  const std::string name = session.player.playlist->path().stem();
  canvas.panel(rect);
  rect = rect.inset(10, 6);
  if (canvas.button(rect.takeRight(58, 5), "Close", false, "Close the playlist, which is saved")) {
    return session.player.playlist.reset();
  }
  if (stops > 0 && canvas.button(rect.takeRight(76, 5), "Remove", false, "Remove this stop")) {
    dialogs.removeStop();
  }
  if (canvas.button(rect.takeRight(30, 5), "»", false, "The next stop (Page Down)"))
    session.player.visitStop(current + 1);
  if (canvas.button(rect.takeRight(30, kItemGap), "«", false, "The stop before (Page Up)")) {
    session.player.visitStop(std::max<size_t>(current, 1) - 1);
  }
  canvas.text(rect, fmt::format("Stop {} of {} in {}", std::min(current + 1, stops), stops, name),
              {Face::Bold, kSecondaryText, canvas.theme.keyword}, kIndexText);
}

}  // namespace warpwalk::ui
