#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lesson/views.hpp"
#include "trace/cost.hpp"
#include "trace/device/schedule.hpp"

// The parts of a launch file that make it a lesson. docs/lessons.md describes their keys.
namespace warpwalk::lesson {

/// The name by which a setup or an option asks for a lesson as it is without any variant.
inline constexpr std::string_view kDefaultVariant = "default";

/// Says what to run: one of the file's variants, with these changes. What is absent stays as the file has it.
struct Setup {
  std::optional<std::string> variant;
  std::optional<std::string> kernel;
  std::optional<std::string> grid;
  std::optional<std::string> block;
  std::map<std::string, std::string> settings;  ///< A value or formula for each parameter or buffer that changes.
  std::optional<Schedule> schedule;
};

/// A "try this" button. If its setup has no variant, it keeps the one that is open.
struct Suggestion {
  std::string label;
  Setup setup;
};

/// One stop of a guided tour: a text, and the run, the step and the picture that it is about.
struct TourStop {
  std::string place;  ///< Where the stop is in its file, as "lesson.toml:12", for messages.
  std::string text;
  Setup setup;
  /// Picks steps by some of the text of their source line. "end" is the last step, and an empty text is the first. On a
  /// program's timeline, it picks calls instead.
  std::string at;
  std::string action;  ///< Narrows those steps to "read", "write" or "test". An empty text allows any.
  uint32_t visit = 1;  ///< Which of the matching steps to show, from 1, or kNone for the last.
  ViewKind view = ViewKind::Threads;
  std::optional<Distance> distance;
  Colouring colour = Colouring::Block;
  std::optional<std::string> variable;  ///< A variable for the threads' tiles to show.
  std::optional<std::string> thread;    ///< A thread to select.
  std::optional<std::string> element;   ///< An element to select.
  bool zoom = false;                    ///< Whether to zoom in on the thread or the element.
  uint32_t launch = 0;                  ///< Which launch to show, from 0.
  uint32_t finding = 0;                 ///< Which finding to show, from 1, or 0 for none.
  std::optional<Gutter> gutter;
  std::optional<std::string> card;  ///< The GPU whose occupancy to show.
};

/// A question that the learner answers before seeing the run. The recording has the answer.
struct Prediction {
  enum class Kind : uint8_t {
    ReaderOf,  ///< Which thread reads the element `subject`?
    WriterOf,  ///< Which thread writes the element `subject`?
    ReadBy,    ///< Which element of `array` does the thread `subject` read?
    InputOf,   ///< Which element flows into the element `subject`?
    NamedBy,   ///< Which element of `array` has the index that ends up in the element `subject`?
    ValueOf,   ///< Which of the `choices` is the final value of the element `subject`?
    CountOf,   ///< Which of the `choices` is the count whose key is `subject`?
    Printed,   ///< Which of the `choices` does a program print after the words `subject`?
  };

  std::string place;  ///< Where the question is in its file, as "lesson.toml:12", for messages.
  std::string question;
  std::string explanation;
  Setup setup;
  Kind kind = Kind::ReaderOf;
  std::string subject;
  std::string array;   ///< The array in which the answer lies.
  uint32_t visit = 1;  ///< For ReadBy, which of the thread's reads is meant, from 1, or kNone for the last.
  std::vector<std::string> choices;

  [[nodiscard]] bool asksForThread() const { return kind == Kind::ReaderOf || kind == Kind::WriterOf; }
  [[nodiscard]] bool isMultipleChoice() const {
    return kind == Kind::ValueOf || kind == Kind::CountOf || kind == Kind::Printed;
  }
};

/// A series of variants that do one job ever faster.
struct Ladder {
  struct Rung {
    std::string label;
    std::string variant;
    double milliseconds = 0;  ///< The time that was measured on `card`.
  };

  std::vector<Rung> rungs;
  std::string card;                               ///< The GPU on which the rungs were timed.
  std::map<std::string, std::string> timedSizes;  ///< The settings with which they were timed.
};

/// What marks a learner's answer to an exercise.
struct Exercise {
  /// An upper bound on one of the counts of an answer's cost.
  struct Budget {
    const NamedCount* count = nullptr;
    std::string formula;
  };

  std::vector<std::string> hints;
  std::vector<Setup> cases;  ///< An answer must pass them all.
  std::vector<Budget> budgets;
};

}  // namespace warpwalk::lesson
