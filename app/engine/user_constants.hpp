#pragma once

#include "compile/unit.hpp"
#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"
#include "setup/constant_values.hpp"

// --set gives values to the source's macros and constants too. The compiler then gets a copy of the source with those
// values, and the recording gets the user's own text back.
namespace warpwalk::engine {

/// The constants of a run of kernels.
class KernelConstants {
 public:
  /// Moves the settings that are for constants from the request into the file, and lets the launches' formulas name
  /// constants. `file` has the user's other choices, and `text` is its source.
  KernelConstants(lesson::LaunchFile& file, protocol::Request& request, std::string text);

  [[nodiscard]] const std::string& textToCompile() const { return changedText_; }
  /// Lists the constants of the kernels that the recording launches, and restores its source.
  void noteIn(Recording& recording) const;

 private:
  SourceFile source_;
  std::vector<std::string> defines_;
  setup::GivenValues given_;
  std::string changedText_;
};

/// The constants of a whole program.
class ProgramConstants {
 public:
  /// Takes the settings that are for constants out of the request, and writes their values into the units.
  ProgramConstants(std::vector<compile::Unit>& units, protocol::Request& request);

  /// Lists the constants of the kernels that the program launched, and restores its sources.
  void noteIn(Recording& recording) const;

 private:
  std::vector<SourceFile> sources_;
  std::vector<std::string> defines_;
  setup::GivenValues given_;
};

}  // namespace warpwalk::engine
