#pragma once

#include <map>

#include "runtime/allocations.hpp"
#include "trace/recording.hpp"

namespace warpwalk::runtime {

/// The buffers that a launch can reach, if it is kept.
struct Snapshots {
  using ByIndex = std::map<uint32_t, std::shared_ptr<Contents>>;

  std::map<uint32_t, Array> buffers;
  ByIndex before;
  ByIndex after;
};

/// A launch as the list words it. There a buffer keeps one name, whichever parameter it is given for.
struct Listing {
  std::string text;  ///< {0}, {1} and so on stand for the subjects.
  std::vector<uint32_t> subjects;
};
Listing listingOf(const LaunchRecord& record, const MemoryMap& map);

/// What the program has done so far. A call that comes again from the same place is folded into its first.
class Journal {
 public:
  /// Tells a call's repeats from other calls: its backtrace, and whatever else must be the same.
  using Key = std::pair<Frames, std::string>;

  explicit Journal(Allocations& memory) : memory_(memory) {}

  /// In its text, {0} and {1} stand for the `subjects`, whose names a later launch may give.
  void addCall(const Frames& frames, HostCall call, std::vector<uint32_t> subjects = {});
  [[nodiscard]] bool isNew(const Frames& frames, const Finding& finding) const;
  /// One that is not new only raises the count of the first.
  void addFinding(const Frames& frames, Finding finding);

  /// The entry that a launch would be a repeat of; kNone if there is none.
  [[nodiscard]] uint32_t entryOf(const Key& key) const;
  [[nodiscard]] uint32_t launchCount() const { return size32(launches_); }
  [[nodiscard]] const LaunchRecord& launch(uint32_t entry) const { return launches_[entry].record; }
  uint32_t addLaunch(const Key& key, Listing listing, LaunchRecord record, Snapshots snapshots);
  void addRepeat(uint32_t entry) { ++launches_[entry].record.hosted->repeats; }
  /// Makes the entry show its latest repeat.
  void replaceLaunch(uint32_t entry, LaunchRecord record, Snapshots snapshots);
  void forgetSteps(uint32_t entry);

  /// Fills in the launches, the findings and the list of calls.
  void finish(Recording& recording);

 private:
  struct ListedCall {
    HostCall call;
    std::vector<uint32_t> subjects;
    bool varies = false;  ///< Its repeats had other subjects.
  };
  struct ListedLaunch {
    LaunchRecord record;
    Snapshots snapshots;
  };

  [[nodiscard]] std::vector<std::string> bufferNames() const;

  Allocations& memory_;
  std::vector<ListedCall> calls_;
  uint64_t unlistedCalls_ = 0;
  std::vector<ListedLaunch> launches_;
  std::vector<Finding> findings_;
  std::map<Key, uint32_t> callIndex_, launchIndex_, findingIndex_;
};

/// Leaves a launch only what a list needs of it. `program` is the one that it ran.
void stripLaunch(LaunchRecord& record, const Program& program);

}  // namespace warpwalk::runtime
