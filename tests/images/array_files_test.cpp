// Reading and writing PNG, JPEG and .npy files. ImageMagick made the pictures in tests/data/images.
#include "arrayfile/array_file.hpp"
#include "base/error.hpp"
#include "images/made_files.hpp"

namespace warpwalk::test {
namespace {

arrayfile::NumberArray readArray(const std::string& path) { return arrayfile::readArrayFile(path, kMiB); }

std::vector<double> numbersIn(const arrayfile::NumberArray& array) {
  std::vector<double> numbers;
  for (uint64_t i = 0; i < array.size(); ++i) numbers.push_back(array.at(i).number());
  return numbers;
}

std::string complaintAbout(const std::string& path) {
  try {
    readArray(path);
  } catch (const Error& error) {
    return error.what();
  }
  return "it was read";
}

/// Returns quarters.jpg with an Exif orientation, in either of TIFF's byte orders.
std::string quartersTurned(char orientation, bool bigEndian) {
  using namespace std::string_literals;
  const std::string tiff = bigEndian ? "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + orientation + "\0\0"s
                                     : "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + orientation + "\0\0\0"s;
  const std::string marker = "\xFF\xE1\0"s + static_cast<char>(tiff.size() + 8) + "Exif\0\0"s + tiff;
  return readFile(imageData("quarters.jpg")).insert(2, marker);
}

/// Names the colours in the corners of a picture, row by row, by the letters R, G, B and W.
std::string cornersOf(const arrayfile::NumberArray& picture) {
  std::string letters;
  for (const uint64_t y : {uint64_t{0}, picture.shape[0] - 1}) {
    for (const uint64_t x : {uint64_t{0}, picture.shape[1] - 1}) {
      const auto isOn = [&](int channel) { return picture.bytes[(y * picture.shape[1] + x) * 3 + channel] > 128; };
      letters += "?RG?B??W"[(isOn(0) ? 1 : 0) + (isOn(1) ? 2 : 0) + (isOn(2) ? 4 : 0)];
    }
  }
  return letters;
}

TEST(ArrayFiles, EveryKindOfPngGivesItsSamples) {
  for (const char* name : {"palette.png", "interlaced.png"}) {
    const auto picture = readArray(imageData(name));
    EXPECT_THAT(picture.shape, ElementsAre(2, 3, 3)) << name;
    EXPECT_THAT(numbersIn(picture), ElementsAre(255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 10, 20, 30));
  }
  EXPECT_THAT(numbersIn(readArray(imageData("grey16.png"))), ElementsAre(0, 258, 65535));
  EXPECT_THAT(numbersIn(readArray(imageData("bilevel.png"))), ElementsAre(255, 0, 255));

  const auto transparent = readArray(imageData("palette_transparent.png"));
  ASSERT_THAT(transparent.shape, ElementsAre(2, 3, 4));
  EXPECT_EQ(transparent.bytes[3], 255);
  EXPECT_EQ(transparent.bytes[4 * 4 + 3], 0);
}

TEST(ArrayFiles, AJpegIsTurnedUpright) {
  EXPECT_THAT(numbersIn(readArray(imageData("grey.jpg"))), testing::Each(testing::DoubleNear(100, 1)));

  const std::array expected{"RGBW", "GRWB", "WBGR", "BWRG", "RBGW", "BRWG", "WGBR", "GWRB"};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const auto picture = readArray(scratchFile("turned.JPG", quartersTurned(orientation, orientation % 2 == 0)));
    EXPECT_EQ(cornersOf(picture), expected[orientation - 1]) << int{orientation};
    EXPECT_EQ(picture.shape[1], orientation < 5 ? 32U : 16U);
  }
}

TEST(ArrayFiles, NumpyArraysComeInCOrderAndLittleEndian) {
  const auto fortran = readArray(npyFile("f.npy", "|u1", "(2, 3)", std::string{1, 4, 2, 5, 3, 6}, true));
  EXPECT_THAT(fortran.shape, ElementsAre(2, 3));
  EXPECT_THAT(numbersIn(fortran), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(numbersIn(readArray(npyFile("b.npy", ">i2", "(2,)", "\1\2\xFF\xFE"))), ElementsAre(258, -2));
  EXPECT_THAT(numbersIn(readArray(npyFile("s.npy", "<f2", "()", std::string{0, 0x3C}))), ElementsAre(1));
}

TEST(ArrayFiles, WhatIsWrittenIsReadBack) {
  const arrayfile::NumberArray deep{Scalar::U16, {1, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}};
  for (const std::string& path :
       {scratchFile("deep.png", arrayfile::pngOf(deep)), scratchFile("deep.npy", arrayfile::npyOf(deep))}) {
    EXPECT_EQ(readArray(path).shape, deep.shape);
    EXPECT_EQ(readArray(path).bytes, deep.bytes);
  }
  EXPECT_THAT(arrayfile::npyOf({Scalar::F32, {1}, Bytes(4)}),
              HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }"));
}

TEST(ArrayFiles, WhatCannotBeReadSaysWhy) {
  EXPECT_THAT(complaintAbout(imageData("cmyk.jpg")), HasSubstr("cmyk.jpg: its colours are CMYK"));
  EXPECT_THAT(complaintAbout(scratchFile("a.webp", "RIFF....WEBP")), HasSubstr("neither a PNG nor a JPEG"));
  EXPECT_THAT(complaintAbout(scratchFile("a.npz", "PK\3\4")), HasSubstr("numpy.save"));
  EXPECT_THAT(complaintAbout(npyFile("c.npy", "<c8", "(1,)", "12345678")), HasSubstr("its type 'c8'"));
  EXPECT_THAT(complaintAbout(npyFile("e.npy", "<f4", "(0, 3)", "")), HasSubstr("it has no values"));
  EXPECT_THAT(complaintAbout(npyFile("h.npy", "<f4", "(4294967296, 4294967296)", "1234")), HasSubstr("it ends before"));

  // A small file may claim more pixels than the limit allows.
  const arrayfile::NumberArray black{Scalar::U8, {1100, 1000, 1}, Bytes(1'100'000)};
  EXPECT_THAT(complaintAbout(scratchFile("large.png", arrayfile::pngOf(black))), HasSubstr("raise --max-table"));
}

TEST(ArrayFiles, NoPartOfAFilePassesForTheWhole) {
  for (const std::string& path :
       {imageData("palette.png"), imageData("quarters.jpg"), npyFile("w.npy", "<i2", "(2,)", "1234")}) {
    const std::string whole = readFile(path);
    for (size_t length = 0; length + 2 < whole.size(); length += 3) {
      EXPECT_THAT(complaintAbout(scratchFile("cut.png", whole.substr(0, length))), StartsWith("cannot read")) << length;
    }
  }
}

}  // namespace
}  // namespace warpwalk::test
