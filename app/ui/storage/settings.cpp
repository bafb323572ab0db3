#include "ui/storage/settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/nesting.hpp"
#include "protocol/messages.hpp"

namespace warpwalk::ui {
namespace {

constexpr int kTextPercentPerNotch = 10;
constexpr int kLeastTextPercent = 70;
constexpr int kMostTextPercent = 200;

std::filesystem::path settingsFile() { return configFolder() / "settings.json"; }

/// Returns the contents of the settings file, or an empty object if it is missing or damaged.
nlohmann::json settingsDocument() {
  try {
    const std::string text = readTextFile(settingsFile());
    requireShallowJson(text);
    const auto document = nlohmann::json::parse(text, nullptr, false);
    return document.is_object() ? document : nlohmann::json::object();
  } catch (const std::runtime_error&) {
    return nlohmann::json::object();
  }
}

}  // namespace

void Settings::changeTextSize(int notches) {
  textPercent = std::clamp(textPercent + kTextPercentPerNotch * notches, kLeastTextPercent, kMostTextPercent);
}

Settings savedSettings() {
  nlohmann::json document = settingsDocument();
  Settings settings{.light = document["theme"] == "light",
                    .reducedMotion = document["reduced_motion"] == true,
                    .hintSeen = document["hint_seen"] == true};
  if (document["text_percent"].is_number()) {
    settings.textPercent =
        static_cast<int>(std::clamp<double>(document["text_percent"], kLeastTextPercent, kMostTextPercent));
  }
  settings.panes = protocol::decodeMessage<protocol::Panes>(document["panes"].dump());
  return settings;
}

void saveSettings(const Settings& settings) {
  // Keys that a later version wrote are kept.
  nlohmann::json document = settingsDocument();
  document.emplace("format", 1);
  document.update({{"theme", settings.light ? "light" : "dark"},
                   {"text_percent", settings.textPercent},
                   {"reduced_motion", settings.reducedMotion},
                   {"hint_seen", settings.hintSeen},
                   {"panes", nlohmann::json::parse(protocol::encodeMessage(settings.panes))}});
  tryWriteFile(settingsFile(), document.dump(1) + "\n");
}

}  // namespace warpwalk::ui
