#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/cost.hpp"

// What makes a launch file a lesson.
namespace warpwalk::lesson {

/// A variant as its file has it, with these changes. Empty means unchanged.
struct Setup {
  std::string variant;
  std::string kernel;
  std::string grid;
  std::string block;
  std::map<std::string, std::string> settings;
  std::string schedule;
};

/// A "try this" button. Without a variant, it keeps the one that is open.
struct Suggestion {
  std::string label;
  Setup setup;
};

struct TourStop {
  std::string place;  ///< "lesson.toml:12", for messages.
  std::string text;
  Setup setup;
  std::string at;      ///< Some of the text of a source line, "end", or nothing for the start.
  std::string action;  ///< "read", "write" or "test"; nothing for any.
  uint32_t visit = 1;  ///< Which of the steps that match; kNone for the last.
  std::string view;
  std::string colour;
  std::string variable;
  std::string thread;
  std::string element;
  bool zoom = false;  ///< In on the thread or the element.
  uint32_t launch = 0;
  uint32_t finding = 0;  ///< From 1.
  std::string gutter;
  std::string card;
};

struct Prediction {
  /// What is asked for, in the order of kQuestionKeys.
  enum class Kind : uint8_t { ReaderOf, WriterOf, ReadBy, InputOf, NamedBy, ValueOf, CountOf };

  std::string place;
  std::string question;
  std::string explanation;
  Setup setup;
  Kind kind = Kind::ReaderOf;
  std::string subject;               ///< An element, for ReadBy a thread, or for CountOf the key of a count.
  std::string array;                 ///< In which the answer lies.
  uint32_t visit = 1;                ///< For ReadBy: which of its reads.
  std::vector<std::string> choices;  ///< For the last two kinds.

  [[nodiscard]] bool asksForThread() const { return kind <= Kind::WriterOf; }
};

/// Variants that do one job ever faster.
struct Ladder {
  struct Rung {
    std::string label;
    std::string variant;
    double milliseconds = 0;  ///< As measured on `card`.
  };

  std::vector<Rung> rungs;
  std::string card;
  std::map<std::string, std::string> timedSizes;
};

struct Exercise {
  struct Budget {
    const NamedCount* count = nullptr;
    std::string formula;
  };

  std::vector<std::string> hints;
  std::vector<Setup> cases;  ///< An answer must pass them all.
  std::vector<Budget> budgets;
};

}  // namespace warpwalk::lesson
