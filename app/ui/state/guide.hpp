#pragma once

#include "ui/state/lesson_answers.hpp"
#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// Takes the learner through a lesson's tour and its prediction.
class Guide {
 public:
  enum class Phase : uint8_t {
    Free,      ///< The learner explores without guidance.
    Touring,   ///< A stop of the tour is shown.
    Asking,    ///< The prediction waits for an answer.
    Answered,  ///< The verdict and the right answer are shown.
  };

  explicit Guide(Session& session) : session_(session) {}

  /// Shows the stop or prepares the question once its run is back. Call once a frame, after Session::update.
  void update();
  /// Goes to a stop of the tour, counted from 0. Past the last stop comes the prediction, or the end if there is none.
  void goToStop(size_t stop);
  /// Asks the lesson's prediction. The lesson must have one.
  void ask();
  /// Takes a click on the picture as the answer. A click on a thread is ignored if the question is about a cell, and
  /// the other way round.
  void answer(const Selection& clicked);
  /// Takes one of the prediction's choices as the answer.
  void choose(const std::string& choice);
  /// Saves in the learner's progress that an exercise was marked. The same outcome twice in a row is saved once.
  void noteMarks(bool passed);
  /// Shows the answer to the prediction without judging anybody or saving any progress.
  void reveal();
  /// Goes back to the latest stop or question, even from another lesson.
  void returnToStop();
  /// Ends the guidance, and shows the lesson as it opens.
  void finish();
  /// Ends the guidance, and leaves the picture as it is.
  void dismiss() { phase_ = Phase::Free; }

  /// The phase is Free as soon as something else is opened, or the lesson's file has lost the stop or the question.
  [[nodiscard]] Phase phase() const;
  /// Whether the question waits for an answer. Meanwhile, whatever would give the answer away must be hidden.
  [[nodiscard]] bool asking() const { return phase() == Phase::Asking; }
  [[nodiscard]] size_t stop() const { return stop_; }
  /// Whether the learner has changed the run that the stop or the answer speaks of.
  [[nodiscard]] bool strayed() const { return session_.target.request != request_; }
  [[nodiscard]] bool wasRight() const { return right_; }
  /// The sentence that tells the learner how the answer was, such as "Not 3, but 4."
  [[nodiscard]] const std::string& verdict() const { return verdict_; }
  /// Why the lesson's stop or question does not fit its run, with its place in the lesson's file. Empty if it fits.
  [[nodiscard]] const std::string& mistake() const { return mistake_; }

 private:
  /// A stop or a question that can be returned to.
  struct Bookmark {
    std::string target;
    Phase phase = Phase::Free;
    size_t stop = 0;
  };

  struct NotedMarks {
    uint64_t opening = 0;  ///< As Target::openings counts them.
    bool passed = false;
    bool operator==(const NotedMarks&) const = default;
  };

  /// Runs the setup, and changes the phase once unsaved edits have been dealt with.
  void enter(Phase phase, size_t stop, lesson::Setup setup);
  /// Works out the right answers from the run. Throws an Error if the question does not fit it.
  void prepareQuestion();
  /// Takes the walk to the current stop. Throws an Error if the stop does not fit the run.
  void showStop();
  /// Shows the answer to a prediction that is answered by a click.
  void showAnswer(const Answer& shown);
  /// Shows the answer to a prediction with choices.
  void showOutcome();
  [[nodiscard]] std::string nameOf(const Selection& selection) const;

  Session& session_;

  // Where the learner is.
  Phase phase_ = Phase::Free;
  size_t stop_ = 0;
  uint64_t opening_ = 0;       ///< The value of Target::openings for which the phase holds.
  protocol::Request request_;  ///< The run that the stop or the question is about.
  bool arrived_ = true;        ///< False until that run is back.
  std::optional<Bookmark> latestStop_;
  std::string mistake_;

  // The prediction.
  std::vector<Answer> answers_;  ///< The right answers, if it is answered by a click.
  std::string rightChoice_;      ///< The right answer, if it has choices.
  bool right_ = false;
  std::string verdict_;

  std::optional<NotedMarks> notedMarks_;
};

}  // namespace warpwalk::ui
