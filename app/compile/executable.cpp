#include "compile/executable.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <future>
#include <set>
#include <thread>

#include "compile/assembler.hpp"
#include "compile/cache.hpp"
#include "compile/compilers.hpp"
#include "compile/complaints.hpp"
#include "compile/toolkit.hpp"
#include "source/source_scan.hpp"
#include "stand_in/protocol.hpp"
#include "trace/error.hpp"
#include "trace/features.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {
namespace fs = std::filesystem;
namespace {

fs::path runtimeFile(std::string_view name) { return dataFolder() / "runtime" / name; }

bool usesOpenMp(const std::vector<SourceFile>& files) {
  return std::ranges::any_of(files, [](const SourceFile& file) {
    return std::ranges::count(source::scanSource(file.text).includes, "omp.h") != 0;
  });
}

struct Object {
  std::string code;
  std::string complaints;  ///< The compiler's, if it took the header of removed calls to compile.
};

Outcome compileWith(const Unit& unit, const Options& options, bool removedCalls) {
  const ScratchFolder scratch;
  std::vector<std::string> flags{
      "-c", "-g", "--no-compress", "-code=" + options.arch, "--extended-lambda", "--expt-relaxed-constexpr"};
  if (usesOpenMp(unit.files)) flags.emplace_back("-Xcompiler=-fopenmp");
  if (removedCalls) {
    fs::copy_file(runtimeFile("removed_calls.cuh"), scratch.path() / "removed_calls.cuh");
    flags.emplace_back("--pre-include=removed_calls.cuh");
  }
  return runNvccIn(scratch.path(), unit, options, flags);
}

/// First as nvcc would by itself. Failing that, with what CUDA 13 has removed, and then as C++20.
Object compileObject(const Unit& unit, Options options) {
  options.standard = "c++17";
  const Outcome plain = compileWith(unit, options, false);
  if (!plain.output.empty()) return {plain.output};
  const bool older = !removedCallsIn(plain.messages, unit.files).empty();
  Outcome best = older ? compileWith(unit, options, true) : plain;
  if (best.output.empty()) {
    options.standard = "c++20";
    Outcome newer = compileWith(unit, options, older);
    if (!newer.output.empty() || linesOf(newer.messages).size() < linesOf(best.messages).size()) {
      best = std::move(newer);
    }
  }
  if (best.output.empty()) failToCompile(unit, best.messages);
  return {best.output, older ? plain.messages : ""};
}

std::string keyOfObject(const Unit& unit, const Options& options) {
  return keyOf(unit, options) + readFile(runtimeFile("removed_calls.cuh"));
}

Object objectOf(const Unit& unit, const Options& options) {
  const std::string entry = cached(keyOfObject(unit, options), ".o", unit.complete, [&] {
    const Object object = compileObject(unit, options);
    return object.complaints + '\0' + object.code;
  });
  const size_t border = entry.find('\0');
  return {entry.substr(border + 1), entry.substr(0, border)};
}

std::vector<Object> objectsOf(const std::vector<Unit>& units, const Options& options) {
  const size_t atOnce = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<Object>> compiling;
  std::vector<Object> objects;
  while (objects.size() < units.size()) {
    while (compiling.size() < std::min(units.size(), objects.size() + atOnce)) {
      compiling.push_back(
          std::async(std::launch::async, objectOf, std::cref(units[compiling.size()]), std::cref(options)));
    }
    objects.push_back(compiling[objects.size()].get());
  }
  return objects;
}

/// Whether its PTX declares a C++ function that it does not define.
bool callsOtherFiles(const Object& object) {
  const std::string_view code = object.code;
  for (size_t start = 0; (start = code.find(".extern .func", start + 1)) != code.npos;) {
    if (code.substr(start, code.find('\n', start) - start).find(" _Z") != code.npos) return true;
  }
  return false;
}

/// nvcc would need -rdc to link device code. warpwalk inlines every call, so it compiles the CUDA sources as one.
std::vector<Object> objectsWithDeviceCodeJoined(const std::vector<Unit>& units, Options options) {
  std::vector<Unit> joined;
  std::optional<Unit> all;
  for (const Unit& unit : units) {
    if (unit.path.extension() != ".cu") {
      joined.push_back(unit);
    } else if (!all) {
      all = unit;
    } else {
      all->files[0].text += fmt::format("\n#line 1 {:?}\n{}", unit.files[0].name, unit.files[0].text);
      all->files.insert(all->files.end(), unit.files.begin(), unit.files.end());
      all->complete = all->complete && unit.complete;
      options.includeFolders.push_back(unit.path.parent_path());
    }
  }
  if (all) joined.push_back(std::move(*all));
  return objectsOf(joined, options);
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
    writeFile(scratch.path() / names.emplace_back(fmt::format("source{}.o", names.size())), object.code);
  }
  const auto withObjects = [&](std::vector<std::string> command) {
    command.insert(command.begin() + 1, names.begin(), names.end());
    return runTool(command, scratch.path());
  };
  writeFile(scratch.path() / "calls.cpp", forwardingSource(withObjects({hostTool("nm"), "-u", "-P"}).messages));
  // Fixed addresses let a backtrace be looked up as it is.
  const ToolRun linker =
      withObjects({hostTool("g++"), "calls.cpp", "-no-pie", "-u", "warpwalkCall", runtimeFile("libstand_in.a").string(),
                   usesOpenMp(files) ? "-fopenmp" : "-pthread", "-ldl", "-lrt", "-o", "program"});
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
    if (std::ranges::count(files_, unit.files[0].name, &SourceFile::name) != 0) {
      fail("two of the sources are named {}: give each once, or rename one", unit.files[0].name);
    }
    files_.push_back(unit.files[0]);
  }
  for (const Unit& unit : units) {
    std::ranges::copy_if(unit.files, std::back_inserter(files_), [this](const SourceFile& file) {
      return std::ranges::count(files_, file.name, &SourceFile::name) == 0;
    });
  }

  std::vector<Object> objects = objectsOf(units, options);
  if (units.size() > 1 && std::ranges::any_of(objects, callsOtherFiles)) {
    objects = objectsWithDeviceCodeJoined(units, options);
  }
  std::string key = readFile(runtimeFile("libstand_in.a"));
  for (const Object& object : objects) {
    std::ranges::move(removedCallsIn(object.complaints, files_), std::back_inserter(notes_));
    key += object.code;
  }
  const ScratchFolder scratch;
  const fs::path program = scratch.path() / "program";
  writeFile(program, cached(key, ".program", true, [&] { return link(objects, files_); }));
  permissions(program, fs::perms::owner_all);
  file_.reset(std::fopen(program.c_str(), "rbe"));
  if (file_ == nullptr) fail("cannot open the compiled program: {}", std::strerror(errno));
}

fs::path Executable::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), fileno(file_.get())); }

std::string ptxWithKernel(const std::vector<Unit>& units, const Options& options, const std::string& symbol) {
  std::vector<Object> objects = objectsOf(units, options);
  if (std::ranges::any_of(objects, callsOtherFiles)) objects = objectsWithDeviceCodeJoined(units, options);
  for (const Object& object : objects) {
    const size_t start = object.code.find("\n.version ");
    const char* ptx = start != std::string::npos ? &object.code[start] : "";
    if (!entryLike(symbol, ptx).empty()) return ptx;
  }
  return "";
}

}  // namespace warpwalk::compile
