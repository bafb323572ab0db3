#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lesson/views.hpp"
#include "trace/cost.hpp"
#include "trace/schedule.hpp"

// What makes a launch file a lesson.
namespace warpwalk::lesson {

/// The name by which a setup or an option asks for a lesson as it is without any variant.
inline constexpr std::string_view kDefaultVariant = "default";

/// A variant as its file has it, with these changes. What is absent stays unchanged.
struct Setup {
  std::optional<std::string> variant;
  std::optional<std::string> kernel;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::map<std::string, std::string> settings;
  std::optional<Schedule> schedule;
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
  ViewKind view = ViewKind::Threads;
  Colouring colour = Colouring::Block;
  std::optional<std::string> variable;
  std::optional<std::string> thread;
  std::optional<std::string> element;
  bool zoom = false;  ///< In on the thread or the element.
  uint32_t launch = 0;
  uint32_t finding = 0;  ///< From 1.
  std::optional<Gutter> gutter;
  std::optional<std::string> card;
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

  [[nodiscard]] bool asksForThread() const { return kind == Kind::ReaderOf || kind == Kind::WriterOf; }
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
