#include "ui/storage/file_watcher.hpp"

#include <algorithm>
#include <utility>

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds kInterval{200};

fs::file_time_type stampOf(const fs::path& path) {
  std::error_code missing;
  return last_write_time(path, missing);
}

}  // namespace

FileWatcher::FileWatcher(std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this](const std::stop_token& stop) { look(stop); }) {}

void FileWatcher::watch(std::vector<fs::path> paths, const std::vector<fs::path>& headers, fs::file_time_type since) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& header : headers) {
    const auto [entry, added] = stamps_.try_emplace(header, stampOf(header));
    if (added && entry->second > since && entry->second <= fs::file_time_type::clock::now()) changed_ = true;
  }
  for (const fs::path& path : paths) stamps_.try_emplace(path, stampOf(path));

  paths.insert(paths.end(), headers.begin(), headers.end());
  std::ranges::sort(paths);
  std::erase_if(stamps_, [&](const auto& entry) { return !std::ranges::binary_search(paths, entry.first); });
}

void FileWatcher::look(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (!timer.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    for (auto& [path, stamp] : stamps_) {
      const fs::file_time_type now = stampOf(path);
      if (std::exchange(stamp, now) == now) continue;
      changed_ = true;
      wake_();
    }
  }
}

}  // namespace warpwalk::ui
