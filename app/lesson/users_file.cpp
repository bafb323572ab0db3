#include "lesson/users_file.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk::lesson {

namespace fs = std::filesystem;

void requireReplaceable(const fs::path& path) {
  if (belongsToALesson(path)) {
    fail("{} belongs to the lessons. Save under another name or in another folder", path.string());
  }
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!exists(status)) return;
  if (!is_regular_file(status)) fail("cannot write {}: it is not a file", path.string());

  // A file is replaced by renaming another, which the file's own permissions would not stop.
  const bool writable = (status.permissions() & fs::perms::owner_write) != fs::perms::none;
  if (!writable || access(path.c_str(), W_OK) != 0) fail("{} is read-only", path.string());
}

void saveUsersFile(const fs::path& path, std::string_view contents) {
  requireReplaceable(path);
  std::error_code ignored;
  const fs::file_status before = fs::status(path, ignored);
  if (!exists(before)) return writeFile(path, contents);

  // Writing replaces the file, so it goes to where a link leads, and the permissions are then put back.
  writeFile(canonical(path), contents);
  permissions(path, before.permissions(), ignored);
}

}  // namespace warpwalk::lesson
