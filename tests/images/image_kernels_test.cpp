// Giving pictures and arrays to kernels, recognising images and sparse matrices, and saving results.
#include "images/made_files.hpp"
#include "replay/pictures/image_shape.hpp"
#include "replay/pictures/sparse_matrix.hpp"

namespace warpwalk::test {
namespace {

double settingNamed(const Recording& recording, const std::string& name) {
  return std::ranges::find(recording.settings, name, &Setting::name)->value.number();
}

/// Describes each image of the first launch.
std::vector<std::string> imagesIn(Recording recording) {
  const replay::Replay replay(std::make_shared<Recording>(std::move(recording)), 0);
  std::vector<std::string> texts;
  for (const auto& [buffer, image] : replay::imagesOf(replay)) {
    texts.push_back(replay.buffers()[buffer].name + " " + image.text() + (image.planar ? " planes" : ""));
  }
  return texts;
}

/// Returns a kernel with a thread for each pixel, which has its place in `x` and `y`.
std::string pixelKernel(std::string_view parameters, std::string_view body) {
  return fmt::format(R"(__global__ void k({}) {{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  {}
}})",
                     parameters, body);
}

Recording runOnPhoto(const std::string& source, const std::string& options = "") {
  return runSource(source, {.settings = {{"in", smallPhotoSetting() + options}}});
}

TEST(ImageKernels, TheSidesAndTheLaunchFollowAPhoto) {
  const std::string asNumpy = "@" + scratchFile("photo.npy", arrayfile::npyOf(smallPhoto()));
  for (const std::string& setting : {smallPhotoSetting(), asNumpy}) {
    const Recording recording = run({.target = imageData("grey.cu"), .settings = {{"rgb", setting}}});
    EXPECT_THAT(kindsOf(recording), IsEmpty());
    EXPECT_EQ(valuesOf(recording, "grey"), greyOf(smallPhoto()));
    EXPECT_FALSE(recording.isGuessed("width") || recording.isGuessed("rgb"));
    EXPECT_THAT(imagesIn(recording), ElementsAre("rgb 60 x 44 RGB", "grey 60 x 44 grey"));
  }
}

TEST(ImageKernels, APhotoGetsTheChannelsThatTheKernelWants) {
  const Bytes photo = smallPhoto().bytes;
  const Recording rgba =
      runOnPhoto(pixelKernel("const uchar4* in, uchar4* out, int w, int h", "out[y * w + x] = in[y * w + x];"));
  const std::vector<double> pixels = inputOf(rgba, "in");
  EXPECT_THAT(std::vector(pixels.begin(), pixels.begin() + 4), ElementsAre(photo[0], photo[1], photo[2], 255));
  EXPECT_THAT(imagesIn(rgba), ElementsAre("in 60 x 44 RGBA", "out 60 x 44 RGBA"));

  const Recording grey =
      runOnPhoto(pixelKernel("const float* in, float* out, int h, int w", "out[x * h + y] = in[y * w + x];"), ":unit");
  EXPECT_NEAR(inputOf(grey, "in")[0], (0.299 * photo[0] + 0.587 * photo[1] + 0.114 * photo[2]) / 255, 0.003);
  EXPECT_THAT(grey.guesses, testing::Contains(testing::Field(&Guess::text, HasSubstr("is turned grey"))));
  EXPECT_THAT(imagesIn(grey), ElementsAre("in 60 x 44 grey", "out 44 x 60 grey"));

  const Recording counted = runOnPhoto(pixelKernel(
      "const unsigned char* in, unsigned char* out, int w, int h, int channels",
      "for (int c = 0; c < channels; c++) out[(y * w + x) * channels + c] = 255 - in[(y * w + x) * channels + c];"));
  EXPECT_EQ(settingNamed(counted, "channels"), 3);
  EXPECT_THAT(kindsOf(counted), IsEmpty());
  EXPECT_THAT(imagesIn(counted), ElementsAre("in 60 x 44 RGB", "out 60 x 44 RGB"));

  const Recording planes =
      runOnPhoto(pixelKernel("const float* in, float* out, int w, int h",
                             "for (int c = 0; c < 3; c++) out[c * w * h + y * w + x] = in[c * w * h + y * w + x];"));
  EXPECT_EQ(inputOf(planes, "in")[60 * 44 + 1], photo[4]);
  EXPECT_THAT(imagesIn(planes), ElementsAre("in 60 x 44 RGB planes", "out 60 x 44 RGB planes"));
}

TEST(ImageKernels, AFlatKernelTakesEveryByte) {
  const Recording recording = runOnPhoto(R"(__global__ void k(const unsigned char* in, unsigned char* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 255 - in[i];
  })");
  EXPECT_EQ(settingNamed(recording, "n"), 60 * 44 * 3);
  EXPECT_EQ(recording.launches[0].launch.block, Dim3{256});
  EXPECT_THAT(imagesIn(recording), ElementsAre("in 60 x 44 RGB", "out 60 x 44 RGB"));
}

TEST(ImageKernels, WhatDoesNotFitIsRefused) {
  const std::string blend =
      scratchFile("blend.cu", pixelKernel("const float* a, const float* b, float* c, int w, int h",
                                          "c[y * w + x] = a[y * w + x] + b[y * w + x];"));
  EXPECT_THAT(errorOf({.target = blend, .settings = {{"a", smallPhotoSetting()}, {"b", smallPhotoSetting(40, 44)}}}),
              HasSubstr("Use pictures of one size"));
  EXPECT_THAT(errorOf({.target = blend, .settings = {{"a", smallPhotoSetting()}}, .shapes = {{"a", "64x64"}}}),
              HasSubstr("has 60 x 44 pixels, which do not fill a"));

  // NumPy's integers have 64 bits, and go into a narrower buffer only if they fit.
  const std::string copy = scratchFile("copy.cu", "__global__ void k(unsigned* a) { a[threadIdx.x] += 1; }");
  const auto with = [&](int64_t second) {
    const std::array<int64_t, 2> numbers{7, second};
    const std::string bytes(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
    return Request{.target = copy, .settings = {{"a", "@" + npyFile("wide.npy", "<i8", "(2,)", bytes)}}};
  };
  EXPECT_THAT(valuesOf(run(with(9)), "a"), ElementsAre(8, 10));
  EXPECT_THAT(errorOf(with(-1)), HasSubstr("-1 is not a value of type unsigned int, which a[1] holds"));
}

TEST(ImageKernels, ALaunchFileNamesAPictureBesideIt) {
  smallPhotoSetting();
  const std::string text = fmt::format("source = '{}'\nbuffers.rgb.values = '@photo60x44.png'\n", imageData("grey.cu"));
  EXPECT_EQ(valuesOf(run({.target = scratchFile("grey.toml", text)}), "grey"), greyOf(smallPhoto()));
}

TEST(ImageKernels, MatricesAreNoImages) {
  const std::string add = pixelKernel("const float* in, float* out, int w, int h", "out[y * w + x] = in[y * w + x];");
  for (const char* fill : {"random", "ramp", "zeros"}) {
    EXPECT_THAT(imagesIn(runSource(add, {.settings = {{"in", fill}, {"w", "64"}, {"h", "64"}}})), IsEmpty()) << fill;
  }
}

TEST(ImageKernels, AWholeProgramsFlatBuffersAreRecognisedAndSaved) {
  const std::string program = scratchFile("waves.cu", R"(#include <cmath>
__global__ void green(const unsigned char* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[3 * i + 1] / 255.0f;
}
int main() {
  const int n = 80 * 48;
  unsigned char* in;
  float* out;
  cudaMallocManaged(&in, 3 * n);
  cudaMallocManaged(&out, n * sizeof(float));
  for (int i = 0; i < 3 * n; i++) in[i] = 128 + 120 * sin(i / 3 % 80 * 0.09 + i / 240 * 0.05 + i % 3);
  green<<<n / 128, 128>>>(in, out, n);
  cudaDeviceSynchronize();
})");
  EXPECT_THAT(imagesIn(run({.target = program})), ElementsAre("in 80 x 48 RGB", "out 80 x 48 grey"));

  const std::string png = scratchFolder() / "green.png";
  const std::string npy = scratchFolder() / "in.npy";
  const Finished finished =
      runWarpwalk({"check", program, "--device", "cpu", "--save", "out=" + png, "--save", "in=" + npy});
  EXPECT_THAT(finished.err, HasSubstr("Black is 0 and white is 1."));
  const auto in = arrayfile::readArrayFile(npy, kMiB);
  const auto out = arrayfile::readArrayFile(png, kMiB);
  ASSERT_THAT(in.shape, ElementsAre(48, 80, 3));
  ASSERT_THAT(out.shape, ElementsAre(48, 80, 1));
  for (size_t i = 0; i < out.bytes.size(); ++i) ASSERT_EQ(out.bytes[i], in.bytes[3 * i + 1]) << i;
}

TEST(ImageKernels, SavingRefusesWhatItCannotDo) {
  const std::string png = scratchFolder() / "none.png";
  const auto complaintOf = [](const std::string& save) {
    const Finished finished = runWarpwalk({"check", "vector-add", "--device", "cpu", "--save", save});
    EXPECT_EQ(finished.status, 2);
    return finished.err;
  };
  EXPECT_THAT(complaintOf("c=c.jpg"), HasSubstr("must end in .png or .npy"));
  EXPECT_THAT(complaintOf("nothing=" + png), HasSubstr("has no buffer named 'nothing'"));
  EXPECT_THAT(complaintOf("c=" + png), HasSubstr("has no rows of pixels"));
  EXPECT_FALSE(std::filesystem::exists(png));
}

TEST(SparseMatrices, AreKnownByTheirAccessesAndNotByTheirNames) {
  const auto matrixOf = [](const char* index) {
    const std::string source = fmt::format(
        R"(__global__ void k(const int* values, const int* rows, const int* x, const int* offsets, int* q) {{
      int r = threadIdx.x, sum = 0;
      for (int e = x[r]; e < x[r + 1]; e++) sum += values[e] * offsets[{}];
      q[r] = sum;
    }})",
        index);
    const Request request{
        .grid = "1",
        .block = "3",
        .settings = {{"x", "0,2,2,5"}, {"rows", "0,2,1,0,2"}, {"values", "1,1,2,2,1"}, {"offsets", "4,5,6"}},
        .shapes = {{"q", "3"}}};
    return replay::sparseMatrixOf(replay::Replay(std::make_shared<Recording>(runSource(source, request)), 0));
  };

  const std::optional<replay::SparseMatrix> matrix = matrixOf("rows[e]");
  ASSERT_TRUE(matrix && matrix->values && matrix->result);
  EXPECT_THAT(matrix->starts, ElementsAre(0, 2, 2, 5));
  EXPECT_THAT(matrix->columnOf, ElementsAre(0, 2, 1, 0, 2));
  EXPECT_EQ(matrix->values->index(), 0U);
  EXPECT_EQ(matrix->gathered.index(), 3U);
  EXPECT_EQ(matrix->rowOf(2), 2U);

  // A sum over segments has offsets too, but uses no entry as an index.
  EXPECT_FALSE(matrixOf("r + 0 * rows[e]"));

  // In a ramp, each value is its own index.
  const auto ramps = std::make_shared<Recording>(
      run({.target = "vector-add", .block = "32", .settings = {{"n", "64"}, {"a", "ramp"}, {"b", "ramp"}}}));
  EXPECT_FALSE(replay::sparseMatrixOf(replay::Replay(ramps, 0)));
}

}  // namespace
}  // namespace warpwalk::test
