#pragma once

#include <map>

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Puts together what the kernel's printf calls wrote.
class PrintOutput final : public Observer {
 public:
  /// `%s` reads its text from `memory`.
  PrintOutput(const Launch& launch, const MemoryMap& map, const MemoryImage& memory)
      : Observer(launch, map), memory_(memory) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  void print(std::string_view format, const std::vector<uint64_t>& arguments);
  [[nodiscard]] std::string stringAt(uint64_t address) const;

  const MemoryImage& memory_;
  std::map<ThreadId, std::vector<uint64_t>> arguments_;
  std::string text_;
};

}  // namespace warpwalk::analysis
