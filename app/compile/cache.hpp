#pragma once

#include <functional>

#include "compile/compile.hpp"

// Internal: results kept on disk by all that they were made from.
namespace warpwalk::compile {

std::string keyOf(const Unit& unit, const Options& options);

/// What `make` gave for this key. Unless the key is `complete`, it is made afresh.
std::string cached(std::string_view key, std::string_view extension, bool complete,
                   const std::function<std::string()>& make);

}  // namespace warpwalk::compile
