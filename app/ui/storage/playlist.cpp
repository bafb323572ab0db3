#include "ui/storage/playlist.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/nesting.hpp"
#include "lesson/users_file.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

using PlaylistJson = nlohmann::ordered_json;

constexpr int kPlaylistFormat = 1;

/// Returns a place without the members that have their default values, so that a person can read the file.
PlaylistJson withoutDefaults(const PlaylistJson& value, const PlaylistJson& defaults) {
  PlaylistJson kept = PlaylistJson::object();
  for (const auto& [key, part] : value.items()) {
    if (part != defaults[key]) kept[key] = key == "request" ? withoutDefaults(part, defaults[key]) : part;
  }
  return kept;
}

}  // namespace

Playlist::Playlist(const fs::path& path, bool mustExist) : path_(absolute(path)) {
  if (mustExist || exists(path_)) stops_ = read();
  if (mustExist && stops_.empty()) fail("{} has no stops", path.string());
  if (!mustExist && !stops_.empty()) current = stops_.size() - 1;
}

std::vector<Playlist::Stop> Playlist::read() const {
  std::vector<Stop> stops;
  const std::string text = readTextFile(path_);
  try {
    requireShallowJson(text);
    const PlaylistJson document = PlaylistJson::parse(text);
    if (document.at("format") > kPlaylistFormat) fail("it has a newer format: update warpwalk");
    for (const PlaylistJson& entry : document.at("stops")) {
      Stop& stop = stops.emplace_back(entry.value("text", ""), protocol::windowJobFromJson(entry.at("place").dump()));
      stop.place.request.changePaths(
          [&](const fs::path& file) { return (path_.parent_path() / file).lexically_normal(); });
      stop.place.request.followMovedKernels();
    }
  } catch (const std::exception& problem) {
    fail("cannot read the playlist {}: {}", path_.string(), problem.what());
  }
  return stops;
}

void Playlist::write(const std::vector<Stop>& stops) {
  const PlaylistJson defaults = PlaylistJson::parse(protocol::toJson(protocol::WindowJob{}));
  const fs::path folder = path_.parent_path().lexically_normal();
  PlaylistJson document{{"format", kPlaylistFormat}, {"stops", PlaylistJson::array()}};
  for (Stop stop : stops) {
    stop.place.request.changePaths([&](const fs::path& file) { return file.lexically_proximate(folder); });
    const PlaylistJson place = PlaylistJson::parse(protocol::toJson(stop.place));
    document["stops"].push_back({{"text", stop.text}, {"place", withoutDefaults(place, defaults)}});
  }

  lesson::saveUsersFile(path_, document.dump(1, ' ', false, PlaylistJson::error_handler_t::replace) + "\n");
  stops_ = read();
}

void Playlist::clampCurrent() { current = stops_.empty() ? 0 : std::min(current, stops_.size() - 1); }

void Playlist::add(Stop stop) {
  std::vector<Stop> stops = exists(path_) ? read() : stops_;
  const size_t index = std::min(current + 1, stops.size());
  stop.place.request.changePaths([](const fs::path& file) { return absolute(file).lexically_normal(); });
  stops.insert(stops.begin() + static_cast<ptrdiff_t>(index), std::move(stop));
  write(stops);
  current = index;
}

void Playlist::removeCurrent() {
  if (current >= stops_.size()) return;
  std::vector<Stop> stops = exists(path_) ? read() : stops_;
  if (current >= stops.size() || stops[current] != stops_[current]) {
    stops_ = std::move(stops);
    clampCurrent();
    fail("{} has changed since it was opened, so no stop was removed. Look at the stop again", path_.string());
  }

  stops.erase(stops.begin() + static_cast<ptrdiff_t>(current));
  write(stops);
  clampCurrent();
}

}  // namespace warpwalk::ui
