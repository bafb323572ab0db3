#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lesson/small_choice.hpp"
#include "trace/finding.hpp"

// What a request needs in order to run a small stand-in for a launch, without running that launch again. Playlists
// store these types, so the enumerations only grow at their ends.
namespace warpwalk::protocol {

/// What a launch shows of one of its pointer arguments, or of a variable of the module.
struct RealBuffer {
  /// The kind of data that it held before the launch.
  enum class Data : uint8_t {
    Other,    ///< Nothing stands out, or the launch's memory was not kept.
    Unset,    ///< Nothing had been written.
    Uniform,  ///< Every cell holds `values[0]`.
    Ramp,     ///< Each cell holds its index.
    Sorted,
    Range,   ///< Whole numbers from `lowest` to `highest` will do.
    Sample,  ///< `values` has some of its elements, or all of a short buffer.
  };

  std::string name;
  std::string sameAs;   ///< An earlier parameter with the same pointer, if there is one.
  uint64_t length = 0;  ///< In elements, or 0 if it is not known.
  uint64_t start = 0;   ///< The element that the pointer points to.
  bool changed = false;
  bool filled = false;  ///< It was unset, and the launch wrote all of it.
  Data data = Data::Other;
  int64_t lowest = 0;
  int64_t highest = 0;
  std::vector<std::string> values;

  bool operator==(const RealBuffer&) const = default;
};

struct RealFinding {
  FindingKind kind = FindingKind::OutOfBounds;
  Severity severity = Severity::Error;
  std::vector<uint32_t> lines;

  bool operator==(const RealFinding&) const = default;
};

/// What a launch that has run tells about how its kernel is meant to be used.
struct RealLaunch {
  std::string text;    ///< As launchText gives it.
  std::string kernel;  ///< With its template arguments.
  std::string file;    ///< The name of the file that defines the kernel.
  Dim3 grid;
  Dim3 block;
  uint32_t sharedBytes = 0;
  std::vector<uint64_t> sharedSides;             ///< The sides of the static shared arrays.
  std::map<std::string, std::string> scalars;    ///< The arguments that are not pointers.
  std::map<std::string, std::string> constants;  ///< The values that it was given in place of the source's.
  std::vector<RealBuffer> buffers;
  std::vector<RealFinding> findings;

  bool operator==(const RealLaunch&) const = default;
};

/// What the user has changed of one launch. The sizes are numbers or formulas, as --grid, --block and --shared take
/// them.
struct LaunchChoice {
  std::optional<std::string> kernel;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::optional<std::string> shared;

  bool operator==(const LaunchChoice&) const = default;
};

/// The part of a request that asks for a small stand-in. The request's own launch and values are then changes to the
/// stand-in, and those of the real run wait here.
struct SmallLaunch {
  RealLaunch real;
  /// Without one, the engine searches for it. The window then keeps it, so that neither a slider nor an edit leads to
  /// another.
  std::optional<lesson::SmallChoice> choice;

  // The way back.
  bool isOfProgram = false;
  uint32_t launch = 0;
  uint32_t repeat = 0;
  std::vector<LaunchChoice> launches;
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> shapes;
  std::map<std::string, std::string> expected;

  bool operator==(const SmallLaunch&) const = default;
};

}  // namespace warpwalk::protocol
