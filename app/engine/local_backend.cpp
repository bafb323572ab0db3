#include "engine/local_backend.hpp"

#include "base/error.hpp"
#include "engine/sweep_work.hpp"

namespace warpwalk::engine {

using protocol::GiveUp;
using protocol::Outcome;
using protocol::Request;
using protocol::Sweep;

std::optional<Outcome> LocalBackend::run(const Request& request, const GiveUp& giveUp, Console* console) {
  if (giveUp()) return std::nullopt;

  Outcome outcome;
  try {
    // A header may have changed since the caller asked whether this is a whole program.
    if ((console == nullptr || !console->allowsHostCode) && engine_.isWholeProgram(request)) {
      fail("{} has become a whole program, which runs only when you ask", request.target);
    }
    outcome.result = engine_.run(request, Engine::Keep::Timeline, console);
    if (!engine_.launchFile().source.empty()) {
      outcome.plan = static_cast<const lesson::LaunchPlan&>(engine_.launchFile());
    }
  } catch (const std::exception& error) {
    outcome.result = protocol::Failure::of(error);
  }

  const std::set<std::string> headerPaths = engine_.takeHeaderPaths();
  outcome.headerPaths.assign(headerPaths.begin(), headerPaths.end());
  return outcome;
}

bool LocalBackend::isWholeProgram(const Request& request) {
  try {
    return engine_.isWholeProgram(request);
  } catch (const Error&) {
    return true;
  }
}

void LocalBackend::prepare(const Request& request, const GiveUp& giveUp) {
  if (!giveUp()) engine_.prepare(request);
}

std::optional<Sweep> LocalBackend::advance(const Sweep& sweep, const GiveUp& giveUp) {
  if (giveUp()) return std::nullopt;
  Sweep further = sweep;
  doNextPiece(further, engine_);
  return further;
}

std::optional<KernelOnCard> LocalBackend::kernelOnCard(const Request& request, const std::string& symbol,
                                                       const GiveUp& giveUp) {
  if (giveUp()) return std::nullopt;
  return engine_.kernelOnCard(request, symbol);
}

}  // namespace warpwalk::engine
