#include "analysis/witnesses.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::analysis {

void Witnesses::add(const Event& event, uint32_t lane, uint64_t address) {
  LaneMask& seen = lanesByWarp_[uint64_t{event.block} << 16 | event.warp];
  threadCount_ += hasLane(seen, lane) ? 0 : 1;
  seen |= laneBit(lane);
  sites_.insert(event.site);
  if (std::pair(event.site, event.threadOf(lane)) >= std::pair(site_, first_)) return;
  first_ = event.threadOf(lane);
  site_ = event.site;
  address_ = address;
}

Finding Witnesses::finding(const Launch& launch, FindingKind kind, std::string_view deed) const {
  const Program& program = launch.program;
  const SourceLine place = program.sites[site_].line;
  std::set<uint32_t> others;
  for (const uint32_t site : sites_) {
    const SourceLine line = program.sites[site].line;
    if (line.file == place.file && line != place) others.insert(line.line);
  }
  Finding result{.kind = kind,
                 .text = fmt::format("{} {}", counted(threadCount_, "thread"), deed),
                 .file = program.files[place.file],
                 .lines = {place.line},
                 .count = threadCount_,
                 .site = site_,
                 .witness = first_,
                 .address = address_,
                 .leadLine = place.line};
  result.lines.insert(result.lines.end(), others.begin(), others.end());
  return result;
}

std::string Witnesses::firstText(const Launch& launch) const {
  return (threadCount_ == 1 ? "It is " : "The first is ") + launch.nameOf(first_);
}

std::string sizeText(const Array& array) {
  return counted(array.length(), array.element.isScalar() ? array.element.name : array.element.name + " element");
}

}  // namespace warpwalk::analysis
