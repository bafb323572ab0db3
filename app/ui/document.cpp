#include "ui/document.hpp"

#include "lesson/catalogue.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

void saveUsersFile(const fs::path& path, std::string_view contents) {
  if (lesson::belongsToALesson(path)) {
    fail("{} belongs to the lessons. Save under another name or in another folder", path.string());
  }
  std::error_code ignored;
  const fs::file_status before = fs::status(path, ignored);
  if (!exists(before)) return writeFile(path, contents);
  if ((before.permissions() & fs::perms::owner_write) == fs::perms::none) fail("{} is read-only", path.string());
  writeFile(canonical(path), contents);
  permissions(path, before.permissions(), ignored);
}

fs::path Document::pastedPath() { return stateFolder() / "pasted.cu"; }

std::string Document::readDisk() {
  try {
    const std::string text = readTextFile(path_);
    byteOrderMark_ = readFile(path_).starts_with(kByteOrderMark);
    carriageReturns_ = text.find("\r\n") != text.npos;
    return replaced(text, "\r\n", "\n");
  } catch (const Error&) {
    return "";
  }
}

void Document::open(const fs::path& path, bool lessons) {
  path_ = path;
  lessons_ = lessons || lesson::belongsToALesson(path);
  conflict_ = gone_ = carriageReturns_ = byteOrderMark_ = false;
  saved_ = readDisk();
  buffer.reset(saved_);
}

void Document::noticeDisk() {
  const std::string text = readDisk();
  // A file that has gone, or that another editor has only just emptied to write it, leaves this the only copy.
  gone_ = text.empty() && !saved_.empty();
  if (gone_ || text == saved_) return;
  conflict_ = edited() && text != buffer.text();
  saved_ = text;
  if (!conflict_) buffer.replaceAll(saved_);
}

void Document::revert() {
  conflict_ = gone_ = false;
  buffer.replaceAll(saved_);
}

void Document::saveAs(const fs::path& path) {
  std::error_code ignored;
  if (lessons_ && equivalent(path, path_, ignored)) {
    fail("{} is the lesson's own file. Save under another name", path.string());
  }
  saveUsersFile(
      path, (byteOrderMark_ ? kByteOrderMark : "") + replaced(buffer.text(), "\n", carriageReturns_ ? "\r\n" : "\n"));
  path_ = path;
  saved_ = buffer.text();
  lessons_ = conflict_ = gone_ = false;
}

}  // namespace warpwalk::ui
