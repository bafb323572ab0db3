#include "engine/expected_values.hpp"

#include <cmath>

#include "analysis/results.hpp"
#include "arrayfile/pixels.hpp"
#include "base/argument_error.hpp"
#include "base/text.hpp"
#include "cpu/cpu_device.hpp"
#include "engine/serial.hpp"
#include "inference/name_hints.hpp"
#include "ptx/lower.hpp"
#include "setup/buffer_contents.hpp"
#include "setup/setup.hpp"
#include "source/device_part.hpp"
#include "source/tokens.hpp"

namespace warpwalk::engine {
namespace {

/// Returns half of the last decimal place, if every number has the same decimals, as printf's %f gives them. One
/// decimal is more likely that of an exact value such as 2.0.
double printingErrorOf(const lesson::ValueTable& table) {
  std::optional<size_t> decimals;
  for (const lesson::ValueTable::Entry& entry : table.entries) {
    const size_t point = entry.text.find('.');
    if (point == entry.text.npos || entry.text.find_first_of("eE") != entry.text.npos) return 0;
    if (decimals && *decimals != entry.text.size() - point - 1) return 0;
    decimals = entry.text.size() - point - 1;
  }
  // A little more, since the printed number is itself rounded to a float.
  return decimals.value_or(0) > 1 ? 0.51 * std::pow(10.0, -static_cast<double>(*decimals)) : 0;
}

/// Converts a picture to as many channels as the array has values for each pixel, if it has 1 to 4.
void fitPicture(lesson::ValueTable& table, const Array& array) {
  if (!table.array || !table.array->isPicture) return;
  const uint64_t pixels = table.array->shape[0] * table.array->shape[1];
  const uint64_t channels = array.cellCount() / pixels;
  if (array.cellCount() % pixels != 0 || channels == 0 || channels > 4) return;

  arrayfile::NumberArray picture = arrayfile::withChannels(*table.array, channels);
  const Scalar type = array.element.fields[0].type;
  if (table.options.unit && isFloat(type)) picture = arrayfile::rescaled(picture, type, 1);
  if (type == Scalar::I8 && picture.type == Scalar::U8) picture.type = type;
  if (table.options.planar) picture = arrayfile::inPlanes(picture);
  table.array = std::make_shared<const arrayfile::NumberArray>(std::move(picture));
}

/// A larger run would take too long to repeat on the interpreter a dozen times, to measure its rounding.
constexpr uint64_t kMostWarpStepsToRepeat = 4'000'000;

std::string namesOfBuffers(const KernelRun& run) {
  std::vector<std::string> names;
  for (const Array& buffer : run.buffers) {
    if (!buffer.hidden) names.push_back(buffer.name);
  }
  return names.empty() ? "none" : listed(names);
}

/// Returns the buffer that expected values with no name are for. What the kernel has written does not count, since a
/// wrong one may have written into its input.
uint32_t onlyResultOf(const KernelRun& run) {
  const auto startsBlank = [&](uint32_t index) {
    const Contents& before = run.memory[0][index];
    return !before.cell(run.buffers[index], 0) || std::ranges::all_of(before.bytes, std::logical_not());
  };
  const auto isNamedSo = [&](uint32_t index) {
    return inference::soundsLike(inference::Sound::Result, run.buffers[index].name);
  };

  for (const auto& isResult :
       std::initializer_list<std::function<bool(uint32_t)>>{startsBlank, isNamedSo, [](uint32_t) { return true; }}) {
    std::vector<uint32_t> results;
    for (uint32_t index = 0; index < run.buffers.size(); ++index) {
      if (!run.buffers[index].hidden && isResult(index)) results.push_back(index);
    }
    if (results.size() == 1) return results[0];
  }
  failArgument(ArgumentError::Fault::Name, "", "the expected values need the name of their buffer; there are {}",
               namesOfBuffers(run));
}

Finding unwrittenResult(const std::string& name) {
  return findingAt({}, FindingKind::WrongResult,
                   fmt::format("no thread wrote {}, which should hold the expected values.", name), "");
}

/// Whether no thread wrote a buffer whose length had to be guessed from just such writes.
bool isGuessedAndUnwritten(const Recording& recording, uint32_t index) {
  const KernelRun& run = recording.kernels();
  const Contents& before = run.memory.front()[index];
  const Contents& after = run.memory.back()[index];
  return recording.isGuessed(run.buffers[index].name) && before.bytes == after.bytes && before.defined == after.defined;
}

/// A function's name without its namespaces and template arguments.
std::string plainNameOf(std::string_view name) {
  name = trim(name.substr(0, name.find('<')));
  return std::string(name.substr(name.rfind(':') + 1));
}

/// Whether a source defines a function of this name, and never calls it.
bool definesUncalled(const std::string& text, const std::string& name) {
  if (text.find(name) == text.npos) return false;
  const source::Tokens tokens = source::tokenise(text);
  bool defined = false;
  for (size_t index = 1; index + 1 < tokens.size(); ++index) {
    if (tokens[index] != name) continue;
    const bool followsType =
        source::isName(tokens[index - 1]) && !source::isOneOf(tokens[index - 1], {"return", "else"});
    if (!followsType || tokens[index + 1] != "(") return false;
    defined = true;
  }
  return defined;
}

/// Lowers the function of this name, unless there is none or several, or the interpreter cannot run it.
std::optional<Program> lowerNamed(const ptx::Module& module, const std::string& name) {
  std::vector<ptx::UserFunction> functions = module.userFunctions();
  std::erase_if(functions, [&](const ptx::UserFunction& function) { return plainNameOf(function.name) != name; });
  if (functions.size() != 1) return std::nullopt;
  try {
    Program program = ptx::lower(module, functions[0].symbol);
    cpu::requireSupported(program);
    return program;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Compiles a serial version that has no __device__ for the device, without the rest of the host code. Throws an Error
/// if only the host can run it.
Program lowerPlainSerial(compile::Compiler& compiler, compile::Unit unit, compile::Options options,
                         const std::string& name) {
  static const std::set<std::string> kHostHeaders{
      "algorithm", "array",  "chrono",  "ctime",  "fstream",    "functional", "iomanip",  "iostream", "memory",
      "numeric",   "random", "sstream", "string", "sys/time.h", "time.h",     "unistd.h", "vector"};
  // The variables of this second module get numbers that none of the program's buffers has.
  constexpr uint32_t kFirstUnusedBuffer = 1 << 20;

  unit.source.text = source::devicePartOf(unit.source.text, kHostHeaders).text;
  options.takesHostFunctions = true;
  std::optional<Program> serial;
  try {
    serial = lowerNamed(ptx::Module(compiler.compileKernels(unit, options).ptx, kFirstUnusedBuffer), name);
  } catch (const Error&) {
    // The compiler's message would be about a source that the user has never seen.
    serial.reset();
  }
  if (!serial) fail("{} could not be compiled for the interpreter", name);
  return std::move(*serial);
}

}  // namespace

runtime::ExpectedValues givenValuesOf(const protocol::Request& request) {
  runtime::ExpectedValues given;
  for (const auto& [name, text] : request.expected) {
    const auto spec = std::make_shared<lesson::BufferSpec>();
    spec->fill = lesson::Fill::Values;
    spec->values =
        lesson::readValues(text, name.empty() ? "the list" : "the list for " + name, request.limits.tableBytes);
    const lesson::TableFile options = text.starts_with('@') ? lesson::TableFile::named(text) : lesson::TableFile{};
    const std::string file = std::filesystem::path(options.path).filename();

    given[name] = [spec, options, file](const Array& array) {
      fitPicture(spec->values, array);

      // A single value stands for a whole buffer, as it does in --set.
      const uint64_t count = spec->values.size();
      if (count != array.cellCount() && (count != 1 || spec->values.array)) {
        failArgument(ArgumentError::Fault::Shape, array.name, "{} has {}, and {} has {}", spec->values.origin,
                     counted(count, "value"), array.name, grouped(array.cellCount()));
      }
      analysis::GivenValues values{file, setup::contentsOf(array, *spec), printingErrorOf(spec->values)};
      if (options.relativeTolerance || options.absoluteTolerance) {
        values.closeness = {options.relativeTolerance.value_or(0), options.absoluteTolerance.value_or(0)};
      }
      return values;
    };
  }
  return given;
}

void compareWithGiven(Recording& recording, const runtime::ExpectedValues& given, const RunLimits& limits) {
  if (given.empty()) return;
  const KernelRun& run = recording.kernels();

  // A race could move the results of a rerun, whatever the rounding.
  const bool canRepeat = !recording.hasErrors() && recording.cost().warpSteps <= kMostWarpStepsToRepeat;
  analysis::RoundingJudge judge(run.buffers, {kernelsAsComputation(recording, limits)});

  for (const auto& [name, valuesFor] : given) {
    const std::optional<uint32_t> index = name.empty() ? onlyResultOf(run) : setup::bufferNamed(run.buffers, name);
    if (!index) {
      failArgument(ArgumentError::Fault::Name, name, "--expect names '{}', which is no buffer; there are {}", name,
                   namesOfBuffers(run));
    }

    try {
      analysis::checkAgainstGiven(recording, *index, valuesFor(run.buffers[*index]), canRepeat ? &judge : nullptr);
    } catch (const ArgumentError&) {
      if (!isGuessedAndUnwritten(recording, *index)) throw;
      recording.findings.push_back(unwrittenResult(run.buffers[*index].name));
    }
  }
}

void checkSolveWroteItsResult(Recording& recording) {
  if (!recording.solveCall || recording.hasErrors()) return;
  const std::string& name = recording.solveCall->buffers[onlyResultOf(*recording.solveCall)].name;
  const auto isOfOther = [&](const CheckedResult& result) {
    return result.source == CheckedResult::Source::File && result.array.name != name;
  };
  if (std::erase_if(recording.results, isOfOther) != 0) {
    recording.findings.insert(recording.findings.begin(), unwrittenResult(name));
  }
}

runtime::SerialFinder serialFinderFor(compile::Compiler& compiler, const std::vector<compile::Unit>& units,
                                      const compile::Options& options) {
  return [&](const ptx::Module& module, const Program& kernel) -> std::optional<Program> {
    // The bare name says which kernel it is for only if there is no other.
    std::vector<std::string> names{plainNameOf(kernel.name) + "_serial"};
    const auto isOtherKernel = [&](const ptx::UserFunction& function) {
      return function.kernel && function.symbol != kernel.symbol && plainNameOf(function.name) != "serial";
    };
    if (std::ranges::none_of(module.userFunctions(), isOtherKernel)) names.emplace_back("serial");

    // A function that the program calls is part of its work, or computes its reference, which is then found as such.
    for (const std::string& name : names) {
      const auto unit = std::ranges::find_if(
          units, [&](const compile::Unit& each) { return definesUncalled(each.source.text, name); });
      const auto isUsedIn = [&](const compile::Unit& each) {
        return !definesUncalled(each.source.text, name) && source::has(source::tokenise(each.source.text), name);
      };
      if (unit == units.end() || std::ranges::any_of(units, isUsedIn)) continue;
      if (std::optional<Program> serial = lowerNamed(module, name)) return serial;
      return lowerPlainSerial(compiler, *unit, options, name);
    }
    return std::nullopt;
  };
}

}  // namespace warpwalk::engine
