#include "lesson/launch_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "lesson/teaching_reader.hpp"
#include "lesson/toml_reader.hpp"

namespace warpwalk::lesson {
namespace {

namespace fs = std::filesystem;

/// Fills a LaunchFile from the keys of its TOML.
class LaunchFileReader : TomlReader {
 public:
  LaunchFileReader(const fs::path& from, const toml::table& document, LaunchFile& into)
      : TomlReader(from, into), document_(document) {}

  /// Reads the top of the file, or a variant, whose keys replace those that came before.
  void read(const toml::node& node) {
    const toml::table& table =
        tableOf(node, {"title",    "text", "chapter",    "order",    "simple",    "notes",      "source",     "include",
                       "defines",  "arch", "serial",     "total",    "sliders",   "parameters", "buffers",    "launch",
                       "try",      "tour", "prediction", "variants", "ladder",    "exercise",   "introduces", "sweep",
                       "schedule", "view", "constants",  "topic",    "essential", "program"});
    for (const auto& [key, value] : table) {
      readPlanKey(key.str(), value);
      readLessonKey(key.str(), value);
    }
  }

 private:
  /// Reads a key that says what to run, and ignores any other.
  void readPlanKey(std::string_view key, const toml::node& value) {
    if (key == "source") file.source = sourceOf(value);
    if (key == "program") file.program = booleanOf(value);
    if (key == "include") file.includeFolders = foldersOf(value);
    if (key == "defines") file.defines = textsOf(value);
    if (key == "arch") file.arch = textOf(value);
    if (key == "schedule") file.schedule = scheduleOf(value);
    if (key == "parameters") readParameters(value);
    if (key == "constants") readConstants(value);
    if (key == "buffers") readBuffers(value);
    if (key == "launch") readLaunches(value);
    if (key == "serial") readSerial(value);
    if (key == "total") readTotal(value);
  }

  /// Reads a key that says what to teach and show, and ignores any other.
  void readLessonKey(std::string_view key, const toml::node& value) {
    if (key == "title") file.title = textOf(value);
    if (key == "text") file.text = trim(textOf(value));
    if (key == "chapter") file.chapter = textOf(value);
    if (key == "topic") file.topic = textOf(value);
    if (key == "essential") file.essential = booleanOf(value);
    if (key == "order") file.order = integerOf(value);
    if (key == "variants") readVariantNames(value);

    if (key == "simple") file.simple = booleanOf(value);
    if (key == "notes") readNotes(value);
    if (key == "sliders") readSliders(value);
    if (key == "introduces") readIntroducedPanels(value);
    if (key == "view") file.view = enumOf<ViewKind>(value, kViewNames);
    if (key == "sweep") file.sweptBlocks = textOf(value);

    if (key == "try") file.suggestions = readSuggestions(*this, value, document_);
    if (key == "tour") file.tour = readTour(*this, value, document_);
    if (key == "prediction") file.prediction = readPrediction(*this, value, document_);
    if (key == "ladder") file.ladder = readLadder(*this, value, document_);
    if (key == "exercise") file.exercise = readExercise(*this, value, document_);
  }

  /// Returns the path of a source file, which is given relative to the launch file. It has to exist, unless the text
  /// that is being read has no path of its own.
  [[nodiscard]] fs::path sourceOf(const toml::node& node) const {
    fs::path source = followMovedKernel(path.parent_path() / textOf(node));
    std::error_code ignored;
    if (!path.empty() && !is_regular_file(source, ignored)) {
      reject(node.source(), "there is no file " + source.string());
    }
    return source;
  }

  [[nodiscard]] std::vector<std::string> textsOf(const toml::node& node) const {
    std::vector<std::string> texts;
    for (const toml::node* item : itemsOf(node)) texts.push_back(textOf(*item));
    return texts;
  }

  /// Returns the paths of folders, which are given relative to the launch file.
  [[nodiscard]] std::vector<std::string> foldersOf(const toml::node& node) const {
    std::vector<std::string> folders = textsOf(node);
    for (std::string& folder : folders) folder = (path.parent_path() / folder).string();
    return folders;
  }

  /// Reads [lowest, highest], or `false` as the empty range.
  [[nodiscard]] SliderRange rangeOf(const toml::node& node) const {
    if (node.value_exact<bool>() == false) return {0, 0};
    const std::vector<const toml::node*> ends = itemsOf(node);
    if (ends.size() != 2) reject(node.source(), "a range is [lowest, highest]");
    const SliderRange range{integerOf(*ends[0]), integerOf(*ends[1])};
    if (range.min >= range.max) reject(node.source(), "a range is [lowest, highest]");
    return range;
  }

  void readVariantNames(const toml::node& node) {
    forEachEntry(node, [&](const std::string& name, const toml::node&) { file.variants.push_back(name); });
  }

  void readNotes(const toml::node& node) {
    std::vector<std::string_view> names;
    const std::vector<FindingKind> kinds = adviceKinds();
    for (const FindingKind kind : kinds) names.push_back(nameOf(kind));
    file.notes.clear();
    for (const toml::node* item : itemsOf(node)) file.notes.push_back(kinds[choiceOf(*item, names)]);
  }

  void readIntroducedPanels(const toml::node& node) {
    for (const toml::node* item : itemsOf(node)) {
      file.introduces.push_back(enumOf<Panel>(*item, kPanelNames));
    }
  }

  void readSliders(const toml::node& node) {
    for (const auto& [key, value] : tableOf(node, {"blocks", "threads"})) {
      if (key == "blocks") file.gridRange = rangeOf(value);
      if (key == "threads") file.blockRange = rangeOf(value);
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
      if (key == "buffer") file.totalBuffer = textOf(value);
      if (key == "combine") file.totalCombine = textOf(value);
    }
    const std::string& combine = file.totalCombine;
    if (combine != "sum" && combine != "max" && combine != "min") {
      reject(node.source(), "combine must be sum, max or min");
    }
  }

  void readConstants(const toml::node& node) {
    forEachEntry(node,
                 [&](const std::string& name, const toml::node& entry) { file.constants[name] = formulaOf(entry); });
  }

  void readParameters(const toml::node& node) {
    forEachEntry(
        node, [&](const std::string& name, const toml::node& entry) { readParameter(entry, file.parameters[name]); });
  }

  /// Reads a bare value, or a table with a value and a range.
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

  void readBuffers(const toml::node& node) {
    forEachEntry(node,
                 [&](const std::string& name, const toml::node& entry) { readBuffer(entry, file.buffers[name]); });
  }

  void readBuffer(const toml::node& node, BufferSpec& buffer) const {
    for (const auto& [key, value] :
         tableOf(node, {"shape", "fill", "seed", "range", "values", "pad_to", "output", "limit", "start"})) {
      if (key == "shape") buffer.shape = dimensionsOf(value);
      if (key == "fill") buffer.fill = enumOf<Fill>(value, kFillNames);
      if (key == "pad_to") buffer.padTo = formulaOf(value);
      if (key == "limit") buffer.limit = formulaOf(value);
      if (key == "start") buffer.start = static_cast<uint32_t>(std::clamp<int64_t>(integerOf(value), 0, INT32_MAX));
      if (key == "seed") buffer.seed = static_cast<uint32_t>(integerOf(value));
      if (key == "range") buffer.range = rangeOf(value);
      if (key == "output") buffer.output = booleanOf(value);
      if (key == "values") {
        buffer.fill = Fill::Values;
        buffer.values = valuesOf(value);
      }
    }
  }

  [[nodiscard]] ValueTable valuesOf(const toml::node& node) const {
    // A file is only named here. It is read when the launch runs, within that run's limits.
    const std::string text = node.value_exact<std::string>().value_or("");
    if (text.starts_with('@')) return {.setting = "@" + (path.parent_path() / text.substr(1)).string()};
    if (text.starts_with(kSamplePhoto)) return {.setting = text};

    ValueTable values{.origin = path.string()};
    for (const toml::node* item : itemsOf(node)) {
      values.entries.push_back({formulaOf(*item), item->source().begin.line, item->source().begin.column});
    }
    if (values.entries.empty()) reject(node.source(), "this needs at least one value");
    return values;
  }

  /// A variant changes the launches one by one, so each keeps what the variant does not mention.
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

/// Throws an Error with the line of a syntax error.
toml::table parseToml(std::string_view text, const fs::path& path) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::vector<std::string> lines = linesOf(text);
    const size_t line = error.source().begin.line;
    fail("{}:{}: {}{}", path.string(), line, error.description(),
         line - 1 < lines.size() ? typographicRemark(lines[line - 1]) : "");
  }
}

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
  const toml::table document = parseToml(text, path);
  LaunchFile file{.title = path.filename().string()};
  LaunchFileReader reader(path, document, file);
  reader.read(document);

  if (!variant.empty() && variant != kDefaultVariant) {
    const toml::node* changes = document["variants"][variant].node();
    if (changes == nullptr) {
      fail("{} has no variant '{}'{}", path.stem().string(), variant,
           file.variants.empty() ? "" : "; it has " + listed(file.variants));
    }
    reader.read(*changes);
  }

  if (file.source.empty()) fail("{}: it needs a line such as source = \"kernel.cu\"", path.string());
  const bool launchesItself = document.contains("launch") || document.contains("buffers") || file.exercise;
  if (file.program && launchesItself) {
    fail("{}: a program makes its own launches and buffers, and cannot be an exercise", path.string());
  }
  // An answer that brought its own serial version would be marked against itself.
  if (file.exercise && file.serialSource.empty()) {
    fail("{}: an exercise needs its serial version in a file of its own, as serial.source", path.string());
  }
  return file;
}

}  // namespace warpwalk::lesson
