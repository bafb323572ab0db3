#include "replay/pictures/saved_buffer.hpp"

#include "arrayfile/array_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/pictures/cell_numbers.hpp"
#include "replay/pictures/image_shape.hpp"

namespace warpwalk::replay {
namespace {

uint32_t bufferToSave(const Replay& replay, std::string_view name) {
  if (!replay.record().isKept()) fail("{} cannot be saved: the buffers of its launch were too large to keep", name);
  std::vector<std::string> names;
  for (uint32_t index = size32(replay.buffers()); index-- > 0;) {
    const Array& buffer = replay.buffers()[index];
    if (buffer.hidden || buffer.freed) continue;
    if (buffer.name == name) return index;
    names.insert(names.begin(), buffer.name);
  }
  fail("{} has no buffer named '{}'; it has {}", replay.program().name, name, names.empty() ? "none" : listed(names));
}

/// Copies cells into an array, and counts those that have no value. They become zeros.
class CellCopier {
 public:
  CellCopier(const Array& array, const Contents& contents) : array_(array), contents_(contents) {}

  Value at(uint64_t cell) {
    const std::optional<Value> value = contents_.cell(array_, cell);
    if (!value) ++unset_;
    return value.value_or(Value{array_.fieldOf(cell).type, 0});
  }

  [[nodiscard]] std::string remark() const {
    if (unset_ == 0) return "";
    return fmt::format("{} of {} {} never written, and {} saved as 0. ", counted(unset_, "value"), array_.name,
                       unset_ == 1 ? "was" : "were", unset_ == 1 ? "is" : "are");
  }

 private:
  const Array& array_;
  const Contents& contents_;
  uint64_t unset_ = 0;
};

SavedBuffer savedAsPng(const Array& array, const Contents& contents, const ImageShape& image) {
  const bool deep = image.white == UINT16_MAX;
  const double white = deep ? UINT16_MAX : UINT8_MAX;
  arrayfile::NumberArray picture{deep ? Scalar::U16 : Scalar::U8, {image.height, image.width, image.channels}};
  picture.bytes.resize(image.pixelCount() * image.channels * sizeOf(picture.type));

  CellCopier cells(array, contents);
  uint64_t index = 0;
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      for (uint32_t channel = 0; channel < image.channels; ++channel) {
        const double number = cells.at(image.cellOf(x, y, channel)).number();
        const double level = std::clamp((number - image.black) / (image.white - image.black), 0.0, 1.0);
        picture.set(index++, Value::of(picture.type, std::isnan(level) ? 0 : std::round(level * white)));
      }
    }
  }

  std::string remark = cells.remark();
  if (isFloat(array.element.fields[0].type) || image.black != 0 || image.white != white) {
    remark +=
        fmt::format("Black is {:g} and white is {:g}. A .npy file keeps the exact values. ", image.black, image.white);
  }
  if (image.channels == 4 && !image.translucent) remark += "Its alpha is 0 everywhere, so viewers show nothing. ";
  return {arrayfile::pngOf(picture), remark};
}

}  // namespace

SavedBuffer savedAsNpy(const Array& array, const Contents& contents, const ImageShape* image) {
  // NumPy has no __nv_bfloat16, but each is exactly a float.
  const std::vector<Field>& fields = array.element.fields;
  const auto savedType = [](Scalar type) { return type == Scalar::BF16 ? Scalar::F32 : type; };
  CellCopier cells(array, contents);
  Bytes bytes;
  for (uint64_t cell = 0; cell < array.cellCount(); ++cell) {
    Value value = cells.at(cell);
    if (value.type == Scalar::BF16) value = Value::of(Scalar::F32, value.number());
    const auto* first = reinterpret_cast<const uint8_t*>(&value.bits);
    bytes.insert(bytes.end(), first, first + sizeOf(value.type));
  }

  if (std::ranges::any_of(fields, [&](const Field& field) { return field.type != fields[0].type; })) {
    std::vector<arrayfile::Member> members;
    for (const Field& field : fields) members.push_back({field.name.substr(1), savedType(field.type)});
    return {arrayfile::npyOfRecords(members, array.shape, bytes), cells.remark()};
  }

  arrayfile::NumberArray numbers{savedType(fields[0].type), array.shape, std::move(bytes)};
  if (fields.size() > 1) numbers.shape.push_back(fields.size());
  if (image != nullptr && image->pixelCount() * image->channels == array.cellCount()) {
    numbers.shape = {image->height, image->width};
    if (image->channels > 1) {
      numbers.shape.insert(image->planar ? numbers.shape.begin() : numbers.shape.end(), image->channels);
    }
  }
  return {arrayfile::npyOf(numbers), cells.remark()};
}

void requireSavableName(const std::filesystem::path& path) {
  if (path.extension() != ".png" && path.extension() != ".npy") fail("{} must end in .png or .npy", path.string());
}

SavedBuffer savedBuffer(const Replay& replay, std::string_view name, const std::filesystem::path& path) {
  requireSavableName(path);
  const uint32_t buffer = bufferToSave(replay, name);
  const Array& array = replay.buffers()[buffer];
  const Contents& contents = replay.recording().after(replay.launchIndex(), buffer);

  SavedBuffer saved;
  if (path.extension() == ".npy") {
    const Images images = imagesOf(replay);
    saved = savedAsNpy(array, contents, images.contains(buffer) ? &images.at(buffer) : nullptr);
  } else if (const std::optional<ImageShape> image = shapeAsImage(replay, buffer)) {
    saved = savedAsPng(array, contents, *image);
  } else {
    fail(
        "{0} has no rows of pixels, so it cannot be a PNG. Save it as .npy, or give it rows with --shape "
        "{0}=ROWSxCOLUMNS",
        name);
  }
  saved.remark = std::string(trim(saved.remark));
  return saved;
}

}  // namespace warpwalk::replay
