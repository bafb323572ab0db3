#include "ui/session.hpp"

#include <algorithm>

#include "lesson/catalogue.hpp"
#include "trace/error.hpp"

namespace warpwalk::ui {

Session::Session(const engine::WindowJob& job, std::function<void()> wake)
    : launch_(job.launch), wantedStep_(job.step), runner_(std::move(wake)) {
  change(job.request);
}

void Session::open(const std::string& target) {
  launch_ = 0;
  wantedStep_ = 0;
  selected = {};
  change({.target = target, .device = request_.device});
}

void Session::change(engine::Request request) {
  if (request.target != request_.target) replay_.reset();
  if (request.target != request_.target || request.variant != request_.variant || !error_.empty()) {
    file_ = {.title = std::filesystem::path(request.target).filename().string()};
    try {
      if (!lesson::isRecording(request.target)) file_ = lesson::openTarget(request.target, request.variant);
    } catch (const Error& error) {
      error_ = error.what();
    }
  }
  request_ = std::move(request);
  runner_.submit(request_, launch_);
}

void Session::follow(const lesson::Suggestion& suggestion) {
  engine::Request request = request_;
  if (!suggestion.variant.empty()) request.variant = suggestion.variant;
  if (!suggestion.grid.empty()) request.grid = suggestion.grid;
  if (!suggestion.block.empty()) request.block = suggestion.block;
  for (const auto& [name, value] : suggestion.settings) request.settings[name] = value;
  wantedStep_ = 0;
  change(std::move(request));
}

void Session::show(std::unique_ptr<replay::Replay> replay) {
  replay_ = std::move(replay);
  ++version_;
  launch_ = replay_->launchIndex();
  playback.setTimeline(replay_->timeline().lastStep(), replay_->timeline().barrierSteps());
  const std::vector<uint32_t>& blocks = replay_->record().keptBlocks;
  if (!std::ranges::binary_search(blocks, selected.block)) selected.block = blocks.empty() ? 0 : blocks[0];
  if (selected.thread >= replay_->launch().threadsPerBlock()) selected.thread = 0;
}

void Session::showLaunch(uint32_t launch) {
  if (launch >= recording_->launches.size() || launch == launch_) return;
  show(std::make_unique<replay::Replay>(recording_, launch));
  playback.seek(0);
}

void Session::showFinding(const Finding& finding) {
  showLaunch(finding.launch);
  const auto step = finding.site == kNone ? std::nullopt : replay_->stepOf(finding);
  if (step) selected = finding.witness;
  playback.seek(step.value_or(kNone));
}

void Session::update(float seconds) {
  secondsRunning_ = running() ? secondsRunning_ + seconds : 0;
  playback.advance(seconds);
  auto outcome = runner_.take();
  if (!outcome || outcome->request.target != request_.target || outcome->request.variant != request_.variant) return;
  error_ = outcome->error;
  secondsRunning_ = 0;
  if (outcome->replay == nullptr) return;
  recording_ = outcome->recording;
  show(std::move(outcome->replay));
  if (wantedStep_) playback.seek(*wantedStep_);
  wantedStep_.reset();
}

engine::WindowJob Session::place() const {
  return {.request = request_, .launch = launch_, .step = wantedStep_.value_or(playback.step())};
}

}  // namespace warpwalk::ui
