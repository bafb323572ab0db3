#include "engine/user_values.hpp"

#include <algorithm>
#include <set>

#include "base/argument_error.hpp"
#include "base/text.hpp"
#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

using Fault = ArgumentError::Fault;

/// Throws an ArgumentError if an array would have to be converted, and the user has forbidden that.
void requireSameType(const lesson::ValueTable& table, const Array& buffer, const std::string& kernel) {
  if (!table.array || !table.options.sameType) return;
  const std::string given = arrayfile::numpyNameOf(table.array->type);
  for (const Field& field : buffer.element.fields) {
    const std::string wanted = arrayfile::numpyNameOf(field.type);
    if (wanted == given) continue;
    failArgument(Fault::Type, buffer.name, "{} holds {}{}, so its array needs the dtype {}, and not {}{}", buffer.name,
                 buffer.element.name,
                 field.name.empty() ? "" : fmt::format(", whose {} is {}", field.name, nameOf(field.type)), wanted,
                 given, kernel.ends_with('>') ? fmt::format(". The kernel that was chosen is {}", kernel) : "");
  }
}

/// Reads a shape as --shape takes it, such as "4x8". `name` is the buffer's, for errors.
Shape parseShape(const std::string& name, const std::string& text) {
  Shape shape;
  double elements = 1;
  for (const std::string& part : split(replaced(replaced(text, "×", "x"), ",", "x"), 'x')) {
    const auto size = Value::parse(Scalar::U64, trim(part));
    if (!size || shape.size() == 3) fail("the shape of {} is N, NxM or NxMxK, not '{}'", name, text);
    shape.push_back(size->bits);
    elements *= static_cast<double>(std::max<uint64_t>(size->bits, 1));
  }

  // Size parameters follow the shape, and they would overflow 32 bits long before the limit on memory is checked.
  if (elements > INT32_MAX) {
    fail("{} would have {:.3g} elements, and a kernel's buffer may have {}", name, elements, grouped(INT32_MAX));
  }
  return shape;
}

/// Applies a fill that says nothing about the buffer's length, such as "ramp", "constant:5" or "random:7:-100..100".
/// Returns false, and changes nothing, if the text is not such a fill.
bool chooseFill(const std::string& name, const std::string& text, lesson::BufferSpec& spec) {
  const size_t colon = text.find(':');
  const std::string word = text.substr(0, colon);
  const std::string detail = colon == std::string::npos ? "" : text.substr(colon + 1);
  if (word == "constant") {
    spec.fill = lesson::Fill::Values;
    spec.values = lesson::readValues(detail, "the constant for " + name);
    return true;
  }

  const auto fill = std::ranges::find(lesson::kFillNames, word);
  if (fill == lesson::kFillNames.end()) return false;
  spec.fill = static_cast<lesson::Fill>(fill - lesson::kFillNames.begin());
  spec.seed = 0;
  spec.range.reset();
  spec.limit.clear();
  if (detail.empty()) return true;

  // A seed and a range may follow, in either order.
  for (const std::string& part : split(detail, ':')) {
    if (const auto range = lesson::parseRange(part)) {
      spec.range = range;
    } else if (const auto seed = Value::parse(Scalar::U32, trim(part))) {
      spec.seed = static_cast<uint32_t>(seed->bits);
    } else {
      fail("the seed for {} is a whole number from 0 to 4294967295, not '{}'", name, part);
    }
  }
  return true;
}

/// The shape of a list with this many elements. A table with several rows and columns gives a matrix.
Shape shapeOfList(uint64_t elements, uint64_t rows) {
  const bool isMatrix = rows > 1 && rows < elements && elements % rows == 0;
  return isMatrix ? Shape{rows, elements / rows} : Shape{elements};
}

/// The shape of a buffer that holds a NumPy array. The array's last side may be the fields of an element.
Shape shapeOfArray(Shape sides, uint64_t fields) {
  if (fields > 1 && sides.size() > 1 && sides.back() == fields) {
    sides.pop_back();
  } else if (fields > 1 || sides.empty()) {
    return {volumeOf(sides) / fields};
  }

  // A single row or column is a list, as it is in a table. A buffer has at most three sides.
  if (std::ranges::max(sides) == volumeOf(sides)) return {volumeOf(sides)};
  if (sides.size() <= 3) return sides;
  return {volumeOf(Shape(sides.begin(), sides.end() - 2)), sides[sides.size() - 2], sides.back()};
}

/// Does the work of chooseValues.
class ValueChooser {
 public:
  ValueChooser(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build)
      : file_(file), request_(request), build_(build) {
    for (setup::BufferUse& use : setup::buffersOf(file, build)) {
      if (use.array.hidden) continue;
      knownNames_.push_back(use.array.name);
      buffers_[knownNames_.back()] = std::move(use);
    }
  }

  FixedShapes choose() {
    for (const auto& [name, spec] : file_.buffers) requireBuffer(name, "buffer");
    takeShapes();
    takeSettings();
    readNamedFiles();
    takeLengthsOfFileLists();
    return shapes_;
  }

 private:
  /// Throws an Error if there is no such buffer. `what` says there what the name could have stood for.
  const setup::BufferUse& requireBuffer(const std::string& name, std::string_view what) {
    if (!buffers_.contains(name)) {
      failArgument(Fault::Name, name, "{} has no {} named '{}'; it has {}", build_.programs[0].name, what, name,
                   knownNames_.empty() ? "none" : listed(knownNames_));
    }
    return buffers_.at(name);
  }

  /// Applies each --shape.
  void takeShapes() {
    for (const auto& [name, text] : request_.shapes) {
      if (requireBuffer(name, "buffer").variable != nullptr) fail("the shape of {} is fixed by its declaration", name);
      shapes_[name] = parseShape(name, text);
    }
  }

  /// Applies each --set, to a parameter or to a buffer.
  void takeSettings() {
    std::set<std::string> parameters;
    for (const auto& [name, type] : setup::scalarsOf(file_, build_)) parameters.insert(name);
    for (const auto& [name, parameter] : file_.parameters) parameters.insert(name);
    knownNames_.insert(knownNames_.end(), parameters.begin(), parameters.end());

    // The user may also bring in a parameter of their own, for their launch formulas to use.
    const std::string formulas =
        request_.grid.value_or("") + request_.block.value_or("") + request_.shared.value_or("");
    for (const auto& [name, text] : request_.settings) {
      const bool isOwnParameter = !buffers_.contains(name) && formulas.find(name) != std::string::npos;
      if (parameters.contains(name) || isOwnParameter) {
        if (text.starts_with('@')) {
          failArgument(Fault::Shape, name, "{} is one number, so it cannot take an array", name);
        }
        file_.parameters[name].value = text;
        continue;
      }

      const setup::BufferUse& use = requireBuffer(name, "parameter or buffer");
      if (chooseFill(name, text, file_.buffers[name])) {
        filled_.insert(name);
      } else {
        takeList(use, text);
      }
    }
  }

  /// Gives a buffer a list of values, such as "3,1,4" or "@data.csv".
  void takeList(const setup::BufferUse& use, const std::string& text) {
    const std::string& name = use.array.name;
    lesson::BufferSpec& spec = file_.buffers[name];
    spec.fill = lesson::Fill::Values;
    spec.values = lesson::readValues(text, "the list for " + name, request_.limits.tableBytes);
    requireSameType(spec.values, use.array, build_.programs[0].name);
    // A picture's size in the buffer depends on the channels that the kernel wants, which fitImages finds out.
    if (spec.values.array && spec.values.array->isPicture) return;

    const uint64_t count = spec.values.size();
    const uint64_t fields = use.array.element.fields.size();

    // The list decides the shape, unless a declaration or --shape has done so.
    if (use.variable == nullptr && !shapes_.contains(name)) {
      if (count % fields != 0) {
        failArgument(Fault::Shape, name, "{} has {}, and each element of {} needs {}", spec.values.origin,
                     counted(count, "value"), name, fields);
      }
      shapes_[name] = spec.values.array ? shapeOfArray(spec.values.array->shape, fields)
                                        : shapeOfList(count / fields, spec.values.rows);
    }

    // A single value fills a buffer of any size, unless it is an array's.
    const uint64_t needed = use.variable != nullptr ? use.array.cellCount() : volumeOf(shapes_[name]) * fields;
    if (count != needed && (count != 1 || spec.values.array)) {
      failArgument(Fault::Shape, name, "{} has {}, and {} holds {}", spec.values.origin, counted(count, "value"), name,
                   needed);
    }
  }

  /// Reads the files that the launch file names, for the buffers that the user has not set.
  void readNamedFiles() {
    for (const auto& [name, spec] : file_.buffers) {
      if (spec.fill != lesson::Fill::Values || spec.values.setting.empty() || request_.settings.contains(name)) {
        continue;
      }

      // A shape of plain numbers holds as --shape does. One of formulas follows the file.
      Shape shape;
      for (const std::string& side : spec.shape) shape.push_back(lesson::tryEvaluate(side, {}).value_or(0));
      if (!shape.empty() && volumeOf(shape) != 0) shapes_.try_emplace(name, shape);
      takeList(buffers_.at(name), std::string(spec.values.setting));
    }
  }

  /// A launch file's own list of values gives its buffer's length too, if nothing else does.
  void takeLengthsOfFileLists() {
    for (const auto& [name, spec] : file_.buffers) {
      const setup::BufferUse& use = buffers_.at(name);
      const bool isList = spec.fill == lesson::Fill::Values && !filled_.contains(name) && !spec.values.array;
      if (!isList || !spec.shape.empty() || use.variable != nullptr) continue;
      shapes_.try_emplace(name, Shape{divideRoundingUp(spec.values.entries.size(), use.array.element.fields.size())});
    }
  }

  lesson::LaunchFile& file_;
  const protocol::Request& request_;
  const setup::Build& build_;
  std::map<std::string, setup::BufferUse> buffers_;  ///< The buffers that the user can see, by name.
  std::vector<std::string> knownNames_;              ///< The names that an error offers in place of an unknown one.
  std::set<std::string> filled_;                     ///< The buffers to which --set gave a fill, and not a list.
  FixedShapes shapes_;
};

}  // namespace

FixedShapes chooseValues(lesson::LaunchFile& file, const protocol::Request& request, const setup::Build& build) {
  return ValueChooser(file, request, build).choose();
}

}  // namespace warpwalk::engine
