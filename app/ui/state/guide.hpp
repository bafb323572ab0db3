#pragma once

#include "ui/state/marking.hpp"
#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// Takes the learner through a lesson's tour and its prediction.
class Guide {
 public:
  enum class Phase : uint8_t { Free, Touring, Asking, Answered };

  explicit Guide(Session& session) : session_(session) {}

  /// Call once a frame, after the session's.
  void update();
  /// From 0. Past the last comes the prediction.
  void goToStop(size_t stop);
  void ask();
  /// Takes a click while it asks. One of the wrong kind is no answer.
  void answer(const Selection& clicked);
  /// Takes one of the prediction's choices.
  void choose(const std::string& choice);
  /// Saves that an exercise was marked, once for each outcome.
  void noteMarks(bool passed);
  /// Shows the answer to the prediction, with no verdict on anybody.
  void reveal();
  /// To the latest stop or question, even from another lesson.
  void returnToStop();
  /// Back to the lesson as it opens.
  void finish();
  /// Leaves the picture as it is.
  void dismiss() { phase_ = Phase::Free; }

  /// Free as soon as something else is opened, or the lesson's file has lost the stop or the question.
  [[nodiscard]] Phase phase() const;
  /// While it does, whatever would give the answer away must be hidden.
  [[nodiscard]] bool asking() const { return phase() == Phase::Asking; }
  [[nodiscard]] size_t stop() const { return stop_; }
  /// Whether the learner has changed the run that the stop or the answer speaks of.
  [[nodiscard]] bool strayed() const { return session_.target.request != request_; }
  [[nodiscard]] bool wasRight() const { return right_; }
  [[nodiscard]] const std::string& verdict() const { return verdict_; }
  /// Why the lesson's stop or question does not fit its run, with its line.
  [[nodiscard]] const std::string& mistake() const { return mistake_; }

 private:
  void enter(Phase phase, size_t stop, lesson::Setup setup);
  void arrive();
  void showAnswer(const Answer& shown);
  /// For a prediction with choices.
  void showOutcome();
  [[nodiscard]] std::string nameOf(const Selection& selection) const;

  Session& session_;
  uint64_t opening_ = 0;
  Phase phase_ = Phase::Free;
  size_t stop_ = 0;
  protocol::Request request_;
  bool arrived_ = true;
  std::vector<Answer> answers_;
  std::string rightChoice_;
  std::optional<std::tuple<std::string, Phase, size_t>> latestStop_;  ///< With its lesson.
  std::optional<std::pair<uint64_t, bool>> notedMarks_;               ///< The opening, and whether it passed.
  bool right_ = false;
  std::string verdict_;
  std::string mistake_;
};

}  // namespace warpwalk::ui
