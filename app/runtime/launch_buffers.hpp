#pragma once

#include "runtime/modules.hpp"
#include "trace/recording.hpp"

// Which allocations a launch can reach, and what they are called and look like in it.
namespace warpwalk::runtime {

struct ReachedBuffer {
  Allocation* allocation = nullptr;
  Array array;
  bool typed = false;     ///< By a parameter or a declaration.
  bool indirect = false;  ///< Through a pointer in another buffer.
};

uint64_t bytesOf(const std::vector<ReachedBuffer>& reached);

/// Any word of the arguments that could be a pointer counts as one, and so on through what those point to. Brings the
/// copies of the host's memory up to date on the way.
std::vector<ReachedBuffer> reachFrom(const Launch& launch, const std::vector<uint64_t>& variables, Allocations& memory,
                                     Child& child);

/// What only the kept events can tell: the type of a buffer that no parameter names, and the rows of a matrix.
/// Returns the buffers by their indices.
std::map<uint32_t, Array> learnFromEvents(const LaunchRecord& record, const std::vector<ReachedBuffer>& reached);

}  // namespace warpwalk::runtime
