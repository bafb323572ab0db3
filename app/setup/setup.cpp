#include "setup/setup.hpp"

#include <xxhash.h>

#include <algorithm>
#include <random>

#include "analysis/checks/launch_limits.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace warpwalk::setup {
namespace {

using lesson::Fill;

/// For all of a kernel's buffers. warpwalk holds each several times over.
constexpr uint64_t kKernelMemory = 2 * kGiB;

Value valueOf(const std::string& name, const std::string& text, Scalar type, const lesson::Names& names) {
  if (const auto literal = Value::parse(type, trim(text))) return *literal;
  const bool isNumber = Value::parse(Scalar::F64, trim(text)).has_value();
  const auto computed = isNumber ? std::nullopt : Value::parse(type, fmt::to_string(lesson::evaluate(text, names)));
  if (!computed) failIn(text, "{} = {} does not fit its type, {}", name, text, nameOf(type));
  return *computed;
}

/// As in C, a negative size becomes a huge one, which the launch's limits then refuse.
uint32_t launchNumber(const std::string& formula, const lesson::Names& names) {
  const int64_t value = lesson::evaluate(formula, names);
  if (value > UINT32_MAX || value < INT32_MIN) fail("{} does not fit the 32 bits of a launch's sizes", formula);
  return static_cast<uint32_t>(value);
}

Dim3 dimensionsOf(const std::vector<std::string>& formulas, const lesson::Names& names) {
  const auto along = [&](size_t axis) { return axis < formulas.size() ? launchNumber(formulas[axis], names) : 1; };
  return {along(0), along(1), along(2)};
}

Value valueAt(const lesson::ValueTable& table, uint64_t cell, const Array& array) {
  const auto& [text, row, column] = table.entries[cell % table.entries.size()];
  const Field& field = array.fieldOf(cell);
  const Scalar type = field.type;
  const auto value = Value::parse(type, text);
  if (!value) {
    fail("{}, row {}, column {}: '{}' is not a value of type {}, which {} holds", table.origin, row, column, text,
         nameOf(type), array.name);
  }
  if (field.valueIn(field.assigned(0, *value)).bits != value->bits) {
    fail("{}, row {}, column {}: {} does not fit the {} of {}", table.origin, row, column, text,
         counted(field.bitCount, "bit"), cellName(array, static_cast<int64_t>(cell)));
  }
  return *value;
}

Contents contentsOf(const Array& array, const lesson::BufferSpec& spec) {
  if (spec.fill == Fill::Unset) return Contents::unset(array.bytes);
  Contents contents = Contents::holding(Bytes(array.bytes));
  // Small whole numbers can be added up in the head, and each buffer has its own.
  const uint32_t seed = XXH32(array.name.data(), array.name.size(), spec.seed);
  std::minstd_rand random(seed);
  std::mt19937_64 wideRandom(seed);
  const auto nextRandom = [&](Scalar type) -> int64_t {
    if (type == Scalar::Bool) return static_cast<int64_t>(random() % 2);
    return spec.range ? spec.range->drawnBy(wideRandom()) : static_cast<int64_t>(1 + random() % 9);
  };

  for (uint64_t cell = 0; cell < array.cellCount() && spec.fill != Fill::Zeros; ++cell) {
    const Field& field = array.fieldOf(cell);
    if (field.type == Scalar::Pointer) continue;
    const int64_t number = spec.fill == Fill::Ramp ? static_cast<int64_t>(cell) : nextRandom(field.type);
    const Value value = spec.fill == Fill::Values ? valueAt(spec.values, cell, array)
                        : isInteger(field.type)   ? Value{field.type, static_cast<uint64_t>(number)}
                                                  : Value::of(field.type, static_cast<double>(number));

    uint8_t* place = &contents.bytes[array.offsetOfCell(cell)];
    const uint64_t stored = field.assigned(loadBits(place, field.bytes()), value);
    std::memcpy(place, &stored, field.bytes());
  }
  return contents;
}

/// Makes each side of a buffer a multiple of `side`, with zeros around its values.
void pad(Array& array, Contents& contents, uint64_t side, bool unset) {
  const Array plain = array;
  array.bytes = array.element.size;
  for (uint64_t& length : array.shape) array.bytes *= length = alignUp(length, side);
  Contents padded = unset ? Contents::unset(array.bytes) : Contents::holding(Bytes(array.bytes));
  for (uint64_t element = 0; element < plain.length() && !unset; ++element) {
    uint64_t place = 0;
    uint64_t stride = 1;
    uint64_t rest = element;
    for (size_t axis = plain.shape.size(); axis-- > 0; rest /= plain.shape[axis], stride *= array.shape[axis]) {
      place += rest % plain.shape[axis] * stride;
    }
    padded.store(place * array.element.size, &contents.bytes[element * array.element.size], array.element.size);
  }
  contents = std::move(padded);
}

/// A buffer whose size is known, and which takes no memory yet.
struct PlannedBuffer {
  Array array;
  lesson::BufferSpec spec;
  const ptx::ModuleVariable* variable = nullptr;
  uint64_t paddedTo = 1;
  double paddedBytes = 0;
};

PlannedBuffer plan(const BufferUse& use, const lesson::LaunchFile& file, const Recording& recording) {
  PlannedBuffer buffer{.array = use.array, .variable = use.variable};
  Array& array = buffer.array;
  if (file.buffers.contains(array.name) && !array.hidden) buffer.spec = file.buffers.at(array.name);
  buffer.paddedBytes = static_cast<double>(use.variable != nullptr ? array.bytes : array.element.size);
  if (use.variable != nullptr) return buffer;
  if (!buffer.spec.padTo.empty()) {
    buffer.paddedTo =
        std::clamp<int64_t>(lesson::evaluate(buffer.spec.padTo, lesson::namesOf(recording.settings)), 1, 1 << 16);
  }
  const lesson::Names names = lesson::namesOf(recording.settings, &recording.launches[use.launch].launch);
  array.bytes = array.element.size;
  for (const std::string& formula : buffer.spec.shape) {
    const uint64_t length = array.shape.emplace_back(std::max<int64_t>(lesson::evaluate(formula, names), 0));
    array.bytes *= length;
    buffer.paddedBytes *= static_cast<double>(alignUp(length, buffer.paddedTo));
  }
  // Nothing runs when the grid is impossible, so a large buffer that follows its size need not exist.
  if (buffer.paddedBytes > 256 * kMiB && analysis::checkLaunchLimits(recording.launches[use.launch])) {
    array.shape = {0};
    array.bytes = 0;
    buffer.paddedBytes = 0;
  }
  return buffer;
}

void requireRoom(const std::vector<PlannedBuffer>& buffers, const Limits& limits) {
  const auto limit = static_cast<double>(limits.memoryBytes.value_or(kKernelMemory));
  double bytes = 0;
  for (const PlannedBuffer& buffer : buffers) bytes += buffer.paddedBytes;
  if (bytes <= limit) return;
  const PlannedBuffer& largest = *std::ranges::max_element(buffers, {}, &PlannedBuffer::paddedBytes);
  fail("{} would take {}{}, and the limit for a kernel's buffers is {}. --max-memory raises it", largest.array.name,
       sizeText(largest.paddedBytes), largest.paddedBytes > limit ? "" : " of " + sizeText(bytes) + " in all",
       sizeText(limit));
}

void addBuffer(PlannedBuffer buffer, Recording& recording) {
  const lesson::BufferSpec& spec = buffer.spec;
  const bool initial = buffer.variable != nullptr && !spec.fill;
  recording.kernels().memory[0].push_back(initial ? Contents::holding(buffer.variable->initial)
                                                  : contentsOf(buffer.array, spec));
  if (buffer.paddedTo > 1)
    pad(buffer.array, recording.kernels().memory[0].back(), buffer.paddedTo, spec.fill == Fill::Unset);
  recording.kernels().roles.push_back({spec.output.value_or(spec.fill == Fill::Unset)});
  recording.kernels().buffers.push_back(std::move(buffer.array));
}

}  // namespace

std::vector<BufferUse> buffersOf(const lesson::LaunchFile& file, const Build& build) {
  std::vector<BufferUse> uses;
  for (const ptx::ModuleVariable& variable : build.module->variables()) {
    // Variables that only the file's other kernels use stay out of sight.
    const auto reaches = [&](const Program& program) {
      return program.mentions(baseOf(variable.array.space, size32(uses)));
    };
    Array array = variable.array;
    array.hidden = array.hidden || std::ranges::none_of(build.programs, reaches);
    uses.push_back({std::move(array), 0, &variable});
  }
  for (uint32_t launch = 0; launch < build.programs.size(); ++launch) {
    for (const Parameter& parameter : build.programs[launch].parameters) {
      if (parameter.type != Scalar::Pointer) continue;
      const std::string& name = file.launches[launch].argumentFor(parameter.name);
      if (parameter.pointee.fields[0].type == Scalar::Pointer && parameter.pointee.isScalar()) {
        fail("{} is a pointer to pointers, and warpwalk cannot make up what they point to: pass one flat array", name);
      }
      const auto same = [&](const BufferUse& use) { return use.variable == nullptr && use.array.name == name; };
      if (std::ranges::none_of(uses, same)) uses.push_back({{.name = name, .element = parameter.pointee}, launch});
    }
  }
  return uses;
}

std::map<std::string, Scalar> scalarsOf(const lesson::LaunchFile& file, const Build& build) {
  std::map<std::string, Scalar> types;
  for (size_t launch = 0; launch < build.programs.size(); ++launch) {
    for (const Parameter& parameter : build.programs[launch].parameters) {
      if (parameter.type == Scalar::Pointer || file.launches[launch].arguments.contains(parameter.name)) continue;
      types.try_emplace(parameter.name, parameter.type);
    }
  }
  return types;
}

std::vector<Setting> settingsOf(const lesson::LaunchFile& file, const Build& build) {
  const std::map<std::string, Scalar> types = scalarsOf(file, build);
  std::vector<Setting> settings;
  // Numbers first, so that the formulas of the others can use them.
  for (const bool numbers : {true, false}) {
    for (const auto& [name, parameter] : file.parameters) {
      if (Value::parse(Scalar::F64, trim(parameter.value)).has_value() != numbers) continue;
      const Scalar ownType = numbers && !Value::parse(Scalar::I64, trim(parameter.value)) ? Scalar::F64 : Scalar::I64;
      settings.push_back({name, valueOf(name, parameter.value, types.contains(name) ? types.at(name) : ownType,
                                        lesson::namesOf(settings))});
    }
  }
  return settings;
}

Bytes packArguments(const Launch& launch, const lesson::LaunchSpec& spec, const Recording& recording) {
  Bytes arguments(launch.program.parameterBytes);
  for (const Parameter& parameter : launch.program.parameters) {
    const std::string& given = spec.argumentFor(parameter.name);
    Value value{Scalar::Pointer};
    if (parameter.type == Scalar::Pointer) {
      // From the end, since a parameter hides a variable of the module with its name.
      const auto buffer = std::find_if(recording.kernels().buffers.rbegin(), recording.kernels().buffers.rend(),
                                       [&](const Array& array) { return array.name == given; });
      if (buffer == recording.kernels().buffers.rend()) {
        failIn(given, "{} takes {}, which the kernel does not: name the parameters alike", launch.program.name, given);
      }
      value.bits = baseOf(buffer->space, static_cast<uint32_t>(recording.kernels().buffers.rend() - buffer - 1));
    } else {
      const auto setting = std::ranges::find(recording.settings, given, &Setting::name);
      value = valueOf(parameter.name, setting != recording.settings.end() ? setting->value.text() : given,
                      parameter.type, lesson::namesOf(recording.settings, &launch));
    }
    std::memcpy(&arguments[parameter.offset], &value.bits, sizeOf(parameter.type));
  }
  return arguments;
}

Recording setUp(const lesson::LaunchFile& file, const Build& build) {
  Recording recording{.settings = settingsOf(file, build), .run = KernelRun{.memory = {{}}}};
  for (size_t i = 0; i < file.launches.size(); ++i) {
    LaunchFormulas formulas = file.launches[i].formulas;
    Launch launch{build.programs[i]};
    launch.block = dimensionsOf(formulas.block, lesson::namesOf(recording.settings));
    // A grid that divides by an empty block has no size. The block is the mistake to report.
    for (std::string& formula : formulas.grid) {
      if (launch.block.volume() == 0 && formula.find("blockDim") != std::string::npos) formula = "1";
    }
    launch.grid = dimensionsOf(formulas.grid, lesson::namesOf(recording.settings, &launch));
    if (!formulas.shared.empty()) {
      launch.sharedBytes = launchNumber(formulas.shared, lesson::namesOf(recording.settings, &launch));
    }
    recording.launches.push_back({std::move(launch), formulas});
  }
  for (const LaunchRecord& record : recording.launches) {
    if (!analysis::checkLaunchLimits(record)) analysis::requireFewEnoughThreads(record.launch, build.limits);
  }
  std::vector<PlannedBuffer> buffers;
  for (const BufferUse& use : buffersOf(file, build)) buffers.push_back(plan(use, file, recording));
  requireRoom(buffers, build.limits);
  for (PlannedBuffer& buffer : buffers) addBuffer(std::move(buffer), recording);
  for (size_t i = 0; i < file.launches.size(); ++i) {
    Launch& launch = recording.launches[i].launch;
    launch.arguments = packArguments(launch, file.launches[i], recording);
  }
  return recording;
}

}  // namespace warpwalk::setup
