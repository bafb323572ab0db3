#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace warpwalk {

/// Says that a value which the user gave does not fit the code. Python has an exception for each kind of fault.
class ArgumentError : public ErrorIn {
 public:
  enum class Fault : uint8_t { Name, Type, Shape };

  /// `name` is that of the parameter or the buffer.
  ArgumentError(Fault kind, std::string_view name, const std::string& message) : ErrorIn(name, message), fault(kind) {}

  Fault fault;
};

template <class... Args>
[[noreturn]] void failArgument(ArgumentError::Fault fault, std::string_view name, fmt::format_string<Args...> format,
                               Args&&... args) {
  throw ArgumentError(fault, name, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace warpwalk
