#include "setup/build.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cpu/cpu_device.hpp"
#include "ptx/lower.hpp"
#include "setup/instances.hpp"
#include "source/facts.hpp"
#include "source/signature.hpp"
#include "source/tokens.hpp"

namespace warpwalk::setup {
namespace {

using Functions = std::vector<ptx::UserFunction>;

/// A function's name without its namespaces and template arguments: "sum" for "mine::sum<float>".
std::string baseName(std::string_view name) {
  name = trim(name.substr(0, name.find('<')));
  return std::string(name.substr(name.rfind(':') + 1));
}

bool isSerialName(std::string_view name) { return baseName(name) == "serial" || baseName(name).ends_with("_serial"); }

/// A name in a form in which the user's `sum<float,256>` equals the compiler's `sum<float, 256u>`.
std::string normalisedName(std::string_view name) {
  std::string plain = baseName(name);
  for (const char c : name.substr(std::min(name.find('<'), name.size()))) {
    const bool isIntegerSuffix = (c == 'u' || c == 'l') && std::isdigit(static_cast<unsigned char>(plain.back())) != 0;
    if (c != ' ' && !isIntegerSuffix) plain += c;
  }
  return plain;
}

enum class Among : uint8_t { Kernels, AllFunctions };

/// Finds the function with this name and these template arguments, or else the first with this name. Returns null if
/// there is none.
const ptx::UserFunction* findFunction(const Functions& functions, const std::string& name, Among among) {
  const ptx::UserFunction* namesake = nullptr;
  for (const ptx::UserFunction& function : functions) {
    if (among == Among::Kernels && !function.kernel) continue;
    if (normalisedName(function.name) == normalisedName(name)) return &function;
    if (namesake == nullptr && baseName(function.name) == baseName(name)) namesake = &function;
  }
  return namesake;
}

/// The kernels that a launch may name: the compiled ones, and templates with no instance yet. Serial versions are left
/// out.
std::vector<std::string> kernelNames(const Functions& functions, const std::vector<source::Signature>& templates) {
  std::vector<std::string> names;
  for (const ptx::UserFunction& function : functions) {
    if (function.kernel && !isSerialName(function.name)) names.push_back(function.name);
  }
  for (const source::Signature& kernel : templates) {
    if (findFunction(functions, kernel.name, Among::Kernels) == nullptr && !isSerialName(kernel.name)) {
      names.push_back(kernel.name);
    }
  }
  return names;
}

/// Whether the source has a serial version that is written as a plain C++ function, with no __device__.
bool hasPlainSerial(const SourceFile& source, const lesson::LaunchFile& file) {
  const source::Tokens tokens = source::tokenise(source.text);
  bool inDeviceDeclaration = false;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (source::isOneOf(tokens[i - 1], {";", "{", "}"})) inDeviceDeclaration = false;
    if (source::isOneOf(tokens[i - 1], {"__device__", "__global__"})) inDeviceDeclaration = true;

    const bool declaresFunction = tokens[i + 1] == "(" && source::isName(tokens[i - 1]);
    if (!declaresFunction || inDeviceDeclaration) continue;
    if (isSerialName(tokens[i]) || tokens[i] == file.serial.kernel) return true;
  }
  return false;
}

/// Lowers a function. Throws an Error if it has an instruction that the interpreter cannot run.
Program lowerSupported(const ptx::Module& module, const ptx::UserFunction& function) {
  Program program = ptx::lower(module, function.symbol);
  cpu::requireSupported(program);
  return program;
}

/// Lowers the serial version in a module: the one that the file names, or else KERNEL_serial, or else `serial`.
std::optional<Program> serialIn(const ptx::Module& module, const std::string& sourceName,
                                const lesson::LaunchFile& file) {
  const Functions functions = module.userFunctions();
  if (const std::string& named = file.serial.kernel; !named.empty()) {
    const ptx::UserFunction* serial = findFunction(functions, named, Among::AllFunctions);
    if (serial == nullptr) failIn(named, "{} has no serial version named {}", sourceName, named);
    return lowerSupported(module, *serial);
  }

  const std::string& kernel = file.launches[0].kernel;
  const ptx::UserFunction* serial = findFunction(functions, baseName(kernel) + "_serial", Among::AllFunctions);
  if (serial == nullptr && !isSerialName(kernel)) serial = findFunction(functions, "serial", Among::AllFunctions);
  if (serial == nullptr) return std::nullopt;
  return lowerSupported(module, *serial);
}

/// Compiles the build's unit with the options that the build has by now.
void compileUnit(compile::Compiler& compiler, Build& build) {
  build.compiled = compiler.compileKernels(build.unit, build.options);
  build.module = std::make_unique<ptx::Module>(build.compiled.ptx, 0, source::factsOf(build.compiled.files));
}

/// Compiles the unit so that the PTX has the template instances that the launches name, and the serial version.
void compileForLaunches(compile::Compiler& compiler, const lesson::LaunchFile& file, const lesson::Names& names,
                        Build& build) {
  for (const lesson::LaunchSpec& launch : file.launches) {
    if (launch.kernel.find('<') != std::string::npos) {
      build.options.instances.push_back(instanceOf(launch.kernel, names));
    }
  }
  build.options.takesHostFunctions = hasPlainSerial(build.unit.source, file);
  compileUnit(compiler, build);

  // A plain serial version may also be in a header, and only compiling tells which headers are read.
  const auto holdsPlainSerial = [&](const SourceFile& source) { return hasPlainSerial(source, file); };
  if (!build.options.takesHostFunctions && std::ranges::any_of(build.compiled.files, holdsPlainSerial)) {
    build.options.takesHostFunctions = true;
    compileUnit(compiler, build);
  }
}

/// Gives a launch with no kernel the first available one, and a template with no instance some arguments.
void guessKernel(compile::Compiler& compiler, const std::vector<std::string>& available,
                 const std::vector<source::Signature>& templates, lesson::LaunchSpec& launch, size_t instanceChoice,
                 Build& build) {
  if (launch.kernel.empty()) {
    launch.kernel = available[0];
    if (available.size() > 1) {
      build.guesses.push_back(
          {"kernel", fmt::format("the kernel is {}, the first of {}", available[0], listed(available))});
    }
  }

  // A template has no code until something names an instance of it.
  const auto signature = std::ranges::find(templates, launch.kernel, &source::Signature::name);
  if (signature == templates.end()) return;
  const Functions functions = build.module->userFunctions();
  if (findFunction(functions, launch.kernel, Among::Kernels) != nullptr) return;

  const std::vector<std::string> instances = guessInstances(*signature, build.unit.source.text);
  launch.kernel = instances[std::min(instanceChoice, instances.size() - 1)];
  build.options.instances.push_back(launch.kernel);
  build.guesses.push_back({"template", fmt::format("the template is used as {}", launch.kernel)});
  compileUnit(compiler, build);
}

/// Lowers each launch's kernel, and notes which of the available kernels are left over.
void lowerLaunches(const lesson::LaunchFile& file, const lesson::Names& names,
                   const std::vector<std::string>& available, Build& build) {
  const Functions functions = build.module->userFunctions();
  for (const lesson::LaunchSpec& launch : file.launches) {
    const std::string name = instanceOf(launch.kernel, names);
    const ptx::UserFunction* kernel = findFunction(functions, name, Among::Kernels);
    if (kernel == nullptr) {
      failIn(launch.kernel, "{} has no kernel {}; it has {}", build.unit.source.name, name, listed(available));
    }
    build.programs.push_back(lowerSupported(*build.module, *kernel));
  }

  for (const std::string& name : available) {
    const auto runsIt = [&](const Program& program) { return baseName(program.name) == baseName(name); };
    if (std::ranges::none_of(build.programs, runsIt) && baseName(name) != file.serial.kernel) {
      build.otherKernels.push_back(name);
    }
  }
}

/// Compiles a serial version that has a source file of its own, as an exercise's has.
Program buildSeparateSerial(compile::Compiler& compiler, const lesson::LaunchFile& file, const Build& build,
                            compile::FileLog* log) {
  const uint64_t mostBytes = build.limits.sourceBytes;
  const compile::Unit unit = compile::readUnit(file.serialSource, readSource(file.serialSource, mostBytes),
                                               file.includeFolders, mostBytes, log);
  compile::Options options = build.options;
  options.instances.clear();
  options.takesHostFunctions = hasPlainSerial(unit.source, file);

  const ptx::Module module(compiler.compileKernels(unit, options).ptx);
  std::optional<Program> serial = serialIn(module, unit.source.name, file);
  if (!serial) fail("{} has no serial version", unit.source.name);
  return std::move(*serial);
}

}  // namespace

compile::Options compileOptionsOf(const protocol::Request& request) {
  compile::Options options{.defines = request.defines, .nvccFlags = request.nvccFlags, .mayRaiseArch = !request.arch};
  if (request.arch) options.arch = *request.arch;
  options.prefersAsyncCopies = !request.cardLacksAsyncCopies;
  return options;
}

Build buildKernels(compile::Compiler& compiler, lesson::LaunchFile& file, std::string text, const lesson::Names& names,
                   const protocol::Request& request, compile::FileLog* log, size_t instanceChoice) {
  const Limits& limits = request.limits;
  Build build{.unit = compile::readUnit(file.source, std::move(text), file.includeFolders, limits.sourceBytes, log),
              .options = compileOptionsOf(request),
              .limits = limits};
  // The caller has merged the request's macros and architecture into the file, which may have its own too.
  build.options.defines = file.defines;
  if (!file.arch.empty()) {
    build.options.arch = file.arch;
    build.options.mayRaiseArch = false;
  }
  compileForLaunches(compiler, file, names, build);

  const std::vector<source::Signature> templates = templatesIn(build.compiled.files);
  const std::vector<std::string> available = kernelNames(build.module->userFunctions(), templates);
  if (available.empty()) fail("{} has no __global__ function", build.unit.source.name);
  for (lesson::LaunchSpec& launch : file.launches) {
    guessKernel(compiler, available, templates, launch, instanceChoice, build);
  }
  lowerLaunches(file, names, available, build);

  if (file.serialSource.empty()) {
    build.serial = serialIn(*build.module, build.unit.source.name, file);
  } else {
    build.serial = buildSeparateSerial(compiler, file, build, log);
  }
  return build;
}

}  // namespace warpwalk::setup
