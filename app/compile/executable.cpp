#include "compile/executable.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <future>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/assembler.hpp"
#include "compile/cache.hpp"
#include "compile/complaints.hpp"
#include "compile/remedies.hpp"
#include "compile/toolkit.hpp"
#include "runtime/stand_in/protocol.hpp"
#include "trace/features.hpp"

namespace warpwalk::compile {
namespace fs = std::filesystem;
namespace {

struct Object {
  Unit unit;
  Outcome outcome;

  /// Empty for plain C or C++.
  [[nodiscard]] std::string ptx() const {
    const size_t start = outcome.output.find("\n.version ");
    return start != std::string::npos ? &outcome.output[start] : "";
  }
};

Object objectOf(const Unit& unit, Options options) {
  if (unit.usesOpenMp) options.nvccFlags.emplace_back(kOpenMpFlag);
  const auto compile = [&](const Flags& flags) { return runNvcc(unit, options, Goal::Object, flags); };
  Outcome outcome =
      cachedFor(unit, options, Goal::Object, [&] { return withRemedies(options, Goal::Object, compile); });
  if (outcome.worked()) return {unit, std::move(outcome)};

  std::vector<SourceFile> files{unit.source};
  addHeaders(files, unit, outcome.inputs);
  failToCompile(files, outcome.messages);
}

std::vector<Object> objectsOf(const std::vector<Unit>& units, const Options& options) {
  const size_t atOnce = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<Object>> compiling;
  std::vector<Object> objects;
  while (objects.size() < units.size()) {
    while (compiling.size() < std::min(units.size(), objects.size() + atOnce)) {
      compiling.push_back(std::async(std::launch::async, objectOf, std::cref(units[compiling.size()]), options));
    }
    objects.push_back(compiling[objects.size()].get());
  }
  return objects;
}

/// Whether its PTX declares a C++ function that it does not define.
bool callsOtherFiles(const Object& object) {
  const std::string_view code = object.outcome.output;
  for (size_t start = 0; (start = code.find(".extern .func", start + 1)) != code.npos;) {
    if (code.substr(start, code.find('\n', start) - start).find(" _Z") != code.npos) return true;
  }
  return false;
}

bool needsJoining(const std::vector<Object>& objects) {
  return objects.size() > 1 && std::ranges::any_of(objects, callsOtherFiles);
}

/// nvcc would need -rdc to link device code. warpwalk inlines every call, so it compiles the CUDA sources as one.
std::vector<Unit> withDeviceCodeJoined(const std::vector<Unit>& units) {
  std::vector<Unit> joined;
  std::optional<Unit> all;
  for (const Unit& unit : units) {
    if (unit.path.extension() != ".cu") {
      joined.push_back(unit);
    } else if (!all) {
      all = unit;
    } else {
      all->source.text += fmt::format("\n#line 1 {:?}\n{}", unit.source.name, unit.source.text);
      all->folders.push_back(unit.folders[0]);
      all->lookups.insert(unit.lookups.begin(), unit.lookups.end());
      all->lookupsComplete = all->lookupsComplete && unit.lookupsComplete;
      all->usesOpenMp = all->usesOpenMp || unit.usesOpenMp;
    }
  }
  if (all) joined.push_back(std::move(*all));
  return joined;
}

bool usesOpenMp(const std::vector<Object>& objects) {
  return std::ranges::any_of(objects, [](const Object& object) { return object.unit.usesOpenMp; });
}

/// A function for each one of CUDA or its libraries that the objects need. Whether warpwalk supports it is settled when
/// it is called, so a program may mention what it never uses.
std::string forwardingSource(const std::string& undefinedSymbols) {
  std::vector<std::string> words;
  for (size_t i = 0; i < stand_in::kArgumentWords; ++i) words.push_back(fmt::format("word{}", i));
  std::set<std::string> names;
  for (const std::string& line : linesOf(undefinedSymbols)) {
    const std::string name = line.substr(0, line.find(' '));
    const bool driver = name.size() > 2 && name.starts_with("cu") && std::isupper(name[2]) != 0;
    const bool library = !missingFeatureOf(name).empty();
    if (name.starts_with("cuda") || name.starts_with("__cuda") || driver || library) names.insert(name);
  }
  std::string source = "extern \"C\" {\nlong warpwalkCall(const char*, const long*);\n";
  for (const std::string& name : names) {
    source += fmt::format(
        "[[gnu::weak]] long {0}(long {1}) {{ const long words[] = {{{2}}}; return warpwalkCall(\"{0}\", words); }}\n",
        name, fmt::join(words, ", long "), fmt::join(words, ", "));
  }
  return source + "}\n";
}

std::string link(const std::vector<Object>& objects, const std::vector<SourceFile>& files) {
  const ScratchFolder scratch;
  std::vector<std::string> names;
  for (const Object& object : objects) {
    writeFile(scratch.path() / names.emplace_back(fmt::format("source{}.o", names.size())), object.outcome.output);
  }
  const auto withObjects = [&](std::vector<std::string> command) {
    command.insert(command.begin() + 1, names.begin(), names.end());
    return runTool(command, scratch.path());
  };
  writeFile(scratch.path() / "calls.cpp", forwardingSource(withObjects({hostTool("nm"), "-u", "-P"}).messages));
  // Fixed addresses let a backtrace be looked up as it is.
  const ToolRun linker =
      withObjects({hostTool("g++"), "calls.cpp", "-no-pie", "-u", "warpwalkCall", runtimeFile("libstand_in.a").string(),
                   usesOpenMp(objects) ? "-fopenmp" : "-pthread", "-ldl", "-lrt", "-o", "program"});
  if (linker.worked) return readFile(scratch.path() / "program");

  std::set<std::string> complaints;
  for (const std::string& line : linesOf(linker.messages)) {
    const size_t start = std::min(line.find("undefined reference"), line.find("multiple definition"));
    if (start != line.npos) complaints.insert(line.substr(start, line.find(';', start) - start));
  }
  if (complaints.empty()) fail("{} does not link:\n{}", files[0].name, trim(linker.messages));
  fail("{} does not link:\n{}\nName each source file of the program once, as in `warpwalk main.cu helpers.cu`",
       files[0].name, fmt::join(complaints, "\n"));
}

}  // namespace

Executable::Executable(const std::vector<Unit>& units, const Options& options) {
  for (const Unit& unit : units) {
    if (std::ranges::count(files_, unit.source.name, &SourceFile::name) != 0) {
      fail("two of the sources are named {}: give each once, or rename one", unit.source.name);
    }
    files_.push_back(unit.source);
  }

  const auto needFlag = [&](const char* flag, std::string_view reason) {
    if (std::ranges::count(options.nvccFlags, flag) == 0) warnings_.push_back(flagWarning({}, flag, reason));
  };
  std::vector<Object> objects = objectsOf(units, options);
  if (needsJoining(objects)) {
    needFlag(kSeparateCompilationFlag, "device code calls a function from another file");
    objects = objectsOf(withDeviceCodeJoined(units), options);
  }
  if (usesOpenMp(objects)) needFlag(kOpenMpFlag, "it uses OpenMP");

  std::string key = readFile(runtimeFile("libstand_in.a"));
  for (const Object& object : objects) {
    addHeaders(files_, object.unit, object.outcome.inputs);
    addWarnings(warnings_, object.outcome, files_);
    key += object.outcome.output;
  }

  std::future<Outcome> linked =
      std::async(std::launch::async, [&] { return cached(key, [&] { return Outcome{link(objects, files_)}; }); });
  for (const Object& object : objects) {
    if (const std::string ptx = object.ptx(); !ptx.empty()) {
      requireAssembles(ptx, options.arch, object.unit.source.name, object.outcome.messages);
    }
  }

  const ScratchFolder scratch;
  const fs::path program = scratch.path() / "program";
  writeFile(program, linked.get().output);
  permissions(program, fs::perms::owner_all);
  file_.reset(std::fopen(program.c_str(), "rbe"));
  if (file_ == nullptr) fail("cannot open the compiled program: {}", std::strerror(errno));
}

fs::path Executable::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), fileno(file_.get())); }

std::string ptxOfUnitWith(const std::vector<Unit>& units, const Options& options, const std::string& symbol) {
  std::vector<Object> objects = objectsOf(units, options);
  if (needsJoining(objects)) objects = objectsOf(withDeviceCodeJoined(units), options);
  for (const Object& object : objects) {
    if (std::string ptx = object.ptx(); !entryLike(symbol, ptx).empty()) return ptx;
  }
  return "";
}

}  // namespace warpwalk::compile
