// The part of Dialogs that asks before text is lost or native code runs.
//
// Some of these come up in the middle of typing, so the first answer, which Enter gives, writes over nothing.

#include "base/text.hpp"
#include "ui/panels/dialogs.hpp"
#include "ui/state/source_actions.hpp"

namespace warpwalk::ui {

std::string Dialogs::documentName() const {
  return session_.document.pasted() ? "the pasted kernel" : session_.document.path().filename().string();
}

void Dialogs::askWhatTheSessionNeeds() {
  Autosave& autosave = session_.autosave;
  if (session_.navigator.asksToLeave()) return askBeforeLeaving();
  if (!session_.navigator.complaint.empty()) {
    return tell("It cannot be opened", capitalised(std::exchange(session_.navigator.complaint, "")));
  }
  if (session_.navigator.offeredDraft) return offerDraft(*std::exchange(session_.navigator.offeredDraft, std::nullopt));
  if (autosave.takeAnswerConflict()) return askWhichAnswerStays();
  if (session_.navigator.takeRunQuestion()) return askBeforeRunning();

  if (const std::string failure = autosave.takeFailure(); !failure.empty()) {
    tell(autosave.keepsAnswer() ? "Your answer was not saved" : "Your edits have no backup",
         fmt::format("{}. Your text is still in the editor. Make room, or use File, Save as to put it somewhere else.",
                     capitalised(failure)));
  } else if (session_.document.conflict()) {
    question_ = {"Another program changed " + documentName(),
                 "You have edits here that are not saved. Which text should the editor show?",
                 {{"Load the file", [this] { session_.document.revert(); }},
                  {"Keep my edits", [this] { session_.document.keepEdits(); }}}};
  }
}

void Dialogs::askBeforeLeaving() {
  const std::function<void()> leave = session_.navigator.takeLeaving();
  const auto discardAndLeave = [=, this] {
    session_.autosave.discardEdits();
    leave();
  };
  question_ = {"Save your changes to " + documentName() + "?",
               session_.document.needsName() ? "They go into a file of your own, under a name that you choose."
                                             : "They are lost if you discard them.",
               {{"Save", [=, this] { save(leave); }}, {"Discard", discardAndLeave}, {"Cancel"}}};
}

void Dialogs::askBeforeReplacing(const std::function<void()>& then) {
  Document& document = session_.document;
  document.keepEdits();
  const auto replace = [=, this] {
    attempt([&] {
      saveSourceAs(session_, session_.document.path());
      if (then) then();
    });
  };

  std::error_code ignored;
  const bool replaces = exists(document.path(), ignored);
  question_ = {fmt::format("{} {}?", replaces ? "Replace" : "Create", documentName()),
               fmt::format("{}\n\n{}", document.canonicalPath(),
                           replaces ? "The text in the editor did not come from this file as it is now: it is from a "
                                      "playlist, or the file has changed since. What the file holds would be lost."
                                    : "There is no such file. A playlist or an older edit names this path."),
               {{"Save as", [=, this] { saveAs(then); }}, {replaces ? "Replace" : "Create", replace}, {"Cancel"}}};
}

void Dialogs::askBeforeRunning() {
  question_ = {
      "Run this program?",
      fmt::format(
          "{}\n\nIts code is not that file's: it came with a playlist or a link. It runs as native code, and can "
          "do all that you can. Run it only if you trust where it is from.",
          session_.document.canonicalPath()),
      {{"Run it", [this] { session_.navigator.allowRun(); }}, {"Cancel"}}};
}

void Dialogs::askBeforeFollowingLink(const protocol::Request& request, const std::function<void()>& follow) {
  question_ = {
      "Run the code in this link?",
      fmt::format("It would be compiled and run on the machine where warpwalk serves this page, with your rights. "
                  "Go on only if you trust where the link is from.\n\n{}\n{}",
                  request.kernel.value_or(""), request.editedSource.value_or("")),
      {{"Run it", follow}, {"Cancel"}}};
  question_->takesEnter = false;
}

void Dialogs::askWhichAnswerStays() {
  question_ = {"Another window has saved this exercise",
               "Its answer is not the one that your text here came from. Until you choose, both are kept.",
               {{"Save mine as", [this] { saveAs(); }},
                {"Load the other", [this] { attempt([this] { session_.autosave.loadOtherAnswer(); }); }},
                {"Replace the other", [this] { attempt([this] { session_.autosave.replaceOtherAnswer(); }); }},
                {"Later"}}};
}

void Dialogs::offerDraft(const Draft& draft) {
  const bool changed = draft.source == session_.document.canonicalPath() && !session_.autosave.fitsTheFile(draft);
  question_ = {fmt::format("Restore your edits to {}?", draft.name()),
               fmt::format("{}\n\nA window ended before they were saved. {}", draft.source,
                           changed ? "The file has changed since. Restoring leaves it as it is, until you save."
                                   : "If you decide later, they are in the File menu."),
               {{"Restore", [=, this] { session_.navigator.restore(draft); }},
                {"Discard them", [=] { discard(draft); }},
                {"Later", [=, this] { session_.autosave.putOff(draft); }}}};
}

}  // namespace warpwalk::ui
