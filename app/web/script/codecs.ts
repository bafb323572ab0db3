// The libraries behind client/codecs.cpp and client/picture_codecs.cpp.
import { type BitDepth, convertIndexedToRgb, type DecodedPng, decode, encode } from "fast-png";
import { decompress } from "fzstd";
import decodeJpegFile from "jpeg-js/lib/decoder.js";
import { messageOf } from "./notice.ts";

/** Rows of pixels, with 8 or 16 little-endian bits for each channel. */
interface Picture {
  width: number;
  height: number;
  channels: number;
  depth: number;
  bytes: Uint8Array;
  exif: Uint8Array;
}

type Samples = Uint8Array | Uint8ClampedArray | Uint16Array;

const lenientDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function lenientTextOf(bytes: Uint8Array): string {
  return lenientDecoder.decode(bytes);
}

export function base64Of(bytes: Uint8Array): string {
  return btoa(latin1Of(bytes));
}

export function bytesOfBase64(text: string): Uint8Array<ArrayBuffer> {
  return bytesOfLatin1(atob(text));
}

/** Takes the low byte of each character. */
export function bytesOfLatin1(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function latin1Of(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

/** Gives each sample of a grey picture with fewer than 8 bits a byte of its own. */
function unpackedGreys({ width, height, depth, data }: DecodedPng): Uint8Array {
  const rowBytes = Math.ceil((width * depth) / 8);
  const white = (1 << depth) - 1;
  return Uint8Array.from({ length: width * height }, (_, pixel) => {
    const bit = (pixel % width) * depth;
    const byte = data[Math.floor(pixel / width) * rowBytes + (bit >> 3)];
    return (((byte >> (8 - depth - (bit % 8))) & white) * 255) / white;
  });
}

/** Turns a picture's one transparent colour into an alpha channel. */
function withAlpha(samples: Samples, transparent: number[]): Samples {
  const channels = transparent.length;
  const pixels = samples.length / channels;
  const result = new (samples instanceof Uint16Array ? Uint16Array : Uint8Array)(pixels * (channels + 1)).fill(-1);
  for (let pixel = 0; pixel < pixels; ++pixel) {
    const colour = samples.subarray(pixel * channels, (pixel + 1) * channels);
    result.set(colour, pixel * (channels + 1));
    if (transparent.every((sample, channel) => sample === colour[channel]))
      result[pixel * (channels + 1) + channels] = 0;
  }
  return result;
}

function pictureOfPng(file: Uint8Array): Picture {
  const png = decode(file.slice(), { checkCrc: true });
  const isIndexed = png.palette !== undefined && png.channels === 1;
  let samples: Samples = png.data;
  if (isIndexed) samples = convertIndexedToRgb(png);
  else if (png.depth < 8) samples = unpackedGreys(png);

  const stretch = png.depth < 8 ? 255 / ((1 << png.depth) - 1) : 1;
  if (png.transparency && !isIndexed)
    samples = withAlpha(
      samples,
      Array.from(png.transparency, (sample) => sample * stretch),
    );

  const { width, height, depth } = png;
  const bytes = new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
  return { width, height, depth, channels: samples.length / (width * height), bytes, exif: new Uint8Array() };
}

function pictureOfJpeg(file: Uint8Array): Picture {
  const jpeg = decodeJpegFile(file.slice(), { useTArray: true, formatAsRGBA: false, tolerantDecoding: false });
  // The library gives a grey picture three equal channels, and leaves a byte before the Exif data.
  const isGrey = jpeg.data.every((sample, index) => sample === jpeg.data[index - (index % 3)]);
  const bytes = isGrey ? jpeg.data.filter((_, index) => index % 3 === 0) : jpeg.data;
  const exif = jpeg.exifBuffer?.subarray(1) ?? new Uint8Array();
  return { width: jpeg.width, height: jpeg.height, depth: 8, channels: isGrey ? 1 : 3, bytes, exif };
}

/** A JavaScript exception would pass through the C++, which cannot catch it. */
function attempt<Result, Instead>(work: () => Result, instead: (error: unknown) => Instead): Result | Instead {
  try {
    return work();
  } catch (error) {
    return instead(error);
  }
}

export const codecs = {
  lenientTextOf,
  textOf: (bytes: Uint8Array, encoding: string): string | undefined =>
    attempt(
      () => new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes),
      () => undefined,
    ),
  base64Of,
  decompressed: (frame: Uint8Array): Uint8Array | undefined =>
    attempt(
      () => decompress(frame),
      () => undefined,
    ),

  // These two return a text if the file is damaged.
  decodePng: (file: Uint8Array): Picture | string => attempt(() => pictureOfPng(file), messageOf),
  decodeJpeg: (file: Uint8Array): Picture | string => attempt(() => pictureOfJpeg(file), messageOf),

  pngOf(bytes: Uint8Array, width: number, height: number, channels: number, depth: BitDepth): Uint8Array {
    return encode({
      width,
      height,
      channels,
      depth,
      data: depth === 16 ? new Uint16Array(bytes.slice().buffer) : bytes,
    });
  },
};
