#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace warpwalk::ui {

/// Notices when files change. It polls them from a thread of its own, so that an idle window can sleep. In a
/// browser it looks when it is asked.
class FileWatcher {
 public:
  /// `wake` is called from the watcher's thread when a file has changed.
  explicit FileWatcher(std::function<void()> wake);

  /// Replaces the set of watched files. The `headers` become known only after the compiler has read them, so a new
  /// header also counts as changed if it was modified after `since`, when the compiler began.
  void watch(std::vector<std::filesystem::path> paths, const std::vector<std::filesystem::path>& headers,
             std::filesystem::file_time_type since);
  /// Whether a watched file has changed since this was last asked.
  bool takeChange();

 private:
  void pollFiles(const std::stop_token& stop);
  /// The mutex must be held.
  void lookForChanges();

  std::function<void()> wake_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> modifiedAt_;
  std::atomic<bool> changed_ = false;
  std::jthread thread_;
};

}  // namespace warpwalk::ui
