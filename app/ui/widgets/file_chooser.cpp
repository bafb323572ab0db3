#include "ui/widgets/file_chooser.hpp"

#include <utility>

namespace warpwalk::ui {
namespace fs = std::filesystem;
namespace {

constexpr const char* kNameField = "file name";

/// The end of a long path says more than its start.
std::string endOf(const Canvas& canvas, std::string text, const TextStyle& style, float width) {
  while (canvas.widthOf(text, style) > width && text.find('/', 5) != text.npos) text.replace(0, text.find('/', 5), "…");
  return text;
}

}  // namespace

void FileChooser::begin(FileWish wish, const fs::path& folder) {
  wish_ = std::move(wish);
  std::error_code ignored;
  enter(!folder.empty() ? folder : folder_.empty() ? fs::current_path(ignored) : folder_);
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
    } else if (std::ranges::count(wish_->extensions, entry->path().extension().string()) != 0) {
      entries_.push_back(name);
    }
  }
  std::ranges::sort(entries_, {},
                    [](const std::string& name) { return std::pair(!name.ends_with('/'), std::string_view(name)); });
  if (folder_ != folder_.parent_path()) entries_.insert(entries_.begin(), "../");
  complaint_ = error ? "This folder cannot be read: " + error.message() : "";
}

void FileChooser::accept(fs::path path) {
  const char* home = std::getenv("HOME");
  if (home != nullptr && !path.empty() && *path.begin() == "~") path = home + path.string().substr(1);
  path = folder_ / path;
  std::error_code ignored;
  if (is_directory(path, ignored)) {
    if (!wish_->writes) wish_->name.clear();
    return enter(path);
  }
  if (wish_->wantsFolder && exists(path, ignored)) path = path.parent_path();
  if (wish_->writes && std::ranges::count(wish_->extensions, path.extension().string()) == 0) {
    path += wish_->extensions[0];
  }
  if (const fs::path needed = wish_->writes ? path.parent_path() : path; !exists(needed, ignored)) {
    complaint_ = "There is no " + needed.string();
    return;
  }
  std::exchange(wish_, std::nullopt)->use(path);
}

void FileChooser::drawExportChoices(const Canvas& canvas, Fields& fields, Rect row) {
  for (const auto& [extension, label] :
       {std::pair(".png", "This step"), {".svg", "As SVG"}, {".gif", "An animation"}, {".html", "A web page"}}) {
    if (canvas.button(row.takeLeft(canvas.buttonWidth(label), kControlGap), label, wish_->name.ends_with(extension))) {
      wish_->name = fs::path(wish_->name).replace_extension(extension);
    }
  }
  exportSize = fields.field(canvas, row.takeRight(130, kItemGap), "export size", exportSize, {}).value_or(exportSize);
  canvas.text(row, "size", {Face::Plain, kSecondaryText, canvas.theme.faint, Align::Right});
}

void FileChooser::draw(const Canvas& canvas, Fields& fields, Rect room) {
  const Theme& theme = canvas.theme;
  FileWish& wish = *wish_;
  if (std::exchange(wish.fresh, false)) fields.begin(kNameField);
  canvas.text(room.takeTop(30, kTightGap), wish.title, {Face::Bold, kTitleText, theme.text});
  const TextStyle pathStyle{Face::Code, kSecondaryText, complaint_.empty() ? theme.faint : theme.bad};
  canvas.text(room.takeTop(24, kControlGap),
              endOf(canvas, complaint_.empty() ? folder_.string() : complaint_, pathStyle, room.width), pathStyle);
  Rect bottom = room.takeBottom(38, kSectionGap);
  const Rect choices = wish.exports ? room.takeBottom(32, kGroupGap) : Rect{};
  std::optional<std::string> picked;
  canvas.outline(room.inset(-1), theme.line, kPanelRadius);
  canvas.scrolling(room, "files", [&](Rect& list) {
    canvas.rows(list, entries_.size(), 28, [&](size_t i, Rect row) {
      if (canvas.link(row, entries_[i], entries_[i] == wish.name).clicked) picked = entries_[i];
      canvas.text(row, entries_[i], {Face::Code, kDetailText, entries_[i].ends_with('/') ? theme.keyword : theme.text},
                  kShrunkText);
    });
  });
  const bool cancelled =
      canvas.button(bottom.takeRight(96, kGroupGap), "Cancel") || canvas.input().pressed(Key::Escape);
  const bool confirmed = canvas.button(bottom.takeRight(wish.wantsFolder ? 150 : 96, kGroupGap),
                                       wish.wantsFolder ? "Use this folder"
                                       : wish.writes    ? "Save"
                                                        : "Open",
                                       true);
  wish.name = fields.field(canvas, bottom, kNameField, wish.name, {"a name or a path"}).value_or(wish.name);
  if (wish.exports) drawExportChoices(canvas, fields, choices);
  if (picked && wish.writes && !picked->ends_with('/')) wish.name = *std::exchange(picked, std::nullopt);
  if (cancelled) return wish_.reset();
  if (confirmed && wish.wantsFolder && wish.name.empty()) {
    return std::exchange(wish_, std::nullopt)->use(folder_);
  }
  if (picked || confirmed || fields.entered(kNameField)) accept(picked.value_or(wish.name));
}

}  // namespace warpwalk::ui
