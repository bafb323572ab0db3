#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace warpwalk::ui {

/// How far a learner has come in one lesson.
struct Progress {
  bool opened = false;
  bool toured = false;
  bool answered = false;
  bool answeredRightly = false;  ///< The prediction was right, or the answer to an exercise passed all its cases.
};

/// Returns the saved progress, by the lesson's id.
std::map<std::string, Progress> savedProgress();
/// Saves the flags that are set in `progress`. A flag that is already saved is never cleared.
void addProgress(const std::string& lesson, Progress progress);

/// Where the learner's work on an exercise is kept.
std::filesystem::path answerFile(const std::string& exercise);

/// What a learner carries to another computer, in a file that docs/formats.md describes.
struct CarriedProgress {
  std::map<std::string, Progress> lessons;
  std::map<std::string, std::string> answers;  ///< The source of each answer, by the exercise's id.
};

inline constexpr const char* kProgressExtension = ".progress";

/// Returns the text of such a file, with all that is saved here.
std::string progressFileText();
/// Throws an Error if the file cannot be read, or is not such a file.
CarriedProgress readProgressFile(const std::filesystem::path& path);
/// Returns the exercises that have an answer here, and another one in `carried`.
std::vector<std::string> otherAnswersThan(const CarriedProgress& carried);
/// Adds the progress to what is saved here. Throws an Error if an answer cannot be written.
void takeProgress(const CarriedProgress& carried, bool replacesAnswers);

}  // namespace warpwalk::ui
