#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <reproc++/reproc.hpp>
#include <string_view>

// Whole messages through the standard input and output of a child process.
namespace warpwalk::protocol {

/// Writes to a child that always reads, so it does not wait for long. A failed write shows as a failed read.
void writeTo(reproc::process& child, std::string_view bytes);

enum class PipeRead : uint8_t { Done, GaveUp, ChildDied };

/// Reads exactly that many bytes. While the child is silent, it asks `giveUp` many times a second.
PipeRead readFrom(reproc::process& child, void* into, size_t bytes, const std::function<bool()>& giveUp);

bool isAlive(reproc::process& child);

}  // namespace warpwalk::protocol
