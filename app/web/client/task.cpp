#include "web/client/task.hpp"

#include <list>

#include "web/client/host.hpp"

namespace warpwalk {
namespace {

using protocol::Message;
using protocol::MessageKind;
using web::val;

/// Thrown to leave a task's work until a job has news. It is no std::exception, so that the work does not catch it.
struct Unwinding {};

/// A job that the script has passed to a Web Worker or to the server.
class HostedJob {
 public:
  /// `start` names the function of the script that takes the job.
  HostedJob(const Message& job, const char* start)
      : handle_(web::host()["jobs"].call<val>(start, static_cast<uint32_t>(job.kind), web::bytesOver(job.bytes))) {}
  ~HostedJob() { handle_.call<void>("abandon"); }
  HostedJob(const HostedJob&) = delete;
  HostedJob& operator=(const HostedJob&) = delete;

  [[nodiscard]] bool hasNews() const { return handle_.call<bool>("hasNews"); }

  /// Passes messages both ways. Returns whether `replies` is final.
  bool advance(Console* console, const protocol::GiveUp& giveUp) {
    if (isOver_) return true;
    for (const Message& message : link_.takeForWorker(console)) {
      handle_.call<void>("tell", static_cast<uint32_t>(message.kind), web::bytesOver(message.bytes));
    }

    for (const val& each : emscripten::vecFromJSArray<val>(handle_.call<val>("take"))) {
      Message reply = each.isString()
                          ? protocol::deathOfWorker(each.as<std::string>())
                          : Message{static_cast<MessageKind>(each["kind"].as<uint32_t>()), web::bytesOf(each["bytes"])};
      isOver_ = reply.endsJob();
      if (!protocol::ConsoleLink::deliver(reply, console)) replies.push_back(std::move(reply));
      if (isOver_) return true;
    }
    if (!giveUp()) return false;

    handle_.call<void>("abandon");
    replies.clear();
    isOver_ = true;
    return true;
  }

  std::vector<Message> replies;

 private:
  protocol::ConsoleLink link_;
  val handle_;
  bool isOver_ = false;
};

std::vector<std::weak_ptr<Task::State>> waitingTasks;
Task::State* runningTask = nullptr;

}  // namespace

struct Task::State {
  Work work;
  std::list<HostedJob> jobs;  ///< Those that the current piece of work has asked for, in order.
  std::list<HostedJob>::iterator nextJob;

  /// Returns whether the work has come to its end.
  bool attempt() {
    State* outer = std::exchange(runningTask, this);
    bool hasMore = true;
    try {
      while (hasMore) {
        nextJob = jobs.begin();
        hasMore = work({});
        jobs.clear();
      }
    } catch (const Unwinding&) {  // NOLINT(bugprone-empty-catch): the next attempt goes on
    }
    runningTask = outer;
    return !hasMore;
  }

  /// Getting as far as the first job costs nothing, and lets the work give up. Later ones cost decoding all before
  /// them.
  [[nodiscard]] bool isWorthAnAttempt() const { return jobs.size() == 1 || jobs.back().hasNews(); }
};

Task::Task(Work work) : state_(std::make_shared<State>(std::move(work))) {
  if (!state_->attempt()) waitingTasks.push_back(state_);
}

void web::resumeTasks() {
  for (const std::weak_ptr<Task::State>& each : std::exchange(waitingTasks, {})) {
    const std::shared_ptr<Task::State> task = each.lock();
    if (task != nullptr && !(task->isWorthAnAttempt() && task->attempt())) waitingTasks.push_back(task);
  }
}

std::vector<Message> web::exchangeWithHost(const Message& job, const protocol::GiveUp& giveUp, Console* console) {
  if (runningTask == nullptr) {
    HostedJob blocking(job, "finish");
    blocking.advance(console, giveUp);
    return blocking.replies;
  }

  Task::State& task = *runningTask;
  if (task.nextJob == task.jobs.end()) task.nextJob = task.jobs.emplace(task.jobs.end(), job, "start");
  if (!task.nextJob->advance(console, giveUp)) throw Unwinding{};  // NOLINT(bugprone-std-exception-baseclass)
  return task.nextJob++->replies;
}

}  // namespace warpwalk
