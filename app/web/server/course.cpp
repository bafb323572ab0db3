#include "web/server/course.hpp"

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "trace/file/recording_file.hpp"
#include "web/recorded_playlist.hpp"

namespace warpwalk::web {
namespace {

namespace fs = std::filesystem;

/// Returns the files of values that a lesson's buffers name.
std::vector<fs::path> tablesOf(const lesson::LaunchFile& file) {
  std::vector<fs::path> tables;
  for (const auto& [name, buffer] : file.buffers) {
    if (buffer.values.setting.starts_with('@')) {
      tables.emplace_back(lesson::TableFile::named(buffer.values.setting).path);
    }
  }
  return tables;
}

/// Adds all the files that a teacher's lesson needs in any of its variants.
void addFilesOf(const lesson::Lesson& lesson, std::set<fs::path>& needed) {
  const std::string folder = lesson.path.parent_path();
  const auto add = [&](const fs::path& path) {
    if (!path.string().starts_with(folder)) {
      fail("{} names {}, which a page could not find. Give its path from the lesson's folder", lesson.path.string(),
           path.string());
    }
    needed.insert(path.lexically_normal());
  };

  add(lesson.path);
  std::vector<std::string> variants = lesson.file.variants;
  variants.emplace_back();
  for (const std::string& variant : variants) {
    const lesson::LaunchFile file = lesson::readLaunchFile(lesson.path, variant);
    std::ranges::for_each(tablesOf(file), add);
    for (const fs::path& source : {file.source, file.serialSource}) {
      if (source.empty()) continue;
      add(source);

      // The unit has its paths with the links resolved, and a page has no links.
      const uint64_t mostBytes = Limits{}.sourceBytes;
      const compile::Unit unit =
          compile::readUnit(source, readSource(source, mostBytes), file.includeFolders, mostBytes);
      for (const auto& [header, found] : unit.lookups) {
        if (found) add(source.parent_path() / header.lexically_relative(unit.folders[0]));
      }
    }
  }
}

/// Puts the files of one folder's lessons below `root`, as they lie towards each other. Returns where the folder then
/// is.
fs::path addFolder(const fs::path& folder, const std::set<fs::path>& needed, const fs::path& root, Files& files) {
  // The folder keeps its own name, which is the lessons' chapter unless they name one.
  fs::path above = folder.parent_path();
  const auto isOutside = [&](const fs::path& path) { return *path.lexically_relative(above).begin() == ".."; };
  while (std::ranges::any_of(needed, isOutside)) above = above.parent_path();

  for (const fs::path& path : needed) files[root / path.lexically_relative(above)] = readFile(path);
  return root / folder.lexically_relative(above);
}

void addTeachersLessons(Bundle& bundle) {
  std::vector<std::pair<fs::path, std::set<fs::path>>> folders;
  for (const lesson::Lesson& lesson : publishedLessons()) {
    if (lesson::belongsToALesson(lesson.path)) continue;
    const fs::path folder = lesson.path.lexically_normal().parent_path();
    if (folders.empty() || folders.back().first != folder) folders.emplace_back(folder, std::set<fs::path>());
    addFilesOf(lesson, folders.back().second);
  }

  for (size_t index = 0; index < folders.size(); ++index) {
    const auto& [folder, needed] = folders[index];
    const fs::path placed = addFolder(folder, needed, fmt::format("/lessons/{}", index), bundle.files);
    bundle.environment[lesson::kFoldersVariable] += placed.string() + ':';
  }
}

/// Whether a page can run a stop by itself.
bool needsOnlyItsLesson(const protocol::Request& request) {
  bool namesFile = false;
  protocol::Request(request).changePaths([&](const fs::path& path) {
    namesFile = true;
    return path;
  });
  return !namesFile && std::ranges::count(publishedLessons(), request.target, &lesson::Lesson::id) != 0;
}

void addStop(const protocol::Playlist::Stop& stop, RecordedPlaylist& playlist, Course& course, engine::Engine& engine) {
  const std::optional<Recording> pin =
      stop.place.pinned ? std::optional(loadRecording(*stop.place.pinned)) : std::nullopt;
  const Recording* pinned = pin ? &*pin : nullptr;
  protocol::Request request = stop.place.request;
  const std::string filename = fs::path(request.target).filename();

  if (needsOnlyItsLesson(request)) {
    course.playlistsLessons.push_back(request);
    return playlist.addLesson(stop.text, stop.place, pinned);
  }
  if (engine.isWholeProgram(request)) {
    course.remarks.push_back(fmt::format(
        "{} is a whole program, so it was not run. To show it, record it and add the recording.", filename));
    return playlist.addCode(stop.text, filename,
                            readSource(request.target, request.limits.sourceBytes, request.editedSource));
  }
  request.wantsOccupancy = !lesson::isRecording(request.target);
  playlist.addRecording(stop.text, stop.place, filename, engine.run(request, engine::Engine::Keep::Events), pinned);
}

void addPlaylist(const fs::path& path, Course& course, engine::Engine& engine) {
  if (!lesson::isPlaylist(path.string())) {
    fail("{} is no .playlist. A folder of lessons goes after --lessons", path.string());
  }
  if (course.bundle.files.contains(path.filename())) {
    fail("two of the playlists are named {}", path.filename().string());
  }

  const protocol::Playlist original(path, true);
  RecordedPlaylist playlist(path.stem());
  for (size_t index = 0; index < original.stops().size(); ++index) {
    try {
      addStop(original.stops()[index], playlist, course, engine);
    } catch (const Error& error) {
      fail("stop {} of {}: {}", index + 1, path.string(), error.what());
    }
  }
  for (auto& [name, contents] : playlist.files()) {
    (lesson::isRecording(name) ? course.recordings : course.bundle.files)[name] = std::move(contents);
  }
}

}  // namespace

std::vector<lesson::Lesson> publishedLessons() {
  // The folders that the window remembers are the teacher's own business, unless --lessons names them too.
  const std::vector<fs::path> named = foldersInVariable(lesson::kFoldersVariable);
  std::vector<lesson::Lesson> lessons = lesson::listLessons();
  std::erase_if(lessons, [&](const lesson::Lesson& lesson) {
    std::error_code ignored;
    const auto isItsFolder = [&](const fs::path& folder) {
      return equivalent(lesson.path.parent_path(), folder, ignored);
    };
    return !lesson::belongsToALesson(lesson.path) && std::ranges::none_of(named, isItsFolder);
  });

  for (const lesson::Lesson& lesson : lessons) {
    if (!lesson.mistake.empty()) throw Error(lesson.mistake);
  }
  return lessons;
}

Bundle bundleOfOwnLessons(Hosting hosting) {
  Bundle bundle{.hosting = hosting};
  for (const char* folder : {"assets", "kernels"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(dataFolder() / folder)) {
      if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
      bundle.files[kPageDataFolder / entry.path().lexically_relative(dataFolder())] = readFile(entry);
    }
  }
  return bundle;
}

Course courseOf(Hosting hosting, const std::vector<std::string>& playlists, engine::Engine& engine) {
  Course course{bundleOfOwnLessons(hosting)};
  addTeachersLessons(course.bundle);
  for (const std::string& playlist : playlists) addPlaylist(playlist, course, engine);
  return course;
}

}  // namespace warpwalk::web
