#include "ui/state/guide.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "replay/captions.hpp"
#include "trace/dimensions.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {
namespace {

void saveLessonProgress(const Session& session, Progress progress) {
  if (lesson::isLesson(session.target.request.target)) addProgress(session.target.request.target, progress);
}

}  // namespace

Guide::Phase Guide::phase() const {
  const lesson::LaunchFile& file = session_.target.file();
  const bool stillInFile = phase_ == Phase::Touring ? stop_ < file.tour.size() : file.prediction.has_value();
  return stillInFile && opening_ == session_.target.openings() ? phase_ : Phase::Free;
}

void Guide::update() {
  phase_ = phase();
  if (asking() && strayed()) phase_ = Phase::Free;

  // The rest happens once, when the run that `enter` asked for is back.
  if (phase_ == Phase::Free || arrived_ || session_.runs.running() || session_.runs.awaitsRun()) return;
  arrived_ = true;
  if (session_.walk.replay() == nullptr || session_.runs.failure.happened() || strayed()) return;

  try {
    if (asking()) {
      prepareQuestion();
    } else {
      showStop();
    }
  } catch (const Error& error) {
    const lesson::LaunchFile& file = session_.target.file();
    const auto& placeInFile = phase_ == Phase::Touring ? file.tour[stop_].place : file.prediction->place;
    mistake_ = fmt::format("{}: {}", placeInFile, error.what());
  }
}

void Guide::enter(Phase phase, size_t stop, lesson::Setup setup) {
  if (!setup.variant) setup.variant = lesson::kDefaultVariant;
  session_.navigator.follow(setup, [=, this] {
    opening_ = session_.target.openings();
    phase_ = phase;
    stop_ = stop;
    if (phase != Phase::Free) latestStop_ = {session_.target.request.target, phase, stop};
    request_ = session_.target.request;
    arrived_ = false;
    answers_.clear();
    rightChoice_.clear();
    mistake_.clear();

    // A stop says for itself what to show. Anything else begins at the start of the first launch.
    if (phase == Phase::Touring || session_.walk.replay() == nullptr) return;
    session_.walk.showLaunch(0);
    const lesson::LaunchFile& file = session_.target.file();
    const ViewKind lessonsView = file.view.value_or(file.program ? ViewKind::Timeline : ViewKind::Threads);
    session_.walk.goTo({.view = phase == Phase::Free ? lessonsView : ViewKind::Threads});
  });
}

void Guide::goToStop(size_t stop) {
  const std::vector<lesson::TourStop>& tour = session_.target.file().tour;
  if (stop < tour.size()) return enter(Phase::Touring, stop, tour[stop].setup);

  saveLessonProgress(session_, {.toured = true});
  if (session_.target.file().prediction) return ask();
  finish();
}

void Guide::ask() { enter(Phase::Asking, 0, session_.target.file().prediction->setup); }
void Guide::finish() { enter(Phase::Free, 0, {}); }

void Guide::prepareQuestion() {
  Walk& walk = session_.walk;
  walk.showLaunch(0);
  walk.goTo({});

  const lesson::Prediction& prediction = *session_.target.file().prediction;
  if (prediction.choices.empty()) {
    answers_ = answersTo(prediction, *walk.replay());
  } else {
    rightChoice_ = rightChoiceOf(prediction, *walk.replay());
  }
}

void Guide::showStop() {
  Walk& walk = session_.walk;
  const lesson::TourStop& stop = session_.target.file().tour[stop_];
  if (stop.launch >= walk.recording()->launches.size()) fail("there is no launch {}", stop.launch);
  walk.showLaunch(stop.launch);
  if (stop.card) session_.explorer.options.card = cardNamed(*stop.card).name;
  if (stop.variable && std::ranges::count(replay::variableNames(*walk.replay()), *stop.variable) == 0) {
    fail("the kernel has no variable {}", *stop.variable);
  }

  walk.goTo({.view = stop.view,
             .colour = stop.colour,
             .thread = stop.thread,
             .element = stop.element,
             .variable = stop.variable,
             .finding = stop.finding,
             .gutter = stop.gutter,
             .distance = stop.zoom ? stop.distance.value_or(Distance::Launch) : stop.distance});

  // Selecting by name makes the picture bring the selection into view. A finding has chosen its own step.
  if (stop.zoom) walk.selectByName(stop.thread.value_or(stop.element.value_or("")));
  if (stop.view == ViewKind::Timeline && walk.hasTimeline()) {
    walk.pickItem(timelineItemOf(stop, *walk.recording()));
  } else if (stop.finding == 0) {
    walk.playback.playTo(stepOf(stop, *walk.replay()));
  }
}

std::string Guide::nameOf(const Selection& selection) const {
  const replay::Replay& replay = *session_.walk.replay();
  if (const ThreadId* thread = std::get_if<ThreadId>(&selection)) {
    const std::string name = "thread " + pointText(replay.launch().block, thread->thread);
    return replay.launch().blockCount() == 1 ? name
                                             : name + " of block " + pointText(replay.launch().grid, thread->block);
  }

  const CellId cell = std::get<CellId>(selection);
  const Array& array = *replay.map().arrayInRange(cell.array.range);
  return cell.cell < 0 ? "a place before " + array.name : cellName(array, cell.cell);
}

void Guide::noteMarks(bool passed) {
  const NotedMarks marks{session_.target.openings(), passed};
  if (notedMarks_ == marks) return;
  notedMarks_ = marks;

  // Somebody else's file, which a teacher may open, is not this learner's progress.
  if (session_.autosave.keepsAnswer()) {
    saveLessonProgress(session_, {.answered = true, .answeredRightly = passed});
  }
}

void Guide::showAnswer(const Answer& shown) {
  phase_ = Phase::Answered;
  session_.walk.select(shown.selection);
  session_.walk.playback.playTo(shown.step);
}

void Guide::showOutcome() {
  const lesson::Prediction& prediction = *session_.target.file().prediction;
  phase_ = Phase::Answered;
  Walk& walk = session_.walk;
  walk.playback.seek(kNone);
  if (prediction.kind == lesson::Prediction::Kind::ValueOf) walk.selectByName(prediction.subject);
  if (prediction.kind == lesson::Prediction::Kind::Printed) return walk.showProgram();
  if (prediction.subject == "sectors" || prediction.subject == "wavefronts") walk.view = ViewKind::Memory;
  if (prediction.subject == "divergent") walk.view = ViewKind::Warps;
}

void Guide::reveal() {
  if (!asking() || (answers_.empty() && rightChoice_.empty())) return;
  right_ = true;
  if (answers_.empty()) {
    verdict_ = fmt::format("It is {}.", rightChoice_);
    showOutcome();
  } else {
    verdict_ = fmt::format("It is {}.", nameOf(answers_[0].selection));
    showAnswer(answers_[0]);
  }
}

void Guide::returnToStop() {
  if (!latestStop_) return;
  const auto [target, phase, stop] = *latestStop_;
  if (session_.target.request.target != target) session_.open(target);

  // The lesson has not opened if the user must first be asked about unsaved edits.
  if (session_.target.request.target != target) return;
  if (phase == Phase::Touring) return goToStop(stop);
  if (session_.target.file().prediction) ask();
}

void Guide::choose(const std::string& choice) {
  if (!asking() || rightChoice_.empty()) return;
  right_ = choice == rightChoice_;
  verdict_ = right_ ? fmt::format("Right: {}.", choice) : fmt::format("Not {}, but {}.", choice, rightChoice_);
  showOutcome();
  saveLessonProgress(session_, {.answered = true, .answeredRightly = right_});
}

void Guide::answer(const Selection& clicked) {
  if (!asking() || answers_.empty()) return;
  const bool sameKind = clicked.index() == answers_[0].selection.index();
  if (!sameKind) return;

  const auto match = std::ranges::find(answers_, clicked, &Answer::selection);
  right_ = match != answers_.end();
  const Answer& shown = right_ ? *match : answers_[0];
  if (right_) {
    verdict_ = fmt::format("Right: {}.", nameOf(clicked));
  } else {
    const char* amongOthers = answers_.size() > 1 ? ", for one" : "";
    verdict_ = fmt::format("Not {}, but {}{}.", nameOf(clicked), nameOf(shown.selection), amongOthers);
  }

  showAnswer(shown);
  saveLessonProgress(session_, {.answered = true, .answeredRightly = right_});
}

}  // namespace warpwalk::ui
