#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "cli/report.hpp"
#include "trace/value.hpp"

namespace warpwalk::cli {

using Json = nlohmann::ordered_json;

/// A value becomes a number, "nan", "inf" or "-inf". One that was never written becomes null.
Json toJson(const std::optional<Value>& value);

inline Json toJson(Dim3 extent) { return {extent.x, extent.y, extent.z}; }

/// How JSON names a struct's field: "x" for the field ".x".
inline std::string fieldKeyOf(const Field& field) { return field.name.substr(1); }

/// Writes JSON on one line. Bytes that are not UTF-8, as a program may print them, are replaced.
std::string jsonText(const Json& json);
/// Prints a report, which must be all that standard output gets.
void printJson(const Json& json);

}  // namespace warpwalk::cli
