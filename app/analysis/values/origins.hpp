#pragma once

#include <map>

#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// A set of Origins, with one bit for each.
using OriginSet = uint64_t;

/// No origin, but a mark that a value was computed from its origins, and not just copied.
inline constexpr OriginSet kComputed = OriginSet{1} << 63;
/// The origin of what a skipped load gives. That access has a finding of its own, so nothing more is said about it.
inline constexpr OriginSet kSkippedLoad = OriginSet{1} << 62;

/// What is wrong with a value in one lane.
struct Taint {
  uint64_t undefinedBits = 0;
  /// Where those bits came from. A value with origins and no undefined bits comes from an overflow.
  OriginSet origins = 0;
};

/// What a thread must not do with a bad value.
enum class Sink : uint8_t {
  Output,
  Branch,
  Address,
  Print,
  Widening,
  FoldedRead,  ///< The compiler saw that the value is undefined, and made the code as it pleased.
};

/// How much of a value was unset when it was loaded.
enum class UnsetPart : uint8_t {
  Whole,
  Member,  ///< A member of a struct that has other members with values.
  Bytes,   ///< Only some of the bytes that were loaded.
};

/// A place where values go bad, with the threads in which they did, and what became of them.
struct Origin {
  enum class Kind : uint8_t {
    Memory,    ///< A load of unset global or shared memory.
    Local,     ///< A load of an unset array or struct in local memory.
    Variable,  ///< A variable in a register, which has no initial value.
    Shuffle,   ///< A shuffle from a lane outside its mask.
    Overflow,
    Division,  ///< A division by zero, which is a mistake whatever becomes of its result.
  };

  struct Key {
    Kind kind = Kind::Memory;
    SourceLine line;
    uint64_t subject = 0;  ///< The array's range, or an index into Program::unsetVariables.
    UnsetPart part = UnsetPart::Whole;

    auto operator<=>(const Key&) const = default;
  };

  /// What the first of the `witnesses` did.
  struct Details {
    uint32_t instruction = kNone;
    uint64_t address = 0;  ///< The first unset byte.
    int64_t left = 0;      ///< The first operand, or a shuffle's mask.
    int64_t right = 0;     ///< The second operand, or a shuffle's source lane.
  };

  struct Use {
    uint32_t instruction = 0;
    Sink sink = Sink::Output;

    auto operator<=>(const Use&) const = default;
  };

  Key key;
  OriginSet bit = 0;  ///< It is 0 if the launch has more origins than an OriginSet can tell apart.
  /// An instruction that logs nothing has the site of its thread's next event. A Variable has those of its uses.
  Witnesses witnesses;
  Details details;
  std::optional<Use> use;                     ///< The earliest instruction at which one of its values reached a sink.
  bool lostTrack = false;                     ///< Some of its values could not be followed, so they may have been used.
  std::map<uint32_t, Witnesses> badAccesses;  ///< By site, the invalid accesses whose address came from it.

  void addWitness(const EventLog& log, const Event& event, const Site& site, uint32_t lane, const Details& what);
};

/// The origins of one launch.
class Origins {
 public:
  /// Finds or makes an origin. The reference stays valid.
  Origin& at(const Origin::Key& key);
  [[nodiscard]] const std::map<Origin::Key, Origin>& all() const { return byKey_; }

  template <class Visit>
  void forEachIn(OriginSet set, Visit visit) {
    for (set &= ~(kComputed | kSkippedLoad); set != 0; set &= set - 1) visit(*byBit_[std::countr_zero(set)]);
  }

  [[nodiscard]] OriginSet overflows() const { return overflows_; }
  /// The origins that are only a part of a value, which may be copied along with the rest.
  [[nodiscard]] OriginSet parts() const { return parts_; }
  [[nodiscard]] bool hasFirstWitnessIn(uint32_t block) const;

 private:
  std::map<Origin::Key, Origin> byKey_;
  std::vector<Origin*> byBit_;
  OriginSet overflows_ = 0;
  OriginSet parts_ = 0;
};

/// The bytes of one lane's load that nothing had written.
struct UnsetBytes {
  uint32_t mask = 0;  ///< One bit for each byte of the load.
  UnsetPart part = UnsetPart::Whole;
};

/// Says whether any byte of a range of an array has been written.
using HasWrittenByte = std::function<bool(uint64_t first, uint64_t count)>;

/// Looks at a load of `bytes` from an array. Padding and bit-fields do not count as unset: copying a struct reads its
/// padding, and assigning to a bit-field reads the bits beside it.
UnsetBytes unsetBytesOf(const Array& array, uint64_t offset, uint32_t bytes, const HasWrittenByte& hasWrittenByte);

/// One lane's load of unset global or shared memory.
struct UnsetLoad {
  uint32_t lane = 0;
  uint32_t bytes = 0;  ///< As UnsetBytes::mask.
  Origin* origin = nullptr;
};

}  // namespace warpwalk::analysis
