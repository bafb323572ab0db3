#include "trace/file/recording_file.hpp"

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/nesting.hpp"
#include "trace/file/migration.hpp"
#include "trace/file/packed_bytes.hpp"
#include "trace/file/stored.hpp"
#include "trace/file/validate.hpp"

template <>
struct nlohmann::adl_serializer<std::vector<warpwalk::Event>> : warpwalk::AsBinary<warpwalk::Event> {};

template <>
struct nlohmann::adl_serializer<std::vector<warpwalk::BlockRun>> : warpwalk::AsBinary<warpwalk::BlockRun> {};

namespace warpwalk {

// Files hold the events' bytes as they are in memory, so the layout must not change.
static_assert(sizeof(Event) == 24 && std::has_unique_object_representations_v<Event>);

STORED(ThreadId, block, thread)
STORED(Value, type, bits)
STORED(Field, name, offset, type, bitCount, firstBit)
STORED(ElementType, name, size, fields)
STORED(Array, name, space, element, shape, bytes, offset, dynamic, hidden, hostAddress, freed)

void to_json(nlohmann::json& json, const Contents& contents) {
  json["bytes"] = packed(contents.bytes);
  json["defined"] = packed(contents.defined);
}

void from_json(const nlohmann::json& json, Contents& contents) {
  contents = {unpacked(json.at("bytes")), unpackedFlags(json.at("defined"))};
}

STORED(SourceLine, file, line)
STORED(Operand, kind, value)
STORED(Instruction, op, mnemonic, results, inputs, offset, target, site, line, library, completesSite)
STORED(Site, kind, line, library, columns, bytes, type, synchronising, trueWhenTaken, testsLoop, action, loop, scope,
       text, function, onlyVolatile, releases, acquires, atomicScope)
STORED(Loop, parent, firstSite, library)
STORED(Variable, name, element, length, scope, line, argument, frameOffset)
STORED(Parameter, name, offset, type, pointee, pointsToConst)
STORED(Program, name, symbol, line, files, parameters, parameterBytes, maxThreads, registerBytes, instructions, sites,
       loops, scopeParents, variables, sharedArrays, staticSharedBytes, localArrays, localBytes)
STORED(Launch, program, grid, block, sharedBytes, arguments, cooperative)
STORED(EventLog, events, words)
STORED(ThreadAtSite, thread, site, address)
STORED(Remark, line, subject, text, assigned)
STORED(ThreadGroup, threads, text, atFault)

void storedKeys(auto key, MaybeConst<Finding> auto& finding) {
  key("kind", finding.kind);
  key("severity", finding.ownSeverity);
  key("hint", finding.hint);
  key("file", finding.file);
  key("lines", finding.lines);
  key("launch", finding.launch);
  key("count", finding.count);
  key("site", finding.site);
  key("witness", finding.witness);
  key("address", finding.address);
  key("array", finding.array);
  key("otherArrays", finding.otherArrays);
  key("rival", finding.conflictingAccess);
  key("parties", finding.threadGroups);
  key("remarks", finding.remarks);
  key("pass", finding.pass);
  key("timelineItems", finding.timelineItems);
}

/// The file holds a finding's whole message under one key.
void to_json(nlohmann::json& json, const Finding& finding) {
  storedKeys(KeyWriter{json}, finding);
  json["message"] = finding.message();
}

void from_json(const nlohmann::json& json, Finding& finding) {
  storedKeys(KeyReader{json}, finding);
  finding.text = json.value("message", "");
  if (finding.lines.empty()) return;

  // The format has no key for the line that a message opens with.
  const std::string lead = Finding{.leadLine = finding.lines[0]}.message();
  if (!finding.text.starts_with(lead)) return;
  finding.leadLine = finding.lines[0];
  finding.text.erase(0, lead.size());
}

STORED(LineCost, line, cost)
STORED(HostPlace, file, line)
STORED(HostCall, kind, function, place, text, error, bytes, repeats, launch)
STORED(HostedLaunch, place, text, repeats, shownRepeat, kept, buffers, before, after)
STORED(TimelineLane, kind, name)
STORED(TimelineBuffer, kind, name, place, bytes)
STORED(BufferUse, buffer, writes, first, end)
STORED(TimelineItem, kind, lane, place, function, subject, bytes, launch, blocksHost, waitsFor, uses, unlistedBefore,
       milliseconds, engine)
STORED(ProgramTimeline, lanes, buffers, items, unlistedAtEnd, estimatedFor, askingMilliseconds)
STORED(ProgramRun, end, exitCode, standardOutput, standardError, transcript, calls, unlistedCalls, timeline)

void to_json(nlohmann::json& json, const BufferWriters& writers) {
  json = {{"buffer", writers.buffer}, {"unitBytes", writers.unitBytes}};
  AsBinary<uint32_t>::to_json(json["blocks"], writers.blocks);
}

void from_json(const nlohmann::json& json, BufferWriters& writers) {
  json.at("buffer").get_to(writers.buffer);
  json.at("unitBytes").get_to(writers.unitBytes);
  AsBinary<uint32_t>::from_json(json.at("blocks"), writers.blocks);
}

STORED(LaunchRecord, launch, formulas, refused, end, blocksChecked, cost, output, log, keptBlocks, truncated,
       plainMilliseconds, hosted, racesChecked, lineCosts, idleThreads, onCard, blockRuns, relievedBlocks, writers,
       estimate, whyUnestimated)
STORED(SourceFile, name, text)
STORED(Setting, name, value)
STORED(Guess, subject, text)
STORED(SetAside, reason, lines)
STORED(Constant, name, place, value, inSource, derived)
STORED(StandIn, launch, lostMistakes)
STORED(BufferRole, output, expected, wrongCells)
STORED(Total, buffer, combine, value, expected)
STORED(ResultWrite, launch, repeat, first, end)
STORED(CheckedResult, source, reference, buffer, array, writes, comparedCells, wrongCells, actual, expected, pattern,
       tileColumns)

/// These keys stand beside those of the Recording itself. A run of kernels is one whose "program" is null.
void storedKeys(auto key, MaybeConst<KernelRun> auto& run) {
  key("buffers", run.buffers);
  key("roles", run.roles);
  key("memory", run.memory);
  key("serialName", run.serialName);
  key("total", run.total);
}

void to_json(nlohmann::json& json, const KernelRun& run) { storedKeys(KeyWriter{json}, run); }

void from_json(const nlohmann::json& json, KernelRun& run) { storedKeys(KeyReader{json}, run); }

void storedKeys(auto key, MaybeConst<Recording> auto& recording) {
  key("deviceName", recording.deviceName);
  key("deviceNote", recording.deviceNote);
  key("schedule", recording.schedule);
  key("sources", recording.sources);
  key("ptx", recording.ptx);
  key("settings", recording.settings);
  key("guesses", recording.guesses);
  key("launches", recording.launches);
  key("kernelsNotRun", recording.kernelsNotRun);
  key("solveCall", recording.solveCall);
  key("setAside", recording.setAside);
  key("constants", recording.constants);
  key("standIn", recording.standIn);
  key("findings", recording.findings);
  key("results", recording.results);
  key("sweep", recording.sweep);
}

void to_json(nlohmann::json& json, const Recording& recording) {
  storedKeys(KeyWriter{json}, recording);
  json["device"] = nameOf(recording.device);

  if (recording.isProgram()) {
    json["program"] = recording.program();
    json["snapshots"] = recording.program().snapshots;
  } else {
    json["program"] = nullptr;
    storedKeys(KeyWriter{json}, recording.kernels());
  }
}

void from_json(const nlohmann::json& json, Recording& recording) {
  const KeyReader read{json};
  storedKeys(read, recording);
  recording.device = deviceNamed(json.value("device", "")).value_or(DeviceKind::Cpu);

  if (json.contains("program") && !json["program"].is_null()) {
    recording.run = json["program"].get<ProgramRun>();
    read("snapshots", recording.program().snapshots);
  } else {
    storedKeys(read, recording.kernels());
  }
}

namespace {

constexpr std::string_view kMagic = "warpwalk";
constexpr uint32_t kFormat = 2;
constexpr size_t kHeaderBytes = kMagic.size() + sizeof(kFormat);
/// A file whose header claims a larger document than this is taken to be damaged.
constexpr uint64_t kLargestDocument = uint64_t{8} << 30;
/// zstd needs at least four bytes for each 128 KiB, so a file cannot expand by more than this factor.
constexpr uint64_t kBestCompression = 32768;

/// Site::operation is not stored, since it follows from the site's text.
void decodeSiteOperations(Recording& recording) {
  for (LaunchRecord& record : recording.launches) {
    for (Site& site : record.launch.program.sites) site.operation = SiteOperation::decode(site.kind, site.text);
  }
}

}  // namespace

std::string encodeRecording(const Recording& recording) {
  std::string document;
  nlohmann::json::to_cbor(nlohmann::json(recording), document);

  std::string file(kMagic);
  file.append(reinterpret_cast<const char*>(&kFormat), sizeof(kFormat));

  return file + compressed(document);
}

Recording decodeRecording(std::string_view bytes, std::string_view name) {
  if (!bytes.starts_with(kMagic) || bytes.size() < kHeaderBytes) fail("{} is not a warpwalk recording", name);
  const uint64_t format = loadBits(&bytes[kMagic.size()], sizeof(kFormat));
  if (format > kFormat) {
    fail("{} has format {}, and this warpwalk reads formats up to {}: update warpwalk", name, format, kFormat);
  }

  const std::optional<std::string> document =
      decompressed(bytes.substr(kHeaderBytes), std::min(kLargestDocument, bytes.size() * kBestCompression));
  if (!document) fail("{} is damaged or cut short", name);

  try {
    requireShallowCbor(*document);
    const nlohmann::json json = nlohmann::json::from_cbor(*document);
    if (mostUnpackedBytesIn(json) > kLargestDocument) fail("its buffers are too large");
    auto recording = json.get<Recording>();
    validate(recording);
    decodeSiteOperations(recording);
    migrate(recording, format);
    return recording;
  } catch (const std::exception& problem) {
    fail("{} is damaged: {}", name, problem.what());
  }
}

Recording loadRecording(const std::filesystem::path& path) { return decodeRecording(readFile(path), path.string()); }

}  // namespace warpwalk
