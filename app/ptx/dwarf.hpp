#pragma once

#include <map>
#include <string>
#include <vector>

#include "ptx/syntax.hpp"

// The part of DWARF 2 that NVIDIA's compiler writes into PTX, where labels stand in for addresses.
namespace warpwalk::ptx::dwarf {

/// The standard's `DW_TAG_*` codes.
enum class Tag : uint8_t {
  Other = 0x00,
  ArrayType = 0x01,
  ClassType = 0x02,
  EnumerationType = 0x04,
  FormalParameter = 0x05,
  LexicalBlock = 0x0b,
  Member = 0x0d,
  PointerType = 0x0f,
  ReferenceType = 0x10,
  StructureType = 0x13,
  Typedef = 0x16,
  UnionType = 0x17,
  Inheritance = 0x1c,
  InlinedSubroutine = 0x1d,
  SubrangeType = 0x21,
  BaseType = 0x24,
  ConstType = 0x26,
  Subprogram = 0x2e,
  Variable = 0x34,
  VolatileType = 0x35,
  RestrictType = 0x37,
  RvalueReferenceType = 0x42,
};

/// The standard's `DW_AT_*` codes.
enum class Attribute : uint16_t {
  EndOfList = 0x00,
  Location = 0x02,
  Name = 0x03,
  ByteSize = 0x0b,
  BitOffset = 0x0c,
  BitSize = 0x0d,
  LowPc = 0x11,
  HighPc = 0x12,
  ConstValue = 0x1c,
  UpperBound = 0x2f,
  AbstractOrigin = 0x31,
  Count = 0x37,
  DataMemberLocation = 0x38,
  DeclFile = 0x3a,
  DeclLine = 0x3b,
  Encoding = 0x3e,
  Specification = 0x47,
  Type = 0x49,
  LinkageName = 0x2007,
};

/// Where a variable is kept: either in a register, or in memory at `symbol + offset`.
struct Place {
  std::string from;          ///< The label from which the variable is there. Empty if it always is.
  std::string registerName;  ///< Empty if the variable is not in a register.
  std::string symbol;        ///< Empty if the variable is not in memory.
  uint64_t offset = 0;
};

/// The value of an attribute. Which members mean something depends on the attribute.
struct AttributeValue {
  uint64_t number = 0;        ///< A constant, the offset of another entry, or the addend of a label.
  std::string text;           ///< A string or a label.
  std::vector<Place> places;  ///< One place for a location expression, or several for a location list.
};

/// A debugging information entry, which the standard calls a DIE.
struct Entry {
  Tag tag{};
  std::map<Attribute, AttributeValue> attributes;
  std::vector<const Entry*> children;
};

/// All the entries in a module's `.debug_info` section. A module without debug information has none.
class Tree {
 public:
  explicit Tree(const Syntax& module);

  /// The key of each entry is its offset in the section.
  [[nodiscard]] const std::map<uint64_t, Entry>& entries() const { return entries_; }

  /// Looks for an attribute in an entry, and then in the definition or declaration that the entry is an instance of.
  /// Returns null if none of them has it.
  [[nodiscard]] const AttributeValue* find(const Entry& entry, Attribute attribute) const;
  /// Returns the text of an attribute, or an empty string if find() does not find it.
  [[nodiscard]] std::string text(const Entry& entry, Attribute attribute) const;
  /// Returns the number of an attribute, or 0 if find() does not find it.
  [[nodiscard]] uint64_t number(const Entry& entry, Attribute attribute) const;
  /// Returns the entry of this entry's type, or null if that is void.
  [[nodiscard]] const Entry* typeOf(const Entry& entry) const;

 private:
  /// Returns the entry that an attribute refers to. Returns null if the attribute is null or refers to no entry.
  [[nodiscard]] const Entry* referenced(const AttributeValue* reference) const;

  std::map<uint64_t, Entry> entries_;
};

}  // namespace warpwalk::ptx::dwarf
