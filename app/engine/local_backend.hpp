#pragma once

#include "engine/engine.hpp"
#include "protocol/backend.hpp"

namespace warpwalk::engine {

/// The Backend that runs requests in this process: inside a worker, and in tests. It cannot interrupt the engine, so it
/// asks `giveUp` only before it begins.
class LocalBackend final : public protocol::Backend {
 public:
  /// The compiler must outlive the backend.
  LocalBackend(compile::Compiler& compiler, Devices::OpenGpu openGpu)
      : devices_(std::move(openGpu)), engine_(compiler, devices_) {}

  std::optional<protocol::Outcome> run(const protocol::Request& request, const protocol::GiveUp& giveUp,
                                       Console* console) override;
  bool isWholeProgram(const protocol::Request& request) override;
  void prepare(const protocol::Request& request, const protocol::GiveUp& giveUp) override;
  std::optional<protocol::Sweep> advance(const protocol::Sweep& sweep, const protocol::GiveUp& giveUp) override;
  std::optional<KernelOnCard> kernelOnCard(const protocol::Request& request, const std::string& symbol,
                                           const protocol::GiveUp& giveUp) override;

  /// Whether the GPU has failed, so that only a new process can use it.
  [[nodiscard]] bool needsRestart() const { return devices_.needsRestart(); }

 private:
  Devices devices_;
  Engine engine_;
};

}  // namespace warpwalk::engine
