// What the script can call. script/module.ts declares it. The page and each of its workers have a module of their own.
#include <emscripten/bind.h>

#include <optional>

#include "base/files.hpp"
#include "protocol/answer_job.hpp"
#include "web/client/browser_engine.hpp"
#include "web/client/task.hpp"
#include "web/client/viewer.hpp"

namespace warpwalk::web {
namespace {

std::optional<Bundle> openedBundle;
std::unique_ptr<Viewer> viewer;

/// Turns an exception into one of JavaScript's, with its message.
template <auto kFunction>
struct Reporting;

template <class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Reporting<kFunction> {
  static Result call(Arguments... arguments) {
    std::string message;
    try {
      return kFunction(arguments...);
    } catch (const std::exception& error) {
      message = messageOf(error);
    }
    val::global("Error").new_(message).throw_();
  }
};

/// Writes the bundle's files into this module's file system, and returns what the script must know of it.
val openBundle(const val& pack) {
  openedBundle = bundleIn(bytesOf(pack));
  setenv("WARPWALK_DATA", kPageDataFolder, 1);
  setenv("HOME", "/student", 1);
  for (const auto& [name, value] : openedBundle->environment) setenv(name.c_str(), value.c_str(), 1);

  std::filesystem::create_directories(openedBundle->folder);
  std::filesystem::current_path(openedBundle->folder);
  for (const auto& [path, contents] : openedBundle->files) tryWriteFile(std::filesystem::absolute(path), contents);

  val facts = val::object();
  facts.set("hosting", static_cast<int>(openedBundle->hosting));
  facts.set("folder", openedBundle->folder);
  facts.set("dropFolder", openedBundle->dropFolder);
  facts.set("dataFolder", dataFolder().string());
  facts.set("stateFolder", stateFolder().string());
  facts.set("configFolder", configFolder().string());
  return facts;
}

/// Does a job in a worker. `reply` is called with the kind and the bytes of each reply.
void doJob(uint32_t kind, const val& bytes, const val& reply) {
  static BrowserEngine engine(openedBundle->hosting);
  const protocol::SendReply send = [&](const protocol::Message& message) {
    reply(static_cast<uint32_t>(message.kind), bytesOver(message.bytes));
  };
  Console unused;
  send(protocol::answerJob({static_cast<protocol::MessageKind>(kind), bytesOf(bytes)}, engine.backend, unused, send));
}

void startViewer(const val& entry) { viewer = std::make_unique<Viewer>(*openedBundle, entry); }
bool drawFrame(float width, float height, float seconds) { return viewer->drawFrame({width, height}, seconds); }
bool hasInput() { return !viewer->surface.events.isEmpty(); }
bool leave() { return viewer->leave(); }
void follow(const val& entry) { viewer->follow(entry); }
void takeFile(const std::string& path, bool wasPicked) { viewer->takeFile(path, wasPicked); }
void setClipboard(const std::string& text) { viewer->surface.clipboardText = text; }
std::string reading() { return viewer->reading(); }

/// Takes an `InputEvent` of script/input.ts.
void takeEvent(const val& event) {
  InputQueue::Event taken;
  if (event["shift"].isTrue()) taken.modifiers.add(ui::Modifier::Shift);
  if (event["control"].isTrue()) taken.modifiers.add(ui::Modifier::Control);
  if (event["alt"].isTrue()) taken.modifiers.add(ui::Modifier::Alt);

  const std::string type = event["type"].as<std::string>();
  if (type == "move") taken.what = InputQueue::Move{{event["x"].as<float>(), event["y"].as<float>()}};
  if (type == "wheel") taken.what = InputQueue::Wheel{event["notches"].as<float>()};
  if (type == "button") {
    taken.what = InputQueue::Button{event["isDown"].isTrue(), event["isDouble"].isTrue(), event["isTouch"].isTrue(),
                                    event["isCancelled"].isTrue()};
  }
  if (type == "key") {
    taken.what = InputQueue::Keystroke{event["key"].as<std::string>(), event["repeats"].isTrue(),
                                       event["typed"].as<std::u32string>()};
  }
  viewer->surface.events.push(std::move(taken));
}

template <auto kFunction>
void exportAs(const char* name) {
  emscripten::function(name, &Reporting<kFunction>::call);
}

}  // namespace

EMSCRIPTEN_BINDINGS(warpwalk) {
  exportAs<openBundle>("openBundle");
  exportAs<doJob>("doJob");
  exportAs<startViewer>("startViewer");
  exportAs<drawFrame>("drawFrame");
  exportAs<resumeTasks>("resumeTasks");
  exportAs<takeEvent>("takeEvent");
  exportAs<hasInput>("hasInput");
  exportAs<leave>("leave");
  exportAs<follow>("follow");
  exportAs<takeFile>("takeFile");
  exportAs<setClipboard>("setClipboard");
  exportAs<reading>("reading");
}

}  // namespace warpwalk::web
