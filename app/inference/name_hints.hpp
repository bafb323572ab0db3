#pragma once

#include <optional>

#include "inference/kernel_traits.hpp"

// What the names that programmers usually give to parameters suggest about them.
namespace warpwalk::inference {

/// The value that a scalar parameter's name or type suggests. Returns nothing for one that seems to be a size, since a
/// size depends on the launch.
std::optional<std::string> conventionalValue(const Parameter& parameter, const KernelTraits& traits);

/// Whether a size's name suggests that it runs along this axis of the launch, as `width` does along x.
bool soundsLikeSizeAlong(uint32_t axis, const std::string& name);

/// Whether a buffer's name suggests that the kernel adds its results into it.
bool soundsLikeResult(const std::string& name);

}  // namespace warpwalk::inference
