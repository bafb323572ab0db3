#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Sets aside the host code of a complete file. snippet.hpp does the same for pasted fragments.
namespace warpwalk::source {

/// PyTorch's load_inline includes this before the user's code. So do warpwalk's compilers, wherever its #include
/// stands.
inline constexpr std::string_view kLoadInlineHeader = "torch/types.h";

/// Whether an #include names a header of PyTorch's or of pybind11's.
bool isTorchHeader(std::string_view name);
/// Whether the source uses PyTorch's tensors or macros, or includes its headers.
bool usesTorch(std::string_view source);

/// What is left of a source without its host code.
struct DevicePart {
  std::string text;                    ///< All that is left has the same line and column as in the source.
  std::vector<uint32_t> removedLines;  ///< The lines of the host code, ascending.
  /// The lines that declare something which the host code names. Without that code, it may look unused.
  std::set<uint32_t> linesNamedByHost;
};

/// Blanks out all but the kernels, the device's functions and variables, any serial version, and what those need. The
/// #includes of `droppedHeaders` go too.
DevicePart devicePartOf(std::string_view source, const std::set<std::string>& droppedHeaders);

}  // namespace warpwalk::source
