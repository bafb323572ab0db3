#pragma once

#include <string>
#include <string_view>

namespace warpwalk {

/// The part of CUDA that is out of reach and that a function, a header or a PTX instruction belongs to, such as
/// "textures". Empty if there is none.
std::string_view missingFeatureOf(std::string_view name);

/// "textures (cudaMallocArray)", or for a name of no such part, `kind` and the name.
std::string unsupportedText(std::string_view kind, std::string_view name);

}  // namespace warpwalk
