#pragma once

#include <map>
#include <string>
#include <vector>

#include "ptx/syntax.hpp"

// The part of DWARF 2 that NVIDIA's compiler writes into PTX, where labels stand in for addresses.
namespace warpwalk::ptx::dwarf {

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

/// Where a variable is.
struct Place {
  std::string from;          ///< The label from which this holds; empty for always.
  std::string registerName;  ///< Either a register,
  std::string symbol;        ///< or memory at symbol + offset.
  uint64_t offset = 0;
};

struct AttributeValue {
  uint64_t number = 0;
  std::string text;  ///< A string, or a label.
  std::vector<Place> places;
};

struct Entry {
  Tag tag{};
  std::map<Attribute, AttributeValue> attributes;
  std::vector<const Entry*> children;
};

class Tree {
 public:
  explicit Tree(const Syntax& module);

  /// By their offsets in the section.
  [[nodiscard]] const std::map<uint64_t, Entry>& entries() const { return entries_; }

  /// Also looks in the declaration that an entry is an instance of. Null when absent.
  [[nodiscard]] const AttributeValue* find(const Entry& entry, Attribute attribute) const;
  [[nodiscard]] std::string text(const Entry& entry, Attribute attribute) const;
  [[nodiscard]] uint64_t number(const Entry& entry, Attribute attribute) const;
  /// Null for void.
  [[nodiscard]] const Entry* typeOf(const Entry& entry) const;

 private:
  [[nodiscard]] const Entry* referenced(const AttributeValue* reference) const;

  std::map<uint64_t, Entry> entries_;
};

}  // namespace warpwalk::ptx::dwarf
