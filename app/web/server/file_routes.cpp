#include "web/server/file_routes.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/nesting.hpp"
#include "lesson/users_file.hpp"

namespace warpwalk::web {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostFileBytes = 512 * kMiB;

/// Tells one state of a file from another. It is empty if there is no file.
std::string versionOf(const fs::path& path) {
  std::error_code missing;
  const fs::file_time_type modified = last_write_time(path, missing);
  return missing ? "" : fmt::to_string(modified.time_since_epoch().count());
}

/// Describes a file or a folder. Anything else, such as a device, counts as absent.
nlohmann::json entryOf(const fs::path& path) {
  std::error_code ignored;
  if (is_directory(path, ignored)) return {{"isFolder", true}, {"size", 0}, {"version", ""}, {"isWritable", true}};
  if (!is_regular_file(path, ignored)) return nullptr;
  return {{"isFolder", false},
          {"size", file_size(path, ignored)},
          {"version", versionOf(path)},
          {"isWritable", access(path.c_str(), W_OK) == 0}};
}

std::string textOf(const nlohmann::json& document) {
  return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string entriesAt(const HttpRequest& request) {
  requireShallowJson(request.body);
  nlohmann::json entries = nlohmann::json::array();
  for (const std::string path : nlohmann::json::parse(request.body)) entries.push_back(entryOf(path));
  return textOf(entries);
}

std::string listingOf(const HttpRequest& request) {
  nlohmann::json entries = nlohmann::json::object();
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(request.parameter("path"), unreadable)) {
    entries[path.filename().string()] = entryOf(path);
  }
  return textOf(entries);
}

std::string contentsOf(const HttpRequest& request) {
  const fs::path path = request.parameter("path");
  if (!is_regular_file(path)) throw Refusal(HttpStatus::NotFound, path.string() + " is not a file");
  if (file_size(path) > kMostFileBytes) fail("{} is too large for a browser", path.string());
  return readFile(path);
}

std::string storeFile(const HttpRequest& request) {
  // The page notices changes only a few times a second, and must not write over one that it has not seen.
  const fs::path path = request.parameter("path");
  const std::string seen = request.parameter("version");
  if (seen != "any" && seen != versionOf(path)) {
    throw Refusal(HttpStatus::Conflict, path.string() + " has just changed");
  }

  create_directories(path.parent_path());
  lesson::saveUsersFile(path, request.body);
  return textOf(entryOf(path));
}

}  // namespace

void addFileRoutes(HttpServer& server) {
  server.onPost("/files/entries", entriesAt);
  server.onPost("/files/list", listingOf);
  server.onPost("/files/read", contentsOf);
  server.onPost("/files/write", storeFile);
}

}  // namespace warpwalk::web
