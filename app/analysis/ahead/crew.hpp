#pragma once

#include <barrier>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace warpwalk::analysis {

/// Threads that do one job together, again and again. The thread that owns the crew is its member 0.
class Crew {
 public:
  /// `job` is called with the index of a member, and must not throw.
  Crew(uint32_t size, std::function<void(uint32_t member)> job);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Has every member do the job once, and returns when all are done. The owner calls `errand` before it joins in.
  void work(const std::function<void()>& errand);

 private:
  void serve(uint32_t member);

  std::function<void(uint32_t)> job_;
  std::barrier<> meeting_;  ///< All members meet before each job, and after it.
  bool isDismissed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace warpwalk::analysis
