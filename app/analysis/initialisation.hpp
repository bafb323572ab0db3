#pragma once

#include <map>

#include "analysis/observer.hpp"
#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// Follows which bytes have been given a value, and reports reads of the others.
class Initialisation final : public Observer {
 public:
  /// Keeps the `defined` flags of `memory` up to date.
  Initialisation(const Launch& launch, const MemoryMap& map, MemoryImage& memory)
      : Observer(launch, map), memory_(memory) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  struct Block {
    Bytes defined;
    uint32_t exited = 0;
  };

  void noteUnsetRead(const Event& event, uint32_t lane, uint64_t address);

  MemoryImage& memory_;
  std::unordered_map<uint32_t, Block> blocks_;
  std::map<uint64_t, Witnesses> unsetReads_;  ///< By range.
};

}  // namespace warpwalk::analysis
