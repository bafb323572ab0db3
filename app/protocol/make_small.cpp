#include "protocol/make_small.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "lesson/catalogue.hpp"
#include "source/top_level.hpp"

namespace warpwalk::protocol {
namespace {

using Data = RealBuffer::Data;

/// A launch with no more threads than this, and no longer buffer, can be read as it is.
constexpr uint64_t kMostReadableThreads = 64;
constexpr uint64_t kMostReadableElements = 256;
/// The kind of a buffer's data is told from this many of its cells.
constexpr uint64_t kExaminedCells = 4096;
/// A buffer with up to this many cells, such as a filter, keeps its values.
constexpr uint64_t kMostSampledCells = 64;
/// Whole numbers that lie this close together are flags, labels or letters, so their range matters.
constexpr double kWidestKeptRange = 32;
constexpr int64_t kLargestDigit = 9;

/// Cells from all over a buffer of plain numbers, in their order. Those that are unset are left out.
std::vector<Value> cellsAllOver(const Array& array, const Contents& contents) {
  // An odd stride does not keep to one column or one channel.
  const uint64_t stride = (array.cellCount() / kExaminedCells) | 1U;
  std::vector<Value> cells;
  for (uint64_t cell = 0; cell < array.cellCount(); cell += stride) {
    if (const auto value = contents.cell(array, cell)) cells.push_back(*value);
  }
  return cells;
}

void takeFirstElements(const Array& array, const Contents& contents, RealBuffer& buffer) {
  const uint64_t fields = array.element.fields.size();
  if (fields > kMostSampledCells || std::ranges::count(array.element.fields, Scalar::Pointer, &Field::type) != 0) {
    return;
  }

  buffer.data = Data::Sample;
  for (uint64_t cell = 0; cell < std::min(array.cellCount(), kMostSampledCells / fields * fields); ++cell) {
    const std::optional<Value> value = contents.cell(array, cell);
    buffer.values.push_back(value ? value->text() : "0");
  }
}

/// Tells the kind of a long buffer's numbers, which are not all the same. Where it makes no difference, they become
/// digits, which a learner can add up.
void describeNumbers(const std::vector<Value>& cells, RealBuffer& buffer) {
  const auto [least, most] = std::ranges::minmax(cells, {}, &Value::number);
  const double lowest = least.number();
  const double highest = most.number();
  const bool areWhole =
      std::ranges::all_of(cells, [](Value cell) { return cell.number() == std::round(cell.number()); });

  if (!areWhole && std::max(-lowest, highest) < kLargestDigit) {
    // Fractions may be probabilities or the arguments of exp, for which digits would be far too large.
    buffer.data = Data::Sample;
    for (uint64_t i = 0; i < kMostSampledCells - 3; ++i) {
      buffer.values.push_back(cells[i * 67 % cells.size()].roundedText(2));
    }
  } else if (lowest >= 0 && std::ranges::is_sorted(cells, {}, &Value::number) && highest - lowest > kWidestKeptRange) {
    buffer.data = Data::Sorted;
  } else if (areWhole && std::abs(highest) < INT32_MAX &&
             (sizeOf(least.type) == 1 || highest - lowest <= kWidestKeptRange)) {
    buffer.data = Data::Range;
    buffer.lowest = std::llround(lowest);
    buffer.highest = std::llround(highest);
  } else if (lowest < 0) {
    buffer.data = Data::Range;
    buffer.lowest = -kLargestDigit;
    buffer.highest = highest > 0 ? kLargestDigit : -1;
  }
}

void describeData(const Array& array, const Contents& contents, RealBuffer& buffer) {
  if (!contents.defined.hasAny()) {
    buffer.data = Data::Unset;
    return;
  }

  const std::vector<Value> cells = cellsAllOver(array, contents);
  if (cells.empty()) return;
  const bool isUniform =
      array.element.isScalar() && std::ranges::all_of(cells, [&](Value cell) { return cell.bits == cells[0].bits; });
  if (isUniform) {
    buffer.data = Data::Uniform;
    buffer.values = {cells[0].text()};
    return;
  }
  if (array.cellCount() <= kMostSampledCells || !array.element.isScalar()) {
    return takeFirstElements(array, contents, buffer);
  }
  if (!std::ranges::all_of(cells, [](Value cell) { return std::isfinite(cell.number()); })) return;

  describeNumbers(cells, buffer);
  const auto holdsIndex = [&](uint64_t cell) {
    return contents.cell(array, cell).value_or(Value{}).number() == static_cast<double>(cell);
  };
  if (buffer.data == Data::Sorted && holdsIndex(1) && holdsIndex(array.cellCount() - 1)) buffer.data = Data::Ramp;
}

RealBuffer realBufferOf(const Recording& recording, uint32_t launch, uint64_t index, std::string name) {
  const Array& array = recording.buffersOf(launch)[index];
  const Contents& before = recording.before(launch, index);
  const Contents& after = recording.after(launch, index);
  RealBuffer buffer{.name = std::move(name), .length = array.length()};
  if (array.freed || array.cellCount() == 0 || before.bytes.size() < array.bytes) return buffer;

  describeData(array, before, buffer);
  buffer.changed = before.bytes != after.bytes || before.defined != after.defined;
  buffer.filled = buffer.data == Data::Unset && after.defined.hasAll();
  return buffer;
}

/// Describes what each pointer argument points to, and then the module's variables.
std::vector<RealBuffer> realBuffersOf(const Recording& recording, uint32_t index) {
  const Launch& launch = recording.launches[index].launch;
  const std::vector<Array>& arrays = recording.buffersOf(index);
  std::vector<RealBuffer> buffers;
  std::map<uint64_t, std::string> namesByPointer;
  for (const Parameter& parameter : launch.program.parameters) {
    if (parameter.type != Scalar::Pointer) continue;
    const uint64_t pointer = launch.argument(parameter).bits;
    RealBuffer& buffer = buffers.emplace_back(parameter.name);
    if (pointer != 0 && !namesByPointer.try_emplace(pointer, parameter.name).second) {
      buffer.sameAs = namesByPointer.at(pointer);
      continue;
    }
    if (!recording.launches[index].isKept()) continue;

    const MemoryMap map(launch, arrays);
    const uint64_t address = map.resolve(pointer);
    const Array* array = map.arrayAt(address);
    if (array == nullptr || array->space != Space::Global || array->element.size != parameter.pointee.size) continue;
    buffer = realBufferOf(recording, index, arrayIndexOf(address), parameter.name);
    buffer.start = std::max<int64_t>(array->elementAt(offsetOf(address)), 0);
  }

  for (uint32_t each = 0; each < arrays.size(); ++each) {
    const Array& array = arrays[each];
    if (array.hidden || !launch.program.mentions(baseOf(array.space, each))) continue;
    buffers.push_back(realBufferOf(recording, index, each, array.name));
  }
  return buffers;
}

RealLaunch realLaunchOf(const Recording& recording, uint32_t index) {
  const Launch& launch = recording.launches[index].launch;
  const Program& program = launch.program;
  RealLaunch real{.text = launchText(recording, index),
                  .kernel = program.name,
                  .file = program.line.file < program.files.size() ? program.files[program.line.file] : "",
                  .grid = launch.grid,
                  .block = launch.block,
                  .sharedBytes = launch.sharedBytes,
                  .buffers = realBuffersOf(recording, index)};

  for (const Array& array : program.sharedArrays) {
    if (!array.dynamic) real.sharedSides.insert(real.sharedSides.end(), array.shape.begin(), array.shape.end());
  }
  for (const Parameter& parameter : program.parameters) {
    if (parameter.type != Scalar::Pointer) real.scalars[parameter.name] = launch.argument(parameter).text();
  }
  for (const Constant& constant : recording.constants) {
    if (constant.isChanged() && !constant.derived) real.constants[constant.name] = fmt::to_string(constant.value);
  }
  for (const Finding& finding : recording.findings) {
    if (finding.launch == index) real.findings.push_back({finding.kind, finding.severity(), finding.lines});
  }
  return real;
}

/// Whether the request names a program that has a main() of its own, unless its options are taken for a kernel's.
bool hasOwnMain(Request request) {
  request.choose(0, {.kernel = request.kernel});
  if (!mayBeWholeProgram(request)) return false;
  const std::string text = readSource(request.target, request.limits.sourceBytes, request.editedSource);
  return source::scanSource(text).main != source::MainFunction::Absent || !source::solveIn(text);
}

}  // namespace

bool isWorthMakingSmall(const Recording& recording, uint32_t launch) {
  if (recording.standIn) return false;
  const Launch& shown = recording.launches[launch].launch;
  if (recording.isProgram()) return shown.program.line.line != 0;

  const auto isLong = [](const Array& buffer) { return !buffer.hidden && buffer.length() > kMostReadableElements; };
  return shown.threadCount() > kMostReadableThreads || std::ranges::any_of(recording.buffersOf(launch), isLong);
}

Request smallRequestFor(Request request, const Recording& recording, uint32_t launch) {
  if (recording.launches.empty()) fail("the program launched no kernel, so there is nothing to make small");
  const uint32_t last = size32(recording.launches) - 1;
  if (launch == Focus::kLast) launch = last;
  if (launch > last) fail("there is no launch {}: the last is {}", launch, last);

  const std::optional<HostedLaunch>& hosted = recording.launches[launch].hosted;
  SmallLaunch small{.real = realLaunchOf(recording, launch),
                    .isOfProgram = recording.isProgram(),
                    .launch = launch,
                    .repeat = hosted ? static_cast<uint32_t>(hosted->shownRepeat) : 0,
                    .launches = {request.choiceFor(0)},
                    .settings = std::exchange(request.settings, {}),
                    .shapes = std::exchange(request.shapes, {}),
                    .expected = std::exchange(request.expected, {})};
  std::ranges::move(std::exchange(request.laterLaunches, {}), std::back_inserter(small.launches));
  request.choose(0, {});
  request.focus = {};
  request.small = std::move(small);
  return request;
}

Request realRequestOf(Request small) {
  if (!small.small) return small;
  SmallLaunch origin = *std::exchange(small.small, std::nullopt);
  Request real = std::move(small);
  real.choose(0, {});
  for (size_t index = 0; index < origin.launches.size(); ++index) real.choose(index, origin.launches[index]);
  real.settings = std::move(origin.settings);
  real.shapes = std::move(origin.shapes);
  real.expected = std::move(origin.expected);
  real.focus = {origin.launch, origin.repeat};
  return real;
}

SmallOptions::SmallOptions(const Request& given, const Focus& launch)
    : given_(given), real_(given), changesStandIn_(hasOwnMain(given)) {
  if (given.target.empty() || lesson::isRecording(given.target) || lesson::isPlaylist(given.target)) {
    fail("--small compiles the kernel again, so it needs a source file or a launch file");
  }
  real_.focus = launch;
  if (!changesStandIn_) return;
  real_.choose(0, {});
  real_.settings.clear();
  real_.shapes.clear();
}

Request SmallOptions::smallRequest(const Recording& recording) const {
  Request request = smallRequestFor(real_, recording, real_.focus.launch);
  request.focus = given_.focus;
  if (!changesStandIn_) return request;
  request.choose(0, given_.choiceFor(0));
  request.settings = given_.settings;
  request.shapes = given_.shapes;
  return request;
}

}  // namespace warpwalk::protocol
