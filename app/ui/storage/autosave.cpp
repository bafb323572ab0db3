#include "ui/storage/autosave.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::ui {

std::string Autosave::readAnswer() const {
  return exists(answer_) ? replaced(readSource(answer_, UINT64_MAX), "\r\n", "\n") : "";
}

void Autosave::begin(const std::filesystem::path& answer, const std::optional<std::string>& given) {
  noteSaved();
  restored_.reset();
  if (given) document_.takeText(*given, std::nullopt);
  if (!active_ || answer.empty()) return;

  answer_ = answer;
  try {
    answerOrigin_ = readAnswer();
  } catch (const std::runtime_error&) {
    answer_.clear();
    throw;
  }

  if (answerOrigin_->empty() || given == answerOrigin_) {
    // There is no earlier work, or the editor already has it.
    kept_ = document_.buffer.text();
  } else if (!given) {
    // The learner goes on from the saved answer.
    kept_ = answerOrigin_;
    document_.buffer.replaceAll(*kept_);
  } else {
    // A different text, such as a playlist's code, must not replace the learner's answer.
    answer_.clear();
  }
}

void Autosave::noteKept() {
  if (!keepsAnswer()) kept_ = document_.buffer.text();
  written_.reset();
}

void Autosave::noteNoLongerKept() {
  if (!keepsAnswer()) kept_.reset();
  written_.reset();
}

void Autosave::noteSaved() {
  kept_.reset();
  answer_.clear();
  whyAnswerUnsaved_.clear();
  answerConflicts_ = false;
  asksAboutConflict_ = false;
  written_.reset();
  draft_.clear();
}

bool Autosave::hasUnsavedText() const { return document_.edited() && document_.buffer.text() != kept_; }

void Autosave::writeAnswer() {
  const std::string& text = document_.buffer.text();
  if (text == kept_) return whyAnswerUnsaved_.clear();

  const std::string onDisk = readAnswer();
  const bool savedByAnotherWindow = !onDisk.empty() && onDisk != answerOrigin_ && onDisk != text;
  if (savedByAnotherWindow) {
    // The user is asked only when the conflict begins.
    asksAboutConflict_ = !answerConflicts_;
    answerConflicts_ = true;
    whyAnswerUnsaved_ = "another window has saved another one. Use File, Save as";
    return;
  }

  create_directories(answer_.parent_path());
  writeFile(answer_, text);
  answerOrigin_ = text;
  kept_ = text;
  whyAnswerUnsaved_.clear();
  answerConflicts_ = false;
}

void Autosave::writeDraft(const std::function<protocol::WindowJob()>& place) {
  if (hasUnsavedText()) {
    draft_.keep({document_.buffer.text(), origin(), document_.canonicalPath(), place()});
  } else {
    draft_.clear();
  }

  if (restored_) discard(*restored_);
  restored_.reset();
}

void Autosave::update(const std::function<protocol::WindowJob()>& place) {
  if (!active_) return;
  const TextState state{document_.buffer.revision(), document_.edited(), document_.isForeign()};
  if (written_ == state) return;
  written_ = state;

  // An answer that cannot be written counts as unsaved text, so the draft is tried for it next.
  std::string problem;
  try {
    if (keepsAnswer()) writeAnswer();
  } catch (const std::runtime_error& error) {
    problem = error.what();
    whyAnswerUnsaved_ = problem;
  }
  try {
    writeDraft(place);
  } catch (const std::runtime_error& error) {
    if (problem.empty()) problem = error.what();
  }

  // A failure is told when it begins, and not again for every key that is typed.
  if (!failing_) failure_ = problem;
  failing_ = !problem.empty();
}

void Autosave::discardEdits() {
  // An answer goes back to how it was saved, and not to the exercise's starter.
  if (keepsAnswer()) {
    document_.buffer.replaceAll(*kept_);
  } else {
    document_.revert();
  }
  draft_.clear();
}

void Autosave::loadOtherAnswer() {
  answerOrigin_ = readAnswer();
  kept_ = answerOrigin_;
  document_.buffer.replaceAll(*kept_);
  answerConflicts_ = false;
}

void Autosave::replaceOtherAnswer() {
  answerOrigin_ = readAnswer();
  written_.reset();
}

std::optional<Draft> Autosave::draftToOffer(bool ofAnySource) const {
  if (!active_) return std::nullopt;
  for (Draft& draft : abandonedDrafts()) {
    if (putOff_.contains(draft.folder)) continue;
    if (ofAnySource || draft.source == document_.canonicalPath()) return std::move(draft);
  }
  return std::nullopt;
}

void Autosave::restore(const Draft& draft) {
  if (keepsAnswer()) {
    document_.buffer.replaceAll(draft.text);
    answerOrigin_ = draft.origin;
  } else {
    document_.takeText(draft.text, draft.origin);
  }
  restored_ = draft;
  written_.reset();
}

}  // namespace warpwalk::ui
