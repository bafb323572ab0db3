#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "compile/front_ends.hpp"
#include "compile/missing_headers.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/toolkit.hpp"
#include "source/device_part.hpp"
#include "source/source_scan.hpp"
#include "source/tokens.hpp"

namespace warpwalk::compile {
namespace {

/// Returns the texts of the source, and of the user's headers that it may include.
std::vector<std::string> textsOf(const Unit& unit) {
  std::vector<std::string> texts{unit.source.text};
  for (const auto& [path, found] : unit.lookups) {
    if (found) texts.push_back(readFile(path));
  }
  return texts;
}

/// Returns the macros with which the prelude brings in the toolkit's C++ library, if the code needs that. It is slow to
/// compile.
Flags libraryMacrosFor(const Unit& unit) {
  constexpr std::array kUsersOfLibrary{"cooperative_groups", "cub/",          "cuda/",
                                       "cuda_awbarrier",     "cuda_pipeline", "curand"};
  bool includesIt = false;
  for (const std::string& text : textsOf(unit)) {
    const source::Tokens tokens = source::tokenise(text);
    for (size_t i = 1; i + 1 < tokens.size(); ++i) {
      const bool namesStd = tokens[i] == "std" && tokens[i + 1].starts_with(':') && !tokens[i - 1].ends_with(':');
      if (namesStd) return {"-DWARPWALK_CUDA_STD", "-DWARPWALK_STD"};
    }
    for (const std::string& header : source::scanSource(text).includes) {
      includesIt |= std::ranges::any_of(kUsersOfLibrary, [&](const char* start) { return header.starts_with(start); });
    }
  }
  return includesIt ? Flags{"-DWARPWALK_CUDA_STD"} : Flags{};
}

/// Returns all of NVRTC's options, with those of `flags` that it can use.
Flags nvrtcFlags(const Unit& unit, const Options& options, const Flags& flags) {
  Flags all{"-arch=" + options.arch, "--device-int128", std::string("--pre-include=") + kPreludeName};
  for (const std::filesystem::path& folder : toolkit().includeFolders) {
    all.insert(all.end(), {"-I" + folder.string(), "-I" + (folder / "cccl").string()});
  }
  if (!options.optimised) all.emplace_back("-G");
  for (const std::string& define : options.defines) all.push_back("-D" + define);

  // Code that needs the toolkit's larger headers fails at once without these, and goes to nvcc if there is one.
  const bool standsAlone = std::ranges::count(flags, kWithoutHostHeaders) != 0;
  std::ranges::move(standsAlone ? libraryMacrosFor(unit) : Flags{"--no-source-include"}, std::back_inserter(all));

  const bool allOnDevice = std::ranges::count(flags, kAllOnDevice) != 0;
  if (allOnDevice) all.emplace_back(kAllOnDevice);
  if (allOnDevice || standsAlone) {
    for (const std::filesystem::path& folder : unit.folders) all.push_back("-I" + folder.string());
  }

  // All other flags concern host code.
  std::ranges::copy_if(flags, std::back_inserter(all), [](const std::string& flag) {
    return flag.starts_with("-std=") || flag.starts_with("--pre-include=");
  });
  return all;
}

/// Returns the names of the headers that the unit or its own headers include, and that NVRTC would not find.
std::set<std::string> lackingHeadersOf(const Unit& unit) {
  std::vector<std::string> includes;
  for (const std::string& text : textsOf(unit)) {
    std::ranges::move(source::scanSource(text).includes, std::back_inserter(includes));
  }

  // Code that asks whether a header is there must hear the truth, unless that is one of the C++ library's.
  if (!unit.lookupsComplete) {
    std::erase_if(includes, [](const std::string& name) { return name.find('.') != name.npos; });
  }

  std::set<std::string> lacking;
  for (const std::string& name : includes) {
    const auto isUsers = [&](const auto& lookup) {
      return lookup.second && lookup.first.string().ends_with('/' + name);
    };
    const bool hasStandIn = std::ranges::count(standInHeaders(), name, &StandInHeader::name) != 0;
    if (!hasStandIn && !toolkit().hasHeader(name) && std::ranges::none_of(unit.lookups, isUsers)) lacking.insert(name);
  }
  return lacking;
}

}  // namespace

CompileResult runNvrtc(const Unit& unit, const Options& options, const Flags& flags) {
  // PyTorch's headers would take minutes to compile, and NVRTC never has them.
  std::string mentions = unit.source.text;
  for (const std::string& instance : options.instances) mentions += instance;
  std::map<std::string, std::string> substitutes;
  for (const std::string& header : source::scanSource(unit.source.text).includes) {
    if (source::isTorchHeader(header)) substitutes[header] = substituteFor(header, mentions);
  }
  if (std::ranges::count(flags, kWithoutHostHeaders) != 0) {
    // A `using namespace std` may be left of the host code.
    for (const std::string& header : lackingHeadersOf(unit)) substitutes.emplace(header, "namespace std {}");
    // The real one has host code too.
    for (const char* part : {"block/block_load", "block/block_reduce", "block/block_scan", "block/block_store",
                             "warp/warp_reduce", "warp/warp_scan"}) {
      substitutes["cub/cub.cuh"] += fmt::format("#include <cub/{}.cuh>\n", part);
    }
  }

  for (const auto& [name, text] : standInHeaders()) substitutes[name] = text;

  Flags all = nvrtcFlags(unit, options, flags);
  if (const std::string first(source::kLoadInlineHeader); substitutes.contains(first)) {
    all.push_back("--pre-include=" + first);
  }
  return compileByNvrtc({unit.source.name, unit.source.text, all, substitutes, options.instances});
}

}  // namespace warpwalk::compile
