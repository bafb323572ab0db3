#include "web/address.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/make_small.hpp"

namespace warpwalk::web {
namespace {

using protocol::WindowJob;

// Each of these calls `option(name, member)` for the options of one type, and serves both for reading and writing.

void forEachText(auto& place, const auto& option) {
  option("variant", place.request.variant);
  option("kernel", place.request.kernel);
  option("grid", place.request.grid);
  option("block", place.request.block);
  option("shared", place.request.shared);
  option("thread", place.thread);
  option("element", place.element);
  option("variable", place.variable);
  option("close-up", place.closeUp);
  option("card", place.card);
}

void forEachList(auto& place, const auto& option) {
  option("blocks", place.swept.blocks);
  option("grids", place.swept.grids);
  option("vary", place.swept.varied);
  option("keep-block", place.request.focus.block);
}

void forEachAssignment(auto& place, const auto& option) {
  option("set", place.request.settings);
  option("shape", place.request.shapes);
  option("expect", place.request.expected);
}

void forEachNumber(auto& place, const auto& option) {
  option("launch", place.launch);
  option("step", place.step);
  option("stop", place.stop);
  option("finding", place.finding);
}

void forEachFlag(auto& place, const auto& option) {
  option("one-block-at-a-time", place.oneBlockAtATime);
  option("present", place.presents);
  option("picture-only", place.panes.pictureOnly);
}

/// Sets one of the options whose value is one of a few words. Returns false for any other name.
bool takeWord(const std::string& name, const std::string& value, WindowJob& place) {
  const auto known = [&](const auto& word) {
    if (!word) fail("the address has {}={}, which warpwalk does not know", name, value);
    return *word;
  };

  if (name == "view") {
    place.view = known(lesson::viewNamed(value));
  } else if (name == "focus") {
    place.distance = known(lesson::distanceNamed(value));
  } else if (name == "colour" || name == "color") {
    place.colour = known(lesson::colouringNamed(value));
  } else if (name == "gutter") {
    place.gutter = known(lesson::gutterNamed(value));
  } else if (name == "schedule") {
    place.request.schedule = known(Schedule::parse(value));
  } else if (name == "theme") {
    place.theme =
        known(lesson::enumNamed<protocol::ThemeChoice>(std::array<std::string_view, 2>{"dark", "light"}, value));
  } else {
    return false;
  }
  return true;
}

void takeOption(const std::string& name, const std::string& value, WindowJob& place) {
  bool known = takeWord(name, value, place);
  const auto is = [&](const char* option) {
    known = known || name == option;
    return name == option;
  };

  if (is("target")) place.request.target = value;
  if (is("code")) place.request.editedSource = value;
  if (is("hide")) place.hiddenArrays.push_back(value);
  forEachText(place, [&](const char* option, std::optional<std::string>& text) {
    if (is(option)) text = unlessEmpty(value);
  });
  forEachList(place, [&](const char* option, std::string& list) {
    if (is(option)) list = value;
  });
  forEachFlag(place, [&](const char* option, bool& flag) {
    if (is(option)) flag = true;
  });
  forEachAssignment(place, [&](const char* option, std::map<std::string, std::string>& values) {
    if (!is(option)) return;
    const size_t equals = value.find('=');
    if (equals == std::string::npos) fail("in the address, {} takes NAME=VALUE, and not '{}'", name, value);
    values[value.substr(0, equals)] = value.substr(equals + 1);
  });
  forEachNumber(place, [&](const char* option, uint32_t& number) {
    if (!is(option)) return;
    const std::optional<Value> parsed = Value::parse(Scalar::U32, value);
    if (!parsed && value != "last") fail("in the address, {} is a number or 'last', and not '{}'", name, value);
    number = parsed ? static_cast<uint32_t>(parsed->bits) : kNone;
  });

  if (!known) fail("the address has '{}', which is none of warpwalk's options", name);
}

}  // namespace

Address addressOf(const WindowJob& place) {
  // A small stand-in follows from a run, so a link leads to the real launch.
  if (place.request.small) {
    WindowJob real{.request = protocol::realRequestOf(place.request), .launch = place.request.small->launch};
    return addressOf(real);
  }

  Address address;
  if (!place.request.target.empty()) address.emplace_back("target", place.request.target);
  forEachText(place, [&](const char* name, const std::optional<std::string>& text) {
    if (text) address.emplace_back(name, *text);
  });
  forEachList(place, [&](const char* name, const std::string& list) {
    if (!list.empty()) address.emplace_back(name, list);
  });
  forEachAssignment(place, [&](const char* name, const std::map<std::string, std::string>& values) {
    for (const auto& [subject, value] : values) address.emplace_back(name, subject + '=' + value);
  });
  forEachNumber(place, [&](const char* name, uint32_t number) {
    if (number != 0) address.emplace_back(name, number == kNone ? "last" : fmt::to_string(number));
  });
  forEachFlag(place, [&](const char* name, bool flag) {
    if (flag) address.emplace_back(name, "");
  });

  if (place.request.schedule) address.emplace_back("schedule", place.request.schedule->text());
  if (place.view != lesson::ViewKind::Timeline && place.stop == 0) address.emplace_back("view", nameOf(place.view));
  if (place.distance) address.emplace_back("focus", nameOf(*place.distance));
  if (place.colour != WindowJob{}.colour) address.emplace_back("colour", nameOf(place.colour));
  if (place.gutter) address.emplace_back("gutter", nameOf(*place.gutter));
  for (const std::string& array : place.hiddenArrays) address.emplace_back("hide", array);
  if (place.request.editedSource) address.emplace_back("code", *place.request.editedSource);
  return address;
}

WindowJob placeAt(const Address& address) {
  // As in the window, the timeline stands for whichever view the target opens on.
  WindowJob place{.view = lesson::ViewKind::Timeline};
  for (const auto& [name, value] : address) takeOption(name, value, place);

  if (place.request.target.empty() && !place.request.editedSource) fail("the address names no target");
  if (place.launch != 0 || !place.request.focus.block.empty()) place.request.focus.launch = place.launch;
  return place;
}

}  // namespace warpwalk::web
