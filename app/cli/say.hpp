#pragma once

#include <fmt/format.h>

#include <cstdio>

#include "base/text.hpp"

// Reports quote what kernels printed, and sources and recordings from other people. None of that may steer the
// terminal.

namespace warpwalk::cli {

template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{}", printable(fmt::format(format, std::forward<Args>(args)...)));
}

inline void complain(std::string_view message) { fmt::print(stderr, "warpwalk: {}\n", printable(message)); }

}  // namespace warpwalk::cli
