#include "web/compiling/compile_job.hpp"

#include "base/files.hpp"
#include "base/nesting.hpp"
#include "protocol/messages.hpp"
#include "protocol/outcome.hpp"
#include "trace/file/stored.hpp"

namespace warpwalk {

namespace compile {
STORED(Options, defines, arch, nvccFlags, instances, takesHostFunctions, optimised, mayRaiseArch, prefersAsyncCopies)
}

namespace web {

STORED(CompileJob, name, text, headers, includeFolders, options, symbol, capability)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// How many folders above the source's a header may be.
constexpr int kMostParentFolders = 8;

std::string cborOf(const json& document) {
  std::string bytes;
  json::to_cbor(document, bytes);
  return bytes;
}

/// Writes the job's headers below `root`, and returns the folder that then stands for the source's.
fs::path placeHeaders(const CompileJob& job, const fs::path& root) {
  fs::path folder = root;
  for (int level = 0; level < kMostParentFolders; ++level) folder /= "in";
  create_directories(folder);

  for (const auto& [name, text] : job.headers) {
    const fs::path path = (folder / name).lexically_normal();
    if (!path.string().starts_with(root.string() + '/')) fail("the header {} is too far from the source", name);
    create_directories(path.parent_path());
    writeFile(path, text);
  }
  return folder;
}

json compiled(const CompileJob& job, compile::Compiler& compiler) {
  // The folder is part of the cache's key, so without headers it is always the same.
  std::optional<ScratchFolder> scratch;
  const fs::path folder = job.headers.empty() ? "/nonexistent" : placeHeaders(job, scratch.emplace().path());
  std::vector<std::string> includeFolders;
  for (const std::string& include : job.includeFolders) includeFolders.push_back(folder / include);

  const fs::path path = folder / fs::path(job.name).filename();
  const compile::Unit unit = compile::readUnit(path, job.text, includeFolders, Limits{}.sourceBytes);
  const compile::Kernels kernels = compiler.compileKernels(unit, job.options);
  if (!job.symbol.empty()) {
    const KernelResources resources = compiler.resourcesOf(kernels.ptx, job.symbol, job.capability);
    return {{"resources", resources}, {"callFrameBytes", resources.callFrameBytes}};
  }

  json headers = json::array();
  for (const SourceFile& file : std::span(kernels.files).subspan(1)) headers.push_back({file.name, file.text});
  return {{"ptx", kernels.ptx}, {"arch", kernels.arch}, {"warnings", kernels.warnings}, {"headers", headers}};
}

json successIn(std::string_view answer) {
  json document = json::from_cbor(answer);
  if (!document.contains("failure")) return document;

  auto failure = protocol::decodeMessage<protocol::Failure>(document["failure"].get<std::string>());
  if (failure.kind != protocol::Failure::Kind::DoesNotCompile) throw Error(failure.message);
  throw source::CompileError(failure.message, std::move(failure.diagnostics));
}

}  // namespace

CompileJob CompileJob::of(const compile::Unit& unit, const compile::Options& options) {
  CompileJob job{.name = unit.source.name, .text = unit.source.text, .options = options};
  const auto relative = [&](const fs::path& path) {
    return path.lexically_normal().lexically_relative(unit.folders[0]);
  };
  for (const auto& [path, found] : unit.lookups) {
    if (found) job.headers[relative(path)] = readSource(path, unit.mostHeaderBytes);
  }
  for (const fs::path& folder : std::span(unit.folders).subspan(1)) {
    if (!job.headers.empty()) job.includeFolders.push_back(relative(folder));
  }
  return job;
}

CompileJob CompileJob::decoded(std::string_view bytes) {
  requireShallowCbor(bytes);
  try {
    return json::from_cbor(bytes);
  } catch (const json::exception&) {
    fail("that is no job for the compiler");
  }
}

std::string CompileJob::encoded() const { return cborOf(*this); }

std::string CompileJob::packPath() const {
  return fmt::format("ptx/{}.bin", digestOf(CompileJob{name, text, headers}.encoded()));
}

std::string answerTo(const CompileJob& job, compile::Compiler& compiler) {
  try {
    return cborOf(compiled(job, compiler));
  } catch (const std::exception& error) {
    return cborOf({{"failure", protocol::encodeMessage(protocol::Failure::of(error))}});
  }
}

compile::Kernels kernelsIn(std::string_view answer, const CompileJob& job) {
  const json document = successIn(answer);
  compile::Kernels kernels{document.at("ptx"), {{job.name, job.text}}, document.at("warnings"), document.at("arch")};
  for (const json& header : document.at("headers")) kernels.files.push_back({header.at(0), header.at(1)});
  return kernels;
}

KernelResources resourcesIn(std::string_view answer) {
  const json document = successIn(answer);
  KernelResources resources = document.at("resources");
  resources.callFrameBytes = document.at("callFrameBytes");
  return resources;
}

}  // namespace web
}  // namespace warpwalk
