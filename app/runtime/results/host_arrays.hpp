#pragma once

#include <set>

#include "runtime/host/host_memory.hpp"
#include "runtime/host/host_variables.hpp"

namespace warpwalk::runtime {

/// Evenly spaced pieces of an array, which stand for all of it in a quick comparison.
struct Probe {
  /// Takes a few thousand bytes of an array of elements of this size, or all of a small one.
  Probe(uint64_t arrayBytes, uint64_t elementBytes);

  [[nodiscard]] Bytes of(const Bytes& array) const;

  uint64_t pieceBytes = 0;
  uint64_t pieces = 1;
  uint64_t stride = 0;
};

/// Finds and reads the arrays of host code that were never copied to or from the device, nor given to a kernel.
class HostArrays {
 public:
  HostArrays(Child& child, Allocations& memory, HostMemory& hostMemory, HostVariables& variables)
      : child_(child), memory_(memory), hostMemory_(hostMemory), variables_(variables) {}

  /// Must be called with each pointer to plain host memory that a copy is given.
  void noteCopied(uint64_t pointer);

  /// Returns the addresses of a few such arrays of this size: on the heap, in vectors, in the frames of `call`, in
  /// global variables, and in pinned or managed memory.
  std::set<uint64_t> ofSize(uint64_t bytes, const stand_in::Call& call);
  /// Returns the name by which the outermost function of `call` knows an array. It is empty if none is found.
  std::string nameOf(uint64_t address, const stand_in::Call& call);

  Bytes read(uint64_t address, uint64_t bytes);
  /// Reads a probe's pieces. `widening` is how many times as large the array's elements are as the probe's.
  Bytes read(uint64_t address, const Probe& probe, uint64_t widening);

 private:
  [[nodiscard]] bool wasCopied(uint64_t address, uint64_t bytes) const;
  void prepareToRead(uint64_t address);

  Child& child_;
  Allocations& memory_;
  HostMemory& hostMemory_;
  HostVariables& variables_;
  std::set<uint64_t> copied_;
};

/// Whether an array's name is one that people give to the values that they check a result against.
bool soundsLikeReference(std::string_view name);

}  // namespace warpwalk::runtime
