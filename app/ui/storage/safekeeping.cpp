#include "ui/storage/safekeeping.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::ui {

std::string Safekeeping::readAnswer() const {
  return exists(answer_) ? replaced(readSource(answer_, UINT64_MAX), "\r\n", "\n") : "";
}

void Safekeeping::begin(const std::filesystem::path& answer, const std::optional<std::string>& given) {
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
    kept_ = document_.buffer.text();
  } else if (!given) {
    document_.buffer.replaceAll(kept_.emplace(*answerOrigin_));
  } else {
    // Such as a playlist's code, which must not replace the learner's.
    answer_.clear();
  }
}

void Safekeeping::noteKept() {
  if (!keepsAnswer()) kept_ = document_.buffer.text();
  written_.reset();
}

void Safekeeping::noteSaved() {
  kept_.reset();
  answer_.clear();
  whyAnswerUnsaved_.clear();
  rivalled_ = asksAboutRival_ = false;
  written_.reset();
  draft_.clear();
}

bool Safekeeping::hasUnsavedText() const { return document_.edited() && document_.buffer.text() != kept_; }

void Safekeeping::writeAnswer() {
  const std::string& text = document_.buffer.text();
  if (text == kept_) return whyAnswerUnsaved_.clear();

  const std::string present = readAnswer();
  if (present != answerOrigin_ && present != text && !present.empty()) {
    asksAboutRival_ = !std::exchange(rivalled_, true);
    whyAnswerUnsaved_ = "another window has saved another one. Use File, Save as";
    return;
  }
  create_directories(answer_.parent_path());
  writeFile(answer_, text);
  kept_ = answerOrigin_ = text;
  whyAnswerUnsaved_.clear();
  rivalled_ = false;
}

void Safekeeping::update(const std::function<protocol::WindowJob()>& place) {
  const std::tuple state{document_.buffer.revision(), document_.edited(), document_.isForeign()};
  if (!active_ || std::exchange(written_, state) == state) return;

  std::string problem;
  try {
    if (keepsAnswer()) writeAnswer();
  } catch (const std::runtime_error& error) {
    problem = whyAnswerUnsaved_ = error.what();
  }
  try {
    hasUnsavedText() ? draft_.keep({document_.buffer.text(), origin(), document_.wholePath(), place()})
                     : draft_.clear();
    if (restored_) discard(*std::exchange(restored_, std::nullopt));
  } catch (const std::runtime_error& error) {
    if (problem.empty()) problem = error.what();
  }
  if (!std::exchange(failing_, !problem.empty())) failure_ = problem;
}

void Safekeeping::discardEdits() {
  // An answer goes back to how it was saved, and not to the exercise's starter.
  keepsAnswer() ? document_.buffer.replaceAll(*kept_) : document_.revert();
  draft_.clear();
}

void Safekeeping::loadOtherAnswer() {
  kept_ = answerOrigin_ = readAnswer();
  document_.buffer.replaceAll(*kept_);
  rivalled_ = false;
}

void Safekeeping::replaceOtherAnswer() {
  answerOrigin_ = readAnswer();
  written_.reset();
}

std::optional<Draft> Safekeeping::draftToOffer(bool ofAnySource) const {
  for (Draft& draft : active_ ? abandonedDrafts() : std::vector<Draft>{}) {
    if (!putOff_.contains(draft.folder) && (ofAnySource || draft.source == document_.wholePath())) {
      return std::move(draft);
    }
  }
  return std::nullopt;
}

void Safekeeping::restore(const Draft& draft) {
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
