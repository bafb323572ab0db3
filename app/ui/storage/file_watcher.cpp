#include "ui/storage/file_watcher.hpp"

#include <algorithm>
#include <utility>
#include "base/platform.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds kInterval{200};

fs::file_time_type modificationTime(const fs::path& path) {
  std::error_code missing;
  return last_write_time(path, missing);
}

}  // namespace

FileWatcher::FileWatcher(std::function<void()> wake) : wake_(std::move(wake)) {
  if constexpr (!kInBrowser) thread_ = std::jthread([this](const std::stop_token& stop) { pollFiles(stop); });
}

bool FileWatcher::takeChange() {
  if constexpr (kInBrowser) lookForChanges();
  return changed_.exchange(false);
}

void FileWatcher::watch(std::vector<fs::path> paths, const std::vector<fs::path>& headers, fs::file_time_type since) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& header : headers) {
    const auto [entry, added] = modifiedAt_.try_emplace(header, modificationTime(header));
    // A time in the future comes from a wrong clock, and not from an edit during the run.
    const fs::file_time_type modified = entry->second;
    if (added && modified > since && modified <= fs::file_time_type::clock::now()) changed_ = true;
  }
  for (const fs::path& path : paths) modifiedAt_.try_emplace(path, modificationTime(path));

  // Forget the files that are in neither list.
  paths.insert(paths.end(), headers.begin(), headers.end());
  std::ranges::sort(paths);
  std::erase_if(modifiedAt_, [&](const auto& entry) { return !std::ranges::binary_search(paths, entry.first); });
}

void FileWatcher::pollFiles(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (!timer.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) lookForChanges();
}

void FileWatcher::lookForChanges() {
  for (auto& [path, known] : modifiedAt_) {
    const fs::file_time_type modified = modificationTime(path);
    if (modified == known) continue;
    known = modified;
    changed_ = true;
    wake_();
  }
}

}  // namespace warpwalk::ui
