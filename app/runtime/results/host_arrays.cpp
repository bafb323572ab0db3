#include "runtime/results/host_arrays.hpp"

#include <cctype>

namespace warpwalk::runtime {
namespace {

using VariableForm = HostVariables::InScope::Form;

constexpr uint64_t kProbePieces = 32;
constexpr uint64_t kProbePieceBytes = 128;
constexpr size_t kMostCopiedPointers = 100'000;
/// Only the latest allocations are searched for pinned and managed arrays.
constexpr uint32_t kMostSearchedAllocations = 256;
/// Only this many variables are read in a search, and only small ones, such as pointers, vectors and structs of them.
constexpr size_t kMostReadVariables = 256;
constexpr uint64_t kLargestReadVariable = 256;

}  // namespace

Probe::Probe(uint64_t arrayBytes, uint64_t elementBytes) : pieceBytes(arrayBytes) {
  const uint64_t piece = alignUp(kProbePieceBytes, elementBytes);
  if (arrayBytes <= kProbePieces * piece) return;
  pieceBytes = piece;
  pieces = kProbePieces;
  stride = (arrayBytes - piece) / elementBytes / (pieces - 1) * elementBytes;
}

Bytes Probe::of(const Bytes& array) const {
  Bytes taken(pieces * pieceBytes);
  for (uint64_t piece = 0; piece < pieces; ++piece) {
    std::memcpy(&taken[piece * pieceBytes], &array[piece * stride], pieceBytes);
  }
  return taken;
}

void HostArrays::noteCopied(uint64_t pointer) {
  if (copied_.size() < kMostCopiedPointers) copied_.insert(pointer);
}

bool HostArrays::wasCopied(uint64_t address, uint64_t bytes) const {
  const auto pointer = copied_.lower_bound(address);
  return (pointer != copied_.end() && *pointer < address + bytes) || memory_.overlapsHostMemory(address, bytes);
}

std::set<uint64_t> HostArrays::ofSize(uint64_t bytes, const stand_in::Call& call) {
  // The heap reuses addresses, so the program itself remembers which of its blocks were copied.
  const stand_in::BlockList blocks = child_.uncopiedBlocksOf(bytes);
  std::set<uint64_t> found(blocks.begin(), blocks.end());
  found.erase(0);

  size_t reads = 0;
  for (const HostVariables::InScope& variable : variables_.inScope(call)) {
    if (variable.form == VariableForm::Array && variable.bytes == bytes && !wasCopied(variable.address, bytes)) {
      found.insert(variable.address);
    }
    if (variable.form != VariableForm::Vector || ++reads > kMostReadVariables) continue;

    // A vector that has grown has a larger block than its elements fill. It begins with their first and their end.
    std::array<uint64_t, 2> ends{};
    child_.read(ends.data(), variable.address, sizeof(ends));
    if (ends[1] - ends[0] != bytes || found.contains(ends[0])) continue;
    const stand_in::HeapBlock block = child_.heapBlockAt(ends[0], Child::BlockUse::Look);
    if (block.address == ends[0] && block.bytes >= bytes && !block.copied) found.insert(ends[0]);
  }

  for (uint32_t index = memory_.count() - std::min(memory_.count(), kMostSearchedAllocations); index < memory_.count();
       ++index) {
    const Allocation& allocation = memory_[index];
    const bool isUnused = allocation.onHost() && !allocation.array.freed && allocation.lastReached == 0;
    if (isUnused && allocation.array.bytes == bytes) found.insert(allocation.pointer());
  }
  return found;
}

std::string HostArrays::nameOf(uint64_t address, const stand_in::Call& call) {
  if (const Allocation* allocation = memory_.at(address)) return allocation->hostName;

  const std::vector<HostVariables::InScope> variables = variables_.inScope(call);
  for (const HostVariables::InScope& variable : variables) {
    if (variable.address == address) return variable.name;
  }

  size_t reads = 0;
  for (const HostVariables::InScope& variable : variables) {
    if (variable.bytes < sizeof(address) || variable.bytes > kLargestReadVariable) continue;
    if (memory_.overlapsHostMemory(variable.address, variable.bytes) || ++reads > kMostReadVariables) continue;

    std::vector<uint64_t> words(variable.bytes / sizeof(address));
    child_.read(words.data(), variable.address, words.size() * sizeof(address));
    const auto word = std::ranges::find(words, address);
    if (word == words.end()) continue;
    const auto pointer = variables_.pointerAt(variable.address + (word - words.begin()) * sizeof(address), call);
    if (pointer) return pointer->name;
  }
  return "";
}

void HostArrays::prepareToRead(uint64_t address) {
  if (Allocation* allocation = memory_.at(address)) hostMemory_.prepareTransfer(*allocation);
}

Bytes HostArrays::read(uint64_t address, uint64_t bytes) {
  prepareToRead(address);
  Bytes contents(bytes);
  child_.read(contents.data(), address, bytes);
  return contents;
}

Bytes HostArrays::read(uint64_t address, const Probe& probe, uint64_t widening) {
  prepareToRead(address);
  return child_.readPieces(address, probe.pieceBytes * widening, probe.pieces, probe.stride * widening);
}

bool soundsLikeReference(std::string_view name) {
  // Split it into words, at underscores, digits and capitals.
  std::vector<std::string> words(1);
  for (size_t at = 0; at < name.size(); ++at) {
    const auto letter = static_cast<uint8_t>(name[at]);
    const bool startsWord =
        std::isupper(letter) != 0 && at > 0 && std::islower(static_cast<uint8_t>(name[at - 1])) != 0;
    if (startsWord || std::isalpha(letter) == 0) words.emplace_back();
    if (std::isalpha(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
  }

  const auto has = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words, [&](const std::string& word) { return source::isOneOf(word, wanted); });
  };
  return has({"ref", "reference", "expect", "expected", "want", "wanted", "gold", "golden", "cpu", "serial", "seq",
              "sequential", "truth", "correct", "check", "verify", "answer", "exact"}) &&
         !has({"copy", "old", "prev", "previous", "backup", "in", "input"});
}

}  // namespace warpwalk::runtime
