#pragma once

#include <emscripten/val.h>

#include <span>
#include <string>

namespace warpwalk::web {

using emscripten::val;

/// The object through which the script does what only a browser can. script/host.ts declares it.
inline val host() { return val::module_property("host"); }

/// Returns a typed array over this module's memory. It is valid only until the module next allocates.
template <class T>
val arrayOver(std::span<const T> items) {
  return val(emscripten::typed_memory_view(items.size(), items.data()));
}

inline val bytesOver(std::string_view bytes) {
  return arrayOver(std::span(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
}

/// Copies a Uint8Array.
inline std::string bytesOf(const val& array) {
  std::string bytes(array["length"].as<size_t>(), '\0');
  bytesOver(bytes).call<void>("set", array);
  return bytes;
}

}  // namespace warpwalk::web
