// The dialogs that carry a learner's progress and answers to another computer.
#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/users_file.hpp"
#include "ui/panels/dialogs.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {

void Dialogs::saveProgress() {
  const auto use = [this](const std::filesystem::path& path) {
    write({path}, [=, this] {
      session_.place.keepText();
      lesson::saveUsersFile(path, progressFileText());
      tell("Saved " + path.filename().string(), whereIs(path) + " To go on elsewhere, open it there.");
    });
  };
  choose({.title = "Save your progress and answers as",
          .extensions = {kProgressExtension},
          .name = std::string("warpwalk") + kProgressExtension,
          .use = use});
}

void Dialogs::loadProgress(const std::filesystem::path& path) {
  CarriedProgress carried;
  try {
    carried = readProgressFile(path);
  } catch (const Error& error) {
    return tell("It cannot be opened", capitalised(error.what()) + ".");
  }

  const auto take = [=, this](bool replacesAnswers) {
    attempt([&] {
      takeProgress(carried, replacesAnswers);
      // The editor must show an answer that has just arrived.
      if (session_.autosave.keepsAnswer()) session_.navigator.open(session_.target.request.target);
      tell("Your progress is here",
           fmt::format("{} had {} and {}.", path.filename().string(), counted(carried.lessons.size(), "lesson"),
                       counted(carried.answers.size(), "answer")));
    });
  };

  const std::vector<std::string> clashes = otherAnswersThan(carried);
  if (clashes.empty()) return take(false);
  question_ = {"Which answers should stay?",
               fmt::format("The file has other answers than you have here, to {}.", listed(clashes)),
               {{"Those here", [=] { take(false); }}, {"Those in the file", [=] { take(true); }}, {"Cancel"}}};
}

}  // namespace warpwalk::ui
