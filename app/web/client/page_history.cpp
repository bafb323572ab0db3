#include "web/client/page_history.hpp"

#include "web/address.hpp"

namespace warpwalk::web {

std::optional<Link> linkIn(const val& entry) {
  if (entry["place"].isString()) return Link{protocol::windowJobFromJson(entry["place"].as<std::string>()), true};

  Address address;
  for (const val& pair : emscripten::vecFromJSArray<val>(entry["address"])) {
    address.emplace_back(pair[0].as<std::string>(), pair[1].as<std::string>());
  }
  if (address.empty()) return std::nullopt;

  Link link{placeAt(address)};
  if (link.place.request.target.empty()) link.place.request.target = ui::Document::pastedPath();
  return link;
}

protocol::WindowJob PageHistory::place() const {
  const ui::Guide& guide = window_.guide();
  const std::string& target = session_.target.request.target;
  protocol::WindowJob place = session_.place.current();

  // A stop says the rest itself. The prediction counts as the stop after the tour's last.
  if (session_.player.isAtStop()) {
    place = {.request = {.target = session_.player.playlist->path()},
             .stop = static_cast<uint32_t>(session_.player.playlist->current + 1)};
  } else if (guide.phase() != ui::Guide::Phase::Free && !guide.strayed()) {
    const size_t stop = guide.phase() == ui::Guide::Phase::Touring ? guide.stop() : session_.target.file().tour.size();
    place = {.request = {.target = target}, .stop = static_cast<uint32_t>(stop + 1)};
  } else if (!runsNatively(bundle_.hosting) && !session_.document.needsName() && !session_.target.isRecording()) {
    // The user's own file is only in this page, so its text goes along even if it is not edited.
    place.request.editedSource = session_.document.buffer.text();
    place.request.sourceFile.reset();
  }

  place.presents = window_.presenting;
  place.request.changePaths([&](const std::filesystem::path& path) {
    const std::filesystem::path relative = path.lexically_proximate(bundle_.folder);
    return relative.string().starts_with("..") ? path : relative;
  });
  return place;
}

void PageHistory::update() {
  protocol::WindowJob current = place();
  if (current == shown_) return;
  shown_ = current;

  val entry = val::object();
  entry.set("place", protocol::toJson(current));
  const std::string chapter =
      fmt::format("{} {} {}", current.request.target, current.request.variant.value_or(""), current.stop);

  // The path that stands for a pasted kernel means nothing to anybody else.
  if (current.request.target == ui::Document::pastedPath()) {
    current.request.target.clear();
    current.request.editedSource = session_.document.buffer.text();
  }
  val address = val::array();
  for (const auto& [name, value] : addressOf(current)) address.call<void>("push", val::array(std::vector{name, value}));
  entry.set("address", address);
  host()["addressBar"].call<void>("show", entry, chapter);
}

}  // namespace warpwalk::web
