#include "desktop/playlist_export.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "desktop/page_export.hpp"
#include "desktop/stills.hpp"
#include "export/gif.hpp"
#include "lesson/users_file.hpp"

namespace warpwalk::ui {
namespace {

/// A GIF shows a stop for the first time, and for the second more for each character of its caption.
constexpr int kStopCentiseconds = 300;
constexpr int kCentisecondsPerCharacter = 5;
constexpr size_t kMostTimedCharacters = 400;

/// Collects the pictures of the stops in the form that the export wants.
class StopPictures {
 public:
  StopPictures(const ExportRequest& wish, Session& session)
      : wish_(wish), session_(session), page_(session.player.playlist->path().stem()) {
    if (wish.format() == ExportFormat::Gif) {
      film_.emplace(static_cast<uint32_t>(wish.pixels.x), static_cast<uint32_t>(wish.pixels.y));
    }
  }

  /// Adds the stop that the window is at. Returns false if the user cancels.
  bool add(Stills& stills) {
    const Playlist& playlist = *session_.player.playlist;
    const std::string& caption = playlist.stops()[playlist.current].text;
    if (wish_.format() == ExportFormat::Html) {
      page_.addShownPlace(session_, caption);
      return true;
    }

    if (film_) {
      auto image = stills.image();
      const auto characters = static_cast<int>(std::min(caption.size(), kMostTimedCharacters));
      if (image) film_->add(std::move(*image), kStopCentiseconds + kCentisecondsPerCharacter * characters);
      return image.has_value();
    }

    std::optional<std::string> bytes = stills.file(wish_.format());
    if (bytes) files_.push_back(std::move(*bytes));
    return bytes.has_value();
  }

  /// Returns the contents of each of ExportRequest::files.
  std::vector<std::string> finish(const MainWindow& window) {
    if (film_) return {film_->finish()};
    if (wish_.format() == ExportFormat::Html) return {page_.html(window)};
    return std::move(files_);
  }

 private:
  const ExportRequest& wish_;
  Session& session_;
  PageExport page_;
  std::optional<exporting::Gif> film_;
  std::vector<std::string> files_;
};

/// Returns why the window does not show what its stop has stored, or nothing if it does.
std::string troubleAtStop(const MainWindow& window, Session& session) {
  std::string complaint = std::exchange(session.navigator.complaint, "");
  if (session.runs.failure.happened()) return session.runs.failure.message();
  if (!complaint.empty()) return complaint;
  return session.runs.selectionError().empty() ? window.mistake() : session.runs.selectionError();
}

}  // namespace

std::optional<std::string> exportPlaylist(const ExportRequest& wish, MainWindow& window, Session& session,
                                          const ExportHost& host) {
  PlaylistPlayer& player = session.player;
  ExportRequest whole = wish;
  whole.stops = player.playlist->stops().size();
  const std::vector<std::filesystem::path> files = whole.files();
  for (const std::filesystem::path& file : files) lesson::requireReplaceable(file);

  Stills stills(window, session, host, wish.pixels);
  StopPictures pictures(whole, session);
  std::vector<std::string> remarks;
  player.staysAtStops = true;
  for (size_t stop = 0; stop < whole.stops; ++stop) {
    stills.done = real(stop) / real(whole.stops);
    if (stop != player.playlist->current) player.visitStop(stop);
    if (!stills.settle() || !pictures.add(stills)) return std::nullopt;

    if (const std::string trouble = troubleAtStop(window, session); !trouble.empty()) {
      if (wish.strict) fail("stop {}: {}", stop + 1, trouble);
      remarks.push_back(fmt::format("Stop {} has a problem: {}.", stop + 1, trouble.substr(0, trouble.find('\n'))));
    } else if (session.runs.awaitsRun()) {
      remarks.push_back(fmt::format(
          "Stop {} is a whole program, so it was not run. To export its picture, record it and add the recording.",
          stop + 1));
    }
  }

  const std::vector<std::string> contents = pictures.finish(window);
  for (size_t i = 0; i < files.size(); ++i) lesson::saveUsersFile(files[i], contents[i]);

  const std::string names =
      files.front().filename().string() + (files.size() > 1 ? " to " + files.back().filename().string() : "");
  remarks.insert(remarks.begin(), fmt::format("Wrote {} as {}.", counted(whole.stops, "stop"), names));
  return fmt::format("{}", fmt::join(remarks, " "));
}

}  // namespace warpwalk::ui
