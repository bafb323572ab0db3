#include "ui/users_file.hpp"

#include "lesson/catalogue.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;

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

}  // namespace warpwalk::ui
