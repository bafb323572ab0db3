#pragma once

#include <map>
#include <tuple>
#include "engine/preparation.hpp"
#include "estimate/optimised_kernel.hpp"

// Runs the optimised kernels of a run of kernels on the interpreter.
namespace warpwalk::engine {

/// What a card says about launches that need not have run. It keeps the buffers from one request to the next, since a
/// sweep asks about many launches on the same large data, and filling those takes longer than an estimate.
class Estimator {
 public:
  /// Sets up a request's launches, and gives each its `onCard` and its estimate. Nothing is checked, and the result has
  /// no memory. A launch finds the buffers as they are before the first.
  Recording estimate(compile::Compiler& compiler, const protocol::Request& request, const Card& card);
  /// Frees the buffers. Call it before a request whose buffers may have the same sizes, but other values.
  void forgetBuffers() { kept_.clear(); }

 private:
  using BufferKey = std::tuple<std::string, std::string, std::vector<uint64_t>>;  ///< Its name, type and shape.

  std::map<BufferKey, Bytes> kept_;
};

/// Gives each launch of a recording that has run its `onCard` and its estimate.
void addEstimates(compile::Compiler& compiler, const Card& card, const setup::Build& build, Recording& recording);

/// Adds a note for each launch whose optimised kernel gives other results on the interpreter than the recording has.
/// Without a card, it takes the time to compile that kernel only if a product was rounded.
void compareOptimised(compile::Compiler& compiler, const std::optional<Card>& card, const setup::Build& build,
                      Recording& recording);

}  // namespace warpwalk::engine
