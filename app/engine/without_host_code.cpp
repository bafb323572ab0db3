#include "engine/without_host_code.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "source/device_part.hpp"
#include "source/diagnostics.hpp"
#include "source/launching_code.hpp"
#include "source/signature.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::engine {
namespace {

using Headers = std::set<std::string>;

/// Whether one of the folders that are searched has PyTorch itself.
bool findsTorch(const compile::Unit& unit) {
  return std::ranges::any_of(unit.lookups, [](const auto& lookup) {
    return lookup.second && lookup.first.string().ends_with("/c10/macros/Macros.h");
  });
}

/// The headers that a source includes, and in which the compiler has found errors.
Headers headersWithErrors(const std::string& text, const source::CompileError& error) {
  Headers headers;
  for (const std::string& header : source::scanSource(text).includes) {
    const auto isInIt = [&](const source::Diagnostic& diagnostic) {
      return diagnostic.severity == Severity::Error &&
             std::filesystem::path(diagnostic.file).filename() == std::filesystem::path(header).filename();
    };
    if (std::ranges::any_of(error.diagnostics(), isInIt)) headers.insert(header);
  }
  return headers;
}

/// Prepares the device code alone. `missing` are the headers that cannot be found.
Prepared withoutHostCode(const std::string& text, const std::string& kernel, Headers missing, const std::string& reason,
                         const std::function<Prepared(const KernelSource&)>& prepare) {
  std::erase_if(missing, source::isTorchHeader);
  const auto prepareWithout = [&](const Headers& headers) {
    const source::DevicePart part = source::devicePartOf(text, headers);
    Prepared prepared = prepare({part.text, part.text + source::launchingLinesOf(text, kernel)});
    prepared.recording.sources[0].text = text;
    std::erase_if(prepared.build.compiled.warnings, [&](const Finding& warning) {
      return warning.kind == FindingKind::CompilerWarning && warning.file == prepared.recording.sources[0].name &&
             part.linesNamedByHost.contains(warning.leadLine.value_or(0));
    });
    if (!part.removedLines.empty() || !headers.empty()) prepared.recording.setAside = {reason, part.removedLines};
    return prepared;
  };

  try {
    return prepareWithout(missing);
  } catch (const source::CompileError& error) {
    // One of the user's own headers may hold host code too.
    Headers dropped = headersWithErrors(text, error);
    if (dropped.empty()) throw;
    dropped.merge(missing);
    const std::exception_ptr first = std::current_exception();
    try {
      return prepareWithout(dropped);
    } catch (const Error&) {
      std::rethrow_exception(first);
    }
  }
}

}  // namespace

std::string reasonToSetAside(const Headers& missing) {
  if (std::ranges::any_of(missing, source::isTorchHeader)) return "it needs PyTorch";
  return fmt::format("it does not compile without {}, which warpwalk cannot find",
                     listed({missing.begin(), missing.end()}));
}

Prepared withHostCodeIfPossible(const lesson::LaunchFile& file, const std::string& text, const Limits& limits,
                                const std::function<Prepared(const KernelSource&)>& prepare) {
  const std::string& kernel = file.launches[0].kernel;
  const auto unit = [&] { return compile::readUnit(file.source, text, file.includeFolders, limits.sourceBytes); };
  if (source::usesTorch(text) && !findsTorch(unit())) {
    return withoutHostCode(text, kernel, {}, "it needs PyTorch", prepare);
  }

  try {
    return prepare({text, text});
  } catch (const source::MissingHeaderError& error) {
    if (source::kernelsIn(text).empty() && !unit().mayHaveHeaders()) throw;
    try {
      return withoutHostCode(text, kernel, error.headers(), reasonToSetAside(error.headers()), prepare);
    } catch (const source::CompileError& inDeviceCode) {
      // Either the device code needs the header too, or it has a mistake of its own.
      const auto isUndefined = [](const source::Diagnostic& each) { return each.undefinedName.has_value(); };
      if (std::ranges::none_of(inDeviceCode.diagnostics(), isUndefined)) throw;
      throw source::CompileError(
          fmt::format("{}\nwarpwalk cannot find {}. If the device code needs that, give its folder with -I.",
                      inDeviceCode.what(), listed({error.headers().begin(), error.headers().end()})),
          inDeviceCode.diagnostics());
    }
  }
}

Prepared withDeviceCodeAlone(const lesson::LaunchFile& file, const std::string& text,
                             const std::function<Prepared(const KernelSource&)>& prepare) {
  const auto prepareAlone = [&] {
    return withoutHostCode(text, file.launches[0].kernel, {}, "a browser runs only kernels", prepare);
  };
  if (source::scanSource(text).hasHostCode || source::usesTorch(text)) return prepareAlone();

  // Setting code aside could hide a mistake, such as a kernel that has lost its __global__, so it is the last resort.
  try {
    return prepare({text, text});
  } catch (const source::CompileError& error) {
    if (std::string_view(error.what()).find("host functions are not allowed") == std::string_view::npos) throw;
    return prepareAlone();
  }
}

Prepared withoutHostCodeIfPossible(const lesson::LaunchFile& file, const std::string& text, const Limits& limits,
                                   const std::function<Prepared(const KernelSource&)>& prepare) {
  const auto prepareWithoutHostLines = [&](const KernelSource& source) { return prepare({source.compiled, ""}); };
  const auto prepareAlone = [&] {
    try {
      return withoutHostCode(text, "", {}, "", prepareWithoutHostLines);
    } catch (const source::CompileError&) {
      return withHostCodeIfPossible(file, text, limits, prepareWithoutHostLines);
    }
  };
  Prepared prepared = prepareAlone();
  prepared.recording.setAside.reset();
  return prepared;
}

}  // namespace warpwalk::engine
