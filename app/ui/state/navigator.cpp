#include "ui/state/navigator.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/snippet.hpp"
#include "ui/storage/progress.hpp"
#include "ui/storage/saved_state.hpp"

namespace warpwalk::ui {

Navigator::Navigator(Parts parts)
    : target_(parts.target),
      document_(parts.document),
      autosave_(parts.autosave),
      walk_(parts.walk),
      place_(parts.place),
      runs_(parts.runs) {}

void Navigator::start(const protocol::WindowJob& job, Origin origin) {
  place_.headFor(job);
  load(job.request, origin);
  if (origin == Origin::User) return;

  // A draft of this very file is restored without asking, unless the file has changed since. If the place has code, as
  // a page's address does, the draft must have just that.
  const std::optional<Draft> own = autosave_.draftToOffer(false);
  if (own && (job.request.editedSource ? job.request.editedSource == own->text : autosave_.fitsTheFile(*own))) {
    return restore(*own);
  }
  offeredDraft = own ? own : autosave_.draftToOffer(true);
}

void Navigator::readTarget() {
  try {
    target_.read();
  } catch (const Error& error) {
    runs_.failure.set(protocol::Failure::of(error), "", "");
  }
}

void Navigator::load(protocol::Request request, Origin origin) {
  target_.request = std::move(request);
  runs_.failure.clear();
  readTarget();

  // A lesson's own source is never written over. The work on an exercise is kept in an answer's file instead.
  const protocol::Request& loaded = target_.request;
  const bool isLessonsSource = target_.isLesson() && !loaded.sourceFile;
  document_.open(target_.file().source, isLessonsSource, loaded.limits.sourceBytes);
  try {
    autosave_.begin(isLessonsSource && target_.file().exercise ? answerFile(loaded.target) : "", loaded.editedSource);
  } catch (const std::runtime_error& error) {
    complaint = fmt::format("{}. It is left as it is, so this answer is not saved by itself.", error.what());
  }

  if (origin == Origin::StoredPlace) {
    autosave_.noteKept();
    runs_.hostCodeMayRun = false;
    offeredDraft.reset();
  } else {
    offeredDraft = autosave_.draftToOffer(false);
  }
  runs_.change(loaded);
}

void Navigator::leave(std::function<void()> action) {
  place_.keepText();
  if (autosave_.hasUnsavedText()) {
    leaving_ = std::move(action);
  } else {
    action();
  }
}

void Navigator::startAfresh() {
  target_.noteOpening();
  walk_.clear();
  place_.options.swept = {};
  place_.options.enlarges.reset();
  runs_.startAfresh();
}

void Navigator::goTo(protocol::WindowJob job) {
  startAfresh();
  job.request.takeDeviceAndLimits(target_.request);
  if (job.request.schedule) job.request = protocol::inOrder(job.request, job.request.schedule);
  place_.headFor(job);
  load(job.request, Origin::StoredPlace);
}

void Navigator::open(const std::string& target) {
  leave([this, target] {
    startAfresh();
    // Anything but a whole program opens on its threads instead.
    place_.destination = {.view = ViewKind::Timeline};
    noteOpened(target);

    protocol::Request request{.target = target};
    request.takeDeviceAndLimits(target_.request);
    // The window may have been started in any folder, so a program runs in its own.
    if (protocol::mayBeWholeProgram(request)) request.folder = std::filesystem::absolute(target).parent_path();
    load(std::move(request));
  });
}

void Navigator::paste(const std::string& text) {
  leave([this, text] {
    open(Document::pastedPath());
    if (trim(text).empty()) return;

    // The text goes in as two changes, so that one undo shows the code as it came.
    offeredDraft.reset();
    document_.buffer.replaceAll(replaced(text, "\r\n", "\n"));
    document_.buffer.replaceAll(source::tidySnippet(text));
    runs_.change(target_.request, RunControl::Cause::Edit);
  });
}

void Navigator::restore(const Draft& draft) {
  leave([this, draft] {
    if (draft.source != document_.canonicalPath()) goTo(draft.place);
    offeredDraft.reset();
    autosave_.restore(draft);
    runs_.change(target_.request, RunControl::Cause::Edit);
  });
}

void Navigator::follow(const lesson::Setup& setup, const std::function<void()>& then) {
  protocol::Request request = target_.request.following(setup);
  if (!setup.variant) {
    walk_.playback.seek(0);
    return runs_.change(std::move(request));
  }

  // A variant has a source of its own, which replaces the editor's text.
  request.variant = setup.variant == lesson::kDefaultVariant ? std::nullopt : setup.variant;
  request.sourceFile.reset();
  request.editedSource.reset();
  leave([this, request, then] {
    walk_.playback.seek(0);
    if (request != target_.request) load(request);
    if (then) then();
  });
}

void Navigator::reload() {
  const bool runsHostCode = runs_.isProgram() && !target_.isRecording();
  asksToRun_ = runsHostCode && !runs_.hostCodeMayRun && document_.isForeign();
  if (asksToRun_) return;

  if (runsHostCode) runs_.hostCodeMayRun = true;
  readFilesAndRun();
}

void Navigator::allowRun() {
  runs_.hostCodeMayRun = true;
  readFilesAndRun();
}

void Navigator::readFilesAndRun() {
  target_.noteFilesChanged();
  readTarget();

  // The launch file may name another source now.
  if (target_.file().source != document_.path() && !document_.edited()) return load(target_.request);
  document_.noticeDisk();
  runs_.change(target_.request);
}

}  // namespace warpwalk::ui
