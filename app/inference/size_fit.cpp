#include "inference/size_fit.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace warpwalk::inference {
namespace {

using Factors = std::vector<std::string>;

std::vector<Factors> productsOf(const Factors& sizes) {
  std::vector<Factors> products;
  for (size_t a = 0; a < sizes.size(); ++a) {
    products.push_back({sizes[a]});
    for (size_t b = a; b < sizes.size(); ++b) {
      products.push_back({sizes[a], sizes[b]});
      for (size_t c = b; c < sizes.size(); ++c) products.push_back({sizes[a], sizes[b], sizes[c]});
    }
  }
  std::ranges::stable_sort(products, {}, &Factors::size);
  return products;
}

std::vector<Factors> launchSizes(uint32_t rank) {
  std::vector<Factors> sizes(3);
  for (uint32_t axis = rank; axis-- > 0;) {
    const char letter = "xyz"[axis];
    sizes[0].push_back(fmt::format("gridDim.{}", letter));
    sizes[1].push_back(fmt::format("blockDim.{}", letter));
    sizes[2].push_back(fmt::format("gridDim.{0} * blockDim.{0}", letter));
  }
  for (uint32_t axis = 0; axis < rank && rank > 1; ++axis) sizes.push_back({sizes[2][axis]});
  return sizes;
}

int64_t productOf(const Factors& factors, const SizeSample& sample) {
  return lesson::evaluate(fmt::format("({})", fmt::join(factors, ") * (")), sample.names);
}

}  // namespace

std::vector<std::string> fitSize(const std::vector<SizeSample>& samples, const std::vector<std::string>& sizes,
                                 const std::set<std::string>& rowLengths, uint32_t rank) {
  Factors ordered(sizes.rbegin(), sizes.rend());
  std::ranges::stable_partition(ordered, [&](const std::string& size) { return !rowLengths.contains(size); });
  const std::vector<Factors> products = productsOf(ordered);
  std::vector<Factors> candidates = products;
  std::ranges::move(launchSizes(rank), std::back_inserter(candidates));
  const int64_t length = samples[0].length;
  const auto explains = [&](const Factors& factors) {
    return std::ranges::all_of(samples,
                               [&](const SizeSample& sample) { return productOf(factors, sample) == sample.length; });
  };

  if (explains({"1"})) return {"1"};
  if (const auto exact = std::ranges::find_if(candidates, explains); exact != candidates.end()) return *exact;
  if (const Factors constant{fmt::to_string(length)}; explains(constant)) return constant;
  for (const Factors& factors : candidates) {
    const int64_t product = productOf(factors, samples[0]);
    if (product <= 0) continue;
    const std::string whole = fmt::format("{}", fmt::join(factors, " * "));
    Factors scaled = factors;
    scaled.back() = fmt::format("{} * {}", length / product, scaled.back());
    for (const Factors& near : {scaled, Factors{fmt::format("{} + {}", whole, std::max<int64_t>(length - product, 0))},
                                Factors{fmt::format("{} / {}", whole, std::max<int64_t>(product / length, 1))}}) {
      if (explains(near)) return near;
    }
  }
  // A stencil leaves the border alone, and so stops short of the end.
  for (const Factors& factors : products) {
    const auto covers = [&](const SizeSample& sample) {
      return sample.length <= productOf(factors, sample) && 2 * sample.length > productOf(factors, sample);
    };
    if (std::ranges::all_of(samples, covers)) return factors;
  }
  return {};
}

}  // namespace warpwalk::inference
