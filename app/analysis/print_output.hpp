#pragma once

#include <map>
#include <set>

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Puts together what the kernel's printf calls wrote.
class PrintOutput final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool onlyCounts() const override { return true; }

 private:
  struct Call {
    std::vector<uint64_t> arguments;
    std::map<size_t, std::string> strings;  ///< By argument.
  };

  void print(std::string_view format, const Call& call);

  std::map<ThreadId, Call> calls_;
  std::set<uint32_t> printingSites_;
  std::string text_;
};

}  // namespace warpwalk::analysis
