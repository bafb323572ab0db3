#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "trace/value.hpp"

namespace warpwalk::cli {

using Json = nlohmann::ordered_json;

/// A number, "nan", "inf" or "-inf"; null for what was never written.
Json toJson(const std::optional<Value>& value);

inline Json toJson(Dim3 extent) { return {extent.x, extent.y, extent.z}; }

std::string jsonText(const Json& json);
/// Writes the one value that standard output holds.
void printJson(const Json& json);

}  // namespace warpwalk::cli
