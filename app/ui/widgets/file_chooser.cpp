#include "ui/widgets/file_chooser.hpp"

#include <array>
#include <utility>

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr const char* kNameField = "file name";

struct ExportChoice {
  const char* extension;
  const char* label;
};

constexpr std::array<ExportChoice, 4> kExportChoices{
    {{".png", "This step"}, {".svg", "As SVG"}, {".gif", "An animation"}, {".html", "A web page"}}};

/// Drops folders from the start of a path until it fits the width, since its end says more.
std::string shortenedPath(const Canvas& canvas, std::string text, const TextStyle& style, float width) {
  // The search begins past the ellipsis and its slash, so that each turn drops another folder.
  constexpr size_t kSearchStart = 5;
  while (canvas.widthOf(text, style) > width) {
    const size_t slash = text.find('/', kSearchStart);
    if (slash == std::string::npos) break;
    text.replace(0, slash, "…");
  }
  return text;
}

const char* confirmCaptionFor(const FileRequest& wish) {
  if (wish.wantsFolder) return "Use this folder";
  return wish.writes ? "Save" : "Open";
}

}  // namespace

void FileChooser::begin(FileRequest wish, const fs::path& folder) {
  wish_ = std::move(wish);
  if (!folder.empty()) return enter(folder);
  if (!folder_.empty()) return enter(folder_);

  std::error_code ignored;
  enter(fs::current_path(ignored));
}

bool FileChooser::hasWantedExtension(const fs::path& path) const {
  return std::ranges::count(wish_->extensions, path.extension().string()) != 0;
}

void FileChooser::enter(const fs::path& folder) {
  std::error_code error;
  folder_ = weakly_canonical(folder, error);
  entries_.clear();
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) continue;
    if (entry->is_directory(ignored)) {
      entries_.push_back(name + "/");
    } else if (hasWantedExtension(entry->path())) {
      entries_.push_back(name);
    }
  }

  // Folders come first, and the parent folder before them.
  std::ranges::sort(entries_, {},
                    [](const std::string& name) { return std::pair(!name.ends_with('/'), std::string_view(name)); });
  if (folder_ != folder_.parent_path()) entries_.insert(entries_.begin(), "../");
  complaint_ = error ? "This folder cannot be read: " + error.message() : "";
}

void FileChooser::accept(fs::path path) {
  if (asksOnlyForName) path = path.filename();
  const char* home = std::getenv("HOME");
  if (home != nullptr && !path.empty() && *path.begin() == "~") path = home + path.string().substr(1);
  path = folder_ / path;

  std::error_code ignored;
  if (is_directory(path, ignored)) {
    if (!wish_->writes) wish_->name.clear();
    return enter(path);
  }

  // A file stands for its folder if a folder is wanted.
  if (wish_->wantsFolder && exists(path, ignored)) path = path.parent_path();
  if (wish_->writes && !hasWantedExtension(path)) path += wish_->extensions[0];

  const fs::path mustExist = wish_->writes ? path.parent_path() : path;
  if (!exists(mustExist, ignored)) {
    complaint_ = "There is no " + mustExist.string();
    return;
  }
  finish(path);
}

void FileChooser::finish(const fs::path& path) {
  // `use` may open the chooser again, so the chooser closes first.
  const UseFile use = std::move(wish_->use);
  wish_.reset();
  use(path);
}

void FileChooser::drawExportChoices(const Canvas& canvas, Fields& fields, Rect row) {
  for (const auto& [extension, label] : kExportChoices) {
    if (!hasWantedExtension(fs::path("picture").replace_extension(extension))) continue;
    if (canvas.button(row.takeLeft(canvas.buttonWidth(label), kControlGap), label, wish_->name.ends_with(extension))) {
      wish_->name = fs::path(wish_->name).replace_extension(extension);
    }
  }
  exportSize = fields.field(canvas, row.takeRight(130, kItemGap), "export size", exportSize, {}).value_or(exportSize);
  canvas.text(row, "size", {Face::Plain, kSecondaryText, canvas.theme.faint, Align::Right});
}

void FileChooser::drawHeader(const Canvas& canvas, Rect& room) const {
  const Theme& theme = canvas.theme;
  canvas.text(room.takeTop(30, kTightGap), wish_->title, {Face::Bold, kTitleText, theme.text});

  const std::string line = !complaint_.empty() ? complaint_
                           : asksOnlyForName   ? "It goes among your downloads."
                                               : folder_.string();
  const TextStyle style{Face::Code, kSecondaryText, complaint_.empty() ? theme.faint : theme.bad};
  const Rect row = room.takeTop(24, kControlGap);
  canvas.text(row, shortenedPath(canvas, line, style, row.width), style);
}

std::optional<std::string> FileChooser::drawEntries(const Canvas& canvas, Rect room) const {
  const Theme& theme = canvas.theme;
  std::optional<std::string> clicked;
  canvas.outline(room.inset(-1), theme.line, kPanelRadius);
  canvas.scrolling(room, "files", [&](Rect& list) {
    canvas.rows(list, entries_.size(), 28, [&](size_t index, Rect row) {
      const std::string& entry = entries_[index];
      if (canvas.link(row, entry, entry == wish_->name).clicked) clicked = entry;
      canvas.text(row, entry, {Face::Code, kDetailText, entry.ends_with('/') ? theme.keyword : theme.text},
                  kShrunkText);
    });
  });
  return clicked;
}

void FileChooser::draw(const Canvas& canvas, Fields& fields, Rect room) {
  FileRequest& wish = *wish_;
  if (wish.fresh) fields.begin(kNameField);
  wish.fresh = false;

  drawHeader(canvas, room);
  Rect bottom = room.takeBottom(38, kSectionGap);
  const Rect choices = wish.exports ? room.takeBottom(32, kGroupGap) : Rect{};
  std::optional<std::string> picked = asksOnlyForName ? std::nullopt : drawEntries(canvas, room);

  const bool cancelled =
      canvas.button(bottom.takeRight(96, kGroupGap), "Cancel") || canvas.input().pressed(Key::Escape);
  const bool confirmed =
      canvas.button(bottom.takeRight(wish.wantsFolder ? 150 : 96, kGroupGap), confirmCaptionFor(wish), true);
  wish.name = fields.field(canvas, bottom, kNameField, wish.name, {"a name or a path"}).value_or(wish.name);
  if (wish.exports) drawExportChoices(canvas, fields, choices);

  // When writing, a click on a file only takes its name, so that one click cannot write over it.
  if (picked && wish.writes && !picked->ends_with('/')) {
    wish.name = *picked;
    picked.reset();
  }

  if (cancelled) return wish_.reset();
  if (confirmed && wish.wantsFolder && wish.name.empty()) return finish(folder_);
  if (picked || confirmed || fields.entered(kNameField)) accept(picked.value_or(wish.name));
}

}  // namespace warpwalk::ui
