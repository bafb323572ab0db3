#include "ui/storage/document.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "lesson/users_file.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

fs::path Document::pastedPath() { return stateFolder() / "pasted.cu"; }

std::string Document::readDisk() {
  try {
    const std::string text = readSource(path_, mostBytes_);
    unreadable_ = false;
    byteOrderMark_ = readFile(path_).starts_with(kByteOrderMark);
    carriageReturns_ = text.find("\r\n") != text.npos;
    return replaced(text, "\r\n", "\n");
  } catch (const Error&) {
    std::error_code ignored;
    unreadable_ = exists(path_, ignored);
    return "";
  }
}

void Document::noteMatchesFile() {
  conflict_ = false;
  foreign_ = false;
  gone_ = false;
}

void Document::open(const fs::path& path, bool isLessonsSource, uint64_t mostBytes) {
  path_ = path;
  mostBytes_ = mostBytes;
  isLessonsSource_ = isLessonsSource || lesson::belongsToALesson(path);
  carriageReturns_ = false;
  byteOrderMark_ = false;
  noteMatchesFile();

  saved_ = readDisk();
  buffer.reset(saved_);
}

void Document::noticeDisk() {
  const std::string text = readDisk();
  // A file that has gone, or that another editor has only just emptied to write it, leaves this the only copy.
  gone_ = text.empty() && !saved_.empty();
  if (gone_ || text == saved_) return;

  conflict_ = edited() && text != buffer.text();
  foreign_ = conflict_;
  saved_ = text;
  if (!conflict_) buffer.replaceAll(saved_);
}

void Document::takeText(const std::string& text, const std::optional<std::string>& origin) {
  buffer.replaceAll(text);
  foreign_ = text != saved_ && origin != saved_;
}

std::string Document::canonicalPath() const {
  std::error_code error;
  const fs::path real = weakly_canonical(absolute(path_, error), error);
  return error ? path_ : real;
}

void Document::save() {
  noticeDisk();
  if (isForeign()) fail("the text in the editor did not come from what {} now holds", canonicalPath());
  saveAs(path_);
}

void Document::revert() {
  noteMatchesFile();
  buffer.replaceAll(saved_);
}

void Document::saveAs(const fs::path& path) {
  std::error_code ignored;
  if (isLessonsSource_ && equivalent(path, path_, ignored)) {
    fail("{} is the lesson's own file. Save under another name", path.string());
  }
  if (unreadable_ && equivalent(path, path_, ignored)) {
    fail("{} could not be read, so saving would destroy what it holds. Save under another name", path.string());
  }

  const std::string text = replaced(buffer.text(), "\n", carriageReturns_ ? "\r\n" : "\n");
  lesson::saveUsersFile(path, byteOrderMark_ ? kByteOrderMark + text : text);

  path_ = path;
  saved_ = buffer.text();
  isLessonsSource_ = false;
  unreadable_ = false;
  noteMatchesFile();
}

}  // namespace warpwalk::ui
