#include "experiments/run_sweep.hpp"

#include "base/error.hpp"

namespace warpwalk::experiments {

protocol::Sweep runSweep(protocol::Sweep sweep, protocol::Backend& backend, const protocol::GiveUp& giveUp,
                         const std::function<void(const protocol::Sweep&)>& show) {
  using Stage = protocol::Sweep::Stage;
  while (sweep.stage != Stage::Done) {
    try {
      std::optional<protocol::Sweep> further = backend.advance(sweep, giveUp);
      if (!further) break;
      sweep = std::move(*further);
    } catch (const Error& error) {
      if (sweep.stage == Stage::Planning) throw;
      sweep.skip(error.what());
    }

    if (show) show(sweep);
    if (giveUp()) break;
  }
  return sweep;
}

}  // namespace warpwalk::experiments
