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

bool Committer::commit(EventLog& log) {
  savedRuns_.clear();
  savedBytes_.clear();
  for (const Event& event : log.events) {
    if (!program_.sites[event.site].isAccess() || commitEvent(log, event)) continue;
    undo();
    return false;
  }
  return true;
}

bool Committer::commitEvent(EventLog& log, const Event& event) {
  const SiteKind kind = program_.sites[event.site].kind;
  const uint32_t bytes = program_.sites[event.site].bytes;
  bool isAsLogged = true;
  log.forEachRun(event, bytes, [&](const AccessRun& run) {
    uint8_t* const cells = &memory_[arrayIndexOf(run.address())].bytes[offsetOf(run.address())];
    if (kind != SiteKind::Load) {
      savedRuns_.push_back({cells, run.bytes});
      savedBytes_.insert(savedBytes_.end(), cells, cells + run.bytes);
    }

    uint64_t* const firstWords = &log.words[run.words - log.words.data()];
    const auto forEachLane = [firstWords, cells, count = run.count, stride = run.stride,
                              columns = event.columns](auto visit) {
      for (size_t i = 0; i < count; ++i) visit(cells + i * stride, firstWords + i * columns);
    };
    if (kind == SiteKind::Store) {
      forEachLane([bytes](uint8_t* cell, const uint64_t* words) { copyBytes(cell, &words[kValueColumn], bytes); });
    } else if (kind == SiteKind::Atomic) {
      forEachLane(
          [&](uint8_t* cell, uint64_t* words) { isAsLogged &= commitAtomic(*atomics_[event.site], cell, words); });
    } else if (bytes == sizeof(uint32_t)) {
      uint64_t differences = 0;
      forEachLane([&](const uint8_t* cell, const uint64_t* words) {
        differences |= loadBits(cell, sizeof(uint32_t)) ^ words[kValueColumn];
      });
      isAsLogged &= differences == 0;
    } else {
      forEachLane([&](const uint8_t* cell, const uint64_t* words) {
        isAsLogged &= std::memcmp(cell, &words[kValueColumn], bytes) == 0;
      });
    }
  });
  return isAsLogged;
}

bool Committer::commitAtomic(const Operation& atomic, uint8_t* cell, uint64_t* words) {
  const uint64_t old = loadBits(cell, atomic.type.bytes);
  if (!atomic.polls) {
    const uint64_t operand = words[kAtomicOperandColumn];
    words[kValueColumn] = old;
    words[kAtomicResultColumn] = applyAtomicOperation(atomic, old, operand, operand, Space::Global);
  }
  copyBytes(cell, &words[kAtomicResultColumn], atomic.type.bytes);
  return words[kValueColumn] == old;
}

void Committer::undo() {
  size_t end = savedBytes_.size();
  for (const auto& [cells, bytes] : savedRuns_ | std::views::reverse) {
    end -= bytes;
    std::memcpy(cells, &savedBytes_[end], bytes);
  }
}

}  // namespace warpwalk::cpu
