#pragma once

namespace warpwalk {

/// Whether this code is compiled to WebAssembly, for a browser. There it has one thread, and can start no process.
#ifdef __EMSCRIPTEN__
inline constexpr bool kInBrowser = true;
#else
inline constexpr bool kInBrowser = false;
#endif

}  // namespace warpwalk
