#include <gif_lib.h>

#include <set>

#include "base/text.hpp"
#include "support/pixels.hpp"
#include "support/support.hpp"
#include "support/svg.hpp"

namespace warpwalk::test {
namespace {

std::string rendered(const std::string& name, std::vector<std::string> arguments) {
  const std::string path = scratchFolder() / name;
  arguments.insert(arguments.begin(), {"render", "-o", path, "--size", "640x360"});
  const Finished finished = runWarpwalk(arguments);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return path;
}

// The dark theme's colours.
constexpr uint32_t kFirstBlock = 0x56b4e9;
constexpr uint32_t kSecondBlock = 0xe69f00;
constexpr uint32_t kGreen = 0x3fcf9f;

Pixels pictureOf(std::vector<std::string> arguments) {
  return Pixels::ofPng(readFile(rendered("picture.png", std::move(arguments))));
}

/// It has text and shapes, on a background that is not black.
void expectDrawn(const Pixels& pixels) {
  EXPECT_GT(pixels.shareOfEdges(), 0.01);
  EXPECT_LT(pixels.shareNear(0), 0.01);
}

TEST(Export, APictureShowsItsBlocksItsStepAndItsTheme) {
  const Pixels two = pictureOf({"grid-stride", "--grid", "2"});
  EXPECT_EQ(std::pair(two.width, two.height), std::pair(640U, 360U));
  expectDrawn(two);
  EXPECT_GT(two.shareNear(kSecondBlock), 0.001);
  EXPECT_LT(pictureOf({"grid-stride", "--grid", "1"}).shareNear(kSecondBlock), 0.0002);

  EXPECT_EQ(pictureOf({"grid-stride", "--grid", "2"}).shareThatDiffersFrom(two), 0);
  EXPECT_GT(pictureOf({"grid-stride", "--grid", "2", "--step", "0"}).shareThatDiffersFrom(two), 0.02);
  EXPECT_GT(pictureOf({"grid-stride", "--grid", "2", "--theme", "light"}).shareNear(0xffffff), 0.3);
}

TEST(Export, OnlyACleanRunIsGreen) {
  // With no __global__ in view, nothing but the verdict can be green.
  const auto greenOf = [](const std::string& name, const std::string& body) {
    scratchFile("hidden.h", "#define KERNEL(name) __global__ void name(int* out)\n#define T threadIdx.x\n");
    const std::string source = scratchFile(name, "#include \"hidden.h\"\n" + body);
    const std::string picture = scratchFolder() / "verdict.png";
    EXPECT_EQ(runWarpwalk({"render", source, "--device", "cpu", "-o", picture}).status, 0);
    return Pixels::ofPng(readFile(picture)).shareNear(kGreen);
  };
  EXPECT_GT(greenOf("clean.cu", "KERNEL(k) { out[T] = 1; }"), 0);
  EXPECT_EQ(greenOf("warned.cu", "KERNEL(k) { int unused; out[T] = 1; }"), 0);
  EXPECT_EQ(greenOf("half.cu", "KERNEL(k) { out[T] = 1; }\nKERNEL(other) {}"), 0);
}

TEST(Export, AGifLoopsThroughEveryStep) {
  const std::string path = rendered("film.gif", {"first-launch"});
  const std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
      DGifOpenFileName(path.c_str(), nullptr), [](GifFileType* file) { DGifCloseFile(file, nullptr); });
  ASSERT_EQ(DGifSlurp(gif.get()), GIF_OK);
  EXPECT_EQ(std::pair(gif->SWidth, gif->SHeight), std::pair(640, 360));
  int rests = 0;
  for (int i = 0; i < gif->ImageCount; ++i) {
    GraphicsControlBlock control{};
    DGifSavedExtensionToGCB(gif.get(), i, &control);
    rests += control.DelayTime >= 100 ? 1 : 0;
  }
  EXPECT_EQ(rests, 4);
  EXPECT_GT(gif->ImageCount, rests);
  EXPECT_THAT(readFile(path), HasSubstr("NETSCAPE2.0"));

  const SavedImage& first = gif->SavedImages[0];
  const ColorMapObject* palette = first.ImageDesc.ColorMap != nullptr ? first.ImageDesc.ColorMap : gif->SColorMap;
  Pixels pixels;
  for (const GifByteType index : std::span(first.RasterBits, first.ImageDesc.Width * first.ImageDesc.Height)) {
    const auto [red, green, blue] = palette->Colors[index];
    pixels.colours.push_back(red << 16 | green << 8 | blue);
  }
  expectDrawn(pixels);
  EXPECT_GT(pixels.shareNear(kFirstBlock), 0);
}

std::vector<std::string> cellValuesIn(const std::string& svg) {
  std::vector<std::string> values;
  for (const SvgText& text : textsOf(svg)) {
    if (text.isValue) values.push_back(text.words);
  }
  return values;
}

TEST(Export, AnSvgMarksTheValuesOfCellsAndNothingElse) {
  const std::string source =
      scratchFile("tens.cu", "__global__ void k(int* out) { out[threadIdx.x] = 10 * threadIdx.x + 7; }");
  const std::string path = rendered("tens.svg", {source, "--grid", "1", "--block", "3", "--shape", "out=3"});
  expectWellFormed(path);
  const std::string svg = readFile(path);
  EXPECT_THAT(svg, HasSubstr("width=\"640\" height=\"360\""));
  EXPECT_THAT(wordsOf(svg), HasSubstr("No mistakes found"));

  const std::vector<std::string> values = cellValuesIn(svg);
  EXPECT_THAT(std::set(values.begin(), values.end()), ElementsAre("17", "27", "7"));
}

TEST(Export, AnSvgsFontSizesAreInPixels) {
  const auto firstSizeAt = [](const char* size) {
    const std::string path = scratchFolder() / "sized.svg";
    EXPECT_EQ(runWarpwalk({"render", "first-launch", "--size", size, "-o", path}).status, 0);
    return textsOf(readFile(path)).at(0).fontSize;
  };
  EXPECT_NEAR(firstSizeAt("3200x1800"), 2 * firstSizeAt("1600x900"), 0.02);
}

TEST(Export, AnSvgKeepsAProgramsTextAsText) {
  const std::string source = scratchFile("<i>&'x.cu", R"(#include <cstdio>
// </text><script>alert(1)</script> ]]>   &amp;
int main() { printf("<b>  bad \xff\xc3 bytes\n"); }
)");
  const std::string path = rendered("hostile.svg", {source});
  expectWellFormed(path);
  const std::string words = wordsOf(readFile(path));
  EXPECT_THAT(words, HasSubstr("<i>&'x.cu"));
  EXPECT_THAT(words, HasSubstr("</text><script>alert(1)</script>"));
  EXPECT_THAT(words, HasSubstr("<b>  bad "));
}

TEST(Export, HasNoButtonsButKeepsWhatTheyHaveChosen) {
  const std::string svg = readFile(rendered("plain.svg", {"grid-stride", "--step", "0"}));
  for (const SvgText& text : textsOf(svg)) {
    EXPECT_THAT(text.words, Not(::testing::AnyOf("Lessons", "File", "Play", "Step", "Take the tour", "Press Step.")));
  }
  EXPECT_THAT(svg, Not(HasSubstr("<circle"))) << "a slider's knob";
  EXPECT_THAT(wordsOf(svg), HasSubstr("blocks 2"));
  EXPECT_THAT(wordsOf(svg), HasSubstr("step 0 of 32"));
}

TEST(Export, APlaylistGivesEveryStopAndRunsNoProgram) {
  const std::string marker = scratchFolder() / "program ran";
  const std::string playlist = scratchFile("talk.playlist", replaced(R"({"format": 1, "stops": [
    {"text": "<b>First</b>", "place": {"request": {"target": "first-launch"}, "step": 1}},
    {"text": "A program", "place": {"request": {"target": "p.cu",
      "editedSource": "#include <cstdio>\nint main() { fopen(\"MARKER\", \"w\"); }"}}},
    {"text": "Last", "place": {"request": {"target": "grid-stride"}, "step": 7}}]})",
                                                                     "MARKER", marker));
  const Finished pictures = runWarpwalk({"render", playlist, "--present", "-o", scratchFolder() / "stop.svg"});
  EXPECT_EQ(pictures.status, 0);
  EXPECT_THAT(pictures.err, HasSubstr("Wrote 3 stops as stop-1.svg to stop-3.svg. Stop 2 is a whole program"));
  EXPECT_THAT(wordsOf(readFile(scratchFolder() / "stop-3.svg")), StartsWith("Stop 3 of 3 Last"));

  rendered("talk.html", {playlist});

  const std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
      DGifOpenFileName(rendered("talk.gif", {playlist}).c_str(), nullptr),
      [](GifFileType* file) { DGifCloseFile(file, nullptr); });
  ASSERT_EQ(DGifSlurp(gif.get()), GIF_OK);
  EXPECT_EQ(gif->ImageCount, 3);
  EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST(Export, APlaylistWithAStopThatCannotRunWritesNothing) {
  const std::string playlist = scratchFile("broken.playlist", R"({"format": 1, "stops": [
    {"place": {"request": {"target": "first-launch"}}}, {"place": {"request": {"target": "gone.warp"}}}]})");
  const Finished finished = runWarpwalk({"render", playlist, "-o", scratchFolder() / "broken.svg"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("stop 2: "));
  EXPECT_FALSE(exists(scratchFolder() / "broken-1.svg"));
}

TEST(Export, ALaddersNamesStayTextInCsv) {
  scratchFile("ladder/k.cu", "__global__ void k(int* out) { out[threadIdx.x] = 5; }");
  const std::string lesson =
      scratchFile("ladder/l.toml",
                  "source = 'k.cu'\n[ladder]\ncard = 'T4'\nrungs = [{ label = '=1+\"a\",b', variant = 'default' }]");
  EXPECT_THAT(runWarpwalk({"sweep", lesson, "--csv", "--device", "cpu"}).out, HasSubstr("\n\"'=1+\"\"a\"\",b\","));
}

/// These files never change: they stand for what users have stored.
TEST(StoredFiles, OfEachFormatOpenWithEveryView) {
  const std::string folder = inCheckout("tests/formats/1");
  for (const char* name : {"kernel.warp", "program.warp"}) {
    for (const char* view : {"threads", "tree", "warps", "memory", "configurations", "occupancy", "executed"}) {
      SCOPED_TRACE(std::string(view) + " of " + name);
      expectDrawn(pictureOf({folder + "/" + name, "--view", view}));
    }
  }
  EXPECT_THAT(runWarpwalk({"check", folder + "/kernel.warp"}).out,
              HasSubstr("The sum of out is 97, and the serial version gives 97."));
  EXPECT_THAT(runWarpwalk({"explain", folder + "/kernel.warp", "--thread", "1:1"}).out, HasSubstr("in[13]"));
  expectDrawn(pictureOf({folder + "/talk.playlist", "--stop", "2"}));
}

TEST(StoredFiles, OfFormat2KeepTheirWarningsAndBitFields) {
  const std::string kernel = inCheckout("tests/formats/2/kernel.warp");
  const std::string report = runWarpwalk({"check", kernel}).out;
  EXPECT_THAT(report, HasSubstr("out (Flags[4]): 0 -1 1 -1 2 -1 7 -1"));
  EXPECT_THAT(report, HasSubstr("[wrong-result]"));
  EXPECT_THAT(report, HasSubstr("[compiler-warning]"));
  EXPECT_THAT(report, HasSubstr("spare did not run"));
  expectDrawn(pictureOf({kernel}));

  const std::string program = inCheckout("tests/formats/2/program.warp");
  EXPECT_THAT(runWarpwalk({"check", program}).out, HasSubstr("3 warnings. The program ended with exit code 1."));
  expectDrawn(pictureOf({program, "--view", "program"}));
}

TEST(StoredFiles, AWriteThatFailsLeavesTheOldOneWhole) {
  const std::string path = scratchFile("full/old.warp", "the old one");
  const Finished finished =
      runProgram({"sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" record grid-stride --device cpu -o \"$1\"",
                  programFolder() / "warpwalk", path});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("cannot write"));
  EXPECT_EQ(readFile(path), "the old one");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratchFolder() / "full"), {}), 1);
}

}  // namespace
}  // namespace warpwalk::test
