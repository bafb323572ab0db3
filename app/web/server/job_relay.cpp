#include "web/server/job_relay.hpp"

#include "base/error.hpp"

namespace warpwalk::web {

void JobRelay::relay(const protocol::Message& job, Console& console, const protocol::GiveUp& giveUp,
                     const protocol::SendReply& send) {
  protocol::replyFrom(console, send);
  try {
    std::unique_ptr<protocol::WorkerBackend> worker = takeWorker(job.kind);
    const std::vector<protocol::Message> replies = worker->exchange(job, giveUp, &console);
    {
      // The page's next job may come as soon as it has the replies.
      const std::scoped_lock lock(mutex_);
      idleFor(job.kind).push_back(std::move(worker));
    }
    for (const protocol::Message& reply : replies) send(reply);
  } catch (const std::exception& error) {
    send(protocol::deathOfWorker(messageOf(error)));
  }
}

/// A worker that has compiled ahead gives way to other processes for good, so it gets no other jobs.
JobRelay::Workers& JobRelay::idleFor(protocol::MessageKind kind) {
  return kind == protocol::MessageKind::Preparation ? idleInBackground_ : idle_;
}

/// Returns the worker that was used last, which is the likeliest to have the GPU open.
std::unique_ptr<protocol::WorkerBackend> JobRelay::takeWorker(protocol::MessageKind kind) {
  const std::scoped_lock lock(mutex_);
  Workers& idle = idleFor(kind);
  if (idle.empty()) return std::make_unique<protocol::WorkerBackend>();
  std::unique_ptr<protocol::WorkerBackend> worker = std::move(idle.back());
  idle.pop_back();
  return worker;
}

}  // namespace warpwalk::web
