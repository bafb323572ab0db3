#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace warpwalk {

/// Says why something could not run, in words meant for the user. The command line then exits with status 2.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An Error that is caused by one name or formula. If that came from a launch file, the caller can search the file for
/// it and add the line to the message.
class ErrorIn : public Error {
 public:
  ErrorIn(std::string_view text, const std::string& message) : Error(message), culprit_(std::string(text)) {}

  /// The name or formula that caused the error.
  [[nodiscard]] std::string culprit() const { return culprit_.what(); }

 private:
  std::runtime_error culprit_;  ///< A string that can be copied without throwing.
};

/// An Error about one line of the user's code. Its message is "sum.cu:7: " and then the reason.
class ErrorAtLine : public Error {
 public:
  /// `line` is 0 for code that has none, such as a library's kernel.
  ErrorAtLine(std::string_view file, uint32_t line, const std::string& reason)
      : Error(fmt::format("{}:{}: {}", file, line, reason)), line_(line), reason_(reason) {}

  [[nodiscard]] uint32_t line() const { return line_; }
  /// The message without the file and line that it begins with.
  [[nodiscard]] std::string reason() const { return reason_.what(); }

 private:
  uint32_t line_;
  std::runtime_error reason_;  ///< A string that can be copied without throwing.
};

/// Returns the message to show the user for any exception.
inline std::string messageOf(const std::exception& error) {
  const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return outOfMemory ? "this computer has too little memory for that: use a smaller problem" : error.what();
}

/// Throws an ErrorIn with a formatted message.
template <class... Args>
[[noreturn]] void failIn(std::string_view culprit, fmt::format_string<Args...> format, Args&&... args) {
  throw ErrorIn(culprit, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws an Error with a formatted message.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace warpwalk
