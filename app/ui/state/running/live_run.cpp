#include "ui/state/running/live_run.hpp"

#include <poll.h>
#include <unistd.h>

namespace warpwalk::ui {
namespace {

constexpr size_t kMostShownOutput = size_t{1} << 16;
/// An endless pipe must not fill the memory.
constexpr size_t kMostInput = size_t{256} << 20;
constexpr size_t kBytesPerRead = size_t{1} << 16;
constexpr int kMostReadsPerPoll = 64;

void appendInput(ProgramInput& store, const ProgramInput& input) {
  store.text += input.text;
  store.ended = store.ended || input.ended;
}

}  // namespace

void LiveRun::renewConsole() {
  status_ = {};
  console_ = std::make_shared<Console>();
  console_->onProgress = [this, own = console_.get()](const RunStatus& status) {
    // A run that has been replaced may still report.
    const std::scoped_lock inner(mutex_);
    if (own == console_.get()) status_ = status;
  };
}

std::shared_ptr<Console> LiveRun::beginKernels() {
  const std::scoped_lock lock(mutex_);
  renewConsole();
  console_->allowsHostCode = false;
  return console_;
}

std::shared_ptr<Console> LiveRun::begin(bool again) {
  const std::scoped_lock lock(mutex_);
  output_.clear();
  if (!again) given_ = piped_;

  renewConsole();
  console_->addInput(given_);
  console_->onOutput = [this](std::string_view text, bool) {
    const std::scoped_lock inner(mutex_);
    output_ += text;
    output_.erase(0, output_.size() - std::min(output_.size(), kMostShownOutput));
  };
  return console_;
}

void LiveRun::add(const ProgramInput& input, InputSource source) {
  appendInput(given_, input);
  if (source == InputSource::Piped) appendInput(piped_, input);
  if (console_ != nullptr) console_->addInput(input);
}

void LiveRun::pollStandardInput() {
  const std::scoped_lock lock(mutex_);
  const bool terminal = isatty(STDIN_FILENO) != 0;
  // Reading the terminal from the background would stop this process.
  if (!readsStandardInput_ || (terminal && tcgetpgrp(STDIN_FILENO) != getpgrp())) return;

  std::string bytes(kBytesPerRead, '\0');
  pollfd input{STDIN_FILENO, POLLIN};
  for (int reads = 0; reads < kMostReadsPerPoll; ++reads) {
    if (given_.ended || given_.text.size() >= kMostInput || poll(&input, 1, 0) <= 0) break;
    // An error counts as the end of the input.
    const ssize_t count = std::max<ssize_t>(read(STDIN_FILENO, bytes.data(), bytes.size()), 0);
    add({bytes.substr(0, count), count == 0}, terminal ? InputSource::Typed : InputSource::Piped);
  }
}

void LiveRun::type(const ProgramInput& input) {
  const std::scoped_lock lock(mutex_);
  output_ += input.text;
  add(input, InputSource::Typed);
}

void LiveRun::cancel() {
  const std::scoped_lock lock(mutex_);
  if (console_ != nullptr) console_->cancelled = true;
}

std::string LiveRun::progress() const {
  const std::scoped_lock lock(mutex_);
  return console_ != nullptr && console_->cancelled ? "Cancelling" : status_.text();
}

RunStatus LiveRun::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

std::string LiveRun::given() const {
  const std::scoped_lock lock(mutex_);
  return given_.text;
}

std::string LiveRun::output() const {
  const std::scoped_lock lock(mutex_);
  return output_;
}

}  // namespace warpwalk::ui
