#include "runtime/copied_results.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::runtime {

CopiedResults::CopiedResults(Allocation& source)
    : source_(source),
      array_(source.producer ? source.producer->array : source.array),
      typed_(source.producer ? source.producer->typed : !source.array.name.empty()) {
  // Where no kernel has given the type, less than a word may be a struct's padding.
  if (!typed_) array_.element = ElementType::of(source.producer ? Scalar::U64 : Scalar::U8);
}

void CopiedResults::addRow(uint64_t offset, uint64_t bytes) {
  bytes_ += bytes;
  const Contents& contents = source_.contents();
  if (source_.spoilt || std::memchr(&contents.defined[offset], 0, bytes) == nullptr) return;
  array_.forEachCellIn(offset, bytes, [&](uint64_t cell) {
    const bool padding = source_.pitch != 0 && array_.offsetOfCell(cell) % source_.pitch >= source_.rowBytes;
    if (!padding && !contents.cell(array_, cell)) gaps_.add(array_, cell);
  });
}

void CopiedResults::report(Context& context) const {
  if (gaps_.count == 0) return;
  const uint64_t copied = divideRoundingUp(bytes_, array_.element.size);
  const std::string what =
      !typed_ ? fmt::format("{} of {} that nothing wrote", counted(gaps_.count * array_.element.size, "byte"),
                            source_.description())
              : fmt::format("{} of {}, and nothing wrote {}. {}", counted(copied, "element"), array_.name,
                            copied == 1             ? "it"
                            : gaps_.count == copied ? "any of them"
                                                    : grouped(gaps_.count) + " of them",
                            gaps_.text(array_));
  Finding finding =
      findingAt(context.place(), FindingKind::UnwrittenOutput, fmt::format("{} copies {}.", context.function, what),
                "No kernel has been given this buffer. Launch the kernel before the copy, and check that both name the "
                "same pointer.");
  finding.count = gaps_.count;
  if (const std::optional<Allocation::Producer>& producer = source_.producer) {
    finding.launch = producer->launch;
    finding.array = array_.name;
    finding.address = baseOf(array_.space, source_.index) + array_.offsetOfCell(gaps_.firstCell);
    finding.hint = producer->wrote ? context.launcher.reachOf(producer->launch).cureFor(copied)
                                   : fmt::format(
                                         "The kernel wrote nothing to {}. Check the order of its arguments, and the "
                                         "conditions around the write.",
                                         array_.name);
    const HostedLaunch& hosted = *context.journal.launch(producer->launch).hosted;
    if (hosted.place.file == finding.file) {
      finding.remarks = {{context.place().line, "", ""}, {hosted.place.line, "", "this launch is " + hosted.text}};
      finding.addLine(hosted.place.line);
    }
  }
  context.journal.addFinding(context.call.frames, std::move(finding));
}

}  // namespace warpwalk::runtime
