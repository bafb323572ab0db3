#include "runtime/libraries/library_work.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/text.hpp"
#include "runtime/calls/work.hpp"
#include "runtime/checks/missing_sync.hpp"
#include "runtime/libraries/library.hpp"

namespace warpwalk::runtime {
namespace {

/// A batch may have thousands of buffers, and the list of calls names only this many inputs and outputs.
constexpr size_t kMostListedBuffers = 3;

bool isSameMatrix(const Operand& one, const Operand& other) {
  const auto layout = [](const Operand& each) { return std::tie(each.pointer, each.rows, each.columns, each.step); };
  return layout(one) == layout(other);
}

}  // namespace

LibraryWork::LibraryWork(Context& context, uint64_t stream, InPlace inPlace)
    : context_(context), stream_(streamNamed(context, stream).index), inPlace_(inPlace) {}

Matrix LibraryWork::read(const Operand& operand) {
  Allocation& buffer = locate(operand, Use::Read);
  checkOverlap(buffer, operand, Use::Read);
  checkSet(buffer, operand, "");
  return enter(buffer, operand, Use::Read);
}

Matrix LibraryWork::write(const Operand& operand) {
  Allocation& buffer = locate(operand, Use::Write);
  checkOverlap(buffer, operand, Use::Write);
  return enter(buffer, operand, Use::Write);
}

Matrix LibraryWork::update(const Operand& operand, std::string_view unsetHint) {
  const Matrix view = write(operand);
  Allocation& buffer = *context_.memory.near(operand.pointer);
  checkSet(buffer, operand, unsetHint);
  enter(buffer, operand, Use::Read);
  return view;
}

Matrix LibraryWork::writeLast(const Operand& operand) {
  return enter(locate(operand, Use::Write), operand, Use::Write);
}

Allocation& LibraryWork::locate(const Operand& operand, Use use) {
  Allocation& buffer = bufferOfOperand(context_, operand, use == Use::Read ? "reads" : "writes");
  const bool isNew = used_.try_emplace(buffer.index).second;
  if (isNew && buffer.onHost()) context_.hostMemory.refresh(buffer);
  return buffer;
}

void LibraryWork::checkSet(Allocation& buffer, const Operand& operand, std::string_view hint) {
  if (reportedUnset_) return;
  const DefinedBytes& defined = buffer.contents().defined;
  const uint64_t size = bytesOf(operand.type);
  uint64_t unset = 0;
  uint64_t firstUnset = UINT64_MAX;
  operand.forEachRun(operand.pointer - buffer.pointer(), [&](WrittenSpan run) {
    if (defined.hasAll(run.first, run.end - run.first)) return;
    for (uint64_t offset = run.first; offset < run.end; offset += size) {
      if (defined.hasAll(offset, size)) continue;
      ++unset;
      firstUnset = std::min(firstUnset, offset);
    }
  });
  if (unset == 0) return;

  const bool isAll = unset * size == operand.span() || unset == operand.rows * operand.columns;
  const std::string which =
      isAll ? "it"
            : fmt::format("{} of its {}. The first is {}", grouped(unset),
                          counted(operand.rows * operand.columns, "element"), elementName(buffer, firstUnset));
  std::string advice(hint);
  if (advice.empty()) {
    advice =
        isAll ? fmt::format("New memory holds whatever was there. Give {} its values before this call.", buffer.name())
              : "Compare this call's sizes with those of the copy or the kernel that fills the buffer. A copy's "
                "size counts bytes.";
  }

  Finding finding = findingAt(context_.place(), FindingKind::UninitializedRead,
                              fmt::format("{} reads {} from {}, and nothing has set {}.", context_.function,
                                          operand.name, buffer.name(), which),
                              std::move(advice));
  finding.count = unset;
  pointOut(finding, context_.place(), "");
  if (buffer.place != context_.place()) pointOut(finding, buffer.place, buffer.name() + " is allocated here");
  blameWrongSize(finding, buffer.wrongSize);
  context_.journal.addFinding(context_.call.frames, std::move(finding));
  reportedUnset_ = true;
}

void LibraryWork::checkOverlap(const Allocation& buffer, const Operand& operand, Use use) {
  const UsedBuffer& used = used_.at(buffer.index);
  const uint64_t offset = operand.pointer - buffer.pointer();
  WrittenSpan others = used.written;
  if (use == Use::Write) others.add(used.read);
  if (reportedOverlap_ || others.end <= offset || offset + operand.span() <= others.first) return;

  const auto isSame = [&](const Operand& other) { return isSameMatrix(operand, other); };
  if (inPlace_ == InPlace::Allowed && std::ranges::any_of(used.operands, isSame)) return;

  ByteSet bytes;
  operand.forEachRun(offset, [&](WrittenSpan run) { bytes.add(run.first, run.end); });
  std::optional<uint64_t> shared = bytes.firstInBoth(used.footprint[Use::Write]);
  if (!shared && use == Use::Write) shared = bytes.firstInBoth(used.footprint[Use::Read]);
  if (!shared) return;

  const auto other = std::ranges::find_if(
      used.operands, [&](const Operand& each) { return buffer.pointer() + *shared - each.pointer < each.span(); });
  reportArgument(context_, Severity::Error,
                 fmt::format("has {} in both {} and {}. On a GPU, some threads overwrite it while others still use it",
                             elementName(buffer, *shared), other->name, operand.name),
                 "Give each result memory of its own.");
  reportedOverlap_ = true;
}

Matrix LibraryWork::enter(Allocation& buffer, const Operand& operand, Use use) {
  UsedBuffer& used = used_.at(buffer.index);
  const uint64_t offset = operand.pointer - buffer.pointer();
  operand.forEachRun(offset, [&](WrittenSpan run) { used.footprint[use].add(run.first, run.end); });
  (use == Use::Read ? used.read : used.written).add({offset, offset + operand.span()});
  used.operands.push_back(operand);

  // To copy a matrix with padded columns as a whole is no mistake.
  if (use == Use::Write && operand.columns > 1 && operand.distance() > operand.rows) buffer.gapsExcused = true;

  const auto size = static_cast<int64_t>(bytesOf(operand.type));
  const uint64_t first = operand.step < 0 ? offset + operand.span() - size : offset;
  const Matrix view{&buffer.contents().bytes[first],       operand.type, static_cast<int64_t>(operand.rows),
                    static_cast<int64_t>(operand.columns), size,         operand.step * size};
  return operand.isVector() ? view.transposed() : view;
}

void LibraryWork::publish(Allocation& buffer, const UsedBuffer& used) {
  Contents& contents = buffer.contents();
  const ByteSet& written = used.footprint[Use::Write];
  written.forEachRun(used.written,
                     [&](WrittenSpan run) { contents.defined.set(run.first, run.end - run.first, true); });
  buffer.changed(used.written);
  buffer.libraryWriter = fmt::format("{} on line {}", context_.function, context_.place().line);

  if (!buffer.onHost()) return;
  context_.hostMemory.noteWritten(buffer, written);
  const auto [first, end] = used.written;
  context_.child.write(buffer.pointer() + first, &contents.bytes[first], end - first);
}

void LibraryWork::listCall(const std::string& summary) {
  std::string text = summary;
  std::vector<uint32_t> subjects;
  for (const bool writes : {false, true}) {
    std::vector<std::string> names;
    for (const auto& [index, used] : used_) {
      if (used.written.isEmpty() == writes) continue;
      const bool hasRoom = names.size() < kMostListedBuffers;
      names.push_back(hasRoom ? fmt::format("{{{}}}", append(subjects, index)) : "others");
      if (!hasRoom) break;
    }
    if (!names.empty()) text += fmt::format(", {} {}", writes ? "into" : "from", listed(names));
  }
  context_.list(HostCall::Kind::Library, std::move(text), 0, std::move(subjects));
}

void LibraryWork::finish(const std::string& summary) {
  listCall(summary);

  Submission work{.stream = stream_,
                  .item = {.kind = TimelineItem::Kind::LibraryCall, .subject = summary},
                  .hostWait = returnsToHost_ ? HostWait::UntilEnd : HostWait::None};
  for (auto& [index, used] : used_) {
    Allocation& buffer = context_.memory[index];
    buffer.lastReached = context_.memory.count();
    if (!used.read.isEmpty()) work.item.uses.push_back({index, false, used.read.first, used.read.end});
    if (!used.written.isEmpty()) {
      work.item.uses.push_back({index, true, used.written.first, used.written.end});
      publish(buffer, used);
    }
    if (needsFootprint(context_, buffer)) work.footprints[index] = std::move(used.footprint);
  }

  context_.unreadResults.noteLaunch(submit(context_, std::move(work)), returnsToHost_, true);
  if (returnsToHost_) context_.synchronise();
}

}  // namespace warpwalk::runtime
