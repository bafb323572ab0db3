#pragma once

#include <cstdint>

// What the reports of all commands share. docs/command-line.md describes the exit statuses and the JSON.
namespace warpwalk::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFoundMistake = 1;
inline constexpr int kCouldNotRun = 2;

/// The value of the key "format" in a JSON report.
inline constexpr int kJsonFormat = 1;

enum class Format : uint8_t {
  Text,
  Json,
  Csv,  ///< Only a sweep has this format.
};

}  // namespace warpwalk::cli
