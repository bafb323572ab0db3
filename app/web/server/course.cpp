#include "web/server/course.hpp"

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "trace/file/recording_file.hpp"
#include "web/recorded_playlist.hpp"
#include "web/server/handout.hpp"

namespace warpwalk::web {
namespace {

namespace fs = std::filesystem;

/// The pictures among the assets. script/fetched_assets.ts knows this folder too.
constexpr const char* kPicturesFolder = "assets/images";

void addTeachersLessons(Bundle& bundle) {
  std::vector<std::vector<lesson::Lesson>> folders;
  for (const lesson::Lesson& lesson : publishedLessons()) {
    if (lesson::belongsToALesson(lesson.path)) continue;
    if (folders.empty() || folders.back()[0].path.parent_path() != lesson.path.parent_path()) folders.emplace_back();
    folders.back().push_back(lesson);
  }

  for (size_t index = 0; index < folders.size(); ++index) {
    const Handout handout = handoutOf(folders[index]);
    const fs::path root = fmt::format("/lessons/{}", index);
    for (const auto& [path, contents] : handout.files) bundle.files[root / path] = contents;
    bundle.environment[lesson::kFoldersVariable] += (root / handout.folder).string() + ':';
  }
}

/// Records each variant of each lesson that is a whole program, since a page cannot run one.
void addPrograms(Course& course, engine::Engine& engine) {
  for (lesson::Lesson& lesson : publishedLessons()) {
    lesson.file.variants.emplace_back(lesson::kDefaultVariant);
    for (const std::string& variant : lesson.file.variants) {
      const protocol::Request request{.target = lesson.id, .variant = variant, .device = DeviceKind::Cpu};
      if (!protocol::namesProgramLesson(request)) continue;
      try {
        const Recording recording = engine.run(request, engine::Engine::Keep::Timeline);
        if (!recording.isProgram()) fail("its host code cannot be built here");
        course.onDemand[lesson::recordingOfProgram(lesson.id, variant)] = encodeRecording(recording);
      } catch (const Error& error) {
        // A server needs no C++ compiler for the rest of the course.
        if (!lesson::belongsToALesson(lesson.path)) fail("the lesson {}: {}", lesson.id, error.what());
        course.remarks.push_back(fmt::format("The lesson {} was not recorded: {}", lesson.id, error.what()));
        break;
      }
    }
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
    (lesson::isRecording(name) ? course.onDemand : course.bundle.files)[name] = std::move(contents);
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
      if (entry.path().parent_path() == dataFolder() / kPicturesFolder) continue;
      bundle.files[kPageDataFolder / entry.path().lexically_relative(dataFolder())] = readFile(entry);
    }
  }
  return bundle;
}

Course courseOf(Hosting hosting, const std::vector<std::string>& playlists, engine::Engine& engine) {
  Course course{bundleOfOwnLessons(hosting)};
  addTeachersLessons(course.bundle);
  for (const std::string& playlist : playlists) addPlaylist(playlist, course, engine);

  addPrograms(course, engine);
  for (const fs::path& picture : fs::directory_iterator(dataFolder() / kPicturesFolder)) {
    course.onDemand[kPicturesFolder / picture.filename()] = readFile(picture);
  }
  return course;
}

}  // namespace warpwalk::web
