// Tests the reading of files of values, as other programs write them.
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "lesson/value_table.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

lesson::ValueTable tableOf(std::string_view contents, const std::string& options = "") {
  return lesson::readValues("@" + scratchFile("t.csv", contents) + options, "");
}

/// Returns what a file is read as, such as "2 rows: 1 2 3 4", or the message with which it is refused.
std::string reading(std::string_view contents, const std::string& options = "") {
  try {
    const lesson::ValueTable table = tableOf(contents, options);
    std::vector<std::string> values;
    for (const auto& entry : table.entries) {
      const auto value = Value::parse(Scalar::F64, entry.text);
      values.push_back(value ? value->text() : "'" + entry.text + "'");
    }
    return fmt::format("{} rows: {}", table.rows, fmt::join(values, " "));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Tables, WhatIsClearIsReadWithNoRemark) {
  using namespace std::string_view_literals;
  // The same table with titles, comments, headers and index columns, and at the end in both byte orders of UTF-16.
  for (const std::string_view contents :
       {"a,b\n1.5,2\n4,5\n"sv, "Run 3; cold, wet\n\na,b\n1.5,2\n4,5\n"sv, "Results of 2024,,\n,,\n1.5,2,\n4,5,\n"sv,
        "# x y\n1.500000000000000000e+00 2.0e+00\n% more\n4 5\n"sv, ",0,1\n0,1.5,2\n1,4,5\n"sv,
        "\t0\t1\n0\t1.5\t2\n1\t4\t5\n"sv, "\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",4,5\n"sv,
        "\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 4 5\n"sv, "name;a;b\r\nZoë;1,5;2\r\nAl;4;5\r\n"sv, "1.5,2;\n4,5;\n"sv,
        "\xff\xfe"
        "1\0.\0"
        "5\0\t\0"
        "2\0\r\0\n\0"
        "4\0\t\0"
        "5\0"sv,
        "\xfe\xff\0"
        "1\0.\0"
        "5\0\t\0"
        "2\0\n\0"
        "4\0\t\0"
        "5"sv}) {
    ASSERT_EQ(reading(contents), "2 rows: 1.5 2 4 5") << contents;
    EXPECT_THAT(tableOf(contents).assumptions, IsEmpty()) << contents;
  }

  // One number that can be read in only one way settles the marks of the others.
  EXPECT_EQ(reading("1.234,5;2.500\n"), "1 rows: 1234.5 2500");
  EXPECT_EQ(reading("\"1,234,567\",\"2,500\"\n"), "1 rows: 1234567 2500");
  EXPECT_EQ(reading("1.234;2.5\n"), "1 rows: 1.234 2.5");
}

TEST(Tables, OfTwoReadingsOneIsTakenAndTheOtherNamed) {
  struct Case {
    std::string contents;
    std::string taken;   ///< The reading that is assumed.
    std::string option;  ///< What asks for the other reading.
    std::string other;
  };
  const std::vector<Case> cases{
      {"1,5\r\n2,25\r\n", "2 rows: 1 5 2 25", ":decimal-comma", "2 rows: 1.5 2.25"},
      {"1,05\n2,25\n", "2 rows: 1.05 2.25", ":decimal-point", "2 rows: 1 5 2 25"},
      {"1,2;\n3,4;\n", "2 rows: 1 2 3 4", ":decimal-comma", "2 rows: 1.2 3.4"},
      {"1.234;2.500\n12;7\n", "2 rows: 1234 2500 12 7", ":decimal-point", "2 rows: 1.234 2.5 12 7"},
      {"\"1,234\",2\n", "1 rows: 1234 2", ":decimal-comma", "1 rows: 1.234 2"},
      {"0,1,2\n1.5,2,3\n", "2 rows: 0 1 2 1.5 2 3", ":header", "1 rows: 1.5 2 3"},
      {"id,x\n1,7\n2,8\n3,9\n", "3 rows: 1 7 2 8 3 9", ":index", "3 rows: 7 8 9"}};
  for (const auto& [contents, taken, option, other] : cases) {
    EXPECT_EQ(reading(contents), taken);
    EXPECT_THAT(tableOf(contents).assumptions, ElementsAre(HasSubstr("t.csv" + option)));
    EXPECT_EQ(reading(contents, option), other);
    EXPECT_THAT(tableOf(contents, option).assumptions, IsEmpty());
  }
}

TEST(Tables, ATypoIsNeverTakenForAHeading) {
  EXPECT_EQ(reading("x,2,3\n4,5,6\n"), "2 rows: 'x' 2 3 4 5 6");
  EXPECT_EQ(reading("1O\n20\n"), "2 rows: '1O' 20");
  EXPECT_EQ(reading("NA\n#DIV/0!\n20\n"), "3 rows: 'NA' '#DIV/0!' 20");
  EXPECT_THAT(reading(",2,3\n4,5,6\n"), HasSubstr("row 1, column 1: the cell is empty"));
  EXPECT_THAT(reading("1,5\n2\n"), HasSubstr(":decimal-comma"));
  EXPECT_THAT(reading("a,b\n"), HasSubstr("has no row of numbers"));
}

TEST(Tables, ReachTheKernelWithWhatWasAssumed) {
  const std::string source = scratchFile("twice.cu",
                                         "__global__ void k(const int* in, int* out, int n) { if (threadIdx.x < n) "
                                         "out[threadIdx.x] = 2 * in[threadIdx.x]; }");
  Request request{.target = source, .settings = {{"in", "@" + scratchFile("n.csv", "1.0e+00,-2.5e+01\n")}}};
  EXPECT_THAT(valuesOf(run(request), "out"), ElementsAre(2, -50));

  scratchFile("n.csv", "1,5\n");
  EXPECT_THAT(run(request).guesses.at(0).text, HasSubstr("a comma is read as separating two columns"));
  scratchFile("n.csv", "2.5e+00\n");
  EXPECT_THAT(errorOf(request), HasSubstr("'2.5e+00' is not a value of type int"));

  request.settings["in"] = "@/dev/zero";
  EXPECT_THAT(errorOf(request), HasSubstr("larger than 64 MiB, the limit for a file of values. --max-table"));
}

TEST(Tables, BitFieldsAreReadAndShown) {
  const char* source =
      "struct S { unsigned a : 3, : 2; int b : 7; bool c; };\n"
      "__global__ void k(const S* in, S* out) { S s = in[0]; s.a++; s.b--; out[0] = s; out[1].a = 1; }";
  Request request{
      .grid = "1", .block = "1", .settings = {{"in", "6, -9, 1"}, {"out", "zeros"}}, .shapes = {{"out", "2"}}};
  const Recording recording = runSource(source, request);
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(7, -10, 1, 1, 0, 0));
  EXPECT_THAT(kindsOf(recording), IsEmpty());

  request.target = scratchFile("bits.cu", source);
  request.settings["in"] = "8, 0, 0";
  EXPECT_THAT(errorOf(request), HasSubstr("8 does not fit the 3 bits of in[0].a"));
}

}  // namespace
}  // namespace warpwalk::test
