#include <nlohmann/json.hpp>
#include <set>

#include "support/pixels.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using nlohmann::json;

/// Runs warpwalk with --json, expects this exit status, and returns the report.
json jsonOf(std::vector<std::string> arguments, int status = 0) {
  arguments.emplace_back("--json");
  const Finished finished = runWarpwalk(arguments);
  EXPECT_EQ(finished.status, status) << finished.err;
  return json::parse(finished.out);
}

/// The indices at which an explained thread reads the buffer `in`.
json readsOfIn(const json& explanation) {
  json indices = json::array();
  for (const json& access : explanation["accesses"]) {
    if (access["buffer"] == "in" && access["op"] == "read") indices.push_back(access["index"]);
  }
  return indices;
}

TEST(CommandLine, ExplainShowsTheStride) {
  const json two =
      jsonOf({"explain", "grid-stride", "--set", "n=20", "--grid", "2", "--block", "4", "--thread", "1:1"});
  EXPECT_EQ(readsOfIn(two), json({5, 13}));
  EXPECT_EQ(two["accesses"][0], json::parse(R"({"op": "read", "buffer": "in", "index": 5, "value": 9, "line": 7})"));
  EXPECT_THAT(two["variables"], ::testing::Contains(json::parse(R"({"name": "i", "value": 5, "line": 5})")));
  EXPECT_EQ(readsOfIn(jsonOf({"explain", "grid-stride", "--grid", "5", "--thread", "1:1"})), json({5}));
}

TEST(CommandLine, ExplainTakesCoordinates) {
  const std::string product = inCheckout("tests/data/kernels/tiled_product.cu");
  EXPECT_THAT(runWarpwalk({"explain", product, "--thread", "1,0:3,2"}).out,
              HasSubstr("col = blockIdx.x * 4 + tx = 1 * 4 + 3 = 7"));

  const Finished outside = runWarpwalk({"explain", product, "--thread", "0:4,0"});
  EXPECT_EQ(outside.status, 2);
  EXPECT_THAT(outside.err, HasSubstr("there is no thread 4,0: the block has 4 x 4"));
}

TEST(CommandLine, ExplainNamesAnElementsWritersAndInputs) {
  EXPECT_EQ(jsonOf({"explain", "grid-stride", "--set", "n=6", "--element", "out[1]"}), json::parse(R"({"value": 14,
    "writers": [{"block": [1, 0, 0], "thread": [0, 0, 0], "line": 14, "launch": 0}],
    "inputs": [{"buffer": "in", "index": 4}, {"buffer": "in", "index": 5}], "complete": true})"));

  const std::string twice = inCheckout("tests/data/launches/two_launch_sum.toml");
  EXPECT_THAT(runWarpwalk({"explain", twice, "--element", "out[0]"}).out, HasSubstr("from 150 inputs: in[0..149]"));
  EXPECT_EQ(jsonOf({"explain", twice, "--element", "out[0]", "--launch", "0"})["value"], nullptr);

  for (const auto& [element, complaint] :
       {std::pair("out[2]", "out has no index 2: it has 2"), std::pair("out", "NAME[INDEX]"),
        std::pair("sum[0]", "there is no array 'sum'; there are in, out and buf")}) {
    EXPECT_THAT(jsonOf({"explain", "grid-stride", "--element", element}, 2)["error"], HasSubstr(complaint));
  }
}

TEST(CommandLine, RenderDrawsEachViewAndRefusesWhatIsNotThere) {
  std::set<std::string> pictures;
  const std::string path = scratchFolder() / "view.png";
  for (const char* view : {"threads", "tree", "warps"}) {
    ASSERT_EQ(runWarpwalk({"render", "grid-stride", "--view", view, "--size", "640x360", "-o", path}).status, 0);
    pictures.insert(readFile(path));
  }
  EXPECT_EQ(pictures.size(), 3U);

  EXPECT_THAT(runWarpwalk({"render", "grid-stride", "--thread", "2:0", "-o", path}).err,
              HasSubstr("there is no block 2"));
  EXPECT_THAT(runWarpwalk({"render", "grid-stride", "--variable", "j", "-o", path}).err,
              HasSubstr("there is no variable j"));
}

TEST(CommandLine, CheckGivesTheDocumentedJson) {
  const json check = jsonOf({"check", "grid-stride", "--device", "cpu"});
  EXPECT_EQ(check["format"], 1);
  EXPECT_EQ(check["device"], "cpu");
  EXPECT_EQ(check["findings"], json::array());
  EXPECT_EQ(check["buffers"]["out"], json::parse(R"({"type": "int", "shape": [2], "values": [47, 50]})"));
  EXPECT_EQ(check["total"]["expected"], 97);

  json launch = check["launches"][0];
  EXPECT_EQ(launch["lines"][3]["line"], 7);
  EXPECT_EQ(launch["lines"][3]["sectors"], 5);
  launch.erase("lines");
  EXPECT_EQ(launch, json::parse(R"({"kernel": "sum", "grid": [2, 1, 1], "block": [4, 1, 1], "shared_bytes": 16,
    "repeats": 1, "blocks_checked": 2, "races_checked": true, "printed": "", "idle_threads": 0,
    "cost": {"global_load_requests": 5, "global_load_sectors": 5, "global_store_requests": 2, "global_store_sectors": 2,
             "shared_load_wavefronts": 10, "shared_store_wavefronts": 6, "branches": 19, "divergent_branches": 6}})"));
}

TEST(CommandLine, MarksAFileAgainstAnExercise) {
  const json exercise = jsonOf({"exercises"})[0];
  EXPECT_EQ(exercise["id"], "ex-square");

  const json starter = jsonOf({"check", exercise["starter"], "--exercise", "ex-square"}, 1);
  EXPECT_EQ(starter["passed"], false);
  EXPECT_EQ(starter["cases"][0]["kind"], "unwritten-output");

  // A real answer may have a byte order mark, Windows line ends and a main() of its own.
  const std::string handedIn =
      scratchFile("Zoë's answer.cu",
                  "\xEF\xBB\xBF__global__ void square(const int* in, int* out, int n) {\r\n  int i = blockIdx.x * "
                  "blockDim.x + threadIdx.x;\r\n"
                  "  if (i < n) out[i] = in[i] * in[i];\r\n}\r\nint main() { square<<<1, 1>>>(0, 0, 0); }\r\n");
  EXPECT_EQ(jsonOf({"check", handedIn, "--exercise", "ex-square"})["passed"], true);

  const json renamed =
      jsonOf({"check", scratchFile("other.cu", "__global__ void k(int* out) {}"), "--exercise", "ex-square"}, 2);
  EXPECT_EQ(renamed["passed"], false);
  EXPECT_THAT(renamed["error"].get<std::string>(), HasSubstr("other.cu has no kernel square"));
  EXPECT_THAT(runWarpwalk({"check", handedIn, "--exercise", "warps"}).err, HasSubstr("warps is no exercise"));
}

TEST(CommandLine, JsonSpellsNanInfinityAndUnwritten) {
  const std::string source = scratchFile("copy.cu",
                                         "__global__ void k(const float* in, float* out, int n) { if (threadIdx.x < n) "
                                         "out[threadIdx.x] = in[threadIdx.x]; }");
  const json check = jsonOf({"check", source, "--set", "in=0.1,nan,-inf,4", "--block", "3"}, 1);
  EXPECT_EQ(check["buffers"]["out"]["values"], json::parse(R"([0.1, "nan", "-inf", null])"));
  EXPECT_EQ(check["findings"][0]["kind"], "unwritten-output");
  EXPECT_EQ(check["findings"][0]["severity"], "error");
}

TEST(CommandLine, WhatCannotRunExitsWithTwoAndSaysWhy) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"check"}, "TARGET is required"},
      {{"check", "missing.cu"}, "cannot read missing.cu"},
      {{"check", "no-such-lesson"}, "neither a lesson nor a file"},
      {{"check", "grid-stride", "--grid", "m/2"}, "'m' is unknown"},
      {{"check", "grid-stride", "--schedule", "sideways"}, "--schedule is forward, reverse or random:SEED"},
      {{"check", "grid-stride", "--set", "n=2000000000"}, "the limit for a kernel's buffers is 2 GiB"},
      {{"check", "grid-stride", "--", "1"}, "what follows -- is for a program's main()"},
      {{"record", "grid-stride", "-o", "/nonexistent/a.warp"}, "cannot write /nonexistent/a.warp"},
      {{"render", "grid-stride", "-o", (scratchFolder() / "a.png").string(), "--step", "999"}, "there is no step 999"},
      {{"render", scratchFile("typo.cu", "__global__ void k() { oops; }"), "-o", (scratchFolder() / "a.png").string()},
       "typo.cu(1): error"}};
  for (const auto& [arguments, message] : cases) {
    const Finished finished = runWarpwalk(arguments);
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_THAT(jsonOf({"check", "missing.cu"}, 2)["error"].get<std::string>(), HasSubstr("missing.cu"));
}

TEST(CommandLine, AnEmptyRunOptionCountsAsNotGiven) {
  const json plain = jsonOf({"check", "grid-stride", "--device", "cpu"});
  for (const char* option :
       {"--variant", "--kernel", "--grid", "--block", "--shared", "--card", "--arch", "--schedule", "--exercise"}) {
    EXPECT_EQ(jsonOf({"check", "grid-stride", "--device", "cpu", option, ""}), plain) << option;
  }

  // A recording refuses every option that would change its launch, and these change nothing.
  const std::string recording = inCheckout("tests/data/recordings/saxpy.warp");
  EXPECT_EQ(jsonOf({"check", recording, "--kernel", "", "--grid", "", "--schedule", ""}), jsonOf({"check", recording}));
}

TEST(CommandLine, AnEmptySelectionCountsAsNotGiven) {
  for (const char* option : {"--thread", "--element"}) {
    EXPECT_THAT(jsonOf({"explain", "grid-stride", option, ""}, 2)["error"], HasSubstr("explain needs --thread"))
        << option;
  }
}

TEST(CommandLine, RenderTakesAnEmptyOptionAsNotGiven) {
  const auto render = [](std::vector<std::string> options) {
    const std::string path = scratchFolder() / "empty-options.png";
    options.insert(options.begin(), {"render", "grid-stride", "--device", "cpu", "--size", "640x360", "-o", path});
    const Finished finished = runWarpwalk(options);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return Pixels::ofPng(readFile(path));
  };
  const Pixels plain = render({});
  EXPECT_EQ(render({"--thread", "", "--pin", "", "--variable", "", "--card", ""}).shareThatDiffersFrom(plain), 0);
}

TEST(CommandLine, ARecordingsNameEndsInWarpInAnyCase) {
  const std::string upper = scratchFolder() / "UPPER.WARP";
  ASSERT_EQ(runWarpwalk({"record", "grid-stride", "--device", "cpu", "-o", upper}).status, 0);
  EXPECT_EQ(jsonOf({"check", upper})["total"]["value"], 97);

  const std::string other = scratchFolder() / "other.txt";
  const Finished refused = runWarpwalk({"record", "grid-stride", "--device", "cpu", "-o", other});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("a recording's name must end in .warp"));
  EXPECT_FALSE(std::filesystem::exists(other));
}

TEST(CommandLine, AGpuThatIsAskedForMustBeThere) {
  const Finished finished = runProgram({"env", "CUDA_VISIBLE_DEVICES=", (programFolder() / "warpwalk").string(),
                                        "check", "first-launch", "--device", "gpu"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("--device gpu needs a usable GPU"));
}

TEST(CommandLine, ARecordingAnswersWithItsSourceGone) {
  const std::string source = scratchFile("gone.cu", readFile(inCheckout("tests/data/kernels/unguarded.cu")));
  const std::string recording = scratchFolder() / "gone.warp";
  const json explained = jsonOf({"explain", source, "--thread", "1:2"});
  ASSERT_EQ(runWarpwalk({"record", source, "-o", recording}).status, 0);

  std::filesystem::remove(source);
  EXPECT_EQ(jsonOf({"explain", recording, "--thread", "1:2"}), explained);
  const Finished check = runWarpwalk({"check", recording});
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, HasSubstr("    3 |   out[i] = in[i - 1] + n;"));
}

TEST(CommandLine, RenderNeedsNoDisplay) {
  const auto render = [](const char* step) {
    const std::string path = scratchFolder() / "picture.png";
    const Finished finished =
        runProgram({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", (programFolder() / "warpwalk").string(), "render",
                    "grid-stride", "--size", "1280x720", "--step", step, "-o", path});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return readFile(path);
  };

  const std::string picture = render("7");
  EXPECT_GT(Pixels::ofPng(picture).shareOfEdges(), 0.005);
  // These bytes of a PNG are its width and its height.
  EXPECT_EQ(picture.substr(16, 8), std::string("\0\0\x05\x00\0\0\x02\xd0", 8));
  EXPECT_NE(render("last"), picture);
}

TEST(CommandLine, LessonsAndDoctor) {
  const json lessons = jsonOf({"lessons"});
  EXPECT_EQ(lessons[0]["id"], "first-launch");
  EXPECT_EQ(lessons[3]["variants"], json({"no-guard", "rounded-down"}));
  EXPECT_EQ(lessons[3]["topic"], "Bounds checks");

  const Finished doctor = runWarpwalk({"doctor"});
  EXPECT_EQ(doctor.status, 0);
  EXPECT_THAT(doctor.out, ::testing::ContainsRegex("ok +interpreter"));
  EXPECT_THAT(doctor.out, ::testing::ContainsRegex("ok +OpenGL"));
}

TEST(CommandLine, TheHeadlessProgramLinksNoGraphicsLibraryAndNoneOfCudas) {
  const std::string libraries = runProgram({"ldd", (programFolder() / "warpwalk").string()}).out;
  EXPECT_THAT(libraries, HasSubstr("libc.so"));
  EXPECT_THAT(libraries, Not(::testing::ContainsRegex("libGL|glfw|imgui|libcuda|libnvrtc")));
}

}  // namespace
}  // namespace warpwalk::test
