// Kernels that use the tensor cores: their results, their mistakes, their costs and where their values come from.
#include <fmt/format.h>

#include "base/text.hpp"
#include "replay/addressing.hpp"
#include "replay/flow/value_tree.hpp"
#include "replay/fragments.hpp"
#include "replay/narration.hpp"
#include "support/support.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

using Settings = std::map<std::string, std::string>;

/// One warp multiplies 32 x 32 matrices, a tile at a time. Each value of `mistake` makes one.
constexpr const char* kWmma = R"(#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(const half* a, const half* b, float* c, int mistake) {
  __shared__ half tile[16][24];
  __shared__ float sums[16][16];
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  int t = threadIdx.x, row = 16 * blockIdx.y, column = 16 * blockIdx.x;
  if (mistake == 1 && t >= 16) return;
  if (mistake != 2) fill_fragment(sum, 0.0f);
  for (int i = 0; i < (mistake == 3 ? 48 : 32); i += 16) {
    for (int j = t; j < (mistake == 4 || mistake == 5 ? 240 : 256); j += blockDim.x) tile[j / 16][j % 16] = a[(row + j / 16) * 32 + i % 32 + j % 16];
    if (mistake == 6 && t == 3) tile[2][3] = 0.0f * t / (mistake - 6);
    load_matrix_sync(left, &tile[0][0], mistake == 7 ? 17 : 24);
    load_matrix_sync(right, b + i * 32 + column + (mistake == 8 ? t / 16 * 16 - column : mistake == 9 ? 2 - column : mistake == 10 ? 8 - column : 0), 32);
    if (mistake == 11 && t % 2 == 0) {
      mma_sync(sum, left, right, sum);
    } else {
      mma_sync(sum, left, right, sum);
    }
  }
  store_matrix_sync(&sums[0][0], sum, 16, mem_row_major);
  if (mistake != 12) __syncwarp();
  for (int j = t; j < 256; j += blockDim.x) c[(row + j / 16) * 32 + column + j % 16] = mistake == 5 && j >= 240 ? 0 : sums[j / 16][j % 16];
})";

/// Two warps multiply 32 x 64 by 64 x 16. The next tiles are copied asynchronously while the tensor cores work on the
/// current ones. Each value of `mistake` leaves out or weakens one wait.
constexpr const char* kPipelined = R"(#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(const half* a, const half* b, float* c, int mistake) {
  __shared__ __align__(32) half left[2][32][16], right[2][16][16];
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, row_major> y;
  fragment<accumulator, 16, 16, 16, float> sum;
  int row = threadIdx.x / 2, column = threadIdx.x % 2 * 8, warp = threadIdx.x / 32;
  fill_fragment(sum, 0.0f);
  for (int tile = 0; tile <= 4; tile++) {
    if (tile < 4) __pipeline_memcpy_async(&left[tile % 2][row][column], &a[row * 64 + tile * 16 + column], 16);
    if (tile < 4 && row < 16) __pipeline_memcpy_async(&right[tile % 2][row][column], &b[(tile * 16 + row) * 16 + column], 16);
    __pipeline_commit();
    if (tile == 0) continue;
    if (mistake == 1) __pipeline_wait_prior(2); else __pipeline_wait_prior(1);
    if (mistake != 2) __syncthreads();
    load_matrix_sync(x, &left[(tile - 1) % 2][16 * warp][0], 16);
    load_matrix_sync(y, &right[(tile - 1) % 2][0][0], 16);
    mma_sync(sum, x, y, sum);
    if (mistake != 3) __syncthreads();
  }
  store_matrix_sync(c + warp * 256, sum, 16, mem_row_major);
})";

/// One `mma.sync` of 16 x 16 by 16 x 8, fed by `ldmatrix` from shared rows that are `pitch` halves apart.
constexpr const char* kMma = R"(#include <cuda_fp16.h>
__global__ void k(const half* a, const half* b, float* c, int pitch, int shift, int waits) {
  __shared__ __align__(16) half left[16 * 72], right[16 * 72];
  int t = threadIdx.x;
  for (int i = t; i < 256; i += blockDim.x) left[i / 16 * pitch + i % 16] = a[i];
  for (int i = t; i < 128; i += blockDim.x) right[i / 8 * pitch + i % 8] = b[i];
  if (waits) __syncthreads();
  if (t >= 32) return;
  unsigned x[4], y[2], p = __cvta_generic_to_shared(&left[t % 16 * pitch + t / 16 * 8 + (t == 3) * shift]);
  unsigned q = t < 16 ? __cvta_generic_to_shared(&right[t * pitch]) : 1;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(p));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(y[0]), "=r"(y[1]) : "r"(q));
  float d[4] = {};
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  for (int i = 0; i < 4; ++i) c[(t / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = d[i];
})";

/// One tile of any type and shape, straight from global memory. A is stored by columns.
constexpr const char* kTile = R"(#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(const STORED* a, const STORED* b, SUM* c) {
  fragment<matrix_a, M, N, K, FACTOR, col_major> left;
  fragment<matrix_b, M, N, K, FACTOR, row_major> right;
  fragment<accumulator, M, N, K, SUM> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 32);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, N, mem_row_major);
})";

/// Expects that c is the product of a and b, whose elements are small whole numbers.
void expectProduct(const Recording& recording, MatrixShape shape, const std::function<size_t(MatrixCell)>& indexInA,
                   uint32_t pitchOfB) {
  const std::vector<double> a = inputOf(recording, "a");
  const std::vector<double> b = inputOf(recording, "b");
  ASSERT_GT(std::ranges::max(a), 1);
  std::vector<double> expected;
  for (uint32_t row = 0; row < shape.m; ++row) {
    for (uint32_t column = 0; column < shape.n; ++column) {
      double& sum = expected.emplace_back();
      for (uint32_t i = 0; i < shape.k; ++i) sum += a[indexInA({row, i})] * b[i * pitchOfB + column];
    }
  }
  EXPECT_EQ(valuesOf(recording, "c"), expected);
}

/// The names of the cells that flow into an element.
std::vector<std::string> inputsInto(const Recording& recording, const std::string& element) {
  const auto shared = std::make_shared<Recording>(recording);
  const replay::Replay replay(shared, 0);
  const replay::ValueTree tree = replay::DataFlow(shared).treeOf(0, replay::parseElement(replay, element).at(0));
  EXPECT_TRUE(tree.complete);
  std::vector<std::string> names;
  for (const replay::CellId input : tree.inputs()) {
    names.push_back(cellName(*replay.map().arrayInRange(input.array.range), input.cell));
  }
  return names;
}

/// Names the elements of a row of a and of a column of b, for a result in a product of this shape.
std::vector<std::string> rowAndColumn(MatrixCell result, MatrixShape shape) {
  std::vector<std::string> names;
  for (uint32_t i = 0; i < shape.k; ++i) names.push_back(fmt::format("a[{}]", result.row * shape.k + i));
  for (uint32_t i = 0; i < shape.k; ++i) names.push_back(fmt::format("b[{}]", i * shape.n + result.column));
  return names;
}

/// The names of the kinds of the findings, without advice and notes.
std::vector<std::string> mistakesOf(const Recording& recording) {
  std::vector<std::string> kinds = kindsOf(recording);
  std::erase(kinds, "needs-card");
  return kinds;
}

const Finding& findingOf(const Recording& recording, FindingKind kind) {
  return recording.findings.at(std::ranges::find(recording.findings, kind, &Finding::kind) -
                               recording.findings.begin());
}

class TensorCores : public OnEachDevice {
 protected:
  /// `shapes` are those of a, b and c, as TOML.
  static Recording multiply(const std::string& source, const std::array<std::string, 3>& shapes, Request request) {
    scratchFile("tensor.cu", source);
    request.target = scratchFile("tensor.toml", fmt::format("source = 'tensor.cu'\n[buffers]\n"
                                                            "a = {{ shape = {}, fill = 'random' }}\n"
                                                            "b = {{ shape = {}, fill = 'random' }}\n"
                                                            "c = {{ shape = {}, fill = 'unset' }}\n",
                                                            shapes[0], shapes[1], shapes[2]));
    request.device = device();
    return run(std::move(request));
  }

  static Recording wmma(int mistake, const char* block = "32") {
    return multiply(kWmma, {"[32, 32]", "[32, 32]", "[32, 32]"},
                    {.grid = "2,2", .block = block, .settings = {{"mistake", std::to_string(mistake)}}});
  }

  static Recording pipelined(int mistake) {
    return multiply(kPipelined, {"[32, 64]", "[64, 16]", "[32, 16]"},
                    {.grid = "1", .block = "64", .settings = {{"mistake", std::to_string(mistake)}}});
  }

  static Recording mma(Settings settings = {}, const char* block = "32") {
    settings.insert({{"pitch", "72"}, {"shift", "0"}, {"waits", "1"}});
    return multiply(kMma, {"[16, 16]", "[16, 8]", "[16, 8]"}, {.grid = "1", .block = block, .settings = settings});
  }
};

TEST_P(TensorCores, WmmaMultipliesWithNoFinding) {
  const Recording recording = wmma(0);
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  expectProduct(recording, {32, 32, 32}, [](MatrixCell cell) { return cell.row * 32 + cell.column; }, 32);
  EXPECT_EQ(inputsInto(recording, "c[25][3]"), rowAndColumn({25, 3}, {32, 32, 32}));
}

TEST_P(TensorCores, MmaMultipliesAndNeedsANewerCard) {
  const Recording recording = mma();
  EXPECT_THAT(mistakesOf(recording), IsEmpty());
  if (device() == DeviceKind::Cpu) {
    EXPECT_THAT(findingOf(recording, FindingKind::NeedsCard).text, HasSubstr("8.0"));
  }
  expectProduct(recording, {16, 8, 16}, [](MatrixCell cell) { return cell.row * 16 + cell.column; }, 8);
  EXPECT_EQ(inputsInto(recording, "c[9][5]"), rowAndColumn({9, 5}, {16, 8, 16}));
}

TEST_P(TensorCores, AsynchronousCopiesFeedAProduct) {
  const Recording recording = pipelined(0);
  EXPECT_THAT(mistakesOf(recording), IsEmpty());
  expectProduct(recording, {32, 16, 64}, [](MatrixCell cell) { return cell.row * 64 + cell.column; }, 16);
  EXPECT_EQ(inputsInto(recording, "c[25][3]"), rowAndColumn({25, 3}, {32, 16, 64}));

  for (const int mistake : {1, 2, 3}) EXPECT_TRUE(pipelined(mistake).has(FindingKind::Race)) << mistake;
}

TEST_P(TensorCores, EachTypeMultipliesAndLeadsBackToItsRowAndColumn) {
  struct Case {
    std::string stored, factor, sum;
    MatrixShape shape;
  };
  for (const auto& [stored, factor, sum, shape] :
       std::vector<Case>{{"half", "half", "half", {8, 32, 16}},
                         {"__nv_bfloat16", "__nv_bfloat16", "float", {32, 8, 16}},
                         {"float", "precision::tf32", "float", {16, 16, 8}},
                         {"signed char", "signed char", "int", {16, 16, 16}},
                         {"double", "double", "double", {8, 8, 4}}}) {
    SCOPED_TRACE(factor);
    const std::string source = replaced(
        kTile, "__global__",
        fmt::format(
            "using STORED = {}; using FACTOR = {}; using SUM = {}; constexpr int M = {}, N = {}, K = {};\n__global__",
            stored, factor, sum, shape.m, shape.n, shape.k));
    const Recording recording = multiply(source, {"[16, 32]", "[16, 32]", fmt::format("[{}, {}]", shape.m, shape.n)},
                                         {.grid = "1", .block = "32"});
    EXPECT_THAT(mistakesOf(recording), IsEmpty());
    expectProduct(recording, shape, [](MatrixCell cell) { return cell.column * 32 + cell.row; }, 32);

    std::vector<std::string> expected;
    for (uint32_t i = 0; i < shape.k; ++i) expected.push_back(fmt::format("a[{}]", 32 * i + 7));
    for (uint32_t i = 0; i < shape.k; ++i) expected.push_back(fmt::format("b[{}]", 32 * i + 5));
    EXPECT_EQ(inputsInto(recording, "c[7][5]"), expected);
  }
}

TEST_P(TensorCores, APartOfAWarpIsAMistake) {
  for (const auto& [recording, words] :
       std::vector<std::pair<Recording, std::string>>{{wmma(1), "load_matrix_sync needs all 32 lanes"},
                                                      {wmma(11), "mma_sync needs all 32 lanes"},
                                                      {wmma(0, "16"), "threads 16..31 lie beyond the end of the block"},
                                                      {mma({}, "24"), "ldmatrix needs all 32 lanes"}}) {
    ASSERT_EQ(mistakesOf(recording).at(0), "barrier-divergence") << words;
    EXPECT_THAT(findingOf(recording, FindingKind::BarrierDivergence).text, HasSubstr(words));
  }
}

TEST_P(TensorCores, UnsetValuesCountWhereTheyReachAnOutput) {
  const Recording unfilled = wmma(2);
  ASSERT_THAT(kindsOf(unfilled), ElementsAre("uninitialized-read"));
  EXPECT_THAT(unfilled.findings[0].text, HasSubstr("sum"));
  EXPECT_THAT(unfilled.findings[0].hint, HasSubstr("fill_fragment"));

  const Recording lastRowUnset = wmma(4);
  ASSERT_THAT(kindsOf(lastRowUnset), ElementsAre("uninitialized-read"));
  EXPECT_THAT(lastRowUnset.findings[0].text, HasSubstr("tile[15][0]"));

  // The unset row of A spoils only the last row of the result, which this kernel does not use.
  const Recording unused = wmma(5);
  EXPECT_EQ(findingOf(unused, FindingKind::UninitializedRead).severity(), Severity::Note);
}

TEST_P(TensorCores, ATileOutsideItsMatrixIsOutOfBounds) {
  const Recording recording = wmma(3);
  ASSERT_THAT(kindsOf(recording), ElementsAre("out-of-bounds"));
  EXPECT_EQ(recording.findings[0].array, "b");
  EXPECT_THAT(recording.findings[0].hint, HasSubstr("whole tile of 16 x 16"));
}

TEST_P(TensorCores, BadPointersAreNamedOnce) {
  const auto expectFinding = [](const Recording& recording, FindingKind kind, Severity severity, const char* words) {
    EXPECT_EQ(std::ranges::count(recording.findings, kind, &Finding::kind), 1) << words;
    EXPECT_THAT(findingOf(recording, kind).text, HasSubstr(words));
    EXPECT_EQ(findingOf(recording, kind).severity(), severity) << words;
  };
  using enum Severity;
  expectFinding(wmma(7), FindingKind::Misaligned, Error, "a leading dimension of 17, which is not a multiple of 8");
  expectFinding(wmma(8), FindingKind::InvalidPointer, Error, "another pointer or leading dimension than lane 0");
  expectFinding(wmma(9), FindingKind::Misaligned, Error, "byte 4 of b, which is not a multiple of 16");
  expectFinding(wmma(10), FindingKind::Misaligned, Warning, "byte 16 of b, which is not a multiple of 32");
  expectFinding(mma({{"shift", "2"}}), FindingKind::Misaligned, Error, "thread 3, with &left[218]");
}

TEST_P(TensorCores, RacesAreFound) {
  const Recording afterStore = wmma(12);
  ASSERT_THAT(kindsOf(afterStore), ElementsAre("race"));
  EXPECT_THAT(afterStore.findings[0].lines, ElementsAre(23, 25));

  EXPECT_THAT(mistakesOf(mma({}, "64")), IsEmpty());
  EXPECT_THAT(mistakesOf(mma({{"waits", "0"}}, "64")), ::testing::Contains("race"));
}

TEST_P(TensorCores, ANanIsFollowedThroughAProduct) {
  const Recording recording = wmma(6);
  EXPECT_EQ(findingOf(recording, FindingKind::NotANumber).lines.at(0), 14U);
}

TEST_P(TensorCores, LdmatrixTakesOneWavefrontForEachMatrixUnlessItsRowsConflict) {
  const auto wavefronts = [](const Recording& recording, uint32_t line) {
    const LaunchRecord& record = recording.launches[0];
    return record.costOf({record.launch.program.line.file, line})->wavefronts();
  };
  const Recording padded = mma();
  EXPECT_EQ(wavefronts(padded, 11), 4U);
  EXPECT_EQ(wavefronts(padded, 12), 2U);

  // Rows that are 128 bytes apart are all in the same four banks.
  const Recording unpadded = mma({{"pitch", "64"}});
  EXPECT_EQ(wavefronts(unpadded, 11), 32U);
  EXPECT_EQ(wavefronts(unpadded, 12), 16U);
  EXPECT_THAT(findingOf(unpadded, FindingKind::BankConflict).hint, HasSubstr("16 bytes longer"));
}

TEST_P(TensorCores, AStoredRecordingShowsWhichLaneHoldsWhat) {
  const auto recording = std::make_shared<Recording>(decodeRecording(encodeRecording(mma()), "tensor.warp"));
  const replay::Replay replay(recording, 0);
  const std::vector<replay::Piece> pieces = replay::matrixPiecesOf(replay, {});
  ASSERT_EQ(pieces.size(), 3U);
  for (uint32_t thread = 0; thread < kWarpSize; ++thread) EXPECT_FALSE(replay.wholeTraceOf({0, thread}).mismatchesLog);

  // The PTX ISA gives B[11][2] to lane 9, as its fourth element.
  const replay::HeldMatrix::Cell loaded = replay::fragmentsAt(replay, pieces[1])->matrices.at(1).at({3, 2});
  EXPECT_EQ(loaded.place, "right[794]");
  const replay::FragmentPicture product = *replay::fragmentsAt(replay, pieces[2]);
  for (const replay::HeldMatrix::Cell& cell : {loaded, product.matrices.at(1).at({11, 2})}) {
    EXPECT_EQ(cell.holder.lane, 9U);
    EXPECT_EQ(cell.holder.element, 3U);
    EXPECT_EQ(cell.value->number(), inputOf(*recording, "b")[11 * 8 + 2]);
  }
  EXPECT_EQ(product.matrices.at(3).at({9, 5}).value->number(), valuesOf(*recording, "c")[9 * 8 + 5]);
  EXPECT_THAT(replay::describeStep(replay, pieces[2].step), HasSubstr("multiplies A (16 × 16) by B (16 × 8)"));
}

RUN_ON_EACH_DEVICE(TensorCores);

TEST(TensorCoreForms, OthersAreRefusedByName) {
  const std::string source = R"(__global__ void k(int* p) {
  asm("mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%0,%1}, {%2}, {%2}, {%0,%1};" : "+r"(p[0]), "+r"(p[1]) : "r"(p[2]));
})";
  EXPECT_THAT(
      errorOf({.target = scratchFile("nibbles.cu", source), .block = "32"}),
      HasSubstr("nibbles.cu:2: warpwalk does not support this tensor core instruction (mma.sync.aligned.m8n8k32"));
}

}  // namespace
}  // namespace warpwalk::test
