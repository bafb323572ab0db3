#include "engine/devices.hpp"

#include "base/error.hpp"

namespace warpwalk::engine {

Gpu* Devices::gpu() {
  if (gpu_ == nullptr && whyNoGpu_.empty()) {
    try {
      gpu_ = openGpu_();
    } catch (const Error& error) {
      whyNoGpu_ = error.what();
    }
  }
  return gpu_.get();
}

}  // namespace warpwalk::engine
