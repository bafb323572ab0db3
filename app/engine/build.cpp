#include "engine/build.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "cpu/cpu_device.hpp"
#include "engine/instances.hpp"
#include "ptx/lower.hpp"
#include "source/signature.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::engine {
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

Build buildKernels(lesson::LaunchFile& file, std::string text, const lesson::Names& names, const Limits& limits) {
  Build build{.unit = compile::readUnit(file.source, std::move(text), file.includeFolders, limits.sourceBytes),
              .options = {file.includeFolders, file.defines},
              .limits = limits};
  if (!file.arch.empty()) build.options.arch = file.arch;
  const std::string& sourceName = build.unit.files[0].name;
  std::vector<source::Signature> templates;
  for (const SourceFile& each : build.unit.files) {
    std::ranges::copy_if(source::kernelsIn(each.text), std::back_inserter(templates),
                         [](const source::Signature& kernel) { return !kernel.templateParameters.empty(); });
  }

  Functions functions;
  const auto compileNow = [&] {
    build.ptx = compile::toPtx(build.unit, build.options);
    build.module = std::make_unique<ptx::Module>(build.ptx);
    functions = build.module->userFunctions();
  };
  for (const lesson::LaunchSpec& launch : file.launches) {
    if (launch.kernel.find('<') != std::string::npos) {
      build.options.instances.push_back(instanceOf(launch.kernel, names));
    }
  }
  compileNow();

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

  if (file.serialSource.empty()) {
    build.serial = serialIn(*build.module, sourceName, file);
    return build;
  }
  compile::Options options = build.options;
  options.instances.clear();
  const compile::Unit unit = compile::readUnit(file.serialSource, readSource(file.serialSource, limits.sourceBytes),
                                               file.includeFolders, limits.sourceBytes);
  build.serial = serialIn(ptx::Module(compile::toPtx(unit, options)), unit.files[0].name, file);
  if (!build.serial) fail("{} has no serial version", unit.files[0].name);
  return build;
}

}  // namespace warpwalk::engine
