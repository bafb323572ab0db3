#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace warpwalk::ui {

/// Notices when files change. It looks from a thread of its own, so that an idle window can sleep.
class FileWatcher {
 public:
  explicit FileWatcher(std::function<void()> wake);

  /// The `headers` become known only after the compiler has read them, so a change `since` it began counts too.
  void watch(std::vector<std::filesystem::path> paths, const std::vector<std::filesystem::path>& headers,
             std::filesystem::file_time_type since);
  /// Whether one has changed since this was last asked.
  bool takeChange() { return changed_.exchange(false); }

 private:
  void look(const std::stop_token& stop);

  std::function<void()> wake_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> stamps_;
  std::atomic<bool> changed_ = false;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
