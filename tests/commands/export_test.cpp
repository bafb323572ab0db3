#include <gif_lib.h>

#include "support/support.hpp"
#include "trace/text.hpp"

namespace warpwalk::test {
namespace {

std::string rendered(const std::string& name, std::vector<std::string> arguments) {
  const std::string path = scratchFolder() / name;
  arguments.insert(arguments.begin(), {"render", "-o", path, "--size", "640x360"});
  const Finished finished = runWarpwalk(arguments);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return path;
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
}

TEST(Export, APageHasEachStepsSentenceAndKeepsUsersTextAsText) {
  const std::string source = scratchFile(
      "<b>&\"x.cu",
      "// </li><script>alert(1)</script>\r\n__global__ void k(int* out) {\r\n  out[threadIdx.x] = 5;\r\n}\r\n");
  const std::string page = readFile(rendered("page.html", {source, "--block", "4"}));
  EXPECT_THAT(page, HasSubstr("<title>&lt;b&gt;&amp;&quot;x.cu</title>"));
  EXPECT_THAT(page, HasSubstr("// &lt;/li&gt;&lt;script&gt;alert(1)&lt;/script&gt;</li>"));
  EXPECT_THAT(page, HasSubstr("<figure data-line=\"line-0-3\" data-counter=\"step 1 of 2\""));
  EXPECT_THAT(page, HasSubstr("<figcaption>4 threads write out[0..3]"));
  EXPECT_THAT(page, Not(HasSubstr("http")));
  EXPECT_THAT(readFile(rendered("two.html", {"block-barrier", "--variant", "two-launches"})),
              HasSubstr("launch 1, step 5 of 5"));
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
      EXPECT_THAT(readFile(rendered(std::string(view) + name + ".png", {folder + "/" + name, "--view", view})),
                  StartsWith("\x89PNG"));
    }
  }
  EXPECT_THAT(runWarpwalk({"check", folder + "/kernel.warp"}).out,
              HasSubstr("The sum of out is 97, and the serial version gives 97."));
  EXPECT_THAT(runWarpwalk({"explain", folder + "/kernel.warp", "--thread", "1:1"}).out, HasSubstr("in[13]"));
  EXPECT_THAT(readFile(rendered("stop.png", {folder + "/talk.playlist", "--stop", "2"})), StartsWith("\x89PNG"));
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
