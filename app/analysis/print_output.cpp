#include "analysis/print_output.hpp"

#include <fmt/printf.h>

#include <algorithm>

#include "trace/print_format.hpp"

namespace warpwalk::analysis {
namespace {

/// The size of CUDA's own printf buffer.
constexpr size_t kMostOutputBytes = size_t{1} << 20;

}  // namespace

void PrintOutput::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if ((site.kind != SiteKind::PrintArgument && site.kind != SiteKind::Print) || text_.size() >= kMostOutputBytes) {
      continue;
    }
    batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      std::vector<uint64_t>& arguments = arguments_[event.threadOf(lane)];
      if (site.kind == SiteKind::PrintArgument) return arguments.push_back(words[0]);
      print(site.text, arguments);
      arguments_.erase(event.threadOf(lane));
    });
  }
}

std::string PrintOutput::stringAt(uint64_t address) const {
  if (address == 0) return "(null)";
  if (map().arrayAt(address) == nullptr || spaceOf(address) > Space::Constant) {
    return "(a string that is not in global memory)";
  }
  const Bytes& bytes = memory_[arrayIndexOf(address)].bytes;
  const auto first = bytes.begin() + std::clamp<int64_t>(offsetOf(address), 0, std::ssize(bytes));
  return {first, std::find(first, bytes.end(), 0)};
}

void PrintOutput::print(std::string_view format, const std::vector<uint64_t>& arguments) {
  size_t next = 0;
  for (FormatPiece& piece : parsePrintFormat(format)) {
    if (piece.arguments.empty() || next + piece.arguments.size() > arguments.size()) {
      text_ += piece.text;
      continue;
    }
    for (size_t star = 0; (star = piece.text.find('*')) != std::string::npos;) {
      piece.text.replace(star, 1, fmt::to_string(std::clamp(static_cast<int32_t>(arguments[next++]), -1000, 1000)));
    }
    const Value value{piece.arguments.back(), arguments[next++]};
    try {
      text_ += piece.text.back() == 's'   ? fmt::sprintf(piece.text, stringAt(value.bits))
               : piece.text.back() == 'p' ? value.text()
               : isFloat(value.type)      ? fmt::sprintf(piece.text, value.number())
               : sizeOf(value.type) == 8  ? fmt::sprintf(piece.text, value.integer())
                                          : fmt::sprintf(piece.text, static_cast<int32_t>(value.bits));
    } catch (const fmt::format_error&) {
      text_ += piece.text;
    }
  }
}

void PrintOutput::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) {
  if (text_.size() >= kMostOutputBytes) text_ += "\n(printf's output stops here, after 1 MiB)\n";
  record.output = std::move(text_);
}

}  // namespace warpwalk::analysis
