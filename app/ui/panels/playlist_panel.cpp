// The open playlist: its current stop with the caption, and the list of all its stops.
#include <fmt/format.h>

#include "base/text.hpp"
#include "ui/panels/panels.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kStopRowHeight = 30;
/// A longer list scrolls, and a longer caption is cut short in the window.
constexpr size_t kMostStopRows = 7;
constexpr size_t kMostCaptionLines = 4;
constexpr float kCaptionLineHeight = kSecondaryText * kLineSpacing;
constexpr const char* kCaptionField = "caption";

/// Returns the first line of a stop's caption, or without one, what the stop shows.
std::string titleOfStop(const Playlist::Stop& stop) {
  if (const std::string_view text = trim(stop.text); !text.empty()) return std::string(text.substr(0, text.find('\n')));
  const protocol::WindowJob& place = stop.place;
  return fmt::format("{}, {}", std::filesystem::path(place.request.target).filename().string(),
                     place.step == kNone ? "last step" : fmt::format("step {}", place.step));
}

/// Returns false if the user has closed the playlist.
bool drawPlaylistHeader(const Canvas& canvas, PlaylistPlayer& player, Rect row) {
  const size_t current = player.playlist->current;
  const size_t stops = player.playlist->stops().size();
  if (canvas.button(row.takeRight(58, 5), "Close", false, "Close the playlist, which is saved")) return false;
  if (canvas.button(row.takeRight(62, 5), "Stops", player.listsStops, "List the stops, to reorder or remove them")) {
    player.listsStops = !player.listsStops;
  }
  if (canvas.button(row.takeRight(30, 5), "»", false, "The next stop (Page Down)")) player.visitStop(current + 1);
  if (canvas.button(row.takeRight(30, kItemGap), "«", false, "The stop before (Page Up)")) {
    player.visitStop(std::max<size_t>(current, 1) - 1);
  }

  canvas.text(
      row,
      fmt::format("Stop {} of {} in {}", std::min(current + 1, stops), stops, player.playlist->path().stem().string()),
      {Face::Bold, kSecondaryText, canvas.theme.keyword}, kIndexText);
  return true;
}

/// Draws the current stop's caption, which a click turns into a field.
void drawStopCaption(Frame& frame, PlaylistPlayer& player, Dialogs& dialogs, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Playlist& playlist = *player.playlist;
  const std::string caption = playlist.stops()[playlist.current].text;
  if (frame.fields.isEditing(kCaptionField)) {
    const bool manyLines = caption.find('\n') != std::string::npos;
    if (const auto typed = frame.fields.edit(canvas, manyLines ? rect : rect.takeTop(28), caption, manyLines)) {
      dialogs.attempt([&] { playlist.setCaption(playlist.current, *typed); }, "\n\nThe caption was: " + *typed);
    }
    return;
  }

  const Interaction use = canvas.control(rect, kCaptionField);
  if (use.clicked) frame.fields.begin(kCaptionField);
  canvas.fill(rect, use.hovered ? canvas.theme.control : canvas.theme.well, kFieldRadius);
  Rect room = rect.inset(7, 4);
  const std::vector<std::string_view> lines = canvas.wrap(caption, {Face::Plain, kSecondaryText}, room.width);
  const size_t shown =
      std::min(lines.size(), static_cast<size_t>(std::max(room.height + 1, 0.0F) / kCaptionLineHeight));
  if (lines.empty()) canvas.text(room, "Click to write a caption", {Face::Plain, kNoteText, canvas.theme.faint});
  for (size_t line = 0; line < shown; ++line) {
    const bool isCut = line + 1 == shown && lines.size() > shown;
    canvas.text(room.takeTop(kCaptionLineHeight), std::string(lines[line]) + (isCut ? " …" : ""),
                {Face::Plain, kSecondaryText, canvas.theme.text});
  }
}

enum class StopIcon : uint8_t { Up, Down, Cross };

/// Draws a small button at the right of a stop's row. Returns whether it was clicked.
bool drawStopButton(const Canvas& canvas, Rect rect, StopIcon icon, const std::string& name) {
  const Interaction use = canvas.control(rect, name);
  if (use.hovered) canvas.fill(rect, canvas.theme.controlHover, kRowRadius);
  if (use.hovered && !use.held) canvas.tooltip(name);

  const Point centre = rect.centre();
  const Colour colour = use.hovered ? canvas.theme.text : canvas.theme.soft;
  if (icon == StopIcon::Cross) {
    canvas.line(centre + Point{-4, -4}, centre + Point{4, 4}, colour, 2);
    canvas.line(centre + Point{-4, 4}, centre + Point{4, -4}, colour, 2);
  } else {
    const float way = icon == StopIcon::Down ? 1.0F : -1.0F;
    canvas.triangle(centre + Point{-5, -3} * way, centre + Point{5, -3} * way, centre + Point{0, 4} * way, colour);
  }
  return use.clicked;
}

void drawStopList(const Canvas& canvas, PlaylistPlayer& player, Dialogs& dialogs, Rect rect) {
  // What a click does waits until the list has been drawn, since it changes the list.
  Playlist& playlist = *player.playlist;
  const size_t stops = playlist.stops().size();
  std::function<void()> wanted;
  const auto drawRow = [&](size_t index, Rect row) {
    const auto button = [&](bool isOffered, StopIcon icon, const std::string& name) {
      const Rect place = row.takeRight(24, 1).inset(0, 3);
      return isOffered && drawStopButton(canvas, place, icon, name);
    };
    if (button(true, StopIcon::Cross, fmt::format("Remove stop {}", index + 1))) dialogs.removeStop(index);
    if (button(index + 1 < stops, StopIcon::Down, fmt::format("Move stop {} down", index + 1))) {
      wanted = [&playlist, index] { playlist.move(index, index + 1); };
    }
    if (button(index > 0, StopIcon::Up, fmt::format("Move stop {} up", index + 1))) {
      wanted = [&playlist, index] { playlist.move(index, index - 1); };
    }

    row.takeRight(kItemGap);
    if (canvas.link(row, fmt::format("stop {}", index + 1), index == playlist.current).clicked) {
      wanted = [&player, index] { player.visitStop(index); };
    }
    const Playlist::Stop& stop = playlist.stops()[index];
    canvas.text(row.takeLeft(26, kItemGap), fmt::to_string(index + 1),
                {Face::Bold, kNoteText, canvas.theme.keyword, Align::Right}, kShrunkDigits);
    canvas.text(row, titleOfStop(stop),
                {Face::Plain, kSecondaryText, stop.text.empty() ? canvas.theme.faint : canvas.theme.text});
  };

  canvas.scrolling(rect, "stops", [&](Rect& list) { canvas.rows(list, stops, kStopRowHeight, drawRow); });
  if (wanted) dialogs.attempt(wanted);
}

void drawStopListButtons(const Canvas& canvas, PlaylistPlayer& player, Dialogs& dialogs, Rect row) {
  if (canvas.button(row.takeLeft(96, kControlGap), "Add a stop", false, "Add what is shown after this stop (Ctrl+D)")) {
    dialogs.addStop("");
  }
  if (canvas.button(row.takeLeft(72, kControlGap), "Export", false, "As pictures, a GIF or a page (Ctrl+E)")) {
    dialogs.exportView();
  }
  if (player.playlist->hasRemoved() &&
      canvas.button(row.takeLeft(84), "Put back", false, "Put back the stop that was removed last")) {
    dialogs.attempt([&] { player.playlist->putBack(); });
  }
}

std::string currentCaption(const PlaylistPlayer& player) {
  return player.hasStops() ? player.playlist->stops()[player.playlist->current].text : "";
}

float heightOfStopList(const Canvas& canvas, const PlaylistPlayer& player) {
  const size_t rows = std::min(player.playlist->stops().size(), kMostStopRows);
  return std::min(real(rows) * kStopRowHeight + 21, canvas.bounds().height / 4);
}

}  // namespace

float playlistPanelHeight(const Canvas& canvas, const PlaylistPlayer& player, float width) {
  if (!player.playlist || canvas.isExport()) return 0;
  const size_t lines = canvas.wrap(currentCaption(player), {Face::Plain, kSecondaryText}, width - 34).size();
  const float caption = real(std::clamp<size_t>(lines, 1, kMostCaptionLines)) * kCaptionLineHeight + 8;
  return 48 + caption + (player.listsStops ? heightOfStopList(canvas, player) + kStopRowHeight : 0);
}

void drawPlaylistPanel(Frame& frame, PlaylistPlayer& player, Dialogs& dialogs, Rect rect) {
  const Canvas& canvas = frame.canvas;
  canvas.panel(rect);
  rect = rect.inset(10, 7);
  const Rect header = rect.takeTop(28, kControlGap);
  const Rect buttons = player.listsStops ? rect.takeBottom(kStopRowHeight).inset(0, 1) : Rect{};
  const Rect list = player.listsStops ? rect.takeBottom(heightOfStopList(canvas, player)).inset(-10, 0) : Rect{};

  // The caption comes first, so that what was typed is stored before a click goes to another stop.
  if (player.hasStops()) drawStopCaption(frame, player, dialogs, rect);
  if (player.listsStops) {
    drawStopList(canvas, player, dialogs, list);
    drawStopListButtons(canvas, player, dialogs, buttons);
  }
  if (!drawPlaylistHeader(canvas, player, header)) player.playlist.reset();
}

void paintStopCaption(const Canvas& canvas, const PlaylistPlayer& player, Rect& room) {
  if (!player.isAtStop()) return;
  const Playlist& playlist = *player.playlist;
  const std::string& caption = playlist.stops()[playlist.current].text;
  const std::string number = fmt::format("Stop {} of {}", playlist.current + 1, playlist.stops().size());
  const TextStyle numberStyle{Face::Bold, kSubtitleText, canvas.theme.keyword};
  const float numberWidth = canvas.widthOf(number, numberStyle);

  // A long caption gets smaller type before it takes more than a quarter of the picture.
  TextStyle style{Face::Plain, kTitleText, canvas.theme.text};
  const float width = room.width - numberWidth - 4 * kSectionGap;
  const auto heightOfCaption = [&] {
    return real(std::max<size_t>(canvas.wrap(caption, style, width).size(), 1)) * style.size * kLineSpacing;
  };
  while (style.size > std::max(kNoteText, canvas.smallestText) && heightOfCaption() > room.height / 4) --style.size;

  Rect band = room.takeTop(std::min(heightOfCaption(), room.height / 3) + 2 * kItemGap);
  canvas.fill(band, mix(canvas.theme.panel, canvas.theme.accent, 0.25F));
  band = band.inset(kSectionGap, kItemGap);
  canvas.text(band.takeLeft(numberWidth, 2 * kSectionGap).takeTop(style.size * kLineSpacing), number, numberStyle);
  canvas.clipped(band, [&] { canvas.paragraph(band, caption, style); });
}

}  // namespace warpwalk::ui
