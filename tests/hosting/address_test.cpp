#include "web/address.hpp"

#include "base/error.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using protocol::WindowJob;

TEST(Address, LeadsBackToThePlace) {
  const WindowJob place{.request = {.target = "grid-stride",
                                    .variant = "no-loop",
                                    .block = "4, 2",
                                    .settings = {{"n", "a=b"}, {"in", "1,2"}},
                                    .schedule = Schedule{Schedule::Order::Random, 7},
                                    .editedSource = ""},
                        .step = kNone,
                        .view = lesson::ViewKind::Tree,
                        .colour = lesson::Colouring::Pass,
                        .element = "out[0]",
                        .oneBlockAtATime = true,
                        .card = "T4",
                        .distance = lesson::Distance::Warp,
                        .hiddenArrays = {"in", "buf"}};
  EXPECT_EQ(web::placeAt(web::addressOf(place)), place);
}

TEST(Address, CarriesNothingThatCouldReachTheMachine) {
  const WindowJob place{.request = {.target = "p.cu",
                                    .includeFolders = {"/"},
                                    .defines = {"A"},
                                    .nvccFlags = {"-x"},
                                    .arguments = {"1"},
                                    .folder = "/"},
                        .output = "x.png"};
  EXPECT_THAT(web::addressOf(place),
              ElementsAre(::testing::Pair("target", "p.cu"), ::testing::Pair("view", "threads")));
}

TEST(Address, AMistakeIsNamed) {
  const auto refuses = [](const web::Address& address, const char* words) {
    EXPECT_THAT([&] { web::placeAt(address); }, ::testing::ThrowsMessage<Error>(HasSubstr(words)));
  };
  refuses({{"step", "3"}}, "no target");
  refuses({{"target", "warps"}, {"step", "-1"}}, "step is a number or 'last'");
  refuses({{"target", "warps"}, {"view", "side"}}, "view=side");
  refuses({{"target", "warps"}, {"set", "n"}}, "NAME=VALUE");
  refuses({{"target", "warps"}, {"output", "x"}}, "'output'");
}

}  // namespace
}  // namespace warpwalk::test
