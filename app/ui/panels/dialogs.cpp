#include "ui/panels/dialogs.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "ui/panels/panels.hpp"
#include "ui/state/source_actions.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {
namespace fs = std::filesystem;

namespace {

/// The height grows with the text, which may hold a long path.
Point sizeOfQuestion(const Canvas& canvas, std::string_view text) {
  constexpr float kWidth = 720;
  const size_t lines = canvas.wrap(text, {Face::Plain, kDetailText}, kWidth - 48).size();
  return {kWidth, std::clamp(136 + real(lines) * kDetailText * kLineSpacing, 220.0F, 500.0F)};
}

}  // namespace

ExportFormat ExportRequest::format() const {
  if (path.extension() == ".svg") return ExportFormat::Svg;
  if (path.extension() == ".gif") return ExportFormat::Gif;
  return path.extension() == ".html" ? ExportFormat::Html : ExportFormat::Png;
}

std::vector<fs::path> ExportRequest::files() const {
  if (stops == 0 || hasSteps()) return {path};

  // The numbers have the same length, so that the names sort in the order of the stops.
  std::vector<fs::path> numbered;
  for (size_t stop = 1; stop <= stops; ++stop) {
    numbered.push_back(path.parent_path() / fmt::format("{}-{:0{}}{}", path.stem().string(), stop,
                                                        fmt::to_string(stops).size(), path.extension().string()));
  }
  return numbered;
}

void Dialogs::open() {
  const auto use = [this](const fs::path& path) { openFile(path); };
  choose(
      {.title = "Open", .extensions = {".cu", ".cuh", ".toml", ".warp", ".playlist", kProgressExtension}, .use = use});
}

void Dialogs::exportView() {
  const auto exportShown = [this] { chooseExport(session_.target.request.target, 0); };
  if (kInBrowser || !session_.player.hasStops()) return exportShown();

  const fs::path playlist = session_.player.playlist->path();
  const size_t stops = session_.player.playlist->stops().size();
  question_ = {
      "Export the whole playlist?",
      fmt::format("{} has {}. A GIF or a web page gets them all, and PNG or SVG gives a numbered file for each.",
                  playlist.filename().string(), counted(stops, "stop")),
      {{"Every stop", [=, this] { chooseExport(playlist, stops); }}, {"Only what is shown", exportShown}, {"Cancel"}}};
}

void Dialogs::chooseExport(const fs::path& namesake, size_t stops) {
  const auto use = [=, this](const fs::path& path) {
    write(ExportRequest{.path = path, .stops = stops}.files(), [=, this] {
      const auto [width, height] = protocol::parsePictureSize(chooser_.exportSize);
      exportRequest = {.path = path, .pixels = {real(width), real(height)}, .stops = stops};
    });
  };
  std::vector<std::string> extensions{".png", ".svg"};
  if (!kInBrowser) extensions.insert(extensions.end(), {".gif", ".html"});
  choose({.title = kInBrowser ? "Export as .png or .svg" : "Export as .png, .svg, .gif or .html",
          .extensions = extensions,
          .name = namesake.stem().string() + ".png",
          .use = use,
          .exports = true});
}

void Dialogs::addStop(const std::string& text) {
  if (session_.player.playlist) return attempt([&] { session_.player.addStop(text); });

  const auto use = [=, this](const fs::path& path) {
    attempt([&] {
      session_.player.playlist = Playlist(path, false);
      session_.player.addStop(text);
    });
  };
  choose({.title = "Add it to which playlist? It may be a new one.",
          .extensions = {".playlist"},
          .name = "talk.playlist",
          .use = use});
}

void Dialogs::removeStop(size_t index) {
  question_ = {fmt::format("Remove stop {}?", index + 1),
               "Its caption, its code and its place go with it. You can put it back until you close the playlist.",
               {{"Remove", [=, this] { attempt([&] { session_.player.removeStop(index); }); }}, {"Cancel"}}};
}

void Dialogs::showShortcuts() {
  const char* remark =
      kInBrowser ? "Your browser keeps F5, Ctrl+T, Ctrl++ and Ctrl+- for itself. On a Mac, Cmd is Ctrl." : "";
  question_ = {.title = "Keys", .text = remark, .answers = {{"Close"}}, .listsKeys = true};
}

void Dialogs::chooseTable(UseFile use) {
  choose({"Choose a picture, a .npy file or a CSV file",
          {".csv", ".tsv", ".txt", ".npy", ".png", ".jpg", ".jpeg", ".PNG", ".JPG"},
          "",
          std::move(use)});
}

void Dialogs::chooseFolder(UseFile use) {
  choose(
      {.title = "Go into the folder of lessons", .extensions = {".toml"}, .use = std::move(use), .wantsFolder = true});
}

void Dialogs::save(const std::function<void()>& then) {
  if (session_.target.isRecording()) return;
  if (session_.document.needsName()) return saveAs(then);

  // Another program may have changed the file since it was read.
  session_.document.noticeDisk();
  if (session_.document.isForeign()) return askBeforeReplacing(then);
  attempt([&] {
    saveSource(session_);
    if (then) then();
  });
}

std::string Dialogs::suggestedName(const fs::path& extension) const {
  const Document& document = session_.document;
  return (document.needsName() ? "my_" : "") + document.path().stem().string() + extension.string();
}

void Dialogs::saveAs(const std::function<void()>& then) {
  if (session_.target.isRecording()) return;
  const auto use = [=, this](const fs::path& path) {
    write({path}, [=, this] {
      saveSourceAs(session_, path);
      if (then) then();
    });
  };
  choose({.title = "Save the source as",
          .extensions = {".cu", ".cuh"},
          .name = suggestedName(session_.document.path().extension()),
          .use = use});
}

void Dialogs::saveLaunch() {
  const auto use = [this](const fs::path& path) {
    write(filesOfLaunch(session_, path), [=, this] { ui::saveLaunch(session_, path); });
  };
  choose({.title = "Save the launch as", .extensions = {".toml"}, .name = suggestedName(".toml"), .use = use});
}

void Dialogs::write(const std::vector<fs::path>& paths, const std::function<void()>& action) {
  std::vector<std::string> existing;
  std::string canonicalPaths;
  std::error_code ignored;
  for (const fs::path& path : paths) {
    if (!exists(path, ignored)) continue;
    existing.push_back(path.filename());
    canonicalPaths += weakly_canonical(path, ignored).string() + '\n';
  }

  if (existing.empty() || !hasDisk()) return attempt(action);
  question_ = {"Replace " + listed(existing) + "?",
               canonicalPaths + "\nWhat is there now will be lost.",
               {{"Replace", [=, this] { attempt(action); }}, {"Cancel"}}};
}

void Dialogs::attempt(const std::function<void()>& action, const std::string& rescued) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    tell("It was not saved",
         fmt::format("{}.{}{}", error.what(), session_.document.edited() ? " Your text is still in the editor." : "",
                     rescued));
  }
}

void Dialogs::useBrowsersFiles(std::function<void(const FileRequest&)> pick) {
  pick_ = std::move(pick);
  chooser_.asksOnlyForName = true;
}

std::string Dialogs::whereIs(const fs::path& path) const {
  return hasDisk() ? fmt::format("It is in {}.", path.parent_path().string()) : "It is among your downloads.";
}

void Dialogs::choose(FileRequest wish) {
  if (!hasDisk() && !wish.writes) return pick_(wish);
  std::error_code ignored;
  const bool hasOwnFile = hasDisk() && !session_.document.needsName() && !session_.document.path().empty();
  chooser_.begin(std::move(wish), hasOwnFile ? absolute(session_.document.path(), ignored).parent_path() : "");
}

Point Dialogs::sizeIn(const Canvas& canvas, Rect window) const {
  Point size{720, hasDisk() ? 600.0F : 220.0F};
  if (question_) size = question_->listsKeys ? Point{880, 640} : sizeOfQuestion(canvas, question_->text);
  return {std::min(size.x, window.width - 20), std::min(size.y, window.height - 70)};
}

void Dialogs::draw(const Canvas& canvas, Fields& fields, Rect window) {
  constexpr const char* kPopup = "dialog";
  Surface& surface = canvas.surface();
  if (!isShown()) askWhatTheSessionNeeds();
  if (isShown() && !surface.isPopupOpen(kPopup)) surface.openPopup(kPopup);

  const Point size = sizeIn(canvas, window);
  const Rect rect{window.centre().x - size.x / 2, window.centre().y - size.y / 2 - 30, size.x, size.y};
  surface.popup(kPopup, PopupKind::Dialog, rect, [&](PopupState& state) {
    canvas.outline(rect, canvas.theme.line, kPanelRadius, 1.5F);
    if (question_) {
      drawQuestion(canvas, rect.inset(24, 20));
    } else if (chooser_.isOpen()) {
      chooser_.draw(canvas, fields, rect.inset(24, 20));
    }
    state.closes = !isShown();
  });
}

void Dialogs::drawQuestion(const Canvas& canvas, Rect room) {
  // The question is copied, since an answer's action may ask another one.
  const Question question = *question_;
  canvas.text(room.takeTop(30, kItemGap), question.title, {Face::Bold, kTitleText, canvas.theme.text}, kLabelText);
  Rect buttons = room.takeBottom(38);
  canvas.scrolling(Rect{room.x - 16, room.y - 10, room.width + 32, room.height + 10}, "question", [&](Rect& inside) {
    canvas.paragraph(inside, question.text, {Face::Plain, kDetailText, canvas.theme.soft});
    if (question.listsKeys) drawShortcuts(canvas, inside);
  });

  // The Enter that led to a question must not answer it too.
  const bool enter = question.shown && question.takesEnter && canvas.input().pressedAfresh(Key::Enter);
  const bool escape = canvas.input().pressed(Key::Escape);

  // The buttons are placed from the right, so the last answer comes first.
  for (size_t i = question.answers.size(); i-- > 0;) {
    const Answer& answer = question.answers[i];
    const bool isFirst = i == 0;
    const bool isLast = i + 1 == question.answers.size();
    const bool clicked =
        canvas.button(buttons.takeRight(canvas.buttonWidth(answer.label), kGroupGap), answer.label, isFirst);
    if (clicked || (isFirst && enter) || (isLast && escape)) {
      question_.reset();
      if (answer.action) answer.action();
      return;
    }
  }
  question_->shown = true;
}

}  // namespace warpwalk::ui
