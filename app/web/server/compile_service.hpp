#pragma once

#include <condition_variable>
#include <deque>
#include <set>

#include "web/compiling/compile_job.hpp"
#include "web/server/confined_compiler.hpp"
#include "web/server/http.hpp"
#include "web/server/rate_limit.hpp"

namespace warpwalk::web {

/// The size of a job: a source with its headers.
inline constexpr size_t kMostJobBytes = size_t{256} << 10;

/// Shares a few confined compilers among a class. docs/browser.md lists its limits. Any thread may use it.
class CompileService {
 public:
  /// Answers are kept only for the sources in `course`. Throws an Error if the compiler cannot be confined.
  explicit CompileService(const Files& course);

  /// Returns the answer to the job in a request. Throws a Refusal past a limit.
  std::string answer(const HttpRequest& request);

 private:
  using Clock = std::chrono::steady_clock;

  /// One job's use of a compiler, from when it joins the queue.
  class Turn;

  /// Throws an Error unless the compiler works, and cannot tell that this machine's files are there.
  void proveConfinement();
  std::string compile(const HttpRequest& request, const std::string& client);
  [[nodiscard]] bool isOfCourse(const CompileJob& job) const;

  std::set<std::string> courseTexts_;
  RateLimit ofClients_;
  RateLimit ofAddresses_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<ConfinedCompiler>> idle_;  ///< The one that was used last is at the back.
  std::deque<const Turn*> queue_;
  std::map<std::string, int> jobsOfClients_;  ///< How many are waiting or running.
  Files courseAnswers_;                       ///< By the encoded job.
  size_t keptBytes_ = 0;
};

}  // namespace warpwalk::web
