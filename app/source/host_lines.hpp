#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::source {

/// A comment that begins so holds host code that was set aside. It is not compiled, but it says how to launch.
inline constexpr std::string_view kHostLinePrefix = "// host: ";

/// A `<<<>>>` among the host lines, in formulas of the kernel's own parameters.
struct HostLaunch {
  std::string kernel;  ///< With its template arguments.
  std::vector<std::string> grid;
  std::vector<std::string> block;
  std::string shared;
  std::map<std::string, std::string> parameters;  ///< Those to which the host lines give a value.
  std::set<std::string> unknown;                  ///< Names in the formulas that nothing defines.
};

/// The first launch of `kernel`, or with none named, of any kernel that the source defines.
std::optional<HostLaunch> hostLaunchIn(std::string_view source, std::string_view kernel);

/// What the host lines assign to a name; empty if nothing.
std::string hostValueOf(std::string_view source, std::string_view name);

}  // namespace warpwalk::source
