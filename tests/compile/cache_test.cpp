// Tests that the compile cache always gives what the compiler would.
#include <fmt/format.h>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

namespace fs = std::filesystem;

/// Gives each test an empty cache of its own.
class Cache : public ::testing::Test {
 protected:
  void SetUp() override { setenv("XDG_CACHE_HOME", (scratchFolder() / "own cache").c_str(), 1); }
  void TearDown() override {
    setenv("XDG_CACHE_HOME", usual_.c_str(), 1);
    unsetenv("CPATH");
    fs::remove_all(scratchFolder() / "own cache");
  }

  /// Runs the kernel in this file with one thread, and returns what it stored.
  static double valueOf(const std::string& source) {
    return valuesOf(run({.target = source, .grid = "1", .block = "1"}), "out").at(0);
  }

 private:
  std::string usual_ = cacheFolder().parent_path();
};

constexpr const char* kStoresV = "__global__ void k(int* out) { *out = V; }\n";

TEST_F(Cache, TellsHeadersOfOneNameApart) {
  scratchFile("two/a/a.h", "#include \"config.h\"\n");
  scratchFile("two/a/config.h", "__device__ void first(int* out) { *out = 100; }\n");
  scratchFile("two/b/b.h", "#include \"config.h\"\n");
  const std::string code =
      "#include \"a/a.h\"\n#include \"b/b.h\"\n__global__ void k(int* out) { first(out); second(out); }\n";
  const std::string kernel = scratchFile("two/k.cu", code);
  const std::string program = scratchFile("two/p.cu", "#include <cstdio>\n" + code +
                                                          "int main() { int* o; cudaMallocManaged(&o, 4); k<<<1, "
                                                          "1>>>(o); cudaDeviceSynchronize(); printf(\"%d\", *o); }");

  for (const int value : {3, 4}) {
    scratchFile("two/b/config.h", fmt::format("__device__ void second(int* out) {{ *out += {}; }}\n", value));
    EXPECT_EQ(valueOf(kernel), 100 + value);
    const Recording recording = run({.target = program});
    EXPECT_EQ(recording.program().standardOutput, fmt::to_string(100 + value));
    EXPECT_THAT(recording.launches[0].launch.program.files, ::testing::IsSupersetOf({"a/config.h", "b/config.h"}));
  }
}

TEST_F(Cache, SeesAHeaderChangeOrComeToHideAnother) {
  scratchFile("sub/inc/util.h", "#include \"config.h\"\n");
  const std::string source = scratchFile("sub/k.cu", std::string("#include \"inc/util.h\"\n") + kStoresV);
  for (const auto& [header, value] : {std::pair("sub/config.h", 2), {"sub/config.h", 3}, {"sub/inc/config.h", 4}}) {
    scratchFile(header, fmt::format("#define V {}\n", value));
    EXPECT_EQ(valueOf(source), value);
  }
}

TEST_F(Cache, FollowsCpathAndMacrosThatNameHeaders) {
  const std::string direct = scratchFile("direct.cu", std::string("#include <far.h>\n") + kStoresV);
  const std::string named = scratchFile("named.cu", std::string("#define H <far.h>\n#include H\n") + kStoresV);
  for (const auto& [folder, value] : {std::pair("one", 1), {"one", 2}, {"other", 3}}) {
    scratchFile(std::string(folder) + "/far.h", fmt::format("#define V {}\n", value));
    setenv("CPATH", (scratchFolder() / folder).c_str(), 1);
    EXPECT_EQ(valueOf(direct), value);
    EXPECT_EQ(valueOf(named), value);
  }
}

TEST_F(Cache, FollowsAHeaderThatOnlyTheToolkitIncludes) {
  const std::string program = scratchFile("stand in/p.cu", "#include <cstdio>\nint main() { printf(\"%d\", V); }\n");
  for (const int value : {1, 2}) {
    scratchFile("stand in/limits.h", fmt::format("#include_next <limits.h>\n#define V {}\n", value));
    EXPECT_EQ(run({.target = program}).program().standardOutput, fmt::to_string(value));
  }
}

TEST_F(Cache, WatchesOnlyTheHeadersThatWereRead) {
  const std::string read = scratchFile("watch/read.h", "#define V 1\n");
  const std::string unread = scratchFile("watch/unread.h", "#define V 2\n");
  const std::string source = scratchFile(
      "watch/k.cu", std::string("#if 1\n#include \"read.h\"\n#else\n#include \"unread.h\"\n#endif\n") + kStoresV);

  EXPECT_EQ(run({.target = source}).sources.size(), 2);
  const std::set<std::string> watched = sharedEngine().takeHeaderPaths();
  EXPECT_TRUE(watched.contains(read));
  EXPECT_FALSE(watched.contains(unread));
}

TEST_F(Cache, MakesADamagedEntryAgain) {
  const std::string kernel = scratchFile("k.cu", std::string("#define V 5\n") + kStoresV);
  const std::string program = scratchFile("p.cu", "#include <cstdio>\nint main() { puts(\"ran\"); }");

  // Each round checks the results, and then zeroes or truncates every entry for the next round.
  for (const bool zeroed : {true, false, true}) {
    EXPECT_EQ(valueOf(kernel), 5);
    EXPECT_EQ(run({.target = program}).program().standardOutput, "ran\n");
    for (const auto& entry : fs::directory_iterator(cacheFolder())) {
      const std::string bytes = readFile(entry);
      writeFile(entry, zeroed ? std::string(bytes.size(), '\0') : bytes.substr(0, bytes.size() / 2));
    }
  }
}

TEST_F(Cache, DropsWhatWasUsedLongestAgo) {
  // Three sparse files, which take no room on disk, are together more than the cache may hold.
  for (int age = 1; age <= 3; ++age) {
    const std::string path = scratchFile(fmt::format("own cache/warpwalk/{}", age), "");
    fs::resize_file(path, 200 * kMiB);
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(age));
  }

  EXPECT_EQ(valueOf(scratchFile("k.cu", std::string("#define V 5\n") + kStoresV)), 5);
  EXPECT_TRUE(exists(cacheFolder() / "2"));
  EXPECT_FALSE(exists(cacheFolder() / "3"));

  // It is not listed again for every new entry, but only after some minutes.
  fs::resize_file(cacheFolder() / "1", 400 * kMiB);
  EXPECT_EQ(valueOf(scratchFile("k.cu", std::string("#define V 6\n") + kStoresV)), 6);
  EXPECT_TRUE(exists(cacheFolder() / "2"));
  fs::last_write_time(cacheFolder() / "pruned", fs::file_time_type::clock::now() - std::chrono::minutes(6));
  EXPECT_EQ(valueOf(scratchFile("k.cu", std::string("#define V 7\n") + kStoresV)), 7);
  EXPECT_FALSE(exists(cacheFolder() / "2"));
}

}  // namespace
}  // namespace warpwalk::test
