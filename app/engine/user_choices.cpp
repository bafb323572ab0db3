#include "engine/user_choices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "setup/setup.hpp"
#include "source/tokens.hpp"

namespace warpwalk::engine {
namespace {

uint64_t volumeOf(const std::vector<uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
}

std::vector<uint64_t> parseShape(const std::string& name, const std::string& text) {
  std::vector<uint64_t> shape;
  double elements = 1;
  for (const std::string& part : split(replaced(replaced(text, "×", "x"), ",", "x"), 'x')) {
    const auto size = Value::parse(Scalar::U64, trim(part));
    if (!size || shape.size() == 3) fail("the shape of {} is N, NxM or NxMxK, not '{}'", name, text);
    shape.push_back(size->bits);
    elements *= static_cast<double>(std::max<uint64_t>(size->bits, 1));
  }
  // Sizes follow the shape as 32-bit arguments, long before the buffer is made.
  if (elements > INT32_MAX) {
    fail("{} would have {:.3g} elements, and a kernel's buffer may have {}", name, elements, grouped(INT32_MAX));
  }
  return shape;
}

/// "ramp", "random:7", "random:7:-100..100" and the like, which say nothing about the length. Returns whether the text
/// is one.
bool chooseFill(const std::string& name, const std::string& text, lesson::BufferSpec& spec) {
  const size_t colon = std::min(text.find(':'), text.size());
  const std::string word = text.substr(0, colon);
  const std::string detail = text.substr(std::min(colon + 1, text.size()));
  if (word == "constant") {
    spec.fill = lesson::Fill::Values;
    spec.values = lesson::readValues(detail, "the constant for " + name);
    return true;
  }
  const auto fill = std::ranges::find(lesson::kFillNames, word);
  if (fill == lesson::kFillNames.end()) return false;
  spec.fill = static_cast<lesson::Fill>(fill - lesson::kFillNames.begin());
  spec.seed = 0;
  spec.range.reset();
  for (const std::string& part : detail.empty() ? std::vector<std::string>{} : split(detail, ':')) {
    if (const auto range = lesson::parseRange(part)) {
      spec.range = range;
      continue;
    }
    const auto seed = Value::parse(Scalar::U32, trim(part));
    if (!seed) fail("the seed for {} is a whole number from 0 to 4294967295, not '{}'", name, part);
    spec.seed = static_cast<uint32_t>(seed->bits);
  }
  return true;
}

}  // namespace

void chooseLaunch(lesson::LaunchFile& file, const protocol::Request& request) {
  for (size_t index = 0; index < file.launches.size(); ++index) {
    lesson::LaunchSpec& launch = file.launches[index];
    const protocol::LaunchChoice choice = request.choiceFor(index);
    if (choice.kernel) launch.kernel = *choice.kernel;
    if (choice.grid) launch.formulas.grid = lesson::splitDimensions(*choice.grid);
    if (choice.block) {
      const std::vector<std::string> block = lesson::splitDimensions(*choice.block);
      // A parameter that is a side of the block, such as a tile's size, goes with it.
      for (size_t axis = 0; axis < std::min(block.size(), launch.formulas.block.size()); ++axis) {
        const auto side = file.parameters.find(launch.formulas.block[axis]);
        const bool sizesTheKernel =
            side != file.parameters.end() && source::has(source::tokenise(launch.kernel), side->first);
        if (sizesTheKernel && Value::parse(Scalar::U16, block[axis]).value_or(Value{}).bits > 0) {
          side->second.value = block[axis];
        }
      }
      launch.formulas.block = block;
    }
    if (choice.shared) launch.formulas.shared = *choice.shared;
  }
  std::ranges::copy(request.includeFolders, std::back_inserter(file.includeFolders));
  std::ranges::copy(request.defines, std::back_inserter(file.defines));
  if (request.sourceFile) file.source = *request.sourceFile;
  if (request.arch) file.arch = *request.arch;
}

std::map<std::string, std::vector<uint64_t>> chooseValues(lesson::LaunchFile& file, const protocol::Request& request,
                                                          const setup::Build& build) {
  std::map<std::string, setup::BufferUse> buffers;
  std::vector<std::string> names;
  for (setup::BufferUse& use : setup::buffersOf(file, build)) {
    if (!use.array.hidden) buffers[names.emplace_back(use.array.name)] = std::move(use);
  }
  const auto requireBuffer = [&](const std::string& name, std::string_view what) -> const setup::BufferUse& {
    if (!buffers.contains(name)) {
      failIn(name, "{} has no {} named '{}'; it has {}", build.programs[0].name, what, name,
             names.empty() ? "none" : listed(names));
    }
    return buffers[name];
  };
  for (const auto& [name, spec] : file.buffers) requireBuffer(name, "buffer");

  std::map<std::string, std::vector<uint64_t>> shapes;
  for (const auto& [name, text] : request.shapes) {
    if (requireBuffer(name, "buffer").variable != nullptr) fail("the shape of {} is fixed by its declaration", name);
    shapes[name] = parseShape(name, text);
  }
  std::map<std::string, Scalar> scalars = setup::scalarsOf(file, build);
  for (const auto& [name, parameter] : file.parameters) scalars.try_emplace(name);
  for (const auto& [name, type] : scalars) names.push_back(name);
  std::set<std::string> filled;
  const std::string formulas = request.grid.value_or("") + request.block.value_or("") + request.shared.value_or("");
  for (const auto& [name, text] : request.settings) {
    if (scalars.contains(name) || (!buffers.contains(name) && formulas.find(name) != std::string::npos)) {
      file.parameters[name].value = text;
      continue;
    }
    const setup::BufferUse& use = requireBuffer(name, "parameter or buffer");
    lesson::BufferSpec& spec = file.buffers[name];
    if (chooseFill(name, text, spec)) {
      filled.insert(name);
      continue;
    }
    spec.fill = lesson::Fill::Values;
    spec.values = lesson::readValues(text, "the list for " + name, request.limits.tableBytes);
    const uint64_t count = spec.values.entries.size();
    const uint64_t fields = use.array.element.fields.size();
    const uint64_t rows = spec.values.rows;
    if (use.variable == nullptr && !shapes.contains(name) && count % fields == 0) {
      const uint64_t length = count / fields;
      shapes[name] =
          rows > 1 && rows < length && length % rows == 0 ? std::vector{rows, length / rows} : std::vector{length};
    }
    if (use.variable == nullptr && !shapes.contains(name)) {
      fail("{} has {}, and each element of {} needs {}", spec.values.origin, counted(count, "value"), name, fields);
    }
    const uint64_t needed = use.variable != nullptr ? use.array.cellCount() : volumeOf(shapes[name]) * fields;
    if (count != needed && count != 1) {
      fail("{} has {}, and {} holds {}", spec.values.origin, counted(count, "value"), name, needed);
    }
  }
  // A launch file's own values give the length too, if nothing else does.
  for (const auto& [name, spec] : file.buffers) {
    if (spec.fill != lesson::Fill::Values || !spec.shape.empty() || buffers[name].variable != nullptr ||
        filled.contains(name)) {
      continue;
    }
    shapes.try_emplace(
        name, std::vector{divideRoundingUp(spec.values.entries.size(), buffers[name].array.element.fields.size())});
  }
  return shapes;
}

std::vector<std::string> fixShapes(lesson::LaunchFile& file, const std::map<std::string, std::vector<uint64_t>>& shapes,
                                   const protocol::Request& request, const setup::Build& build) {
  std::vector<std::string> followers;
  const auto isFree = [&](const std::string& name) {
    return file.parameters.contains(name) && !request.settings.contains(name) &&
           std::ranges::count(followers, name) == 0;
  };
  const auto follow = [&](const std::string& name, uint64_t value) {
    file.parameters[name].value = fmt::to_string(value);
    followers.push_back(name);
  };
  // A flat list for a matrix comes last, when the others have settled what they can of its sides.
  std::vector<std::pair<std::string, std::vector<uint64_t>>> ordered(shapes.begin(), shapes.end());
  std::ranges::stable_partition(
      ordered, [&](const auto& given) { return given.second.size() >= file.buffers[given.first].shape.size(); });
  for (auto& [name, shape] : ordered) {
    const std::vector<std::string> formulas = file.buffers[name].shape;
    if (shape.size() == 1 && formulas.size() > 1) {
      // A flat list for a matrix: find the one size that is still open, which both sides of a square one share.
      uint64_t known = 1;
      std::vector<std::string> open;
      lesson::Names names = lesson::namesOf(setup::settingsOf(file, build));
      for (const std::string& formula : formulas) {
        if (isFree(formula) || !names.contains(formula)) {
          open.push_back(formula);
        } else {
          known *= std::max<int64_t>(names[formula], 1);
        }
      }
      const double side = open.empty() ? 0
                                       : std::pow(static_cast<double>(shape[0]) / static_cast<double>(known),
                                                  1 / static_cast<double>(open.size()));
      std::vector<uint64_t> fitted;
      for (const std::string& formula : formulas) {
        fitted.push_back(std::ranges::count(open, formula) != 0 ? std::llround(side) : names[formula]);
      }
      if (volumeOf(fitted) == shape[0]) shape = fitted;
    }
    file.buffers[name].shape.clear();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (formulas.size() == shape.size() && isFree(formulas[axis])) follow(formulas[axis], shape[axis]);
      file.buffers[name].shape.push_back(fmt::to_string(shape[axis]));
    }
    if (formulas.size() == 1 && isFree(formulas[0])) follow(formulas[0], volumeOf(shape));
  }
  return followers;
}

void fitLaunchToShapes(lesson::LaunchFile& file, const std::map<std::string, std::vector<uint64_t>>& shapes,
                       const std::vector<std::string>& guessed, const Program& program) {
  LaunchFormulas& launch = file.launches[0].formulas;
  const bool blockIsFree =
      std::ranges::count(guessed, "block") != 0 && std::ranges::all_of(program.sharedArrays, &Array::dynamic);
  for (const auto& [name, shape] : shapes) {
    const std::vector<std::string>& formulas = file.buffers[name].shape;
    const uint64_t length = volumeOf(shape);
    if (formulas.size() != 1 || length == 0) continue;
    if (formulas[0] == "blockDim.x" && blockIsFree) launch.block = {fmt::to_string(length)};
    if (formulas[0] != "gridDim.x * blockDim.x" || std::ranges::count(guessed, "grid") == 0) continue;
    if (const auto block = Value::parse(Scalar::U32, launch.block[0]);
        blockIsFree && block && length % block->bits != 0) {
      uint64_t divisor = std::min<uint64_t>(length, 256);
      while (length % divisor != 0) --divisor;
      launch.block = {fmt::to_string(divisor)};
    }
    launch.grid = {fmt::format("({} + blockDim.x - 1) / blockDim.x", length)};
  }
}

RunLimits limitsOf(const protocol::Request& request) {
  return {.passesPerBlock = request.maxPasses, .schedule = request.schedule.value_or(Schedule{})};
}

}  // namespace warpwalk::engine
