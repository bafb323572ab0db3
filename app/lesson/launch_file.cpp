#include "lesson/launch_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/toml_reader.hpp"

namespace warpwalk::lesson {
namespace {

namespace fs = std::filesystem;

class Reader : TomlReader {
 public:
  Reader(const fs::path& from, const toml::table& document, LaunchFile& into)
      : TomlReader(from, into), document_(document) {}

  /// Reads the top of the file, or a variant, whose keys replace those that came before.
  void read(const toml::node& node) {
    for (const auto& [key, value] :
         tableOf(node, {"title",    "text",       "chapter", "order",    "simple",     "notes",    "source",
                        "include",  "defines",    "arch",    "serial",   "total",      "sliders",  "parameters",
                        "buffers",  "launch",     "try",     "tour",     "prediction", "variants", "ladder",
                        "exercise", "introduces", "sweep",   "schedule", "view"})) {
      if (key == "title") file.title = textOf(value);
      if (key == "text") file.text = trim(textOf(value));
      if (key == "chapter") file.chapter = textOf(value);
      if (key == "order") file.order = as<int64_t>(value, "a whole number");
      if (key == "simple") file.simple = as<bool>(value, "true or false");
      if (key == "notes") readNotes(value);
      if (key == "source") file.source = sourceOf(value);
      if (key == "include") file.includeFolders = textsOf(value, path.parent_path());
      if (key == "defines") file.defines = textsOf(value);
      if (key == "arch") file.arch = textOf(value);
      if (key == "serial") readSerial(value);
      if (key == "total") readTotal(value);
      if (key == "sliders") readSliders(value);
      if (key == "parameters") {
        forEachEntry(value, [&](const std::string& name, const toml::node& entry) {
          readParameter(entry, file.parameters[name]);
        });
      }
      if (key == "buffers") {
        forEachEntry(value,
                     [&](const std::string& name, const toml::node& entry) { readBuffer(entry, file.buffers[name]); });
      }
      if (key == "launch") readLaunches(value);
      if (key == "try") file.suggestions = readSuggestions(*this, value, document_);
      if (key == "tour") file.tour = readTour(*this, value, document_);
      if (key == "prediction") file.prediction = readPrediction(*this, value, document_);
      if (key == "ladder") file.ladder = readLadder(*this, value, document_);
      if (key == "exercise") file.exercise = readExercise(*this, value, document_);
      if (key == "introduces") readIntroduced(value);
      if (key == "view") file.view = static_cast<ViewKind>(choiceOf(value, kViewNames));
      if (key == "sweep") file.sweptBlocks = textOf(value);
      if (key == "schedule") file.schedule = scheduleOf(value);
      if (key == "variants") {
        forEachEntry(value, [&](const std::string& name, const toml::node&) { file.variants.push_back(name); });
      }
    }
  }

 private:
  [[nodiscard]] fs::path sourceOf(const toml::node& node) const {
    fs::path source = path.parent_path() / textOf(node);
    std::error_code ignored;
    if (!path.empty() && !is_regular_file(source, ignored)) {
      reject(node.source(), "there is no file " + source.string());
    }
    return source;
  }

  /// With a `folder`, they are paths relative to it.
  [[nodiscard]] std::vector<std::string> textsOf(const toml::node& node, const fs::path& folder = {}) const {
    std::vector<std::string> texts;
    for (const toml::node* item : itemsOf(node)) texts.push_back(folder / textOf(*item));
    return texts;
  }

  [[nodiscard]] SliderRange rangeOf(const toml::node& node) const {
    if (node.value_exact<bool>() == false) return {0, 0};
    const std::vector<const toml::node*> ends = itemsOf(node);
    if (ends.size() != 2) reject(node.source(), "a range is [lowest, highest]");
    const SliderRange range{as<int64_t>(*ends[0], "a whole number"), as<int64_t>(*ends[1], "a whole number")};
    if (range.min >= range.max) reject(node.source(), "a range is [lowest, highest]");
    return range;
  }

  void readNotes(const toml::node& node) {
    std::vector<std::string_view> names;
    const std::vector<FindingKind> kinds = adviceKinds();
    for (const FindingKind kind : kinds) names.push_back(nameOf(kind));
    file.notes.clear();
    for (const toml::node* item : itemsOf(node)) file.notes.push_back(kinds[choiceOf(*item, names)]);
  }

  void readIntroduced(const toml::node& node) {
    for (const toml::node* item : itemsOf(node)) {
      file.introduces.push_back(static_cast<Panel>(choiceOf(*item, kPanelNames)));
    }
  }

  void readSliders(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"blocks", "threads"})) {
      (key == "blocks" ? file.gridRange : file.blockRange) = rangeOf(value);
    }
  }

  void readArguments(const toml::node& node, LaunchSpec& launch) const {
    forEachEntry(node,
                 [&](const std::string& name, const toml::node& entry) { launch.arguments[name] = formulaOf(entry); });
  }

  void readSerial(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"function", "arguments", "source"})) {
      if (key == "source") file.serialSource = sourceOf(value);
      if (key == "function") file.serial.kernel = textOf(value);
      if (key == "arguments") readArguments(value, file.serial);
    }
  }

  void readTotal(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"buffer", "combine"})) {
      (key == "buffer" ? file.totalBuffer : file.totalCombine) = textOf(value);
    }
    const std::string& combine = file.totalCombine;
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

  void readBuffer(const toml::node& node, BufferSpec& buffer) const {
    for (const auto& [key, value] : tableOf(node, {"shape", "fill", "seed", "range", "values", "pad_to", "output"})) {
      if (key == "shape") buffer.shape = dimensionsOf(value);
      if (key == "fill") buffer.fill = static_cast<Fill>(choiceOf(value, kFillNames));
      if (key == "pad_to") buffer.padTo = formulaOf(value);
      if (key == "seed") buffer.seed = static_cast<uint32_t>(as<int64_t>(value, "a whole number"));
      if (key == "range") buffer.range = rangeOf(value);
      if (key == "output") buffer.output = as<bool>(value, "true or false");
      if (key != "values") continue;
      buffer.fill = Fill::Values;
      buffer.values = {path.string()};
      for (const toml::node* item : itemsOf(value)) {
        buffer.values.entries.push_back({formulaOf(*item), item->source().begin.line, item->source().begin.column});
      }
      if (buffer.values.entries.empty()) reject(value.source(), "this needs at least one value");
    }
  }

  void readLaunches(const toml::node& node) {
    const std::vector<const toml::node*> items = itemsOf(node);
    if (items.empty()) reject(node.source(), "this needs at least one launch");
    file.launches.resize(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      LaunchSpec& launch = file.launches[i];
      for (const auto& [key, value] : tableOf(*items[i], {"kernel", "grid", "block", "shared", "arguments"})) {
        if (key == "kernel") launch.kernel = textOf(value);
        if (key == "grid") launch.formulas.grid = dimensionsOf(value);
        if (key == "block") launch.formulas.block = dimensionsOf(value);
        if (key == "shared") launch.formulas.shared = formulaOf(value);
        if (key == "arguments") readArguments(value, launch);
      }
    }
  }

  const toml::table& document_;
};

}  // namespace

std::optional<SliderRange> parseRange(std::string_view text) {
  const size_t dots = text.find("..");
  if (dots == text.npos) return std::nullopt;
  const auto lowest = Value::parse(Scalar::I64, trim(text.substr(0, dots)));
  const auto highest = Value::parse(Scalar::I64, trim(text.substr(dots + 2)));
  if (!lowest || !highest) return std::nullopt;
  if (lowest->integer() >= highest->integer()) fail("a range is LOWEST..HIGHEST, and {} is not", text);
  return SliderRange{lowest->integer(), highest->integer()};
}

LaunchFile readLaunchFile(const fs::path& path, const std::string& variant) {
  return parseLaunchFile(readTextFile(path), path, variant);
}

LaunchFile parseLaunchFile(std::string_view text, const fs::path& path, const std::string& variant) {
  toml::table document;
  try {
    document = toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::vector<std::string> lines = linesOf(text);
    const size_t line = error.source().begin.line;
    fail("{}:{}: {}{}", path.string(), line, error.description(),
         line - 1 < lines.size() ? typographicRemark(lines[line - 1]) : "");
  }
  LaunchFile file{.title = path.filename().string()};
  Reader reader(path, document, file);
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
  // An answer that brought its own serial version would be marked against itself.
  if (file.exercise && file.serialSource.empty()) {
    fail("{}: an exercise needs its serial version in a file of its own, as serial.source", path.string());
  }
  return file;
}

}  // namespace warpwalk::lesson
