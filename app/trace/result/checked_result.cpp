#include "trace/result/checked_result.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/text.hpp"

namespace warpwalk {

const ResultWrite& CheckedResult::writeOf(uint64_t cell) const {
  const uint64_t offset = array.offsetOfCell(cell);
  for (const ResultWrite& write : writes | std::views::reverse) {
    if (offset >= write.first && offset < write.end) return write;
  }
  return writes.back();
}

std::string CheckedResult::referenceText() const {
  if (source == Source::File) return reference.empty() ? "the expected values" : "the file " + reference;
  return reference.empty() ? "a host array" : reference;
}

std::string CheckedResult::summary() const {
  const std::string all = counted(comparedCells, array.element.isScalar() ? "element" : "value");
  const char* doubt = source == Source::HostArray ? ", which looks like the program's reference" : "";
  if (wrongCells.empty()) return fmt::format("{} agrees with {}{}.", array.name, referenceText(), doubt);

  const bool one = wrongCells.size() == 1;
  const std::string wrong = wrongCells.size() == comparedCells && !one ? "All" : grouped(wrongCells.size()) + " of the";
  return fmt::format("{} {} of {} {} from {}{}.", wrong, all, array.name, one ? "differs" : "differ", referenceText(),
                     doubt);
}

std::string_view nameOf(CheckedResult::Source source) {
  switch (source) {
    case CheckedResult::Source::SerialVersion: return "serial-version";
    case CheckedResult::Source::HostArray: return "host-array";
    case CheckedResult::Source::File: return "file";
  }
  return "";
}

}  // namespace warpwalk
