#include "compile/executable.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <future>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/assembler.hpp"
#include "compile/cache.hpp"
#include "compile/compiler_messages.hpp"
#include "compile/missing_headers.hpp"
#include "compile/newer_cards.hpp"
#include "compile/toolkit.hpp"
#include "compile/workarounds.hpp"
#include "runtime/stand_in/protocol.hpp"
#include "trace/features.hpp"

namespace warpwalk::compile {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kStandInLibrary = "libstand_in.a";

/// A source, and the object file that it was compiled to.
struct Object {
  Unit unit;
  CompileResult result;

  /// The PTX that the object file holds, as a null-terminated string. Returns "" for plain C or C++.
  [[nodiscard]] std::string ptx() const {
    const size_t start = result.output.find("\n.version ");
    return start != std::string::npos ? &result.output[start] : "";
  }
};

/// Compiles one source. Throws if it does not compile.
Object objectOf(const Unit& unit, Options options) {
  if (unit.usesOpenMp) options.nvccFlags.emplace_back(kOpenMpFlag);
  const auto compile = [&](const Flags& flags) { return runNvcc(unit, options, Goal::Object, flags); };
  CompileResult result =
      cachedFor(unit, options, Goal::Object, [&] { return withWorkarounds(options, Goal::Object, compile); });
  if (result.worked()) return {unit, std::move(result)};

  std::vector<SourceFile> files{unit.source};
  addHeaders(files, unit, result.inputs);
  explainFailure(files, result);
}

/// Compiles the sources in parallel, as many at a time as there are cores.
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

/// Whether the object's device code declares a C++ function that it does not define. Such a name begins with _Z.
bool callsOtherFiles(const Object& object) {
  constexpr std::string_view kDeclaration = ".extern .func";
  const std::string_view code = object.result.output;
  for (size_t start = code.find(kDeclaration); start != code.npos; start = code.find(kDeclaration, start + 1)) {
    const std::string_view line = code.substr(start, code.find('\n', start) - start);
    if (line.find(" _Z") != line.npos) return true;
  }
  return false;
}

bool needsJoining(const std::vector<Object>& objects) {
  return objects.size() > 1 && std::ranges::any_of(objects, callsOtherFiles);
}

/// Joins all the .cu sources into one unit. nvcc would link their device code with -rdc, but warpwalk inlines every
/// call, and so needs all of a kernel's functions in one module.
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

/// Whether a symbol is a function of the CUDA runtime, of the driver, or of a library that warpwalk knows by name.
bool isCudaFunction(const std::string& name) {
  const bool ofRuntime = name.starts_with("cuda") || name.starts_with("__cuda");
  const bool ofDriver = name.size() > 2 && name.starts_with("cu") && std::isupper(name[2]) != 0;
  return ofRuntime || ofDriver || !missingFeatureOf(name).empty();
}

/// A function of the system's libraries whose calls the stand-in runtime hears of.
struct WatchedFunction {
  std::string_view symbol;
  std::string_view hook;  ///< The stand-in's function that is called first, with the place of the call.
  std::string_view result = "long";
  /// For a function like printf, the one that takes its arguments as a list, and the number of those before them.
  std::string_view withList = {};
  size_t fixedArguments = 4;
};

constexpr auto kWatchedFunctions = std::to_array<WatchedFunction>({
    {"clock", "warpwalkBeforeClock"},
    {"clock_gettime", "warpwalkBeforeClock"},
    {"gettimeofday", "warpwalkBeforeClock"},
    {"timespec_get", "warpwalkBeforeClock"},
    {"omp_get_wtime", "warpwalkBeforeClock", "double"},
    {"_ZNSt6chrono3_V212steady_clock3nowEv", "warpwalkBeforeClock"},
    {"_ZNSt6chrono3_V212system_clock3nowEv", "warpwalkBeforeClock"},
    {"sleep", "warpwalkBeforeSleep"},
    {"usleep", "warpwalkBeforeSleep"},
    {"nanosleep", "warpwalkBeforeSleep"},
    {"printf", "warpwalkBeforePrinting", "int", "vprintf", 1},
    {"fprintf", "warpwalkBeforePrinting", "int", "vfprintf", 2},
    {"puts", "warpwalkBeforePrinting"},
    {"fwrite", "warpwalkBeforePrinting"},
    // std::cout << "text"
    {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "warpwalkBeforePrinting"},
});

/// Returns the symbols in the output of `nm -P`.
std::set<std::string> symbolsIn(const std::string& listing) {
  std::set<std::string> symbols;
  for (const std::string& line : linesOf(listing)) symbols.insert(line.substr(0, line.find(' ')));
  return symbols;
}

/// Returns the C++ source of a wrapper for the linker's --wrap. It passes each fixed argument on as a plain word.
std::string wrapperSource(const WatchedFunction& function) {
  std::vector<std::string> names;
  for (size_t i = 0; i < function.fixedArguments; ++i) names.push_back(fmt::format("word{}", i));
  const std::string parameters = fmt::format("long {}", fmt::join(names, ", long "));
  const std::string arguments = fmt::format("{}", fmt::join(names, ", "));

  if (function.withList.empty()) {
    return fmt::format(
        "extern \"C\" {{ void {1}(const void*); {2} __real_{0}({3}); "
        "{2} __wrap_{0}({3}) {{ {1}(__builtin_return_address(0)); return __real_{0}({4}); }} }}\n",
        function.symbol, function.hook, function.result, parameters, arguments);
  }
  return fmt::format(
      "extern \"C\" {{ void {1}(const void*); {2} list_{0}({3}, __builtin_va_list) asm(\"{5}\"); "
      "{2} __wrap_{0}({3}, ...) {{ {1}(__builtin_return_address(0)); __builtin_va_list rest; "
      "__builtin_va_start(rest, {6}); const {2} result = list_{0}({4}, rest); __builtin_va_end(rest); "
      "return result; }} }}\n",
      function.symbol, function.hook, function.result, parameters, arguments, function.withList, names.back());
}

/// Returns C++ source that defines each CUDA function among the symbols, by forwarding it to the stand-in runtime.
/// Whether warpwalk supports a function is decided only when it is called, so a program may mention what it never uses.
std::string forwardingSource(std::set<std::string> names) {
  std::erase_if(names, std::not_fn(isCudaFunction));

  // Every function takes the same plain words and doubles, whatever its real parameters are.
  std::vector<std::string> parameters;
  std::vector<std::string> words;
  for (size_t i = 0; i < stand_in::kArgumentWords + stand_in::kFloatingWords; ++i) {
    const bool isFloating = i >= stand_in::kArgumentWords;
    parameters.push_back(fmt::format("{} word{}", isFloating ? "double" : "long", i));
    words.push_back(isFloating ? fmt::format("bitsOf(word{})", i) : fmt::format("word{}", i));
  }

  std::string source =
      "static long bitsOf(double value) { long bits; __builtin_memcpy(&bits, &value, 8); return bits; }\n"
      "extern \"C\" {\nlong warpwalkCall(const char*, const long*);\n";
  for (const std::string& name : names) {
    source += fmt::format(
        "[[gnu::weak]] long {0}({1}) {{ const long words[] = {{{2}}}; return warpwalkCall(\"{0}\", words); }}\n", name,
        fmt::join(parameters, ", "), fmt::join(words, ", "));
  }
  return source + "}\n";
}

/// Throws an Error with the lines of the linker's log that matter to the user, or with all of it if none stands out.
[[noreturn]] void failToLink(const std::string& programName, const std::string& log) {
  std::set<std::string> problems;
  for (const std::string& line : linesOf(log)) {
    const size_t start = std::min(line.find("undefined reference"), line.find("multiple definition"));
    if (start != line.npos) problems.insert(line.substr(start, line.find(';', start) - start));
  }
  if (problems.empty()) fail("{} does not link:\n{}", programName, trim(log));
  fail("{} does not link:\n{}\nName each source file of the program once, as in `warpwalk main.cu helpers.cu`",
       programName, fmt::join(problems, "\n"));
}

/// Links the objects with the stand-in runtime, and returns the bytes of the executable.
std::string link(const std::vector<Object>& objects, const std::vector<SourceFile>& files) {
  const ScratchFolder scratch;
  std::vector<std::string> names;
  for (const Object& object : objects) {
    names.push_back(fmt::format("source{}.o", names.size()));
    writeFile(scratch.path() / names.back(), object.result.output);
  }
  const auto runOnObjects = [&](std::vector<std::string> words) {
    words.insert(words.begin() + 1, names.begin(), names.end());
    return runTool(words, scratch.path());
  };

  // With -no-pie the addresses are fixed, so those of a backtrace can be looked up as they are. With -u the stand-in is
  // linked even into a program that makes no CUDA call.
  std::vector<std::string> command{hostTool("g++"),
                                   "calls.cpp",
                                   "-no-pie",
                                   "-u",
                                   "warpwalkCall",
                                   runtimeFile(kStandInLibrary).string(),
                                   usesOpenMp(objects) ? "-fopenmp" : "-pthread",
                                   "-ldl",
                                   "-lrt",
                                   "-o",
                                   "program"};

  const std::set<std::string> undefined = symbolsIn(runOnObjects({hostTool("nm"), "-u", "-P"}).messages);
  std::string calls = forwardingSource(undefined);
  for (const WatchedFunction& function : kWatchedFunctions) {
    if (!undefined.contains(std::string(function.symbol))) continue;
    calls += wrapperSource(function);
    command.push_back(fmt::format("-Wl,--wrap={}", function.symbol));
  }
  writeFile(scratch.path() / "calls.cpp", calls);

  const ToolRun linker = runOnObjects(command);
  if (!linker.worked) failToLink(files[0].name, linker.messages);
  return readFile(scratch.path() / "program");
}

}  // namespace

Executable::Executable(const std::vector<Unit>& units, const Options& options) : arch_(options.arch) {
  for (const Unit& unit : units) {
    if (std::ranges::count(files_, unit.source.name, &SourceFile::name) != 0) {
      fail("two of the sources are named {}: give each once, or rename one", unit.source.name);
    }
    files_.push_back(unit.source);
  }

  // Compile, and warn of each flag that plain nvcc would have needed for the program as a whole.
  const auto needFlag = [&](const char* flag, std::string_view reason) {
    if (std::ranges::count(options.nvccFlags, flag) == 0) warnings_.push_back(flagWarning({}, flag, reason));
  };
  std::vector<Object> objects = objectsOf(units, options);
  if (needsJoining(objects)) {
    needFlag(kSeparateCompilationFlag, "device code calls a function from another file");
    objects = objectsOf(withDeviceCodeJoined(units), options);
  }
  if (usesOpenMp(objects)) needFlag(kOpenMpFlag, "it uses OpenMP");

  std::string linkKey = readFile(runtimeFile(kStandInLibrary));
  for (const Object& object : objects) {
    addHeaders(files_, object.unit, object.result.inputs);
    addWarnings(warnings_, object.result, files_);
    linkKey += object.result.output;
  }

  // Link, and meanwhile check that ptxas accepts the device code.
  std::future<CompileResult> linked = std::async(
      std::launch::async, [&] { return cached(linkKey, [&] { return CompileResult{link(objects, files_)}; }); });
  for (const Object& object : objects) {
    if (const std::string ptx = object.ptx(); !ptx.empty()) {
      requireAssembles(ptx, options.arch, object.unit.source.name, object.result.messages);
      requireMemoryForTiles(ptx, options.arch, files_);
    }
  }

  // The scratch folder deletes the file, which lives on for as long as it is open.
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
