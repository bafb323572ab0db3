#include "ui/storage/drafts.hpp"

#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <set>
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/platform.hpp"
#include "ui/storage/document.hpp"

namespace warpwalk::ui {

namespace fs = std::filesystem;

namespace {

constexpr const char* kDraftText = "unsaved.cu";
constexpr const char* kDraftOrigin = "origin.cu";
constexpr const char* kDraftSource = "source.txt";
constexpr const char* kDraftPlace = "place.json";

using DraftLock = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The folders of this process's own drafts. A browser has no locks, and this is how it knows them.
std::set<fs::path>& ownDrafts() {
  static std::set<fs::path> folders;
  return folders;
}

fs::path draftsFolder() { return stateFolder() / "drafts"; }

/// Locks a draft's folder, or returns null if a window holds the lock. The system releases a lock however its process
/// ends.
DraftLock lockDraft(const fs::path& folder) {
  DraftLock lock(std::fopen((folder / "lock").c_str(), "ae"), std::fclose);
  if (lock != nullptr && flock(fileno(lock.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) lock.reset();
  return lock;
}

Draft readDraft(const fs::path& folder) {
  Draft draft{.text = readFile(folder / kDraftText), .source = readFile(folder / kDraftSource), .folder = folder};
  if (exists(folder / kDraftOrigin)) draft.origin = readFile(folder / kDraftOrigin);
  try {
    draft.place = protocol::windowJobFromJson(readFile(folder / kDraftPlace));
  } catch (const Error&) {
    // A damaged place must not cost the user the text, so the draft opens on its source.
    draft.place.request.target = draft.source;
  }
  return draft;
}

}  // namespace

std::string Draft::name() const {
  const fs::path filename = fs::path(source).filename();
  if (filename == Document::pastedPath().filename()) return "the pasted kernel";
  return filename;
}

std::vector<Draft> abandonedDrafts() {
  std::vector<std::pair<fs::file_time_type, fs::path>> folders;
  std::error_code error;
  for (fs::directory_iterator each(draftsFolder(), error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    if (kInBrowser && ownDrafts().contains(each->path())) continue;
    std::error_code missing;
    const fs::file_time_type written = last_write_time(each->path() / kDraftText, missing);
    if (!missing && lockDraft(each->path()) != nullptr) folders.emplace_back(written, each->path());
  }
  std::ranges::sort(folders, std::greater());

  std::vector<Draft> drafts;
  for (const auto& [written, folder] : folders) {
    try {
      drafts.push_back(readDraft(folder));
    } catch (const std::runtime_error&) {
      // Another window has just taken it.
      continue;
    }
  }
  return drafts;
}

void discard(const Draft& draft) {
  std::error_code ignored;
  remove_all(draft.folder, ignored);
}

void DraftFolder::keep(const Draft& draft) {
  std::error_code error;
  if (path_.empty()) {
    create_directories(draftsFolder(), error);
    std::string name = draftsFolder() / "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail("cannot write in {}: {}", draftsFolder().string(), std::strerror(errno));
    path_ = name;
    lock_ = lockDraft(path_);
    if (kInBrowser) ownDrafts().insert(path_);
  }

  // The text comes last, since it is what marks a draft as there.
  writeFile(path_ / kDraftSource, draft.source);
  writeFile(path_ / kDraftPlace, protocol::toJson(draft.place));
  if (draft.origin) {
    writeFile(path_ / kDraftOrigin, *draft.origin);
  } else {
    remove(path_ / kDraftOrigin, error);
  }
  writeFile(path_ / kDraftText, draft.text);
}

void DraftFolder::clear() {
  if (!path_.empty()) discard({.folder = path_});
  path_.clear();
  lock_.reset();
}

}  // namespace warpwalk::ui
