#pragma once

#include <filesystem>

#include "trace/value.hpp"

// Arrays of numbers in the binary files that people have: PNG, JPEG and NumPy's .npy.
namespace warpwalk::arrayfile {

/// Numbers of one type, little-endian and in C order.
struct NumberArray {
  Scalar type = Scalar::U8;
  std::vector<uint64_t> shape;  ///< The outermost side comes first. A picture has its height, width and channels.
  Bytes bytes;
  bool isPicture = false;  ///< It comes from a PNG or JPEG file, so it may be converted as colours are.

  [[nodiscard]] uint64_t size() const { return bytes.size() / sizeOf(type); }
  [[nodiscard]] Value at(uint64_t index) const { return {type, loadBits(&bytes[index * sizeOf(type)], sizeOf(type))}; }
  void set(uint64_t index, Value value) { std::memcpy(&bytes[index * sizeOf(type)], &value.bits, sizeOf(type)); }
};

/// Whether a file's extension is that of a picture or of a NumPy array, in a format that can be read or not.
bool isArrayFile(const std::filesystem::path& path);

/// Reads a file in the format that its first bytes show. A picture is turned upright, and has 8 or 16 bits for each of
/// its 1 to 4 channels. Throws an Error that names the file if it is damaged, is of another format, or takes more than
/// `mostBytes` on disk or when decoded.
NumberArray readArrayFile(const std::filesystem::path& path, uint64_t mostBytes);

/// Returns the bytes of a .npy file. NumPy has no type for Scalar::BF16, so the array must not be of that.
std::string npyOf(const NumberArray& array);
/// One of the members of a record.
struct Member {
  std::string name;
  Scalar type = Scalar::U8;
};
/// Does the same for records, whose members follow each other in `bytes` with no padding.
std::string npyOfRecords(const std::vector<Member>& members, const std::vector<uint64_t>& shape, const Bytes& bytes);
/// Returns a name such as "float32". For Scalar::BF16, it is that of the type which holds all its values.
std::string numpyNameOf(Scalar type);
/// Returns the bytes of a PNG file. The array has a height, a width and 1 to 4 channels of Scalar::U8 or Scalar::U16.
std::string pngOf(const NumberArray& picture);

}  // namespace warpwalk::arrayfile
