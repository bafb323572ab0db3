#include "trace/memory.hpp"

#include <fmt/format.h>

#include <utility>

namespace warpwalk {
namespace {

/// The alignment that cudaMalloc guarantees.
constexpr uint64_t kBufferAlignment = 256;

std::string elementName(const Array& array, int64_t index) {
  const bool inside = index >= 0 && static_cast<uint64_t>(index) < array.length();
  if (array.shape.empty() && inside) return array.name;

  // Code indexes a buffer with one subscript, whatever shape it is drawn in, but other arrays as they are declared.
  if (array.space == Space::Global || array.shape.size() < 2 || index < 0) {
    return fmt::format("{}[{}]", array.name, index);
  }

  std::string subscripts;
  auto rest = static_cast<uint64_t>(index);
  for (size_t axis = array.shape.size() - 1; axis > 0; --axis) {
    subscripts.insert(0, fmt::format("[{}]", rest % array.shape[axis]));
    rest /= array.shape[axis];
  }
  return fmt::format("{}[{}]{}", array.name, rest, subscripts);
}

}  // namespace

MemoryMap::MemoryMap(const Launch& launch, std::span<const Array> buffers) {
  std::vector<uint32_t> indices;
  for (uint32_t index = 0; index < buffers.size(); ++index) {
    // A program's launch has an empty buffer in the place of each that it cannot reach.
    if (!buffers[index].name.empty() || buffers[index].bytes != 0) indices.push_back(index);
  }
  assign(launch, buffers, std::move(indices));
}

void MemoryMap::assign(const Launch& launch, std::span<const Array> buffers, std::vector<uint32_t> indices) {
  // Clear only the entries that were used, since the tables may be very long.
  for (const uint64_t range : ranges_) {
    slots_[range] = kNone;
    placements_[range] = {};
  }
  ranges_.clear();
  arrays_.clear();
  windows_.clear();
  bufferBytes_ = 0;

  bufferIndices_ = std::move(indices);
  for (const uint32_t index : bufferIndices_) {
    place(buffers[index], index, bufferBytes_);
    bufferBytes_ += alignUp(buffers[index].bytes, kBufferAlignment);
    if (buffers[index].hostAddress != 0) windows_.push_back(buffers[index].windowAs(index));
  }
  std::ranges::sort(windows_, {}, &HostWindow::first);

  const Program& program = launch.program;
  for (uint32_t index = 0; index < program.sharedArrays.size(); ++index) {
    Array array = program.sharedArrays[index];
    if (array.dynamic) {
      array.bytes = launch.sharedBytes;
      array.shape = {array.length()};
    }
    place(array, index, array.offset);
  }
  for (uint32_t index = 0; index < program.localArrays.size(); ++index) {
    place(program.localArrays[index], index, program.localArrays[index].offset);
  }
  place({.name = "the kernel's arguments", .space = Space::Parameter, .bytes = program.parameterBytes, .hidden = true},
        0, 0);
}

void MemoryMap::place(const Array& array, uint32_t index, uint64_t offset) {
  const uint64_t range = rangeOf(array.space, index);
  if (range >= slots_.size()) {
    slots_.resize(range + 1, kNone);
    placements_.resize(range + 1);
  }
  ranges_.push_back(range);
  slots_[range] = append(arrays_, array);
  placements_[range] = {offset, array.bytes};
}

std::string AccessName::text() const { return element + field + (part.empty() ? "" : " (" + part + ")"); }

AccessName MemoryMap::describeAccess(uint64_t address, uint32_t bytes) const {
  const Array* array = arrayAt(address);
  if (array == nullptr) return {fmt::format("address {:#x}", address)};
  const int64_t index = array->elementAt(offsetOf(address));
  const std::string element = elementName(*array, index);

  if (bytes >= array->element.size) return {element};

  // The access is to a part of the element, so find the field that it begins in.
  const auto inside = static_cast<uint32_t>(offsetOf(address) - index * array->element.size);
  for (const Field& field : array->element.fields) {
    if (inside < field.offset || inside - field.offset >= field.bytes()) continue;
    if (field.isBitField()) return {element, "", fmt::format("the bit-fields in byte {}", inside)};

    const uint32_t first = inside - field.offset;
    if (first == 0 && bytes >= sizeOf(field.type)) return {element, field.name};
    if (bytes == 1) return {element, field.name, fmt::format("byte {}", first)};
    return {element, field.name, fmt::format("bytes {}..{}", first, first + bytes - 1)};
  }
  return {element, "", "padding"};
}

std::string cellName(const Array& array, int64_t cell) {
  const int64_t fields = std::ssize(array.element.fields);
  const int64_t field = (cell % fields + fields) % fields;
  return elementName(array, (cell - field) / fields) + array.element.fields[field].name;
}

}  // namespace warpwalk
