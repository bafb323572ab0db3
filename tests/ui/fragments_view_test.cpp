// Which lane holds which element of a tensor core's matrices.
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

constexpr const char* kOneTile = R"(#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(const half* a, const half* b, float* c) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, 16, mem_row_major);
})";

TEST(FragmentsView, ShowsTheLanesOfAProductAndOfALoad) {
  DrivenWindow window({.target = scratchFile("tile.cu", kOneTile),
                       .grid = "1",
                       .block = "32",
                       .shapes = {{"a", "16x16"}, {"b", "16x16"}, {"c", "16x16"}}});
  window.click("Fragments");
  EXPECT_THAT(window.text(), HasSubstr("D[0][0] D[0][1] D[8][0] D[8][1] D[0][8] D[0][9] D[8][8] D[8][9]"));
  expectTidyText(window);

  // The click is in row 8 and column 2.
  const ui::Rect matrix = window.rectOf("fragments of A");
  ImGui::GetIO().AddMousePosEvent(matrix.x + matrix.width * 2.5F / 16, matrix.y + matrix.height * 8.5F / 16);
  window.frame();
  window.setButton(true);
  window.setButton(false);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Lane 1 holds"));

  window.click("Next");
  window.moveTo("Lessons");
  EXPECT_THAT(window.text(), HasSubstr("load_matrix_sync loads a 16 × 16 tile of A, which lies in memory row by row."));
  EXPECT_THAT(window.text(), HasSubstr("a[2] a[3] a[130] a[131] a[10]"));
  expectTidyText(window);

  window.session().walk.selectByName("c[18]");
  window.click("Reduction tree");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("They are in row 1 of a and column 2 of b."));
}

TEST(FragmentsView, OtherKernelsHaveNoSuchTab) {
  const DrivenWindow window({.target = "vector-add"});
  EXPECT_FALSE(window.has("Fragments"));
}

}  // namespace
}  // namespace warpwalk::test
