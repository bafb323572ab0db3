#pragma once

#include "base/task.hpp"
#include "protocol/message_backend.hpp"

// A browser's Tasks, which wait for their jobs without a thread.
namespace warpwalk::web {

/// Does what MessageBackend::exchange does. Inside a Task it returns at once if the job was done in an earlier attempt,
/// and otherwise unwinds the task. Outside any, it blocks the page.
std::vector<protocol::Message> exchangeWithHost(const protocol::Message& job, const protocol::GiveUp& giveUp,
                                                Console* console);

/// Gives each waiting Task that may get further another attempt. Call it for each frame, and when a job has news.
void resumeTasks();

}  // namespace warpwalk::web
