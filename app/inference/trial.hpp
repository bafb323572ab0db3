#pragma once

#include <chrono>

#include "inference/data_kinds.hpp"
#include "setup/setup.hpp"

namespace warpwalk::inference {

/// What one launch did with one array, in elements.
struct Reach {
  uint64_t first = 0;   ///< The lowest element that it touched.
  uint64_t length = 0;  ///< One past the highest.
  uint64_t touchedCount = 0;
  uint64_t writtenCount = 0;  ///< How many different elements it stored to, or changed atomically.
  bool read = false;
  bool readsFirst = false;  ///< It read from the array before it changed any of it.
  bool stored = false;
  bool underruns = false;   ///< It made an access before the array's start.
  bool overwrites = false;  ///< Two threads stored to one element.
  std::string atomic;       ///< Its latest atomic operation on the array, such as "min". It is empty if there was none.

  [[nodiscard]] bool changed() const { return stored || !atomic.empty(); }
};

/// A launch to try.
struct Proposal {
  Dim3 block;
  std::array<std::string, 3> grid;  ///< A formula for each axis.
  lesson::Names values;             ///< The integer parameters.
};

/// What a proposal did on the interpreter.
struct Trial {
  enum class End : uint8_t {
    Whole,
    Sampled,   ///< The launch is large, so only its first and last blocks ran.
    CutShort,  ///< It took too long.
    Failed,    ///< It could not be launched, or an assertion failed, or threads waited for ever.
  };

  End end = End::Failed;
  lesson::Names names;                   ///< The parameters, blockDim and gridDim that it ran with.
  std::map<std::string, Reach> buffers;  ///< By name.
  std::vector<Reach> shared;             ///< For each of the program's shared arrays, over all blocks.
  bool overrunsLocal = false;
  bool misaligns = false;
  double idleShare = 0;       ///< The share of a block's threads that made no access in any block.
  Dim3 storingGrid{0, 0, 0};  ///< The smallest grid that holds every block which changed a buffer.

  /// Whether it shows how far the launch reaches into its buffers.
  [[nodiscard]] bool showsReach() const { return end == End::Whole || end == End::Sampled; }
};

/// Runs proposals for one launch of a file, on stand-ins for its buffers. It counts its work and does not time it, so
/// that the same file always gets the same trials.
class Trials {
 public:
  /// The build must outlive this object.
  Trials(const lesson::LaunchFile& file, const setup::Build& build, uint32_t launch, const std::vector<DataKind>& kinds,
         const lesson::Names& given);

  /// Fills the stand-ins with these kinds of data from now on. There is one for each parameter.
  void useKinds(const std::vector<DataKind>& kinds, const lesson::Names& given);
  Trial run(const Proposal& proposal);
  /// The share of the budget that is used up. From 1 on, every trial is cut short at once.
  [[nodiscard]] double spentShare() const;

 private:
  lesson::LaunchFile file_;
  const setup::Build& build_;
  uint32_t launch_;
  uint64_t spent_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace warpwalk::inference
