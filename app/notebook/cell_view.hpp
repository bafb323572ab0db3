#pragma once

#include "engine/engine.hpp"

namespace warpwalk::notebook {

// In a cell's folder.
inline constexpr const char* kPictureFile = "picture.png";
inline constexpr const char* kBundleFile = "bundle.bin";
/// The folder for the files that the user drops on the viewer.
inline constexpr const char* kDropFolder = "dropped";

/// Adds to the folder of a cell that has run what is needed to show it: the picture, and the viewer's bundle.
void prepareView(const std::filesystem::path& folder, engine::Engine& engine);

}  // namespace warpwalk::notebook
