#pragma once

#include "engine/window_job.hpp"
#include "lesson/launch_file.hpp"
#include "ui/playback.hpp"
#include "ui/runner.hpp"

namespace warpwalk::ui {

/// What the window shows, apart from how: the request, its recording, the step and the selected thread.
class Session {
 public:
  Session(const engine::WindowJob& job, std::function<void()> wake);

  /// Opens a lesson or a file from its start, on the same device.
  void open(const std::string& target);
  /// Runs a changed request, and keeps the step.
  void change(engine::Request request);
  void follow(const lesson::Suggestion& suggestion);
  void showLaunch(uint32_t launch);
  /// Goes to the step and the thread that show a finding, or to the end for one about the results.
  void showFinding(const Finding& finding);
  /// Call once a frame.
  void update(float seconds);

  [[nodiscard]] const engine::Request& request() const { return request_; }
  /// Empty but for its title when the target is a recording or could not be read.
  [[nodiscard]] const lesson::LaunchFile& file() const { return file_; }
  /// The latest picture; null before the first. It is out of date while `running` or with an `error`.
  [[nodiscard]] const replay::Replay* replay() const { return replay_.get(); }
  /// Changes whenever `replay` does.
  [[nodiscard]] uint64_t version() const { return version_; }
  [[nodiscard]] bool running() const { return runner_.busy(); }
  [[nodiscard]] float secondsRunning() const { return secondsRunning_; }
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Where to come back to next time.
  [[nodiscard]] engine::WindowJob place() const;

  Playback playback;
  ThreadId selected;

 private:
  void show(std::unique_ptr<replay::Replay> replay);

  engine::Request request_;
  lesson::LaunchFile file_;
  std::shared_ptr<const Recording> recording_;
  std::unique_ptr<replay::Replay> replay_;
  uint32_t launch_;
  std::optional<uint32_t> wantedStep_;
  uint64_t version_ = 0;
  float secondsRunning_ = 0;
  std::string error_;
  Runner runner_;
};

}  // namespace warpwalk::ui
