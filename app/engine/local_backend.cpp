#include "engine/local_backend.hpp"

#include "base/error.hpp"
#include "engine/sweep_work.hpp"

namespace warpwalk::engine {

std::optional<protocol::Outcome> LocalBackend::run(const protocol::Request& request, const protocol::GiveUp& giveUp,
                                                   Console* console) {
  if (giveUp()) return std::nullopt;

  protocol::Outcome outcome;
  try {
    // A header may have changed since the caller asked.
    if (console == nullptr && engine_.isWholeProgram(request)) {
      fail("{} has become a whole program, which runs only when you ask", request.target);
    }
    outcome.result = engine_.run(request, Engine::Keep::Events, console);
    if (!engine_.launchFile().source.empty())
      outcome.plan = static_cast<const lesson::LaunchPlan&>(engine_.launchFile());
  } catch (const std::exception& error) {
    outcome.result = protocol::Failure::of(error);
  }

  const std::set<std::string> headerPaths = engine_.takeHeaderPaths();
  outcome.headerPaths.assign(headerPaths.begin(), headerPaths.end());
  return outcome;
}

bool LocalBackend::isWholeProgram(const protocol::Request& request) {
  try {
    return engine_.isWholeProgram(request);
  } catch (const Error&) {
    return true;
  }
}

void LocalBackend::prepare(const protocol::Request& request, const protocol::GiveUp& giveUp) {
  if (!giveUp()) engine_.prepare(request);
}

std::optional<protocol::Sweep> LocalBackend::advance(const protocol::Sweep& sweep, const protocol::GiveUp& giveUp) {
  if (giveUp()) return std::nullopt;
  protocol::Sweep further = sweep;
  doNextPiece(further, engine_);
  return further;
}

std::optional<KernelOnCard> LocalBackend::kernelOnCard(const protocol::Request& request, const std::string& symbol,
                                                       const protocol::GiveUp& giveUp) {
  if (giveUp()) return std::nullopt;
  return engine_.kernelOnCard(request, symbol);
}

}  // namespace warpwalk::engine
