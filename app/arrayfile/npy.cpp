#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "arrayfile/decoders.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

// A .npy file has a magic text, a version, the length of its header, the header and then the numbers. The header is a
// Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
namespace warpwalk::arrayfile {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NumpyType {
  std::string_view code;
  Scalar type;
};

constexpr auto kNumpyTypes = std::to_array<NumpyType>({{"b1", Scalar::Bool},
                                                       {"i1", Scalar::I8},
                                                       {"u1", Scalar::U8},
                                                       {"i2", Scalar::I16},
                                                       {"u2", Scalar::U16},
                                                       {"i4", Scalar::I32},
                                                       {"u4", Scalar::U32},
                                                       {"i8", Scalar::I64},
                                                       {"u8", Scalar::U64},
                                                       {"f2", Scalar::F16},
                                                       {"f4", Scalar::F32},
                                                       {"f8", Scalar::F64},
                                                       {"u8", Scalar::Pointer}});

/// Returns the rest of the header from the start of a key's value.
std::string_view npyValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == header.npos) fail("its header has no '{}'", key);
  return trim(header.substr(colon + 1));
}

std::vector<uint64_t> npyShapeOf(std::string_view header) {
  const std::string_view tuple = npyValueOf(header, "shape");
  if (!tuple.starts_with('(') || tuple.find(')') == tuple.npos) fail("the shape in its header is damaged");

  std::vector<uint64_t> shape;
  // Python 2 wrote an L after each number.
  for (const std::string& side : split(replaced(tuple.substr(1, tuple.find(')') - 1), "L", ""), ',')) {
    if (trim(side).empty()) continue;
    const std::optional<Value> length = Value::parse(Scalar::U64, trim(side));
    if (!length) fail("the shape in its header is damaged");
    shape.push_back(length->bits);
  }
  return shape;
}

/// Reorders numbers that are stored with their first index running fastest.
Bytes fromFortranOrder(const NumberArray& array) {
  const uint64_t width = sizeOf(array.type);
  Bytes ordered(array.bytes.size());
  for (uint64_t stored = 0; stored < array.size(); ++stored) {
    uint64_t rest = stored;
    uint64_t index = 0;
    for (const uint64_t side : array.shape) {
      index = index * side + rest % side;
      rest /= side;
    }
    std::memcpy(&ordered[index * width], &array.bytes[stored * width], width);
  }
  return ordered;
}

std::string descriptionOf(Scalar type) {
  return fmt::format("'{}{}'", sizeOf(type) == 1 ? '|' : '<',
                     std::ranges::find(kNumpyTypes, type, &NumpyType::type)->code);
}

std::string npyFileOf(const std::string& description, const std::vector<uint64_t>& shape, const Bytes& bytes) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kBeforeHeader = kNpyMagic.size() + 4;
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", description,
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  header.resize(alignUp(kBeforeHeader + header.size() + 1, kAlignment) - kBeforeHeader, ' ');
  header.back() = '\n';
  if (header.size() > UINT16_MAX) fail("the struct has too many members for a .npy file");

  std::string file(kNpyMagic);
  file += {'\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;
  file.append(bytes.begin(), bytes.end());
  return file;
}

}  // namespace

NumberArray decodeNpy(std::string_view file) {
  const auto take = [&](size_t count) {
    if (file.size() < count) fail("it ends within its header");
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };
  take(kNpyMagic.size());
  const int version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) fail("it is of version {} of the .npy format, and 1 to 3 can be read", version);
  const std::string_view length = take(version == 1 ? 2 : 4);
  const std::string_view header = take(loadBits(length.data(), length.size()));

  // A type is written as '<f4': a quote, the byte order, and a code.
  const std::string_view description = npyValueOf(header, "descr");
  if (description.starts_with('[')) fail("it holds records with named fields. Save a plain array of numbers");
  if (description.size() < 2) fail("the type in its header is damaged");
  const std::string_view code = description.substr(2, description.find(description[0], 2) - 2);
  const auto known = std::ranges::find(kNumpyTypes, code, &NumpyType::code);
  if (known == kNumpyTypes.end()) {
    fail("its type '{}' is not bool, an integer or a float of up to 64 bits. Convert it with astype",
         printable(code.substr(0, 16)));
  }

  NumberArray array{.type = known->type, .shape = npyShapeOf(header)};
  const uint32_t width = sizeOf(array.type);
  double bytes = width;
  for (const uint64_t side : array.shape) bytes *= static_cast<double>(side);
  if (bytes == 0) fail("it has no values");
  if (!(bytes <= static_cast<double>(file.size()))) {
    fail("it ends before the {} values that its header names", fmt::join(array.shape, " x "));
  }
  array.bytes.assign(file.begin(), file.begin() + static_cast<ptrdiff_t>(bytes));

  if (description[1] == '>') {
    for (auto number = array.bytes.begin(); number != array.bytes.end(); number += width) {
      std::reverse(number, number + width);
    }
  }
  if (npyValueOf(header, "fortran_order").starts_with("True")) array.bytes = fromFortranOrder(array);
  return array;
}

std::string npyOf(const NumberArray& array) { return npyFileOf(descriptionOf(array.type), array.shape, array.bytes); }

std::string npyOfRecords(const std::vector<Member>& members, const std::vector<uint64_t>& shape, const Bytes& bytes) {
  std::vector<std::string> pairs;
  for (const Member& member : members) {
    pairs.push_back(fmt::format("({:?}, {})", member.name, descriptionOf(member.type)));
  }
  return npyFileOf(fmt::format("[{}]", fmt::join(pairs, ", ")), shape, bytes);
}

std::string numpyNameOf(Scalar type) {
  if (type == Scalar::Bool) return "bool";
  if (type == Scalar::BF16) return "float32";
  return fmt::format("{}{}", isFloat(type) ? "float" : isSigned(type) ? "int" : "uint", 8 * sizeOf(type));
}

}  // namespace warpwalk::arrayfile
