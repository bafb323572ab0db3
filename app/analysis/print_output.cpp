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
      Call& call = calls_[event.threadOf(lane)];
      if (site.kind == SiteKind::Print) {
        print(site.text, call);
        calls_.erase(event.threadOf(lane));
      } else if (site.text == kPrintedLetter) {
        call.strings[call.arguments.size()] += static_cast<char>(words[0]);
      } else {
        call.arguments.push_back(words[0]);
      }
    });
  }
}

void PrintOutput::print(std::string_view format, const Call& call) {
  const std::vector<uint64_t>& arguments = call.arguments;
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
      text_ += piece.text.back() == 's'   ? fmt::sprintf(piece.text, call.strings.contains(next - 1)
                                                                         ? call.strings.at(next - 1)
                                                                         : std::string(value.bits == 0 ? "(null)" : ""))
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
