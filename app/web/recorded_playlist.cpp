#include "web/recorded_playlist.hpp"

#include "base/text.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::web {
namespace {

/// The window shows a file's name as its title.
std::string fileNamedAfter(const std::string& title, const std::string& extension) {
  return replaced(title, "/", "-") + (title.ends_with(extension) ? "" : extension);
}

}  // namespace

RecordedPlaylist::RecordedPlaylist(const std::string& name) : path_(fileNamedAfter(name, ".playlist")) {}

std::string RecordedPlaylist::keep(const Recording& recording, const std::string& title) {
  std::string bytes = encodeRecording(recording);
  std::string path = fmt::format("recordings/{:.12}/{}", digestOf(bytes), fileNamedAfter(title, ".warp"));
  recordings_[path] = std::move(bytes);
  return path;
}

void RecordedPlaylist::addRecording(const std::string& caption, protocol::WindowJob place, const std::string& title,
                                    const Recording& recording, const Recording* pinned) {
  place.request = {.target = keep(recording, title)};
  addLesson(caption, std::move(place), pinned);
}

void RecordedPlaylist::addLesson(const std::string& caption, protocol::WindowJob place, const Recording* pinned) {
  place.output.reset();
  place.pinned = pinned != nullptr ? std::optional(keep(*pinned, "pinned")) : std::nullopt;
  stops_.push_back({caption, std::move(place)});
}

void RecordedPlaylist::addCode(const std::string& caption, const std::string& filename, const std::string& code) {
  stops_.push_back({caption, {.request = {.target = filename, .editedSource = code}}});
}

Files RecordedPlaylist::files() const {
  Files files = recordings_;
  files[path_] = protocol::Playlist::textOf(stops_);
  return files;
}

protocol::WindowJob RecordedPlaylist::start() const {
  if (stops_.size() == 1 && stops_[0].text.empty()) return stops_[0].place;
  return {.request = {.target = path_}};
}

}  // namespace warpwalk::web
