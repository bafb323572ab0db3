#include "web/server/handout.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "source/serial_part.hpp"
#include "source/signature.hpp"
#include "web/server/commands.hpp"
#include "web/server/course.hpp"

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

/// Returns the headers that a source includes.
std::vector<fs::path> headersOf(const fs::path& source, const lesson::LaunchFile& file) {
  const uint64_t mostBytes = Limits{}.sourceBytes;
  const compile::Unit unit = compile::readUnit(source, readSource(source, mostBytes), file.includeFolders, mostBytes);

  // The unit has its paths with the links resolved, and a copy has no links.
  std::vector<fs::path> headers;
  for (const auto& [header, found] : unit.lookups) {
    if (found) headers.push_back(source.parent_path() / header.lexically_relative(unit.folders[0]));
  }
  return headers;
}

/// The files that some lessons need.
struct NeededFiles {
  std::set<fs::path> whole;
  /// The exercises' serial sources, each with the names that launch files give to their serial versions.
  std::map<fs::path, std::vector<std::string>> serialSources;
  std::set<fs::path> headersOfSolutions;

  void add(const lesson::Lesson& lesson, const lesson::LaunchFile& file) {
    const auto placed = [&](const fs::path& path) {
      if (!path.string().starts_with(lesson.path.parent_path().string())) {
        fail("{} names {}, which students would not have. Give its path from the lesson's folder", lesson.path.string(),
             path.string());
      }
      return path.lexically_normal();
    };

    whole.insert({placed(lesson.path), placed(file.source)});
    for (const fs::path& table : tablesOf(file)) whole.insert(placed(table));
    for (const fs::path& header : headersOf(file.source, file)) whole.insert(placed(header));
    if (file.serialSource.empty()) return;

    for (const fs::path& header : headersOf(file.serialSource, file)) {
      (file.exercise ? headersOfSolutions : whole).insert(placed(header));
    }
    if (file.exercise) {
      serialSources[placed(file.serialSource)].push_back(file.serial.kernel);
    } else {
      whole.insert(placed(file.serialSource));
    }
  }

  /// Returns what students get of each file. What a lesson shows anyway stays whole.
  [[nodiscard]] std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> contents;
    for (const auto& [path, names] : serialSources) contents[path] = source::serialPartOf(readTextFile(path), names);
    for (const fs::path& header : headersOfSolutions) {
      contents[header] = readFile(header);
      if (!whole.contains(header) && !source::kernelsIn(readTextFile(header)).empty()) {
        fail("{} has a kernel, which may be a solution. Move that into the file that includes it", header.string());
      }
    }
    for (const fs::path& path : whole) contents[path] = readFile(path);
    return contents;
  }
};

}  // namespace

Handout handoutOf(const std::vector<lesson::Lesson>& lessons) {
  NeededFiles needed;
  for (const lesson::Lesson& lesson : lessons) {
    needed.add(lesson, lesson.file);
    for (const std::string& variant : lesson.file.variants) {
      needed.add(lesson, lesson::readLaunchFile(lesson.path, variant));
    }
  }
  const std::map<fs::path, std::string> contents = needed.contents();

  // The folder keeps its own name, which is the lessons' chapter unless they name one.
  const fs::path folder = lessons.at(0).path.lexically_normal().parent_path();
  fs::path above = folder.parent_path();
  const auto isOutside = [&](const auto& entry) { return *entry.first.lexically_relative(above).begin() == ".."; };
  while (std::ranges::any_of(contents, isOutside)) above = above.parent_path();

  Handout handout{.folder = folder.lexically_relative(above)};
  for (const auto& [path, text] : contents) handout.files[path.lexically_relative(above)] = text;
  return handout;
}

void writeHandout(const fs::path& output) {
  std::vector<lesson::Lesson> lessons = publishedLessons();
  std::erase_if(lessons, [](const lesson::Lesson& lesson) { return lesson::belongsToALesson(lesson.path); });
  if (lessons.empty()) fail("that folder has no lessons of your own");
  if (lessons.front().path.parent_path() != lessons.back().path.parent_path()) {
    fail("a handout is of one folder, and {} names another", lesson::kFoldersVariable);
  }
  // Nothing is written over, since the teacher's own solutions could be there.
  if (exists(output) && (!is_directory(output) || !is_empty(output))) {
    fail("{} is there already. Name a new or an empty folder", output.string());
  }

  const Handout handout = handoutOf(lessons);
  for (const auto& [path, contents] : handout.files) {
    create_directories((output / path).parent_path());
    writeFile(output / path, contents);
  }
  fmt::print("Wrote {} to {}, with no solutions. Students add {} as a folder of lessons.\n",
             counted(handout.files.size(), "file"), printable(output.string()),
             printable((output / handout.folder).string()));
}

}  // namespace warpwalk::web
