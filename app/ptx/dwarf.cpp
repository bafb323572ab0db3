#include "ptx/dwarf.hpp"

#include "base/error.hpp"

namespace warpwalk::ptx::dwarf {
namespace {

/// The standard's `DW_FORM_*` codes, which say how an attribute's value is encoded.
enum class Form : uint8_t {
  Address = 0x01,
  Block2 = 0x03,
  Block4 = 0x04,
  Data2 = 0x05,
  Data4 = 0x06,
  Data8 = 0x07,
  String = 0x08,
  Block = 0x09,
  Block1 = 0x0a,
  Data1 = 0x0b,
  Flag = 0x0c,
  SignedData = 0x0d,
  UnsignedData = 0x0f,
  ReferenceAddress = 0x10,
  Reference4 = 0x13,
  FlagPresent = 0x19,
};

// The operations of location expressions that the reader understands.
constexpr uint64_t kOpAddress = 0x03;       ///< DW_OP_addr
constexpr uint64_t kOpPlusConstant = 0x23;  ///< DW_OP_plus_uconst
constexpr uint64_t kOpRegister = 0x90;      ///< DW_OP_regx

enum class Signedness : uint8_t { Unsigned, Signed };

/// Reads the values of a debug section one after the other. Throws an Error if it runs off the end.
class Reader {
 public:
  Reader(const Data& data, uint64_t position) : data_(data), position_(position) {}

  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] bool atEnd() const { return position_ >= data_.bytes.size(); }

  /// Reads a little-endian number of this size.
  uint64_t fixed(uint32_t bytes) {
    if (atEnd() || bytes > data_.bytes.size() - position_) fail("the PTX's debug information is cut short");
    position_ += bytes;
    return loadBits(&data_.bytes[position_ - bytes], bytes);
  }

  /// Reads a LEB128 number, which has seven bits in each byte. The highest bit of a byte says that another follows.
  uint64_t leb(Signedness signedness = Signedness::Unsigned) {
    uint64_t value = 0;
    uint32_t shift = 0;
    uint64_t byte = 0;
    do {
      byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
      shift += 7;
    } while ((byte & 0x80) != 0);

    const bool negative = signedness == Signedness::Signed && (byte & 0x40) != 0;
    return negative && shift < 64 ? value | (~uint64_t{0} << shift) : value;
  }

  /// Reads a number of this size or, if the PTX has a label in its place, that label with its addend.
  AttributeValue numberOrLabel(uint32_t bytes) {
    const auto relocation = data_.relocations.find(position_);
    const uint64_t number = fixed(bytes);
    if (relocation == data_.relocations.end()) return {number};
    return {static_cast<uint64_t>(relocation->second.addend), relocation->second.name};
  }

  /// Reads a string up to its terminating zero.
  std::string string() {
    std::string text;
    while (const uint64_t character = fixed(1)) text += static_cast<char>(character);
    return text;
  }

  /// Reads a location expression. One with an unknown operation gives a place with neither a register nor a symbol.
  Place expression(uint64_t bytes) {
    const uint64_t end = position_ + std::min<uint64_t>(bytes, data_.bytes.size());
    Place place;
    while (position_ < end) {
      const uint64_t operation = fixed(1);
      if (operation == kOpAddress) {
        place.symbol = numberOrLabel(8).text;
      } else if (operation == kOpPlusConstant) {
        place.offset += leb();
      } else if (operation == kOpRegister) {
        // The register's number spells its name, with the first letter in the highest byte.
        for (uint64_t name = leb(); name != 0; name >>= 8) place.registerName.insert(0, 1, static_cast<char>(name));
      } else {
        place = {};
        break;
      }
    }
    position_ = end;
    return place;
  }

  /// Reads a block both as a constant and as a location expression, because only its attribute tells which it is.
  AttributeValue block(uint64_t bytes) {
    const uint64_t constant = bytes > 0 && bytes <= 8 ? Reader(*this).fixed(static_cast<uint32_t>(bytes)) : 0;
    return {constant, "", {expression(bytes)}};
  }

  AttributeValue value(Form form) {
    switch (form) {
      case Form::Address:
      case Form::Data8:
      case Form::ReferenceAddress: return numberOrLabel(8);
      case Form::Data4:
      case Form::Reference4: return numberOrLabel(4);
      case Form::Data2: return {fixed(2)};
      case Form::Data1:
      case Form::Flag: return {fixed(1)};
      case Form::FlagPresent: return {1};
      case Form::SignedData: return {leb(Signedness::Signed)};
      case Form::UnsignedData: return {leb()};
      case Form::String: return {0, string()};
      case Form::Block1: return block(fixed(1));
      case Form::Block2: return block(fixed(2));
      case Form::Block4: return block(fixed(4));
      case Form::Block: return block(leb());
    }
    fail("the PTX's debug information uses the unknown form {}", static_cast<int>(form));
  }

 private:
  const Data& data_;
  uint64_t position_;
};

/// The layout that entries with the same abbreviation code share.
struct Abbreviation {
  Tag tag{};
  bool hasChildren = false;
  std::vector<std::pair<Attribute, Form>> attributes;
};

std::map<uint64_t, Abbreviation> readAbbreviations(const Data& section) {
  std::map<uint64_t, Abbreviation> table;
  Reader reader(section, 0);
  while (const uint64_t code = reader.leb()) {
    Abbreviation& abbreviation = table[code];
    const uint64_t tag = reader.leb();
    abbreviation.tag = static_cast<Tag>(tag <= 0xff ? tag : 0);
    abbreviation.hasChildren = reader.fixed(1) != 0;

    while (true) {
      const auto attribute = static_cast<Attribute>(reader.leb());
      const auto form = static_cast<Form>(reader.leb());
      if (attribute == Attribute::EndOfList) break;
      abbreviation.attributes.emplace_back(attribute, form);
    }
  }
  return table;
}

/// Reads a location list. Each item has the two labels of a range, and then an expression with its length.
std::vector<Place> readLocationList(const Data& section, uint64_t offset) {
  std::vector<Place> places;
  Reader reader(section, offset);
  while (true) {
    std::string rangeBegin = reader.numberOrLabel(8).text;
    const std::string rangeEnd = reader.numberOrLabel(8).text;
    if (rangeEnd.empty()) return places;

    places.push_back(reader.expression(reader.fixed(2)));
    places.back().from = std::move(rangeBegin);
  }
}

}  // namespace

Tree::Tree(const Syntax& module) {
  const auto info = module.sections.find(".debug_info");
  const auto abbreviations = module.sections.find(".debug_abbrev");
  const auto locations = module.sections.find(".debug_loc");
  if (info == module.sections.end() || abbreviations == module.sections.end()) return;
  const std::map<uint64_t, Abbreviation> table = readAbbreviations(abbreviations->second);

  // The entries follow the unit's header, in preorder. The code 0 ends a list of children.
  constexpr uint64_t kUnitHeaderBytes = 11;
  std::vector<Entry*> parents;
  for (Reader reader(info->second, kUnitHeaderBytes); !reader.atEnd();) {
    const uint64_t offset = reader.position();
    const uint64_t code = reader.leb();
    if (code == 0) {
      if (!parents.empty()) parents.pop_back();
      continue;
    }

    const auto abbreviation = table.find(code);
    if (abbreviation == table.end()) fail("the PTX's debug information uses the unknown abbreviation {}", code);
    Entry& entry = entries_[offset];
    entry.tag = abbreviation->second.tag;
    for (const auto& [attribute, form] : abbreviation->second.attributes) {
      AttributeValue value = reader.value(form);
      if (value.text == ".debug_loc" && locations != module.sections.end()) {
        value.places = readLocationList(locations->second, value.number);
      }
      entry.attributes[attribute] = std::move(value);
    }

    if (!parents.empty()) parents.back()->children.push_back(&entry);
    if (abbreviation->second.hasChildren) parents.push_back(&entry);
  }
}

const Entry* Tree::referenced(const AttributeValue* reference) const {
  if (reference == nullptr) return nullptr;
  const auto entry = entries_.find(reference->number);
  return entry != entries_.end() ? &entry->second : nullptr;
}

const AttributeValue* Tree::find(const Entry& entry, Attribute attribute) const {
  const auto ownAttribute = [](const Entry& holder, Attribute wanted) {
    const auto found = holder.attributes.find(wanted);
    return found != holder.attributes.end() ? &found->second : nullptr;
  };

  // An inlined instance refers to its definition, which may refer to its declaration.
  constexpr int kLongestChain = 3;
  const Entry* holder = &entry;
  for (int visited = 0; visited < kLongestChain && holder != nullptr; ++visited) {
    if (const AttributeValue* value = ownAttribute(*holder, attribute)) return value;
    const AttributeValue* origin = ownAttribute(*holder, Attribute::AbstractOrigin);
    holder = referenced(origin != nullptr ? origin : ownAttribute(*holder, Attribute::Specification));
  }
  return nullptr;
}

std::string Tree::text(const Entry& entry, Attribute attribute) const {
  const AttributeValue* value = find(entry, attribute);
  return value != nullptr ? value->text : "";
}

uint64_t Tree::number(const Entry& entry, Attribute attribute) const {
  const AttributeValue* value = find(entry, attribute);
  return value != nullptr ? value->number : 0;
}

const Entry* Tree::typeOf(const Entry& entry) const { return referenced(find(entry, Attribute::Type)); }

}  // namespace warpwalk::ptx::dwarf
