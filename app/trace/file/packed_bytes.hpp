#pragma once

#include <nlohmann/json_fwd.hpp>

#include "trace/defined_bytes.hpp"

// How a recording holds a buffer. A small one is a binary string. A large one is a list of compressed pieces, so that
// it is never copied whole on its way into or out of the document.
namespace warpwalk {

nlohmann::json packed(const Bytes& bytes);
/// A recording has a whole byte for each flag.
nlohmann::json packed(const DefinedBytes& defined);

// These throw an exception if a piece is damaged.
Bytes unpacked(const nlohmann::json& json);
DefinedBytes unpackedFlags(const nlohmann::json& json);

/// Returns how many bytes all the pieces in a document can take at most when they are unpacked.
uint64_t mostUnpackedBytesIn(const nlohmann::json& document);

}  // namespace warpwalk
