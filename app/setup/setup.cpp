#include "setup/setup.hpp"

#include <algorithm>

#include "analysis/checks/launch_limits.hpp"
#include "base/argument_error.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "setup/buffer_contents.hpp"

namespace warpwalk::setup {
namespace {

using lesson::Fill;

/// The default limit for all of a kernel's buffers together. warpwalk holds several copies of each.
/// A browser has 2 GiB for the buffers, their copies in the recording, and the checks.

/// The value of a literal or a formula, in this type. `name` is only for the error.
Value valueOf(const std::string& name, const std::string& text, Scalar type, const lesson::Names& names) {
  if (const auto literal = Value::parse(type, trim(text))) return *literal;

  // A number that does not fit the type is refused, and not evaluated as a formula.
  const bool isNumber = Value::parse(Scalar::F64, trim(text)).has_value();
  const auto computed = isNumber ? std::nullopt : Value::parse(type, fmt::to_string(lesson::evaluate(text, names)));
  if (!computed) {
    failArgument(ArgumentError::Fault::Type, text, "{} = {} does not fit its type, {}", name, text, nameOf(type));
  }
  return *computed;
}

/// Evaluates one of a launch's sizes. As in C, a negative size becomes a huge one, which CUDA's limits then refuse.
uint32_t launchNumber(const std::string& formula, const lesson::Names& names) {
  const int64_t value = lesson::evaluate(formula, names);
  if (value > UINT32_MAX || value < INT32_MIN) fail("{} does not fit the 32 bits of a launch's sizes", formula);
  return static_cast<uint32_t>(value);
}

Dim3 dimensionsOf(const std::vector<std::string>& formulas, const lesson::Names& names) {
  const auto along = [&](size_t axis) { return axis < formulas.size() ? launchNumber(formulas[axis], names) : 1; };
  return {along(0), along(1), along(2)};
}

/// Evaluates a launch's block, grid and shared memory, in that order, since each may use those before it.
LaunchRecord launchOf(const Program& program, LaunchFormulas formulas, const std::vector<Setting>& settings) {
  Launch launch{.program = program, .cooperative = program.synchronisesGrid()};
  launch.block = dimensionsOf(formulas.block, lesson::namesOf(settings));

  // A grid that divides by an empty block has no size. The block is the mistake to report.
  for (std::string& formula : formulas.grid) {
    if (launch.block.volume() == 0 && formula.find("blockDim") != std::string::npos) formula = "1";
  }
  launch.grid = dimensionsOf(formulas.grid, lesson::namesOf(settings, &launch));

  if (!formulas.shared.empty()) launch.sharedBytes = launchNumber(formulas.shared, lesson::namesOf(settings, &launch));
  return {std::move(launch), std::move(formulas)};
}

/// A buffer whose size is known, and which takes no memory yet.
struct PlannedBuffer {
  Array array;
  lesson::BufferSpec spec;
  const ptx::ModuleVariable* variable = nullptr;
  uint64_t paddedTo = 1;   ///< Each side is padded to a multiple of this.
  double paddedBytes = 0;  ///< A double, since the product of the sides may overflow any integer.
};

/// Evaluates a buffer's shape and padding.
PlannedBuffer planBuffer(const BufferUse& use, const lesson::LaunchFile& file, const Recording& recording) {
  constexpr int64_t kLargestPadding = 1 << 16;
  constexpr double kLargeBufferBytes = 256 * kMiB;

  PlannedBuffer buffer{.array = use.array, .variable = use.variable};
  Array& array = buffer.array;
  if (file.buffers.contains(array.name) && !array.hidden) buffer.spec = file.buffers.at(array.name);

  // A module's variable has the size that it was declared with.
  if (use.variable != nullptr) {
    buffer.paddedBytes = static_cast<double>(array.bytes);
    return buffer;
  }

  if (!buffer.spec.padTo.empty()) {
    const int64_t multiple = lesson::evaluate(buffer.spec.padTo, lesson::namesOf(recording.settings));
    buffer.paddedTo = std::clamp<int64_t>(multiple, 1, kLargestPadding);
  }
  const lesson::Names names = lesson::namesOf(recording.settings, &recording.launches[use.launch].launch);
  if (!buffer.spec.limit.empty()) buffer.spec.limit = fmt::to_string(lesson::evaluate(buffer.spec.limit, names));
  array.bytes = array.element.size;
  buffer.paddedBytes = static_cast<double>(array.element.size);
  for (const std::string& formula : buffer.spec.shape) {
    const uint64_t length = std::max<int64_t>(lesson::evaluate(formula, names), 0);
    array.shape.push_back(length);
    array.bytes *= length;
    buffer.paddedBytes *= static_cast<double>(alignUp(length, buffer.paddedTo));
  }

  // Nothing runs when the grid is impossible, so a large buffer that follows its size need not exist.
  if (buffer.paddedBytes > kLargeBufferBytes &&
      analysis::checkLaunchLimits(recording.launches[use.launch], analysis::TargetCard{}.mostSharedBytes())) {
    array.shape = {0};
    array.bytes = 0;
    buffer.paddedBytes = 0;
  }
  return buffer;
}

/// Throws an Error, which names the largest buffer, if the buffers together exceed the limit.
void requireRoom(const std::vector<PlannedBuffer>& buffers, const Limits& limits) {
  const auto limit = static_cast<double>(mostBufferBytes(limits));
  double bytes = 0;
  for (const PlannedBuffer& buffer : buffers) bytes += buffer.paddedBytes;
  if (bytes <= limit) return;

  const PlannedBuffer& largest = *std::ranges::max_element(buffers, {}, &PlannedBuffer::paddedBytes);
  fail("{} would take {}{}, and the limit for a kernel's buffers is {}{}", largest.array.name,
       sizeText(largest.paddedBytes), largest.paddedBytes > limit ? "" : " of " + sizeText(bytes) + " in all",
       sizeText(limit), kInBrowser ? " in a browser. Use a smaller problem" : ". --max-memory raises it");
}

Contents contentsAsPlanned(const PlannedBuffer& buffer) {
  const bool keepsInitialiser = buffer.variable != nullptr && !buffer.spec.fill;
  Contents contents =
      keepsInitialiser ? Contents::holding(buffer.variable->initial) : contentsOf(buffer.array, buffer.spec);
  if (buffer.paddedTo > 1) contents = padded(contents, buffer.array, buffer.spec, buffer.paddedTo);
  return contents;
}

/// Unless the file says otherwise, a buffer that starts unset is an output.
void addBuffer(const PlannedBuffer& buffer, Filling filling, KernelRun& run) {
  run.memory[0].push_back(filling == Filling::Now ? contentsAsPlanned(buffer) : Contents{});
  run.roles.push_back({buffer.spec.output.value_or(buffer.spec.fill == Fill::Unset)});
  run.buffers.push_back(buffer.paddedTo > 1 ? padded(buffer.array, buffer.paddedTo) : buffer.array);
}

/// Makes each pointer argument point to the element at which the file lets its buffer start.
void moveToStarts(Launch& launch, const lesson::LaunchSpec& spec, const lesson::LaunchFile& file) {
  for (const Parameter& parameter : launch.program.parameters) {
    const auto buffer = file.buffers.find(spec.argumentFor(parameter.name));
    if (parameter.type != Scalar::Pointer || buffer == file.buffers.end()) continue;
    const uint64_t pointer = launch.argument(parameter).bits + uint64_t{buffer->second.start} * parameter.pointee.size;
    std::memcpy(&launch.arguments[parameter.offset], &pointer, sizeof(pointer));
  }
}

}  // namespace

uint64_t mostBufferBytes(const Limits& limits) {
  return limits.memoryBytes.value_or(kInBrowser ? 128 * kMiB : 2 * kGiB);
}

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

      // Launches that pass the same name share one buffer.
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
  const auto add = [&](const std::string& name, const std::string& text, Scalar defaultType) {
    const Scalar type = types.contains(name) ? types.at(name) : defaultType;
    settings.push_back({name, valueOf(name, text, type, lesson::namesOf(settings))});
  };
  const auto parsesAs = [](Scalar type, const std::string& text) { return Value::parse(type, trim(text)).has_value(); };

  // Plain numbers come first, so that the formulas can use them.
  for (const auto& [name, parameter] : file.parameters) {
    if (!parsesAs(Scalar::F64, parameter.value)) continue;
    add(name, parameter.value, parsesAs(Scalar::I64, parameter.value) ? Scalar::I64 : Scalar::F64);
  }
  std::vector<std::string> formulas;
  for (const auto& [name, parameter] : file.parameters) {
    if (!parsesAs(Scalar::F64, parameter.value)) formulas.push_back(name);
  }

  // A formula waits for those that it uses. If all wait, the first one fails with its reason.
  while (!formulas.empty()) {
    const lesson::Names names = lesson::namesOf(settings);
    auto next = std::ranges::find_if(formulas, [&](const std::string& name) {
      const std::string& text = file.parameters.at(name).value;
      return parsesAs(Scalar::Bool, text) || lesson::tryEvaluate(text, names);
    });
    if (next == formulas.end()) next = formulas.begin();
    add(*next, file.parameters.at(*next).value, Scalar::I64);
    formulas.erase(next);
  }
  return settings;
}

std::optional<uint32_t> bufferNamed(const std::vector<Array>& buffers, const std::string& name) {
  for (uint32_t index = size32(buffers); index-- > 0;) {
    if (buffers[index].name == name) return index;
  }
  return std::nullopt;
}

Bytes packArguments(const Launch& launch, const lesson::LaunchSpec& spec, const Recording& recording) {
  const std::vector<Array>& buffers = recording.kernels().buffers;
  Bytes arguments(launch.program.parameterBytes);
  for (const Parameter& parameter : launch.program.parameters) {
    const std::string& given = spec.argumentFor(parameter.name);
    Value value{Scalar::Pointer};
    if (parameter.type == Scalar::Pointer) {
      const std::optional<uint32_t> buffer = bufferNamed(buffers, given);
      if (!buffer) {
        failIn(given, "{} takes {}, which the kernel does not: name the parameters alike", launch.program.name, given);
      }
      value.bits = baseOf(buffers[*buffer].space, *buffer);
    } else {
      // A scalar argument is the name of a setting, or else a formula.
      const auto setting = std::ranges::find(recording.settings, given, &Setting::name);
      const std::string text = setting != recording.settings.end() ? setting->value.text() : given;
      value = valueOf(parameter.name, text, parameter.type, lesson::namesOf(recording.settings, &launch));
    }
    std::memcpy(&arguments[parameter.offset], &value.bits, sizeOf(parameter.type));
  }
  return arguments;
}

Contents startingContentsOf(uint32_t buffer, const lesson::LaunchFile& file, const Build& build,
                            const Recording& recording) {
  return contentsAsPlanned(planBuffer(buffersOf(file, build)[buffer], file, recording));
}

Recording setUp(const lesson::LaunchFile& file, const Build& build, Filling filling) {
  Recording recording{.settings = settingsOf(file, build), .run = KernelRun{.memory = {{}}}};
  for (size_t i = 0; i < file.launches.size(); ++i) {
    recording.launches.push_back(launchOf(build.programs[i], file.launches[i].formulas, recording.settings));
  }

  // A launch that CUDA refuses becomes a finding later. One that is only too large for warpwalk is an error here.
  for (const LaunchRecord& record : recording.launches) {
    if (!analysis::checkLaunchLimits(record)) analysis::requireFewEnoughThreads(record.launch, build.limits);
  }

  // All sizes are known before anything is allocated, so that too large a problem is refused at once.
  std::vector<PlannedBuffer> buffers;
  for (const BufferUse& use : buffersOf(file, build)) buffers.push_back(planBuffer(use, file, recording));
  requireRoom(buffers, build.limits);
  for (const PlannedBuffer& buffer : buffers) addBuffer(buffer, filling, recording.kernels());

  for (size_t i = 0; i < file.launches.size(); ++i) {
    Launch& launch = recording.launches[i].launch;
    launch.arguments = packArguments(launch, file.launches[i], recording);
    moveToStarts(launch, file.launches[i], file);
  }
  return recording;
}

}  // namespace warpwalk::setup
