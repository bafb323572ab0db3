// scripts/toolchain on a system with no conda, against a server on loopback.
#include <reproc++/reproc.hpp>

#include "base/text.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

namespace fs = std::filesystem;

class Toolchain : public ::testing::Test {
 protected:
  void SetUp() override {
    if (runProgram({"sh", "-c", "command -v python3 && command -v curl"}).status != 0) {
      GTEST_SKIP() << "needs python3 and curl";
    }
    fs::remove_all(root_);
    scratchFile("a checkout/environment.yml",
                "channels:\n  - conda-forge\ndependencies:\n  # tools\n  - cmake>=3.28  # why\n  - ninja\n");
    const std::string served = scratchFile("served/micromamba", "#!/bin/sh\necho \"$@\" >> \"$0.calls\"\n");
    checksum_ = runProgram({"sha256sum", served}).out.substr(0, 64);

    // Only the tools that the script needs, so that no real conda is found.
    fs::create_directories(root_ / "path");
    for (const char* tool : {"bash", "basename", "chmod", "cmp", "cp", "curl", "flock", "mkdir", "mv", "rm", "sed",
                             "sha256sum", "uname"}) {
      fs::create_symlink(trim(runProgram({"sh", "-c", std::string("command -v ") + tool}).out), root_ / "path" / tool);
    }
    reproc::options options;
    options.stop.first = {reproc::stop::kill, reproc::infinite};
    options.redirect.err.type = reproc::redirect::discard;
    ASSERT_FALSE(server_.start(std::vector<std::string>{"python3", "-u", "-m", "http.server", "0", "--bind",
                                                        "127.0.0.1", "--directory", fs::path(served).parent_path()},
                               options));
    std::string greeting;
    for (uint8_t byte = 0; byte != ')' && !server_.read(reproc::stream::out, &byte, 1).second;) {
      greeting += static_cast<char>(byte);
    }
    url_ = greeting.substr(greeting.find('(') + 1, greeting.size() - greeting.find('(') - 2) + "micromamba";
  }

  Finished install(const std::string& answer, const std::string& checksum) {
    return runProgram({"env", "-i", "PATH=" + (root_ / "path").string(), "WARPWALK_MICROMAMBA_URL=" + url_,
                       "WARPWALK_MICROMAMBA_SHA256=" + checksum, inCheckout("scripts/toolchain"), root_},
                      answer);
  }

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] const std::string& checksum() const { return checksum_; }

 private:
  fs::path root_ = scratchFolder() / "a checkout";
  std::string checksum_;
  std::string url_;
  reproc::process server_;
};

TEST_F(Toolchain, FetchesMicromambaWhenAllowedAndInstallsOnlyOnce) {
  const Finished first = install("y\n", checksum());
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(install("\n", checksum()).status, 0);
  const auto calls = [&] { return linesOf(readFile(root() / ".toolchain/micromamba.calls")); };
  EXPECT_THAT(calls(), ElementsAre(HasSubstr("--prefix " + (root() / ".toolchain/env").string())));
  scratchFile("a checkout/environment.yml", "dependencies:\n  - fmt\n");
  EXPECT_EQ(install("\n", checksum()).status, 0);
  EXPECT_EQ(calls().size(), 2U);
}

TEST_F(Toolchain, FetchesNothingWithoutAYes) {
  const Finished finished = install("\n", checksum());
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.out, HasSubstr("Fetch micromamba from http://127.0.0.1"));
  EXPECT_FALSE(exists(root() / ".toolchain/micromamba"));
}

TEST_F(Toolchain, DeletesADownloadWithTheWrongChecksum) {
  const Finished finished = install("y\n", std::string(64, '0'));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("checksum is wrong"));
  EXPECT_FALSE(exists(root() / ".toolchain/micromamba") || exists(root() / ".toolchain/micromamba.part"));
}

TEST_F(Toolchain, UsesACondaThatIsOnThePath) {
  fs::copy_file(scratchFolder() / "served/micromamba", root() / "path/conda");
  fs::permissions(root() / "path/conda", fs::perms::owner_all);
  EXPECT_EQ(install("\n", checksum()).status, 0);
  EXPECT_THAT(readFile(root() / "path/conda.calls"),
              ::testing::EndsWith("--override-channels --channel conda-forge cmake>=3.28 ninja\n"));
}

}  // namespace
}  // namespace warpwalk::test
