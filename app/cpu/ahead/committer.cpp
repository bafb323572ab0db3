#include "cpu/ahead/committer.hpp"

#include <ranges>

#include "cpu/atomics.hpp"
#include "cpu/warp_state.hpp"

namespace warpwalk::cpu {

Committer::Committer(const Program& program, const Code& code, MemoryImage& memory)
    : program_(program), memory_(memory), atomics_(program.sites.size()) {
  for (const Operation& operation : code.operations) {
    if (operation.op == Op::Atomic) atomics_[operation.site] = &operation;
  }
}

bool Committer::commit(RangeLog& log) {
  savedRuns_.clear();
  savedBytes_.clear();
  for (const Event& event : log.events()) {
    if (!program_.sites[event.site].isAccess() || commitEvent(log, event)) continue;
    undo();
    return false;
  }
  return true;
}

bool Committer::commitEvent(RangeLog& log, const Event& event) {
  const SiteKind kind = program_.sites[event.site].kind;
  const uint32_t bytes = program_.sites[event.site].bytes;
  bool isAsLogged = true;
  log.forEachRun(event, bytes, [&](const AccessRun& run) {
    uint8_t* const cells = &memory_[arrayIndexOf(run.address())].bytes[offsetOf(run.address())];
    if (kind != SiteKind::Load) {
      savedRuns_.push_back({cells, run.bytes});
      savedBytes_.insert(savedBytes_.end(), cells, cells + run.bytes);
    }

    if (kind == SiteKind::Atomic) {
      uint64_t* const words = log.packed.words.data();
      for (uint32_t index = 0; index < run.count; ++index) {
        const ptrdiff_t position = reinterpret_cast<const uint64_t*>(run.valuesOf(index)) - words;
        isAsLogged &= commitAtomic(*atomics_[event.site], cells + size_t{index} * run.stride, words + position);
      }
    } else if (kind == SiteKind::Store) {
      // Of the lanes that store to one cell, the last wins.
      std::memcpy(cells, run.valuesOf(run.stride == 0 ? run.count - 1 : 0), run.bytes);
    } else {
      // The lanes that load one cell have all logged the same, so the first stands for them.
      isAsLogged &= std::memcmp(cells, run.values, run.bytes) == 0;
    }
  });
  return isAsLogged;
}

bool Committer::commitAtomic(const Operation& atomic, uint8_t* cell, uint64_t* values) {
  uint64_t& logged = values[0];
  uint64_t& result = values[kAtomicResultColumn - kValueColumn];
  const uint64_t old = loadBits(cell, atomic.type.bytes);
  if (!atomic.polls) {
    const uint64_t operand = values[kAtomicOperandColumn - kValueColumn];
    logged = old;
    result = applyAtomicOperation(atomic, old, operand, operand, Space::Global);
  }
  copyBytes(cell, &result, atomic.type.bytes);
  return logged == old;
}

void Committer::undo() {
  size_t end = savedBytes_.size();
  for (const auto& [cells, bytes] : savedRuns_ | std::views::reverse) {
    end -= bytes;
    std::memcpy(cells, &savedBytes_[end], bytes);
  }
}

}  // namespace warpwalk::cpu
