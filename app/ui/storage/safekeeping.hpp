#pragma once

#include <functional>
#include <set>
#include <utility>

#include "ui/storage/document.hpp"
#include "ui/storage/drafts.hpp"

namespace warpwalk::ui {

/// Sees to it that the editor's text survives until its owner decides: in the file of an exercise's answer, or else in
/// a draft. An answer is written only over the text that it came from.
class Safekeeping {
 public:
  /// Unless it is `active`, it reads and writes nothing, as for `render`.
  Safekeeping(Document& document, bool active) : document_(document), active_(active) {}

  /// Call once the document has been opened. `answer` is where work on it is kept, if it is an exercise. A `given` text
  /// is shown in place of the file's. Throws an Error if the answer cannot be read, and then leaves it alone.
  void begin(const std::filesystem::path& answer, const std::optional<std::string>& given);
  /// The text as it is now is kept elsewhere, as in a playlist.
  void noteKept();
  /// The text has gone into a file of the user's, which from now on is its home.
  void noteSaved();
  /// Writes the text if it has changed.
  void update(const std::function<protocol::WindowJob()>& place);
  /// Takes back what is kept nowhere but in the draft.
  void discardEdits();

  /// Whether leaving the text would lose something.
  [[nodiscard]] bool hasUnsavedText() const;
  [[nodiscard]] bool keepsAnswer() const { return !answer_.empty(); }
  /// Empty while the answer is saved.
  [[nodiscard]] const std::string& whyAnswerUnsaved() const { return whyAnswerUnsaved_; }
  /// Why the text could not be written, once for each time that this begins.
  std::string takeFailure() { return std::exchange(failure_, ""); }

  /// Whether to ask now which of two windows' answers is to stay. Until one of the next two is called, neither is lost.
  bool takeRivalry() { return std::exchange(asksAboutRival_, false); }
  void loadOtherAnswer();
  void replaceOtherAnswer();

  /// The latest draft of this document, or with `ofAnySource` of any, that has not been put off.
  [[nodiscard]] std::optional<Draft> draftToOffer(bool ofAnySource) const;
  /// For a draft of this document: whether the file still holds what the draft came from.
  [[nodiscard]] bool fitsTheFile(const Draft& draft) const { return draft.origin && draft.origin == origin(); }
  void restore(const Draft& draft);
  void putOff(const Draft& draft) { putOff_.insert(draft.folder); }

 private:
  [[nodiscard]] std::optional<std::string> origin() const { return keepsAnswer() ? answerOrigin_ : document_.origin(); }
  /// Empty if there is none.
  [[nodiscard]] std::string readAnswer() const;
  void writeAnswer();

  Document& document_;
  bool active_;
  std::optional<std::string> kept_;  ///< The editor's text, as an answer's file or a playlist has it.
  std::filesystem::path answer_;
  std::optional<std::string> answerOrigin_;  ///< What that file held when the editor's text came from it.
  std::string whyAnswerUnsaved_;
  bool rivalled_ = false;
  bool asksAboutRival_ = false;

  DraftFolder draft_;
  std::optional<Draft> restored_;  ///< It stays on disk until its text is safe again.
  std::set<std::filesystem::path> putOff_;
  std::optional<std::tuple<size_t, bool, bool>> written_;  ///< The revision, and whether it was edited and foreign.
  std::string failure_;
  bool failing_ = false;
};

}  // namespace warpwalk::ui
