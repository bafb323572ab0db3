#pragma once

#include <functional>
#include <set>
#include <utility>

#include "ui/storage/document.hpp"
#include "ui/storage/drafts.hpp"

namespace warpwalk::ui {

/// Autosaves the editor's text, so that it survives until the user saves or discards it. Work on an exercise goes to
/// the answer's file, and any other unsaved text to a draft. An answer's file is written only if it still holds the
/// text that the edits began from.
class Autosave {
 public:
  /// Unless `active` is set, nothing is read or written. The `render` command needs that.
  Autosave(Document& document, bool active) : document_(document), active_(active) {}

  /// Call once the document has been opened. `answer` is where work on it is kept, if it is an exercise. A `given` text
  /// is shown in place of the file's. Throws an Error if the answer cannot be read, and then leaves it alone.
  void begin(const std::filesystem::path& answer, const std::optional<std::string>& given);
  /// Call when the present text is stored elsewhere, as in a playlist, so that it needs no draft.
  void noteKept();
  /// Takes back `noteKept`, so that an edited text gets a draft again.
  void noteNoLongerKept();
  /// Call when the text has been saved in a file of the user's. That file takes over from the draft and the answer's
  /// file.
  void noteSaved();
  /// Writes the answer or the draft if the text has changed. `place` is called only when a draft is written.
  void update(const std::function<protocol::WindowJob()>& place);
  /// Undoes the edits that only the draft holds, and removes the draft.
  void discardEdits();

  /// Whether leaving the text would lose something.
  [[nodiscard]] bool hasUnsavedText() const;
  /// Whether unsaved text is in a draft, from which a later window can restore it.
  [[nodiscard]] bool hasBackup() const { return active_ && !failing_; }
  /// Whether the text is an answer to an exercise, which is saved in the answer's file.
  [[nodiscard]] bool keepsAnswer() const { return !answer_.empty(); }
  /// Why the answer is not in its file. Empty while it is.
  [[nodiscard]] const std::string& whyAnswerUnsaved() const { return whyAnswerUnsaved_; }
  /// Returns why the text could not be written, or else an empty string. Of several failures in a row, only the first
  /// is returned.
  std::string takeFailure() { return std::exchange(failure_, ""); }

  /// Whether another window has saved a different answer, so that the user should now be asked which to keep. Both
  /// answers survive until `loadOtherAnswer` or `replaceOtherAnswer` is called.
  bool takeAnswerConflict() { return std::exchange(asksAboutConflict_, false); }
  /// Puts the other window's answer in the editor.
  void loadOtherAnswer();
  /// Lets the next `update` write the editor's text over the other window's answer.
  void replaceOtherAnswer();

  /// Returns the latest abandoned draft that has not been put off. It is one of this document, unless `ofAnySource` is
  /// set.
  [[nodiscard]] std::optional<Draft> draftToOffer(bool ofAnySource) const;
  /// Whether the file still holds the text that a draft of this document began from.
  [[nodiscard]] bool fitsTheFile(const Draft& draft) const { return draft.origin && draft.origin == origin(); }
  /// Puts a draft's text in the editor.
  void restore(const Draft& draft);
  /// Keeps a draft on disk, but stops `draftToOffer` from returning it.
  void putOff(const Draft& draft) { putOff_.insert(draft.folder); }

 private:
  /// The text is written again when any of this changes.
  struct TextState {
    size_t revision = 0;
    bool edited = false;
    bool foreign = false;
    bool operator==(const TextState&) const = default;
  };

  /// Returns what the answer's file, or else the document's, held when the editor's text came from it.
  [[nodiscard]] std::optional<std::string> origin() const { return keepsAnswer() ? answerOrigin_ : document_.origin(); }
  /// Returns what the answer's file holds, or an empty string if it does not exist.
  [[nodiscard]] std::string readAnswer() const;
  /// Writes the text to the answer's file, unless another window has saved a different answer there.
  void writeAnswer();
  /// Writes the draft if there is unsaved text, and otherwise removes it.
  void writeDraft(const std::function<protocol::WindowJob()>& place);

  Document& document_;
  bool active_;
  std::optional<std::string> kept_;   ///< The editor's text, as an answer's file or a playlist has it.
  std::optional<TextState> written_;  ///< The state at the latest attempt to write. Resetting it forces another.

  // The answer to an exercise.
  std::filesystem::path answer_;             ///< Empty unless the text is such an answer.
  std::optional<std::string> answerOrigin_;  ///< What the answer's file held when the editor's text came from it.
  std::string whyAnswerUnsaved_;
  bool answerConflicts_ = false;  ///< Another window has saved a different answer.
  bool asksAboutConflict_ = false;

  // Drafts.
  DraftFolder draft_;
  std::optional<Draft> restored_;  ///< A restored draft stays on disk until its text has been written again.
  std::set<std::filesystem::path> putOff_;

  std::string failure_;
  bool failing_ = false;  ///< Whether the latest attempt to write failed.
};

}  // namespace warpwalk::ui
