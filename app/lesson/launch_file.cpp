#include "lesson/launch_file.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "lesson/formula.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::lesson {
namespace {

namespace fs = std::filesystem;

class Reader {
 public:
  Reader(const fs::path& path, LaunchFile& file) : path_(path), file_(file) {}

  /// Reads the top of the file, or a variant, whose keys replace those that came before.
  void read(const toml::node& node) {
    for (const auto& [key, value] :
         tableOf(node, {"title", "text", "order", "simple", "source", "include", "defines", "arch", "serial", "total",
                        "sliders", "parameters", "buffers", "launch", "try", "variants"})) {
      if (key == "title") file_.title = textOf(value);
      if (key == "text") file_.text = trim(textOf(value));
      if (key == "order") file_.order = as<int64_t>(value, "a whole number");
      if (key == "simple") file_.simple = as<bool>(value, "true or false");
      if (key == "source") file_.source = path_.parent_path() / textOf(value);
      if (key == "include") file_.includeFolders = textsOf(value, path_.parent_path());
      if (key == "defines") file_.defines = textsOf(value);
      if (key == "arch") file_.arch = textOf(value);
      if (key == "serial") readSerial(value);
      if (key == "total") readTotal(value);
      if (key == "sliders") readSliders(value);
      if (key == "parameters") {
        forEachEntry(value, [&](const std::string& name, const toml::node& entry) {
          readParameter(entry, file_.parameters[name]);
        });
      }
      if (key == "buffers") {
        forEachEntry(value,
                     [&](const std::string& name, const toml::node& entry) { readBuffer(entry, file_.buffers[name]); });
      }
      if (key == "launch") readLaunches(value);
      if (key == "try") readSuggestions(value);
      if (key == "variants") {
        forEachEntry(value, [&](const std::string& name, const toml::node&) { file_.variants.push_back(name); });
      }
    }
  }

 private:
  [[noreturn]] void reject(const toml::source_region& where, std::string_view why) const {
    fail("{}:{}: {}", path_.string(), where.begin.line, why);
  }

  template <class T>
  [[nodiscard]] T as(const toml::node& node, std::string_view wanted) const {
    const auto value = node.value_exact<T>();
    if (!value) reject(node.source(), fmt::format("this must be {}", wanted));
    return *value;
  }

  [[nodiscard]] std::string textOf(const toml::node& node) const { return as<std::string>(node, "text in quotes"); }

  [[nodiscard]] std::string formulaOf(const toml::node& node) const {
    if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
    if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
    if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
    return as<std::string>(node, "a number, or a formula in quotes");
  }

  /// An array's items, or the node itself.
  static std::vector<const toml::node*> itemsOf(const toml::node& node) {
    if (!node.is_array()) return {&node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node.as_array()) items.push_back(&item);
    return items;
  }

  /// With a `folder`, they are paths relative to it.
  [[nodiscard]] std::vector<std::string> textsOf(const toml::node& node, const fs::path& folder = {}) const {
    std::vector<std::string> texts;
    for (const toml::node* item : itemsOf(node)) texts.push_back(folder / textOf(*item));
    return texts;
  }

  [[nodiscard]] std::vector<std::string> dimensionsOf(const toml::node& node) const {
    std::vector<std::string> formulas;
    for (const toml::node* item : itemsOf(node)) {
      std::ranges::move(splitDimensions(formulaOf(*item)), std::back_inserter(formulas));
    }
    if (formulas.empty() || formulas.size() > 3) reject(node.source(), "this needs one to three dimensions");
    return formulas;
  }

  /// With no `keys`, any key will do.
  [[nodiscard]] const toml::table& tableOf(const toml::node& node,
                                           std::initializer_list<std::string_view> keys = {}) const {
    if (!node.is_table()) reject(node.source(), "this must be a table");
    for (const auto& [key, value] : *node.as_table()) {
      if (keys.size() == 0 || std::ranges::count(keys, key.str()) != 0) continue;
      reject(key.source(), fmt::format("'{}' is unknown here; the keys are {}", key.str(),
                                       fmt::join(keys.begin(), keys.end(), ", ")));
    }
    return *node.as_table();
  }

  template <class Visit>
  void forEachEntry(const toml::node& node, Visit visit) const {
    for (const auto& [key, value] : tableOf(node)) visit(std::string(key.str()), value);
  }

  [[nodiscard]] SliderRange rangeOf(const toml::node& node) const {
    const std::vector<const toml::node*> ends = itemsOf(node);
    if (ends.size() != 2) reject(node.source(), "a range is [lowest, highest]");
    const SliderRange range{as<int64_t>(*ends[0], "a whole number"), as<int64_t>(*ends[1], "a whole number")};
    if (range.min >= range.max) reject(node.source(), "a range is [lowest, highest]");
    return range;
  }

  void readSliders(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"blocks", "threads"})) {
      (key == "blocks" ? file_.gridRange : file_.blockRange) = rangeOf(value);
    }
  }

  void readArguments(const toml::node& node, LaunchSpec& launch) const {
    forEachEntry(node,
                 [&](const std::string& name, const toml::node& entry) { launch.arguments[name] = formulaOf(entry); });
  }

  void readSerial(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"function", "arguments"})) {
      if (key == "function") file_.serial.kernel = textOf(value);
      if (key == "arguments") readArguments(value, file_.serial);
    }
  }

  void readTotal(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"buffer", "combine"})) {
      (key == "buffer" ? file_.totalBuffer : file_.totalCombine) = textOf(value);
    }
    const std::string& combine = file_.totalCombine;
    if (combine != "sum" && combine != "max" && combine != "min") {
      reject(node.source(), "combine must be sum, max or min");
    }
  }

  void readParameter(const toml::node& node, ParameterSpec& parameter) const {
    if (!node.is_table()) {
      parameter.value = formulaOf(node);
      return;
    }
    for (const auto& [key, value] : tableOf(node, {"value", "range"})) {
      if (key == "value") parameter.value = formulaOf(value);
      if (key == "range") parameter.range = rangeOf(value);
    }
    if (parameter.value.empty()) reject(node.source(), "this parameter needs a value");
  }

  [[nodiscard]] Fill fillOf(const toml::node& node) const {
    const auto name = std::ranges::find(kFillNames, textOf(node));
    if (name == kFillNames.end())
      reject(node.source(), fmt::format("fill must be one of {}", fmt::join(kFillNames, ", ")));
    return static_cast<Fill>(name - kFillNames.begin());
  }

  void readBuffer(const toml::node& node, BufferSpec& buffer) const {
    for (const auto& [key, value] : tableOf(node, {"shape", "fill", "seed", "values", "output"})) {
      if (key == "shape") buffer.shape = dimensionsOf(value);
      if (key == "fill") buffer.fill = fillOf(value);
      if (key == "seed") buffer.seed = static_cast<uint32_t>(as<int64_t>(value, "a whole number"));
      if (key == "output") buffer.output = as<bool>(value, "true or false");
      if (key != "values") continue;
      buffer.fill = Fill::Values;
      buffer.values = {path_.string()};
      for (const toml::node* item : itemsOf(value)) {
        buffer.values.entries.push_back({formulaOf(*item), item->source().begin.line, item->source().begin.column});
      }
      if (buffer.values.entries.empty()) reject(value.source(), "this needs at least one value");
    }
  }

  void readLaunches(const toml::node& node) {
    const std::vector<const toml::node*> items = itemsOf(node);
    if (items.empty()) reject(node.source(), "this needs at least one launch");
    file_.launches.resize(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      LaunchSpec& launch = file_.launches[i];
      for (const auto& [key, value] : tableOf(*items[i], {"kernel", "grid", "block", "shared", "arguments"})) {
        if (key == "kernel") launch.kernel = textOf(value);
        if (key == "grid") launch.formulas.grid = dimensionsOf(value);
        if (key == "block") launch.formulas.block = dimensionsOf(value);
        if (key == "shared") launch.formulas.shared = formulaOf(value);
        if (key == "arguments") readArguments(value, launch);
      }
    }
  }

  void readSuggestions(const toml::node& node) {
    file_.suggestions.clear();
    for (const toml::node* item : itemsOf(node)) {
      Suggestion& suggestion = file_.suggestions.emplace_back();
      for (const auto& [key, value] : tableOf(*item, {"label", "variant", "grid", "block", "set"})) {
        if (key == "label") suggestion.label = textOf(value);
        if (key == "variant") suggestion.variant = textOf(value);
        if (key == "grid" || key == "block") {
          (key == "grid" ? suggestion.grid : suggestion.block) =
              fmt::format("{}", fmt::join(dimensionsOf(value), ", "));
        }
        if (key == "set") {
          forEachEntry(value, [&](const std::string& name, const toml::node& entry) {
            suggestion.settings[name] = formulaOf(entry);
          });
        }
      }
      if (suggestion.label.empty()) reject(item->source(), "this needs a label");
    }
  }

  const fs::path& path_;
  LaunchFile& file_;
};

}  // namespace

LaunchFile readLaunchFile(const fs::path& path, const std::string& variant) {
  return parseLaunchFile(readTextFile(path), path, variant);
}

LaunchFile parseLaunchFile(std::string_view text, const fs::path& path, const std::string& variant) {
  toml::table document;
  try {
    document = toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail("{}:{}: {}", path.string(), error.source().begin.line, error.description());
  }
  LaunchFile file{.title = path.filename().string()};
  Reader reader(path, file);
  reader.read(document);
  if (!variant.empty() && variant != "default") {
    const toml::node* changes = document["variants"][variant].node();
    if (changes == nullptr) {
      fail("{} has no variant '{}'{}", path.stem().string(), variant,
           file.variants.empty() ? "" : "; it has " + listed(file.variants));
    }
    reader.read(*changes);
  }
  if (file.source.empty()) fail("{}: it needs a line such as source = \"kernel.cu\"", path.string());
  return file;
}

}  // namespace warpwalk::lesson
