#include "ptx/dwarf.hpp"

#include "base/error.hpp"

namespace warpwalk::ptx::dwarf {
namespace {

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

constexpr uint64_t kOpAddress = 0x03;
constexpr uint64_t kOpPlusConstant = 0x23;
constexpr uint64_t kOpRegister = 0x90;

class Reader {
 public:
  Reader(const Data& data, uint64_t position) : data_(data), position_(position) {}

  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] bool atEnd() const { return position_ >= data_.bytes.size(); }

  uint64_t fixed(uint32_t bytes) {
    if (atEnd() || bytes > data_.bytes.size() - position_) fail("the PTX's debug information is cut short");
    position_ += bytes;
    return loadBits(&data_.bytes[position_ - bytes], bytes);
  }

  uint64_t leb(bool isSigned = false) {
    uint64_t value = 0;
    uint32_t shift = 0;
    uint64_t byte = 0;
    do {
      byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
      shift += 7;
    } while ((byte & 0x80) != 0);
    return isSigned && shift < 64 && (byte & 0x40) != 0 ? value | (~uint64_t{0} << shift) : value;
  }

  /// A number, or a label with its addend.
  AttributeValue labelled(uint32_t bytes) {
    const auto relocation = data_.relocations.find(position_);
    const uint64_t number = fixed(bytes);
    if (relocation == data_.relocations.end()) return {number};
    return {static_cast<uint64_t>(relocation->second.addend), relocation->second.name};
  }

  std::string string() {
    std::string text;
    while (const uint64_t character = fixed(1)) text += static_cast<char>(character);
    return text;
  }

  /// A location expression. One that we cannot follow gives a place with neither register nor symbol.
  Place expression(uint64_t bytes) {
    const uint64_t end = position_ + std::min<uint64_t>(bytes, data_.bytes.size());
    Place place;
    while (position_ < end) {
      const uint64_t operation = fixed(1);
      if (operation == kOpAddress) {
        place.symbol = labelled(8).text;
      } else if (operation == kOpPlusConstant) {
        place.offset += leb();
      } else if (operation == kOpRegister) {
        // The register's number spells its name, the first letter in the highest byte.
        for (uint64_t name = leb(); name != 0; name >>= 8) place.registerName.insert(0, 1, static_cast<char>(name));
      } else {
        place = {};
        break;
      }
    }
    position_ = end;
    return place;
  }

  /// The same bytes read as a constant and as a location, since only the attribute tells which they are.
  AttributeValue block(uint64_t bytes) {
    const uint64_t constant = bytes > 0 && bytes <= 8 ? Reader(*this).fixed(static_cast<uint32_t>(bytes)) : 0;
    return {constant, "", {expression(bytes)}};
  }

  AttributeValue value(Form form) {
    switch (form) {
      case Form::Address:
      case Form::Data8:
      case Form::ReferenceAddress: return labelled(8);
      case Form::Data4:
      case Form::Reference4: return labelled(4);
      case Form::Data2: return {fixed(2)};
      case Form::Data1:
      case Form::Flag: return {fixed(1)};
      case Form::FlagPresent: return {1};
      case Form::SignedData: return {leb(true)};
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

std::vector<Place> readLocationList(const Data& section, uint64_t offset) {
  std::vector<Place> places;
  for (Reader reader(section, offset);;) {
    std::string from = reader.labelled(8).text;
    if (reader.labelled(8).text.empty()) return places;
    places.push_back(reader.expression(reader.fixed(2)));
    places.back().from = std::move(from);
  }
}

}  // namespace

Tree::Tree(const Syntax& module) {
  const auto info = module.sections.find(".debug_info");
  const auto abbreviations = module.sections.find(".debug_abbrev");
  const auto locations = module.sections.find(".debug_loc");
  if (info == module.sections.end() || abbreviations == module.sections.end()) return;
  const std::map<uint64_t, Abbreviation> table = readAbbreviations(abbreviations->second);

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
  const auto entry = reference != nullptr ? entries_.find(reference->number) : entries_.end();
  return entry != entries_.end() ? &entry->second : nullptr;
}

const AttributeValue* Tree::find(const Entry& entry, Attribute attribute) const {
  const auto own = [](const Entry& holder, Attribute wanted) {
    const auto found = holder.attributes.find(wanted);
    return found != holder.attributes.end() ? &found->second : nullptr;
  };
  // An inlined instance names its definition, which may name its declaration.
  const Entry* holder = &entry;
  for (int hops = 0; hops < 3 && holder != nullptr; ++hops) {
    if (const AttributeValue* value = own(*holder, attribute)) return value;
    const AttributeValue* origin = own(*holder, Attribute::AbstractOrigin);
    holder = referenced(origin != nullptr ? origin : own(*holder, Attribute::Specification));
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
