#include "engine/build.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "compile/source_scan.hpp"
#include "cpu/cpu_device.hpp"
#include "ptx/lower.hpp"
#include "trace/error.hpp"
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

std::string guessInstance(const compile::TemplateKernel& kernel) {
  using Kind = compile::TemplateKernel::Argument::Kind;
  std::vector<std::string_view> arguments;
  for (const auto& argument : kernel.arguments) {
    if (argument.hasDefault) break;
    arguments.emplace_back(argument.kind == Kind::Type ? "float" : argument.kind == Kind::Flag ? "true" : "8");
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

std::vector<std::string> kernelNames(const Functions& functions,
                                     const std::vector<compile::TemplateKernel>& templates) {
  std::vector<std::string> names;
  for (const ptx::UserFunction& function : functions) {
    if (function.kernel && !isSerialName(function.name)) names.push_back(function.name);
  }
  for (const compile::TemplateKernel& kernel : templates) {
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

}  // namespace

Build buildKernels(const lesson::LaunchFile& file, const Request& request) {
  Build build{.unit = compile::readUnit(file.source, request.includeFolders),
              .options = {request.includeFolders, request.defines, request.arch}};
  const std::string& sourceName = build.unit.files[0].name;
  if (compile::scanSource(build.unit.files[0].text).hasMain && file.launches[0].kernel.empty()) {
    fail(
        "{} is a whole program, and warpwalk cannot run a main() yet. Name a kernel with --kernel to run it with "
        "guessed arguments",
        sourceName);
  }
  std::vector<compile::TemplateKernel> templates;
  for (const SourceFile& source : build.unit.files) {
    std::ranges::move(compile::scanSource(source.text).templateKernels, std::back_inserter(templates));
  }

  Functions functions;
  const auto compileNow = [&] {
    build.ptx = compile::toPtx(build.unit, build.options);
    build.module = std::make_unique<ptx::Module>(build.ptx);
    functions = build.module->userFunctions();
  };
  for (const lesson::LaunchSpec& launch : file.launches) {
    if (launch.kernel.find('<') != std::string::npos) build.options.instances.push_back(launch.kernel);
  }
  compileNow();

  const std::vector<std::string> available = kernelNames(functions, templates);
  if (available.empty()) fail("{} has no __global__ function", sourceName);
  std::vector<std::string> chosen;
  for (const lesson::LaunchSpec& launch : file.launches) {
    std::string& name = chosen.emplace_back(launch.kernel.empty() ? available[0] : launch.kernel);
    if (launch.kernel.empty() && available.size() > 1) {
      build.guesses.push_back({"kernel", fmt::format("the kernel is {}, the first of {}", name, listed(available))});
    }
    // A template has no code until something names an instance of it.
    const auto kernel = std::ranges::find(templates, name, &compile::TemplateKernel::name);
    if (kernel != templates.end() && findFunction(functions, name, true) == nullptr) {
      name = build.options.instances.emplace_back(guessInstance(*kernel));
      build.guesses.push_back({"template", fmt::format("the template is used as {}", name)});
      compileNow();
    }
  }
  for (const std::string& name : chosen) {
    const ptx::UserFunction* kernel = findFunction(functions, name, true);
    if (kernel == nullptr) fail("{} has no kernel {}; it has {}", sourceName, name, listed(available));
    build.programs.push_back(lowerSupported(*build.module, *kernel));
  }

  const ptx::UserFunction* serial =
      findFunction(functions, file.serial.kernel.empty() ? baseName(chosen[0]) + "_serial" : file.serial.kernel, false);
  if (serial == nullptr && !file.serial.kernel.empty()) {
    fail("{} has no serial version named {}", sourceName, file.serial.kernel);
  }
  if (serial == nullptr && !isSerialName(chosen[0])) serial = findFunction(functions, "serial", false);
  if (serial != nullptr) build.serial = lowerSupported(*build.module, *serial);
  return build;
}

}  // namespace warpwalk::engine
