#include "inference/buffer_guess.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inference/infer.hpp"

namespace warpwalk::inference {
namespace {

using lesson::Fill;

/// Whether an input is a matrix of bytes, or of pixels that are made of bytes.
bool looksLikeImage(const Array& array, const lesson::BufferSpec& spec) {
  return spec.shape.size() > 1 &&
         std::ranges::all_of(array.element.fields, [](const Field& field) { return field.type == Scalar::U8; });
}

/// Chooses what a buffer holds at the start, from what the kernel did with it in a trial.
void fillByUse(const Array& array, const Reach& reach, lesson::BufferSpec& spec) {
  if (reach.atomic == "min" && reach.read && reach.length > 1) {
    // Distances or labels that threads read and lower must differ at the start, or none would change.
    spec.fill = Fill::Random;
  } else if (reach.atomic == "min") {
    // A minimum must start above the random inputs.
    spec.fill = Fill::Values;
    spec.values.entries = {{"100"}};
  } else if (reach.stored && !reach.read && reach.atomic.empty()) {
    spec.fill = Fill::Unset;
  } else if (!reach.atomic.empty() || (reach.stored && soundsLike(Sound::Result, array.name))) {
    spec.fill = Fill::Zeros;
  } else {
    spec.fill = looksLikeImage(array, spec) ? Fill::Image : Fill::Random;
  }
}

/// Whether the kernel compares a thread's row with its column.
bool testsForTriangle(const KernelTraits& traits) {
  const auto axesOf = [&](const Polynomial& index) {
    std::set<uint32_t> axes;
    for (const uint32_t atom : index.atoms()) {
      if (traits.flow.atoms[atom].kind != Atom::Kind::Builtin) return std::set<uint32_t>();
      axes.insert(atom % 3);
    }
    return traits.flow.isUniform(index) ? std::set<uint32_t>() : axes;
  };
  return std::ranges::any_of(traits.flow.comparisons, [&](const Comparison& comparison) {
    const std::set<uint32_t> left = axesOf(comparison.left.value);
    const std::set<uint32_t> right = axesOf(comparison.right.value);
    return left.size() == 1 && right.size() == 1 && left != right;
  });
}

class BufferGuesser {
 public:
  BufferGuesser(const LaunchFacts& facts, lesson::LaunchFile& file)
      : file_(file),
        program_(facts.traits.program),
        spec_(facts.spec),
        sizedByUser_(facts.sizedByUser),
        traits_(facts.traits),
        geometry_(facts.geometry),
        kinds_(facts.kinds),
        given_(facts.given),
        samples_(facts.samples) {}

  void guess(const setup::BufferUse& use, const ShapeFitter& fitter) {
    const std::string& name = use.array.name;
    const Reach reach = reachOf(name);
    lesson::BufferSpec& spec = file_.buffers[name];

    // A module's variable has its shape already. A host program would fill a constant table that has no initialiser.
    if (use.variable != nullptr) {
      if (!use.variable->hasInitialiser && reach.read && !reach.changed()) spec.fill = Fill::Random;
      if (!spec.output) spec.output = reach.changed();
      return;
    }

    uint32_t pointer = 0;
    while (program_.parameters[pointer].type != Scalar::Pointer || bufferOf(pointer) != name) ++pointer;
    if (reach.read && std::ranges::count(use.array.element.fields, Scalar::Pointer, &Field::type) != 0) {
      askUser(
          file_,
          fmt::format("{} holds pointers, and warpwalk cannot make up what they point to. Pass the struct by value, or "
                      "add a main()",
                      name));
    }
    const DataKind& kind = kinds_[pointer];
    FittedShape shape = fitter.shapeOf(pointer, kind);
    if (spec.shape.empty()) {
      if (const auto length = lengthByGivenIndices(kind)) shape.sides[0] = *length;
      if (shape.sides.empty() && reach.length != 0 && spec.values.size() < 2 && !sizedByUser_.contains(name)) {
        askUser(file_,
                fmt::format("no simple formula explains how long {0} is. Give its length with --shape {0}=N", name));
      }
      const bool isAsking = std::ranges::count(file_.remarks, kOpenQuestion, &Guess::subject) != 0;
      const bool isUsed = reach.read || reach.changed();
      if (shape.sides.empty() && isAsking && isUsed && spec.values.size() < 2 && !sizedByUser_.contains(name)) {
        file_.remarks.push_back({unknownLengthOf(name), fmt::format("the length of {} is only a stopgap", name)});
      }
      spec.shape = shape.sides.empty() ? Factors{geometry_.mainLength} : shape.sides;
    }

    if (!spec.output) spec.output = reach.changed() || spec.fill == Fill::Unset;
    const bool isInput = (reach.atomic.empty() || reach.atomic == "cas") &&
                         (!reach.stored || (reach.read && !soundsLike(Sound::Result, name)));
    if (!spec.fill && kind.fill && isInput) {
      applyKind(kind, use.array.element.fields[0].type, given_, spec);
    }
    if (spec.fill && spec.fill == kind.fill && spec.limit.empty()) spec.limit = limitOf(pointer);
    if (spec.fill) return;

    fillByUse(use.array, reach, spec);
    if (spec.fill == Fill::Unset && reach.writtenCount < reach.length && testsForTriangle(traits_)) {
      spec.fill = Fill::Zeros;
      file_.remarks.push_back(
          {std::string(kBorder), fmt::format("the kernel writes only a triangle of {}, so it starts as zeros", name)});
    }
    if (spec.fill != Fill::Unset || (!shape.hasBorder && reach.length != 0 && !startsAtOffset(name))) return;
    spec.fill = Fill::Zeros;
    if (shape.hasBorder) {
      file_.remarks.push_back(
          {std::string(kBorder), fmt::format("the kernel leaves the border of {} alone, so it starts as zeros", name)});
    }
  }

 private:
  [[nodiscard]] const std::string& bufferOf(uint32_t pointer) const {
    return spec_.argumentFor(program_.parameters[pointer].name);
  }

  /// The length that the user's own indices or offsets need, if they gave some that point into this buffer.
  [[nodiscard]] std::optional<std::string> lengthByGivenIndices(const DataKind& kind) const {
    if (kind.pickedBy == kNone || (given_.contains(kind.shape[0]) && kind.shape[0] != geometry_.mainLength)) {
      return std::nullopt;
    }
    const auto origin = file_.buffers.find(bufferOf(kind.pickedBy));
    if (origin == file_.buffers.end() || origin->second.fill != Fill::Values) return std::nullopt;

    int64_t highest = 0;
    for (uint64_t i = 0; i < origin->second.values.size(); ++i) {
      highest =
          std::max(highest, Value::parse(Scalar::I32, origin->second.values.textAt(i)).value_or(Value{}).integer());
    }
    if (kinds_[kind.pickedBy].fill == Fill::Offsets) return fmt::to_string(highest);
    if (given_.contains(kind.shape[0]) || Value::parse(Scalar::I64, kind.shape[0])) return std::nullopt;
    return fmt::format("max({}, {})", kind.shape[0], highest + 1);
  }

  /// Made-up indices and offsets stay within a list that the user gave for them to point into.
  [[nodiscard]] std::string limitOf(uint32_t pointer) const {
    for (uint32_t target = 0; target < kinds_.size(); ++target) {
      if (kinds_[target].pickedBy != pointer || kinds_[target].shape != Factors{kinds_[pointer].limit}) continue;
      const auto spec = file_.buffers.find(bufferOf(target));
      if (spec == file_.buffers.end() || spec->second.values.size() < 2) continue;
      return fmt::to_string(spec->second.values.size() / program_.parameters[target].pointee.fields.size());
    }
    return kinds_[pointer].limit;
  }

  /// What the kernel does with a buffer. The code shows accesses that no trial happened to reach.
  [[nodiscard]] Reach reachOf(const std::string& name) const {
    const auto found = samples_[0].buffers.find(name);
    Reach reach = found != samples_[0].buffers.end() ? found->second : Reach{};
    if (reach.length != 0 && samples_[0].showsReach()) return reach;

    for (const Subscript& subscript : traits_.subscripts) {
      if (bufferOf(subscript.pointer) != name) continue;
      reach.read = reach.read || subscript.access->kind == SiteKind::Load;
      reach.stored = reach.stored || subscript.access->kind == SiteKind::Store;
      if (subscript.access->kind == SiteKind::Atomic && reach.atomic.empty()) reach.atomic = "add";
    }
    return reach;
  }

  /// Whether a parameter such as `offset` makes the kernel skip the start of a buffer.
  [[nodiscard]] bool startsAtOffset(const std::string& buffer) const {
    const Trial& base = samples_[0];
    return std::ranges::any_of(samples_, [&](const Trial& other) {
      const auto differs = [&](const Integer& each) {
        return each.role == Role::Setting && other.names.at(each.name) != base.names.at(each.name);
      };
      return std::ranges::any_of(traits_.integers, differs) &&
             other.buffers.at(buffer).first != base.buffers.at(buffer).first;
    });
  }

  lesson::LaunchFile& file_;
  const Program& program_;
  const lesson::LaunchSpec& spec_;
  const std::set<std::string>& sizedByUser_;
  const KernelTraits& traits_;
  const Geometry& geometry_;
  const std::vector<DataKind>& kinds_;
  const lesson::Names& given_;
  const std::vector<Trial>& samples_;
};

}  // namespace

void guessBuffer(const LaunchFacts& facts, const setup::BufferUse& use, lesson::LaunchFile& file) {
  BufferGuesser(facts, file).guess(use, facts.fitter);
}

}  // namespace warpwalk::inference
