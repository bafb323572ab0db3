#pragma once

#include "inference/size_fit.hpp"
#include "inference/trial.hpp"

namespace warpwalk::inference {

/// The shape that was found for a buffer.
struct FittedShape {
  Factors sides;           ///< The outermost comes first. There are none if no formula explains the trials.
  bool hasBorder = false;  ///< The kernel leaves as much alone at the start as at the end, as a stencil does.
};

/// Fits formulas to how far the samples of a FittedLaunch reached. All that it is given must outlive it.
class ShapeFitter {
 public:
  ShapeFitter(const KernelTraits& traits, const Geometry& geometry, const lesson::LaunchSpec& spec,
              const std::vector<Trial>& samples);

  /// The shape of the buffer that this parameter points to.
  [[nodiscard]] FittedShape shapeOf(uint32_t pointer, const DataKind& kind) const;
  /// The number of elements of the dynamic shared array with this index, or nothing if no formula explains it.
  [[nodiscard]] std::optional<std::string> sharedLength(size_t array) const;

 private:
  [[nodiscard]] const std::string& bufferOf(uint32_t pointer) const;
  [[nodiscard]] SizeSamples samplesOf(uint32_t pointer, bool withBorder) const;
  /// Whether some buffer's length is exactly a product that has this size in it.
  [[nodiscard]] bool isSomeLength(const std::string& size) const;
  /// The lengths of the buffer's rows, planes and so on according to its addresses, the outermost first.
  [[nodiscard]] Factors rowLengthsOf(uint32_t pointer) const;
  [[nodiscard]] Factors sidesOf(const Fit& fit, uint32_t pointer) const;
  [[nodiscard]] std::optional<Factors> shapeByLaunch(const SizeSamples& samples) const;
  [[nodiscard]] Factors shapeByRows(uint32_t pointer, SizeSamples samples) const;
  /// The size that the grid or a loop takes an index through, tile by tile. It is empty if there is none.
  [[nodiscard]] std::string tiledSizeAlong(const Polynomial& index) const;
  [[nodiscard]] Factors shapeByGuards(uint32_t pointer) const;
  /// If every thread goes through a table's pairs `a[i]` and `a[i + 1]`, as through the edges of bins, returns the size
  /// that counts the pairs. Otherwise the result is empty.
  [[nodiscard]] std::string intervalsIn(uint32_t pointer) const;

  const KernelTraits& traits_;
  const Geometry& geometry_;
  const lesson::LaunchSpec& spec_;
  const std::vector<Trial>& samples_;
  Factors parameters_;  ///< The parameters that a length may be made of, and constant limits such as a macro's.
  Factors extents_;     ///< Those, and the other limits and strides that the code computes.
};

}  // namespace warpwalk::inference
