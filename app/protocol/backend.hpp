#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "protocol/outcome.hpp"
#include "protocol/request.hpp"
#include "protocol/sweep.hpp"

namespace warpwalk::protocol {

/// Says whether the caller has lost interest in the work that it is waiting for.
using GiveUp = std::function<bool()>;

inline bool neverGiveUp() { return false; }

/// Gives up once the thread with this token is asked to stop.
inline GiveUp giveUpOn(const std::stop_token& stop) {
  return [stop] { return stop.stop_requested(); };
}

/// Turns requests into outcomes, wherever that happens: in a worker process, or in this one.
///
/// One thread at a time may use a backend. Each call blocks, asks its `giveUp` now and then, and returns nothing if
/// that says yes.
class Backend {
 public:
  virtual ~Backend() = default;

  /// A whole program is native code, so it runs only if the caller shows that it expects one by passing a `console`
  /// that allows host code. The console gets the run's progress and a program's output, and gives it its input.
  virtual std::optional<Outcome> run(const Request& request, const GiveUp& giveUp, Console* console) = 0;

  /// Whether the request is for a whole program. If that cannot be found out, the answer is yes, and the run says why.
  virtual bool isWholeProgram(const Request& request) = 0;

  /// Compiles a request that may come soon, so that it then runs quickly. Throws an Error if it does not compile.
  virtual void prepare(const Request& request, const GiveUp& giveUp) = 0;

  /// Returns the sweep with its next piece of work done. Throws an Error if that piece cannot be done.
  virtual std::optional<Sweep> advance(const Sweep& sweep, const GiveUp& giveUp) = 0;

  /// How the request's kernel with this symbol is built for the request's card. Throws an Error if it cannot be built.
  virtual std::optional<KernelOnCard> kernelOnCard(const Request& request, const std::string& symbol,
                                                   const GiveUp& giveUp) = 0;
};

/// Makes a new backend, for work that goes on beside other work. Any thread may call it.
using MakeBackend = std::function<std::unique_ptr<Backend>()>;

}  // namespace warpwalk::protocol
