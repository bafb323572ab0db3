#include "inference/size_fit.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

namespace warpwalk::inference {
namespace {

using Factors = std::vector<std::string>;

/// Every product of one, two or three of the sizes, the shortest first. A size may repeat.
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

/// The shapes that follow from the launch alone, with their slowest axis first.
std::vector<Factors> launchSizes(uint32_t rank) {
  Factors blocks;
  Factors threadsInBlock;
  Factors threads;
  for (uint32_t axis = rank; axis-- > 0;) {
    const char letter = "xyz"[axis];
    blocks.push_back(fmt::format("gridDim.{}", letter));
    threadsInBlock.push_back(fmt::format("blockDim.{}", letter));
    threads.push_back(fmt::format("gridDim.{0} * blockDim.{0}", letter));
  }

  // An array may also have an element for each thread along just one of several axes.
  std::vector<Factors> sizes{blocks, threadsInBlock, threads};
  if (rank > 1) {
    for (const std::string& alongAxis : threads) sizes.push_back({alongAxis});
  }
  return sizes;
}

int64_t productOf(const Factors& factors, const SizeSample& sample) {
  return lesson::evaluate(fmt::format("({})", fmt::join(factors, ") * (")), sample.names);
}

bool explainsAll(const Factors& factors, const std::vector<SizeSample>& samples) {
  return std::ranges::all_of(samples,
                             [&](const SizeSample& sample) { return productOf(factors, sample) == sample.length; });
}

/// Tries a product with a constant factor, summand or divisor, as in `3 * n`, `n + 1` or `n / 2`. The first sample
/// gives the constant, and the others must confirm it.
std::optional<Factors> fitWithConstant(const Factors& factors, const std::vector<SizeSample>& samples) {
  const int64_t length = samples[0].length;
  const int64_t product = productOf(factors, samples[0]);
  if (product <= 0) return std::nullopt;

  const std::string whole = fmt::format("{}", fmt::join(factors, " * "));
  Factors multiplied = factors;
  multiplied.back() = fmt::format("{} * {}", length / product, factors.back());
  const Factors extended{fmt::format("{} + {}", whole, std::max<int64_t>(length - product, 0))};
  const Factors divided{fmt::format("{} / {}", whole, std::max<int64_t>(product / length, 1))};
  for (const Factors& candidate : {multiplied, extended, divided}) {
    if (explainsAll(candidate, samples)) return candidate;
  }
  return std::nullopt;
}

/// Whether every sample stays within the product, and reaches beyond half of it.
bool roughlyCoversAll(const Factors& factors, const std::vector<SizeSample>& samples) {
  return std::ranges::all_of(samples, [&](const SizeSample& sample) {
    const int64_t product = productOf(factors, sample);
    return sample.length <= product && 2 * sample.length > product;
  });
}

}  // namespace

std::vector<std::string> fitSize(const std::vector<SizeSample>& samples, const std::vector<std::string>& sizes,
                                 const std::set<std::string>& rowLengths, uint32_t rank) {
  // Products of the parameters are tried before shapes of the launch.
  Factors ordered(sizes.rbegin(), sizes.rend());
  std::ranges::stable_partition(ordered, [&](const std::string& size) { return !rowLengths.contains(size); });
  const std::vector<Factors> products = productsOf(ordered);
  std::vector<Factors> candidates = products;
  std::ranges::move(launchSizes(rank), std::back_inserter(candidates));

  // Look for an exact fit, the simplest first.
  if (explainsAll({"1"}, samples)) return {"1"};
  for (const Factors& factors : candidates) {
    if (explainsAll(factors, samples)) return factors;
  }
  if (Factors constant{fmt::to_string(samples[0].length)}; explainsAll(constant, samples)) return constant;
  for (const Factors& factors : candidates) {
    if (std::optional<Factors> fit = fitWithConstant(factors, samples)) return std::move(*fit);
  }

  // A stencil leaves the border alone, and so stops short of the end.
  for (const Factors& factors : products) {
    if (roughlyCoversAll(factors, samples)) return factors;
  }
  return {};
}

}  // namespace warpwalk::inference
