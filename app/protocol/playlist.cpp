#include "protocol/playlist.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/nesting.hpp"
#include "lesson/users_file.hpp"

namespace warpwalk::protocol {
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

void changePathsOf(WindowJob& place, const std::function<fs::path(const fs::path&)>& change) {
  place.request.changePaths(change);
  if (place.pinned) place.pinned = change(*place.pinned);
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
      Stop& stop = stops.emplace_back(entry.value("text", ""), windowJobFromJson(entry.at("place").dump()));
      changePathsOf(stop.place, [&](const fs::path& file) { return (path_.parent_path() / file).lexically_normal(); });
      stop.place.request.followMovedKernels();
    }
  } catch (const std::exception& problem) {
    fail("cannot read the playlist {}: {}", path_.string(), problem.what());
  }
  return stops;
}

std::string Playlist::textOf(const std::vector<Stop>& stops) {
  const PlaylistJson defaults = PlaylistJson::parse(toJson(WindowJob{}));
  PlaylistJson document{{"format", kPlaylistFormat}, {"stops", PlaylistJson::array()}};
  for (const Stop& stop : stops) {
    const PlaylistJson place = PlaylistJson::parse(toJson(stop.place));
    document["stops"].push_back({{"text", stop.text}, {"place", withoutDefaults(place, defaults)}});
  }
  return document.dump(1, ' ', false, PlaylistJson::error_handler_t::replace) + "\n";
}

void Playlist::write(std::vector<Stop> stops) {
  const fs::path folder = path_.parent_path().lexically_normal();
  for (Stop& stop : stops) {
    changePathsOf(stop.place, [&](const fs::path& file) { return file.lexically_proximate(folder); });
  }
  lesson::saveUsersFile(path_, textOf(stops));
  stops_ = read();
}

void Playlist::clampCurrent() { current = stops_.empty() ? 0 : std::min(current, stops_.size() - 1); }

size_t Playlist::insert(size_t index, Stop stop) {
  std::vector<Stop> stops = exists(path_) ? read() : stops_;
  index = std::min(index, stops.size());
  stops.insert(stops.begin() + static_cast<ptrdiff_t>(index), std::move(stop));
  write(stops);
  return index;
}

void Playlist::add(Stop stop) {
  changePathsOf(stop.place, [](const fs::path& file) { return absolute(file).lexically_normal(); });
  current = insert(current + 1, std::move(stop));
}

std::vector<Playlist::Stop> Playlist::readForChanging(size_t index) {
  std::vector<Stop> stops = exists(path_) ? read() : stops_;
  if (index < std::min(stops.size(), stops_.size()) && stops[index] == stops_[index]) return stops;

  stops_ = std::move(stops);
  clampCurrent();
  fail("{} has changed since it was opened, so it was left as it is. Look at the stop again", path_.string());
}

void Playlist::remove(size_t index) {
  std::vector<Stop> stops = readForChanging(index);
  Stop stop = std::move(stops[index]);
  stops.erase(stops.begin() + static_cast<ptrdiff_t>(index));
  write(stops);

  removed_.emplace_back(index, std::move(stop));
  if (current > index) --current;
  clampCurrent();
}

void Playlist::putBack() {
  if (removed_.empty()) return;
  const size_t index = insert(removed_.back().first, removed_.back().second);
  removed_.pop_back();
  if (current >= index) ++current;
  clampCurrent();
}

void Playlist::move(size_t index, size_t to) {
  std::vector<Stop> stops = readForChanging(index);
  to = std::min(to, stops.size() - 1);
  Stop stop = std::move(stops[index]);
  stops.erase(stops.begin() + static_cast<ptrdiff_t>(index));
  stops.insert(stops.begin() + static_cast<ptrdiff_t>(to), std::move(stop));
  write(stops);

  if (current == index) {
    current = to;
  } else {
    if (current > index) --current;
    if (current >= to) ++current;
  }
  clampCurrent();
}

void Playlist::setCaption(size_t index, std::string text) {
  std::vector<Stop> stops = readForChanging(index);
  stops[index].text = std::move(text);
  write(stops);
  clampCurrent();
}

fs::path Playlist::keepPinned(const std::string& recording) const {
  // Stops that pin the same run share one file.
  for (int number = 1;; ++number) {
    fs::path file = path_.parent_path() / fmt::format("{}-pinned-{}.warp", path_.stem().string(), number);
    if (!exists(symlink_status(file))) {
      lesson::saveUsersFile(file, recording);
      return file;
    }
    if (is_regular_file(file) && file_size(file) == recording.size() && readFile(file) == recording) return file;
  }
}

}  // namespace warpwalk::protocol
