#include "base/task.hpp"

#include <thread>

namespace warpwalk {

struct Task::State {
  std::jthread thread;
};

Task::Task(Work work) : state_(std::make_shared<State>()) {
  state_->thread = std::jthread([work = std::move(work)](const std::stop_token& stop) {
    while (work(stop) && !stop.stop_requested()) {
    }
  });
}

}  // namespace warpwalk
