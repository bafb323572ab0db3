// Images, rasters and sparse matrices in the window and in exports.
#include <simdutf.h>

#include "images/made_files.hpp"
#include "support/pixels.hpp"
#include "support/svg.hpp"
#include "ui/driven_window.hpp"
#include "ui/scene/cell_looks.hpp"
#include "ui/scene/whole_array.hpp"

namespace warpwalk::test {
namespace {

Request greyRequest() { return {.target = imageData("grey.cu"), .settings = {{"rgb", smallPhotoSetting()}}}; }

void seekAndSettle(DrivenWindow& window, uint32_t step) {
  window.session().walk.playback.seek(step);
  window.frame(10);
  window.settle();
}

/// Returns the grey levels of the output image that the window drew, with -1 where it is transparent.
std::vector<double> shownGrey(DrivenWindow& window) {
  const auto& calls = window.surface().rasterCalls();
  const auto call =
      std::ranges::find(calls, ui::Shading::ColourMap, [](const auto& each) { return each.style.shading; });
  std::vector<double> levels;
  for (uint32_t square = 0; call != calls.end() && square + 1 < call->raster->starts.size(); ++square) {
    const uint32_t columns = call->raster->columns;
    const auto colour =
        ui::channelsOf(ui::colourOfSquare(*call->raster, square % columns, square / columns, call->style));
    levels.push_back(colour.alpha == 0 ? -1.0 : colour.red);
  }
  return levels;
}

TEST(ImageWindow, AnOutputThatIsWrongAllOverShowsAsItCameOut) {
  DrivenWindow window({.target = "greyscale", .variant = "byte-sum"});
  seekAndSettle(window, window.session().walk.playback.lastStep());
  ASSERT_THAT(shownGrey(window), Not(IsEmpty()));
  EXPECT_LE(std::ranges::max(shownGrey(window)), 26);
}

TEST(ImageWindow, TheOutputFillsInAndASeekMakesNoNewRaster) {
  DrivenWindow window(greyRequest());
  EXPECT_THAT(window.text(), HasSubstr("60 x 44 RGB"));
  EXPECT_EQ(shownGrey(window), std::vector<double>(60 * 44, -1));
  const auto first = window.surface().rasterCalls().at(0).raster;

  seekAndSettle(window, window.session().walk.playback.lastStep());
  EXPECT_THAT(shownGrey(window), testing::Pointwise(testing::DoubleNear(1), greyOf(smallPhoto())));
  EXPECT_EQ(window.surface().rasterCalls().at(0).raster, first);
  expectTidyText(window);

  // The magnifier goes to the selection.
  window.session().walk.select(replay::CellId{replay::ArrayKey::of(Space::Global, 1), 0});
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("x 0 to "));
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("{} {} ", greyOf(smallPhoto())[0], greyOf(smallPhoto())[1])));
}

TEST(ImageWindow, BlocksThatWereNotKeptShowTheirFinalValuesAndThePictureSaysSo) {
  Request request = greyRequest();
  request.block = "8,8";
  request.limits.recordingBytes = 64 * 1024;
  DrivenWindow window(request);
  const replay::Replay& replay = *window.session().walk.replay();
  ASSERT_FALSE(replay.record().hasAllEvents());

  const uint32_t step = ui::stepOfUnkeptWrites(replay, replay::ArrayKey::of(Space::Global, 1));
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("The others' final values all appear in step {}.", step)));
  seekAndSettle(window, step - 1);
  EXPECT_THAT(shownGrey(window), testing::Each(-1));
  seekAndSettle(window, step);
  EXPECT_THAT(shownGrey(window), testing::Pointwise(testing::DoubleNear(1), greyOf(smallPhoto())));
}

TEST(ImageWindow, ADroppedPhotoGoesIntoTheInputAndTheResultAndTheLaunchCanBeSaved) {
  DrivenWindow window({.target = scratchFile("grey.cu", readFile(imageData("grey.cu")))});
  window.window().dialogs().openFile(smallPhotoSetting().substr(1));
  window.settle();
  EXPECT_EQ(valuesOf(*window.session().walk.recording(), "grey"), greyOf(smallPhoto()));

  const auto saveAs = [&](const std::string& item, const std::string& name) {
    window.choose("File", item);
    window.type(name);
    window.press(ImGuiKey_Enter);
    window.settle();
    return (scratchFolder() / name).string();
  };
  const std::string launch = saveAs("Save as a launch file", "saved.toml");
  EXPECT_THAT(readFile(launch), HasSubstr("\"@photo60x44.png\""));
  EXPECT_EQ(valuesOf(run({.target = launch}), "grey"), greyOf(smallPhoto()));

  const Bytes saved = arrayfile::readArrayFile(saveAs("Save the values of grey", "result.png"), kMiB).bytes;
  EXPECT_EQ(std::vector<double>(saved.begin(), saved.end()), greyOf(smallPhoto()));
}

TEST(ImageWindow, OtherArraysAndTheBlocksKeepTheirPlaceBetweenTheImages) {
  const std::string source = scratchFile("tint.cu", R"(
__global__ void tint(const uchar3* in, uchar3* out, const float* weightOfEachChannel, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) out[y * w + x] = make_uchar3(in[y * w + x].x / weightOfEachChannel[1], 0, 0);
})");
  DrivenWindow window({.target = source, .settings = {{"in", smallPhotoSetting()}, {"weightOfEachChannel", "1,2,3"}}});
  EXPECT_TRUE(window.has("weightOfEachChannel[1]"));
  EXPECT_THAT(window.text(), HasSubstr("4 x 3 blocks"));
  expectTidyText(window);

  window.choose("arrays", "Hide weightOfEachChannel");
  EXPECT_FALSE(window.has("weightOfEachChannel[1]"));
}

TEST(Rasters, AWholeArrayIsAColourMapInAnyRectangle) {
  DrivenWindow window({.target = "vector-add", .settings = {{"n", "20"}, {"a", "ramp"}}});
  const auto key = replay::ArrayKey::of(Space::Global, 0);
  const ui::Rect rect{10, 10, 400, 20};
  ui::WholeArray whole;
  ui::Canvas canvas;
  canvas.beginFrame(window.surface(), {.pixels = {800, 600}}, ui::themeOf(false));
  whole.paint(canvas, window.session().walk, key, 0, rect);
  canvas.endFrame();

  const ui::RasterCall& call = window.surface().rasterCalls().at(0);
  EXPECT_EQ(ui::colourOfSquare(*call.raster, 0, 0, call.style), ui::rampAt(0));
  EXPECT_EQ(ui::colourOfSquare(*call.raster, 19, 0, call.style), ui::rampAt(1));
  EXPECT_EQ(whole.rectOf(window.session().walk, {key, 5}, rect).x, 110);
  EXPECT_EQ(whole.imageOf(window.session().walk, key), nullptr);
}

TEST(Rasters, ShowWhatTheCellsWouldAtEveryStep) {
  const auto recording = std::make_shared<Recording>(runSource(R"(__global__ void k(int* a) {
    int i = blockIdx.x * 8 + threadIdx.x;
    for (int pass = 0; pass < 3; pass++) a[(i * 5 + pass) % 40] = pass + a[(i + 9 * pass) % 40];
  })",
                                                               {.grid = "3", .block = "8", .shapes = {{"a", "44"}}}));
  const replay::Replay replay(recording, 0);
  const auto key = replay::ArrayKey::of(Space::Global, 0);
  const ui::Theme& theme = ui::themeOf(false);
  const ui::Palette palette(replay, theme, ui::Colouring::Block);
  const ui::ArrayBox box{
      .key = key, .array = replay.buffers().data(), .cells = {.count = 44, .columns = 11, .rows = 4}};

  const auto rasterOf = [&](ui::Shading shading) {
    return ui::buildRaster(replay, palette, {key, {11, 4, 0, 11}, shading}, {.endColumn = 11, .endRow = 4}, kNone);
  };
  const ui::Raster marks = rasterOf(ui::Shading::Marks);
  const ui::Raster values = rasterOf(ui::Shading::ColourMap);
  const ui::Moments moments(replay);
  for (uint32_t step = 0; step <= replay.timeline().lastStep(); ++step) {
    ui::CellLooks looks;
    looks.beginFrame(1, step);
    const auto& expected = looks.of(replay, box, {.endColumn = 11, .endRow = 4});
    ui::RasterStyle style{.moment = moments.of(step, 1),
                          .freshFrom = moments.of(step),
                          .stops = ui::kRampStops,
                          .highest = 32,
                          .earlierTint = 0.4F,
                          .backdrop = theme.well,
                          .untouched = theme.line};

    for (uint32_t cell = 0; cell < 44; ++cell) {
      const ui::CellLook& look = expected[cell];
      const ui::Colour mark = look.latest == nullptr
                                  ? theme.line
                                  : ui::mix(theme.well, palette.ofThread(look.latest->thread), look.now ? 1 : 0.4F);
      style.shading = ui::Shading::Marks;
      ASSERT_EQ(ui::colourOfSquare(marks, cell % 11, cell / 11, style), mark) << step << " " << cell;

      const double value = replay.memory().cellAt(key, cell, step).value->number();
      style.shading = ui::Shading::ColourMap;
      ASSERT_EQ(ui::colourOfSquare(values, cell % 11, cell / 11, style), ui::rampAt(static_cast<float>(value / 32)))
          << step << " " << cell;
    }
  }
}

/// Expects a PNG export, which the shader coloured, to agree with the images that the CPU coloured for an SVG.
void expectShaderAgreesWithSvg(std::vector<std::string> arguments) {
  const auto render = [&](const char* name) {
    std::vector<std::string> command{"render", "--device", "cpu", "-o", scratchFolder() / name};
    command.insert(command.end(), arguments.begin(), arguments.end());
    EXPECT_EQ(runWarpwalk(command).err, "");
    return readFile(scratchFolder() / name);
  };
  const Pixels drawn = Pixels::ofPng(render("raster.png"));
  const std::string svg = render("raster.svg");
  expectWellFormed(scratchFolder() / "raster.svg");

  size_t compared = 0;
  size_t differing = 0;
  for (size_t start = svg.find("<image"); start != svg.npos; start = svg.find("<image", start + 1)) {
    const auto textAfter = [&](const std::string& words) {
      const size_t first = svg.find(words, start) + words.size();
      return svg.substr(first, svg.find('"', first) - first);
    };
    const auto number = [&](const std::string& name) { return std::stod(textAfter(" " + name + "=\"")); };
    const std::string encoded = textAfter("base64,");
    std::string png(encoded.size(), '\0');
    png.resize(simdutf::base64_to_binary(encoded.data(), encoded.size(), png.data()).count);
    const auto image = arrayfile::readArrayFile(scratchFile("embedded.png", png), 64 * kMiB);
    if (svg.substr(start, svg.find("href", start) - start).find("clip-path") != svg.npos) continue;

    const ui::Rect rect{static_cast<float>(number("x")), static_cast<float>(number("y")),
                        static_cast<float>(number("width")), static_cast<float>(number("height"))};
    for (uint64_t pixel = 0; pixel < image.size() / 4; pixel += 7) {
      const uint64_t row = pixel / image.shape[1];
      const auto x = static_cast<size_t>(rect.x + (ui::real(pixel % image.shape[1]) + 0.5F) * rect.width /
                                                      ui::real(image.shape[1]));
      const auto y = static_cast<size_t>(rect.y + (ui::real(row) + 0.5F) * rect.height / ui::real(image.shape[0]));
      if (image.bytes[4 * pixel + 3] != 255) continue;
      const auto differs = [&](int channel) {
        const auto level = static_cast<int>(drawn.colours[y * drawn.width + x] >> (16 - 8 * channel) & 0xff);
        return std::abs(level - image.bytes[4 * pixel + channel]) > 2;
      };
      ++compared;
      if (differs(0) || differs(1) || differs(2)) ++differing;
    }
  }

  // A few pixels lie under a frame, or on the edge between two squares.
  EXPECT_GT(compared, 300U);
  EXPECT_LT(shareOf(differing, compared), 0.1);
}

TEST(Rasters, TheShaderAndTheSvgAgree) {
  expectShaderAgreesWithSvg({imageData("grey.cu"), "--set", "rgb=" + smallPhotoSetting(40, 32)});
  expectShaderAgreesWithSvg({imageData("grey.cu"), "--set", "rgb=" + smallPhotoSetting(40, 32), "--step", "4"});
  expectShaderAgreesWithSvg({imageData("grey.cu"), "--set", "rgb=" + smallPhotoSetting(40, 32), "--colour", "thread"});
}

TEST(SparseView, ShowsTheMatrixAndItsGraph) {
  DrivenWindow window(
      {.target = imageData("sparse_rows.cu"),
       .settings = {{"starts", "0,2,2,5"}, {"columns", "0,2,1,0,1"}, {"entries", "11,12,13,14,15"}, {"x", "4,5,6"}}});
  window.click("Sparse matrix");
  window.moveTo("File");
  seekAndSettle(window, window.session().walk.playback.lastStep());
  EXPECT_THAT(window.text(), HasSubstr("describe a 3 x 3 matrix with 5 entries, whose values are in entries."));
  EXPECT_THAT(window.text(), HasSubstr("11 12 14 13+15"));
  EXPECT_THAT(window.text(), HasSubstr("starts [0, 2) [2, 2) [2, 5) y 116 0 196"));
  expectTidyText(window);

  window.click("As a graph");
  window.frame();
  EXPECT_THAT(window.text(), HasSubstr("describe 3 nodes and 5 edges"));
  window.click("node 2");
  EXPECT_EQ(window.session().walk.selectedCell()->cell, 2);
  expectTidyText(window);

  EXPECT_THAT(runWarpwalk({"render", "vector-add", "--view", "sparse", "-o", scratchFolder() / "none.svg"}).err,
              HasSubstr("--view sparse needs a kernel that follows row offsets"));
}

}  // namespace
}  // namespace warpwalk::test
