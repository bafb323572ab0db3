#pragma once

#include <fmt/format.h>

#include <cstdio>

#include "base/text.hpp"

// Reports quote what kernels printed, and sources and recordings from other people. None of that may steer the
// terminal.

namespace warpwalk::cli {

/// Prints to standard output, with control characters spelled out.
template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{}", printable(fmt::format(format, std::forward<Args>(args)...)));
}

/// Prints an error message to standard error, with control characters spelled out.
inline void complain(std::string_view message) { fmt::print(stderr, "warpwalk: {}\n", printable(message)); }

}  // namespace warpwalk::cli
