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
#include "source/signature.hpp"
#include "source/tokens.hpp"

namespace warpwalk::setup {
namespace {

using Functions = std::vector<ptx::UserFunction>;

std::string baseName(std::string_view name) {
  name = trim(name.substr(0, name.find('<')));
  return std::string(name.substr(name.rfind(':') + 1));
}

bool isSerialName(std::string_view name) { return baseName(name) == "serial" || baseName(name).ends_with("_serial"); }

/// So that `sum<float,256>` is the compiler's `sum<float, 256u>`.
std::string spelling(std::string_view name) {
  std::string plain = baseName(name);
  for (const char c : name.substr(std::min(name.find('<'), name.size()))) {
    const bool suffix = (c == 'u' || c == 'l') && std::isdigit(static_cast<unsigned char>(plain.back())) != 0;
    if (c != ' ' && !suffix) plain += c;
  }
  return plain;
}

std::string guessInstance(const source::Signature& kernel) {
  std::vector<std::string_view> arguments;
  for (const auto& argument : kernel.templateParameters) {
    if (!argument.defaultValue.empty()) break;
    arguments.emplace_back(argument.isType() ? "float" : argument.type == "bool" ? "true" : "8");
  }
  return fmt::format("{}<{}>", kernel.name, fmt::join(arguments, ", "));
}

const ptx::UserFunction* findFunction(const Functions& functions, const std::string& name, bool kernel) {
  const ptx::UserFunction* namesake = nullptr;
  for (const ptx::UserFunction& function : functions) {
    if (kernel && !function.kernel) continue;
    if (spelling(function.name) == spelling(name)) return &function;
    if (namesake == nullptr && baseName(function.name) == baseName(name)) namesake = &function;
  }
  return namesake;
}

std::vector<std::string> kernelNames(const Functions& functions, const std::vector<source::Signature>& templates) {
  std::vector<std::string> names;
  for (const ptx::UserFunction& function : functions) {
    if (function.kernel && !isSerialName(function.name)) names.push_back(function.name);
  }
  for (const source::Signature& kernel : templates) {
    if (findFunction(functions, kernel.name, true) == nullptr && !isSerialName(kernel.name)) {
      names.push_back(kernel.name);
    }
  }
  return names;
}

std::vector<source::Signature> templatesIn(const std::vector<SourceFile>& files) {
  std::vector<source::Signature> templates;
  for (const SourceFile& file : files) {
    std::ranges::copy_if(source::kernelsIn(file.text), std::back_inserter(templates),
                         [](const source::Signature& kernel) { return !kernel.templateParameters.empty(); });
  }
  return templates;
}

/// Whether it has a serial version that is written as a plain C++ function, with no __device__.
bool hasPlainSerial(const SourceFile& source, const lesson::LaunchFile& file) {
  const source::Tokens tokens = source::tokenise(source.text);
  bool annotated = false;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    annotated = (annotated && !source::isOneOf(tokens[i - 1], {";", "{", "}"})) ||
                source::isOneOf(tokens[i - 1], {"__device__", "__global__"});
    const bool declares = tokens[i + 1] == "(" && source::isName(tokens[i - 1]);
    if (declares && !annotated && (isSerialName(tokens[i]) || tokens[i] == file.serial.kernel)) return true;
  }
  return false;
}

Program lowerSupported(const ptx::Module& module, const ptx::UserFunction& function) {
  Program program = ptx::lower(module, function.symbol);
  cpu::requireSupported(program);
  return program;
}

std::optional<Program> serialIn(const ptx::Module& module, const std::string& sourceName,
                                const lesson::LaunchFile& file) {
  const Functions functions = module.userFunctions();
  const std::string& named = file.serial.kernel;
  const ptx::UserFunction* serial =
      findFunction(functions, named.empty() ? baseName(file.launches[0].kernel) + "_serial" : named, false);
  if (serial == nullptr && !named.empty()) failIn(named, "{} has no serial version named {}", sourceName, named);
  if (serial == nullptr && !isSerialName(file.launches[0].kernel)) serial = findFunction(functions, "serial", false);
  return serial != nullptr ? std::optional(lowerSupported(module, *serial)) : std::nullopt;
}

}  // namespace

Build buildKernels(compile::Compiler& compiler, lesson::LaunchFile& file, std::string text, const lesson::Names& names,
                   const protocol::Request& request, compile::FileLog* log) {
  const Limits& limits = request.limits;
  Build build{.unit = compile::readUnit(file.source, std::move(text), file.includeFolders, limits.sourceBytes, log),
              .options = {.defines = file.defines, .nvccFlags = request.nvccFlags},
              .limits = limits};
  if (!file.arch.empty()) build.options.arch = file.arch;
  const std::string& sourceName = build.unit.source.name;

  Functions functions;
  const auto compileNow = [&] {
    build.compiled = compiler.compileKernels(build.unit, build.options);
    build.module = std::make_unique<ptx::Module>(build.compiled.ptx);
    functions = build.module->userFunctions();
  };
  for (const lesson::LaunchSpec& launch : file.launches) {
    if (launch.kernel.find('<') != std::string::npos) {
      build.options.instances.push_back(instanceOf(launch.kernel, names));
    }
  }
  build.options.takesHostFunctions = hasPlainSerial(build.unit.source, file);
  compileNow();
  const auto plainSerialIn = [&](const SourceFile& source) { return hasPlainSerial(source, file); };
  if (!build.options.takesHostFunctions && std::ranges::any_of(build.compiled.files, plainSerialIn)) {
    build.options.takesHostFunctions = true;
    compileNow();
  }

  const std::vector<source::Signature> templates = templatesIn(build.compiled.files);
  const std::vector<std::string> available = kernelNames(functions, templates);
  if (available.empty()) fail("{} has no __global__ function", sourceName);
  for (lesson::LaunchSpec& launch : file.launches) {
    std::string& name = launch.kernel;
    if (name.empty() && available.size() > 1) {
      build.guesses.push_back(
          {"kernel", fmt::format("the kernel is {}, the first of {}", available[0], listed(available))});
    }
    if (name.empty()) name = available[0];
    // A template has no code until something names an instance of it.
    const auto kernel = std::ranges::find(templates, name, &source::Signature::name);
    if (kernel != templates.end() && findFunction(functions, name, true) == nullptr) {
      name = build.options.instances.emplace_back(guessInstance(*kernel));
      build.guesses.push_back({"template", fmt::format("the template is used as {}", name)});
      compileNow();
    }
  }
  for (const lesson::LaunchSpec& launch : file.launches) {
    const std::string name = instanceOf(launch.kernel, names);
    const ptx::UserFunction* kernel = findFunction(functions, name, true);
    if (kernel == nullptr) failIn(launch.kernel, "{} has no kernel {}; it has {}", sourceName, name, listed(available));
    build.programs.push_back(lowerSupported(*build.module, *kernel));
  }

  for (const std::string& name : available) {
    const auto runs = [&](const Program& program) { return baseName(program.name) == baseName(name); };
    if (std::ranges::none_of(build.programs, runs) && baseName(name) != file.serial.kernel) {
      build.otherKernels.push_back(name);
    }
  }

  if (file.serialSource.empty()) {
    build.serial = serialIn(*build.module, sourceName, file);
    return build;
  }
  compile::Options options = build.options;
  options.instances.clear();
  const compile::Unit unit = compile::readUnit(file.serialSource, readSource(file.serialSource, limits.sourceBytes),
                                               file.includeFolders, limits.sourceBytes, log);
  options.takesHostFunctions = hasPlainSerial(unit.source, file);
  build.serial = serialIn(ptx::Module(compiler.compileKernels(unit, options).ptx), unit.source.name, file);
  if (!build.serial) fail("{} has no serial version", unit.source.name);
  return build;
}

}  // namespace warpwalk::setup
