#pragma once

#include <map>

#include "runtime/allocations.hpp"
#include "trace/recording.hpp"

namespace warpwalk::runtime {

/// The buffers that a kept launch can reach, with their contents before and after it. All are keyed by buffer index.
struct Snapshots {
  using ByIndex = std::map<uint32_t, std::shared_ptr<Contents>>;

  std::map<uint32_t, Array> buffers;
  ByIndex before;
  ByIndex after;
};

/// The text of a launch in the list of calls. There a buffer keeps one name, whichever parameter it is passed as.
struct Listing {
  std::string text;                ///< {0}, {1} and so on stand for the subjects.
  std::vector<uint32_t> subjects;  ///< The indices of the buffers that the text names.
};

Listing listingOf(const LaunchRecord& record, const MemoryMap& map);

/// The calls, launches and findings of a program so far. When one is repeated from the same place, as in a loop, it
/// only raises the count of the first. An "entry" is the index of a launch together with its repeats.
class Journal {
 public:
  /// Two calls, launches or findings with the same key are repeats of each other.
  struct Key {
    Frames frames;
    std::string details;  ///< Whatever must be the same besides the backtrace.

    auto operator<=>(const Key&) const = default;
  };

  explicit Journal(Allocations& memory) : memory_(memory) {}

  /// Lists a call. `subjects` are buffer indices, with kNone for plain host memory. {0} and {1} in the call's text
  /// stand for their names, which are filled in at the end, since a later launch may still give a buffer its name.
  void addCall(const Frames& frames, HostCall call, std::vector<uint32_t> subjects = {});
  /// Whether no finding with the same cause has come from this backtrace yet.
  [[nodiscard]] bool isNew(const Frames& frames, const Finding& finding) const;
  /// Adds a finding if it is new, and otherwise raises the count of the earlier one.
  void addFinding(const Frames& frames, Finding finding);
  /// Adds a finding, unless one of its kind has the same `cause`. That one then gets its lines and remarks.
  void addToCause(const std::string& cause, Finding finding);

  /// Returns the entry that a launch with this key would repeat, or kNone if there is none.
  [[nodiscard]] uint32_t entryOf(const Key& key) const;
  /// The number of entries, which is also the index that the next one will get.
  [[nodiscard]] uint32_t launchCount() const { return size32(launches_); }
  [[nodiscard]] const LaunchRecord& launch(uint32_t entry) const { return launches_[entry].record; }
  /// Adds an entry, and returns it. Later launches with the same key repeat this entry.
  uint32_t addLaunch(const Key& key, Listing listing, LaunchRecord record, Snapshots snapshots);
  void addRepeat(uint32_t entry) { ++launches_[entry].record.hosted->repeats; }
  /// Makes the entry show its latest repeat, which `addRepeat` must have counted already.
  void replaceLaunch(uint32_t entry, LaunchRecord record, Snapshots snapshots);
  /// Drops the entry's events, code and snapshots. It stays in the list, but cannot be replayed.
  void forgetSteps(uint32_t entry);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  [[nodiscard]] const Snapshots& snapshotsOf(uint32_t entry) const { return launches_[entry].snapshots; }

  /// Moves the calls, the launches and the findings into the recording.
  void finish(Recording& recording);

 private:
  struct ListedCall {
    HostCall call;
    std::vector<uint32_t> subjects;
    bool varies = false;  ///< Whether any of its repeats had other subjects.
  };
  struct ListedLaunch {
    LaunchRecord record;
    Snapshots snapshots;
  };

  /// The name of each buffer in the list of calls, by index.
  [[nodiscard]] std::vector<std::string> bufferNames() const;
  void moveCallsInto(ProgramRun& run);
  void moveLaunchesInto(Recording& recording);

  Allocations& memory_;
  std::vector<ListedCall> calls_;
  uint64_t unlistedCalls_ = 0;  ///< The calls that came after the list was full.
  std::vector<ListedLaunch> launches_;
  std::vector<Finding> findings_;
  std::map<Key, uint32_t> callIndex_;
  std::map<Key, uint32_t> launchIndex_;
  std::map<Key, uint32_t> findingIndex_;
};

/// Strips a launch of all that only a replay needs: its code and events. `program` is the one that it ran.
void stripLaunch(LaunchRecord& record, const Program& program);

}  // namespace warpwalk::runtime
