#include "web/server/compile_service.hpp"

#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::web {
namespace {

using std::chrono::seconds;

constexpr seconds kLongestCompile{10};
/// While other jobs wait for a compiler, a job may keep its own only for this long.
constexpr seconds kLongestCompileWhenBusy{3};
constexpr seconds kLongestWait{20};

// A whole class may be behind one address, so each page names itself, and an address gets far more than a page.
constexpr double kBurstOfClient = 60;
constexpr double kRateOfClient = 3;
constexpr double kBurstOfAddress = 2000;
constexpr double kRateOfAddress = 100;
constexpr int kMostJobsOfClient = 3;
constexpr size_t kLongestClientName = 32;

constexpr size_t kMostKeptBytes = 128 * kMiB;

/// There are more compilers than cores, so that slow jobs leave some for the quick ones.
size_t compilerCount() { return std::max(8U, 2 * std::thread::hardware_concurrency()); }

}  // namespace

class CompileService::Turn {
 public:
  /// Waits for a compiler, in the order of arrival. Throws a Refusal if none comes.
  Turn(CompileService& service, std::string client) : service_(service), client_(std::move(client)) {
    std::unique_lock lock(service.mutex_);
    if (service.jobsOfClients_[client_] == kMostJobsOfClient) {
      throw Refusal(HttpStatus::TooManyRequests,
                    "The class's server is still compiling your earlier code. Try again in a moment.");
    }
    ++service.jobsOfClients_[client_];

    service.queue_.push_back(this);
    const bool came = service.changed_.wait_for(
        lock, kLongestWait, [&] { return service.queue_.front() == this && !service.idle_.empty(); });
    std::erase(service.queue_, this);
    service.changed_.notify_all();
    if (!came) {
      leave();
      throw Refusal(HttpStatus::Unavailable, "The class's server is too busy to compile this. Try again in a moment.");
    }

    compiler = std::move(service.idle_.back());
    service.idle_.pop_back();
  }

  ~Turn() {
    const std::scoped_lock lock(service_.mutex_);
    service_.idle_.push_back(std::move(compiler));
    leave();
    service_.changed_.notify_all();
  }

  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  [[nodiscard]] bool othersWait() const {
    const std::scoped_lock lock(service_.mutex_);
    return !service_.queue_.empty();
  }

  std::unique_ptr<ConfinedCompiler> compiler;

 private:
  void leave() {
    if (--service_.jobsOfClients_[client_] == 0) service_.jobsOfClients_.erase(client_);
  }

  CompileService& service_;
  std::string client_;
};

CompileService::CompileService(const Files& course)
    : ofClients_(kBurstOfClient, kRateOfClient), ofAddresses_(kBurstOfAddress, kRateOfAddress) {
  for (const auto& [path, text] : course) courseTexts_.insert(text);
  while (idle_.size() < compilerCount()) idle_.push_back(std::make_unique<ConfinedCompiler>());

  try {
    proveConfinement();
  } catch (const Error& error) {
    fail("the compiler cannot be confined here, so the server does not start: {}", error.what());
  }
}

void CompileService::proveConfinement() {
  const ScratchFolder scratch;
  writeFile(scratch.path() / "canary.h", "");
  const CompileJob job{
      .name = "proof.cu",
      .text = fmt::format(
          "#if __has_include(\"{}\") || __has_include(\"/etc/passwd\")\n#error it sees this machine's files\n"
          "#endif\n__global__ void proof() {{}}\n",
          (scratch.path() / "canary.h").string())};

  const Clock::time_point deadline = Clock::now() + 3 * kLongestCompile;
  const std::optional<std::string> answer =
      idle_.back()->answer(job.encoded(), [&] { return Clock::now() > deadline; });
  if (!answer) fail("the sandbox does not answer");
  kernelsIn(*answer, job);
}

bool CompileService::isOfCourse(const CompileJob& job) const {
  const auto isKnown = [&](const auto& header) { return courseTexts_.contains(header.second); };
  return courseTexts_.contains(job.text) && std::ranges::all_of(job.headers, isKnown) && job.options.defines.empty();
}

std::string CompileService::compile(const HttpRequest& request, const std::string& client) {
  const Turn turn(*this, client);
  const Clock::time_point started = Clock::now();
  seconds allowed = kLongestCompile;
  const auto giveUp = [&] {
    allowed = turn.othersWait() ? kLongestCompileWhenBusy : kLongestCompile;
    return Clock::now() - started > allowed || request.isAbandoned();
  };

  std::optional<std::string> answer;
  try {
    answer = turn.compiler->answer(request.body, giveUp);
  } catch (const Error&) {
    throw Refusal(HttpStatus::Unprocessable,
                  fmt::format("The compiler failed on this code. It may need more than the {} of memory that "
                              "the class's server gives it.",
                              sizeText(kCompilerMemory)));
  }
  if (answer) return std::move(*answer);
  throw Refusal(HttpStatus::Unprocessable,
                fmt::format("This code takes longer to compile than the {} seconds that the class's server allows{}.",
                            allowed.count(), allowed == kLongestCompile ? "" : " while it is busy"));
}

std::string CompileService::answer(const HttpRequest& request) {
  // A page of another site cannot send this header.
  const std::string name = request.header("X-Warpwalk-Client");
  if (name.empty() || name.size() > kLongestClientName) {
    throw Refusal(HttpStatus::Forbidden, "The compiler is for warpwalk's page.");
  }

  const bool isKept = isOfCourse(CompileJob::decoded(request.body));
  const std::string job(request.body);
  if (isKept) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = courseAnswers_.find(job); known != courseAnswers_.end()) return known->second;
  }

  const std::string client = request.address + ' ' + name;
  if (!ofClients_.admits(client) || !ofAddresses_.admits(request.address)) {
    throw Refusal(HttpStatus::TooManyRequests,
                  "That is more compiling than the class's server allows. Try again in a moment.");
  }
  std::string answer = compile(request, client);
  if (!isKept) return answer;

  const std::scoped_lock lock(mutex_);
  keptBytes_ += job.size() + answer.size();
  if (keptBytes_ > kMostKeptBytes) {
    courseAnswers_.clear();
    keptBytes_ = job.size() + answer.size();
  }
  return courseAnswers_[job] = std::move(answer);
}

}  // namespace warpwalk::web
