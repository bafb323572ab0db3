#include <fmt/format.h>

#include "ui/panels/panels.hpp"

namespace warpwalk::ui {

void drawPlaylistBar(const Canvas& canvas, PlaylistPlayer& player, Dialogs& dialogs, Rect rect) {
  const size_t current = player.playlist->current;
  const size_t stops = player.playlist->stops().size();
  const std::string name = player.playlist->path().stem();
  canvas.panel(rect);
  rect = rect.inset(10, 6);

  if (canvas.button(rect.takeRight(58, 5), "Close", false, "Close the playlist, which is saved")) {
    return player.playlist.reset();
  }
  if (stops > 0 && canvas.button(rect.takeRight(76, 5), "Remove", false, "Remove this stop")) {
    dialogs.removeStop();
  }
  if (canvas.button(rect.takeRight(30, 5), "»", false, "The next stop (Page Down)")) {
    player.visitStop(current + 1);
  }
  if (canvas.button(rect.takeRight(30, kItemGap), "«", false, "The stop before (Page Up)")) {
    player.visitStop(std::max<size_t>(current, 1) - 1);
  }

  canvas.text(rect, fmt::format("Stop {} of {} in {}", std::min(current + 1, stops), stops, name),
              {Face::Bold, kSecondaryText, canvas.theme.keyword}, kIndexText);
}

}  // namespace warpwalk::ui
