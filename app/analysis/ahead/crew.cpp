#include "analysis/ahead/crew.hpp"

#include <system_error>

namespace warpwalk::analysis {

Crew::Crew(uint32_t size, std::function<void(uint32_t)> job) : job_(std::move(job)), meeting_(size) {
  threads_.reserve(size);
  for (uint32_t member = 1; member < size; ++member) {
    try {
      threads_.emplace_back([this, member] { serve(member); });
    } catch (const std::system_error&) {
      // A process may be allowed only so many threads. The others share the work.
      meeting_.arrive_and_drop();
    }
  }
}

Crew::~Crew() {
  isDismissed_ = true;
  meeting_.arrive_and_wait();
}

void Crew::work(const std::function<void()>& errand) {
  meeting_.arrive_and_wait();
  try {
    errand();
  } catch (...) {
    meeting_.arrive_and_wait();
    throw;
  }
  job_(0);
  meeting_.arrive_and_wait();
}

void Crew::serve(uint32_t member) {
  for (meeting_.arrive_and_wait(); !isDismissed_; meeting_.arrive_and_wait()) {
    job_(member);
    meeting_.arrive_and_wait();
  }
}

}  // namespace warpwalk::analysis
