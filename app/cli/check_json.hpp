#pragma once

#include "cli/json.hpp"
#include "engine/every_kernel.hpp"

// The report of `check` as JSON. docs/command-line.md lists its fields.
namespace warpwalk::cli {

/// Whether a report has the values of the buffers.
enum class Values : uint8_t { Listed, LeftOut };

Json checkJson(const Recording& recording, Values values);
/// Returns the report of the first kernel, with the launches and findings of the others added to its own.
Json checkJson(const engine::FileCheck& check, Values values);

}  // namespace warpwalk::cli
