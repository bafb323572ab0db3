#include "runtime/calls/copied_results.hpp"

#include <fmt/format.h>

#include "analysis/checks/bounds_hints.hpp"
#include "base/text.hpp"

namespace warpwalk::runtime {
namespace {

/// Whether something was written right after the first row of memory with a pitch.
bool hasWrittenPadding(Allocation& allocation) {
  return allocation.pitch > allocation.rowBytes && allocation.contents().defined.has(allocation.rowBytes);
}

}  // namespace

CopiedResults::CopiedResults(Allocation& source)
    : source_(source),
      array_(source.producer ? source.producer->array : source.array),
      typed_(source.producer ? source.producer->typed : !source.array.name.empty()) {
  // If a kernel had the buffer but gave it no type, a gap smaller than 8 bytes may be a struct's padding.
  if (!typed_) array_.element = ElementType::of(source.producer ? Scalar::U64 : Scalar::U8);
}

void CopiedResults::addRow(uint64_t offset, uint64_t bytes) {
  bytes_ += bytes;
  const Contents& contents = source_.contents();
  if (source_.gapsExcused) return;
  const bool allWritten = contents.defined.hasAll(offset, bytes);
  if (allWritten) return;

  array_.forEachCellIn(offset, bytes, [&](uint64_t cell) {
    const bool padding = source_.pitch != 0 && array_.offsetOfCell(cell) % source_.pitch >= source_.rowBytes;
    if (!padding && !contents.cell(array_, cell)) gaps_.add(array_, cell);
  });
}

std::string CopiedResults::describeCopy() const {
  if (!typed_) {
    return fmt::format("{} of {} that nothing wrote", counted(gaps_.count * array_.element.size, "byte"),
                       source_.description());
  }

  const uint64_t copied = copiedElements();
  std::string unwritten = grouped(gaps_.count) + " of them";
  if (copied == 1) {
    unwritten = "it";
  } else if (gaps_.count == copied) {
    unwritten = "any of them";
  }
  return fmt::format("{} of {}, and nothing wrote {}. {}", counted(copied, "element"), array_.name, unwritten,
                     gaps_.text(array_));
}

void CopiedResults::blameProducer(Finding& finding, Context& context) const {
  const Allocation::Producer& producer = *source_.producer;
  finding.launch = producer.launch;
  finding.array = array_.name;
  finding.address = baseOf(array_.space, source_.index) + array_.offsetOfCell(gaps_.firstCell);

  if (producer.wrote && hasWrittenPadding(source_)) {
    finding.hint = fmt::format(
        "The kernel wrote into the padding after the rows, which have {} bytes and a pitch of {}. Step from row to row "
        "by the pitch, not by the width. {}",
        source_.rowBytes, source_.pitch, analysis::pitchHint(array_));
  } else if (producer.wrote) {
    finding.hint = context.launcher.reachOf(producer.launch).hintFor(copiedElements(), gaps_.count);
  } else {
    finding.hint = fmt::format(
        "The kernel wrote nothing to {}. Check the order of its arguments, and the conditions around the write.",
        array_.name);
  }
  analysis::weighGaps(finding, producer.pattern);

  // A finding can show lines of only one file.
  const HostedLaunch& hosted = *context.journal.launch(producer.launch).hosted;
  if (hosted.place.file == finding.file) {
    finding.remarks = {{context.place().line, "", ""}, {hosted.place.line, "", "this launch is " + hosted.text}};
    finding.addLine(hosted.place.line);
  }
}

void CopiedResults::report(Context& context, const std::string& deed) const {
  if (gaps_.count == 0) return;

  Finding finding = findingAt(
      context.place(), FindingKind::UnwrittenOutput,
      fmt::format("{} {}.", deed.empty() ? context.function + " copies" : deed, describeCopy()),
      "No kernel has been given this buffer. Launch the kernel before the copy, and check that both name the same "
      "pointer.");
  finding.count = gaps_.count;
  if (source_.isArgument) {
    finding.array = array_.name;
    finding.hint =
        fmt::format("Pass {} to the kernel that computes it, or copy the whole result into it.", array_.name);
  }
  if (!source_.libraryWriter.empty() && !(source_.producer && source_.producer->wrote)) {
    finding.hint =
        fmt::format("{} writes only a part of it. Compare that call's sizes with the copy's.", source_.libraryWriter);
  } else if (source_.producer) {
    blameProducer(finding, context);
  }
  blameWrongSize(finding, source_.wrongSize);
  context.journal.addFinding(context.call.frames, std::move(finding));
}

}  // namespace warpwalk::runtime
