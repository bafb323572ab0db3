#version 330 core
// Colours a raster's squares as they are at one moment. The textures hold every square's whole history, so a seek
// changes only two uniforms.
//
// app/ui/widgets/raster.hpp explains the data and the uniforms. raster.cpp beside it does the same on the CPU, for SVG.

const int kMarks = 0;
const int kColours = 2;

const uint kCoverage = 0xffu;
const uint kAccessed = 1u << 8;
const uint kMistake = 1u << 9;
const uint kWrong = 1u << 10;
const uint kAbsent = 1u << 11;

// Both textures are lists that wrap into rows of 2 to the power of rowBits texels.
uniform usampler2D starts;
uniform usampler2D states;
uniform int rowBits;
uniform ivec2 size;

uniform int shading;
uniform uint moment;
uniform uint freshFrom;
uniform vec4 stops[5];
uniform float lowest;
uniform float highest;
uniform float earlierTint;
uniform float freshTint;
uniform bool marksWrong;
uniform vec4 backdrop;
uniform vec4 untouched;
uniform vec4 unset;
uniform vec4 notANumber;
uniform vec4 bad;

in vec2 place;
out vec4 fragment;

struct State {
  uint moment;
  uint value;
  uint mark;
  uint flags;
};

ivec2 texelOf(int index) { return ivec2(index & ((1 << rowBits) - 1), index >> rowBits); }

// Bisects a square's history for its last state that is not after the moment.
State stateOf(int square) {
  int low = int(texelFetch(starts, texelOf(square), 0).r);
  int high = int(texelFetch(starts, texelOf(square + 1), 0).r);
  while (high - low > 1) {
    int middle = (low + high) >> 1;
    if (texelFetch(states, texelOf(middle), 0).r <= moment) {
      low = middle;
    } else {
      high = middle;
    }
  }
  uvec4 words = texelFetch(states, texelOf(low), 0);
  return State(words.r, words.g, words.b, words.a);
}

vec4 unpackColour(uint colour) { return vec4((uvec4(colour) >> uvec4(0u, 8u, 16u, 24u)) & 0xffu) / 255.0; }

vec4 overChequers(vec4 colour, ivec2 square) {
  float chequer = (((square.x >> 3) + (square.y >> 3)) & 1) == 0 ? 0.8 : 0.6;
  return vec4(mix(vec3(chequer), colour.rgb, colour.a), 1.0);
}

vec4 colourOfNumber(uint bits) {
  // A driver may assume that floats are finite, so this tests the exponent's bits.
  if ((bits & 0x7f800000u) == 0x7f800000u) return notANumber;

  // Halves keep the differences finite.
  float span = highest * 0.5 - lowest * 0.5;
  float position = span > 0.0 ? (uintBitsToFloat(bits) * 0.5 - lowest * 0.5) / span : 0.0;
  float along = clamp(position, 0.0, 1.0) * 4.0;
  vec4 colour = stops[0];
  for (int stop = 1; stop < 5; ++stop) colour = mix(colour, stops[stop], clamp(along - float(stop - 1), 0.0, 1.0));
  return colour;
}

vec4 colourOfSquare(ivec2 square) {
  State state = stateOf(square.y * size.x + square.x);
  if ((state.flags & kAbsent) != 0u) return vec4(0.0);
  if ((state.flags & kMistake) != 0u || (marksWrong && (state.flags & kWrong) != 0u)) return bad;
  bool fresh = (state.flags & kAccessed) != 0u && state.moment >= freshFrom;
  uint coverage = state.flags & kCoverage;

  if (shading == kMarks) {
    if (state.mark != 0u) return mix(backdrop, unpackColour(state.mark), fresh ? 1.0 : earlierTint);
    return coverage != 0u ? untouched : unset;
  }

  vec4 colour = shading == kColours ? overChequers(unpackColour(state.value), square) : colourOfNumber(state.value);
  if (fresh) colour = mix(colour, unpackColour(state.mark), freshTint);
  return mix(unset.a == 0.0 ? vec4(colour.rgb, 0.0) : unset, colour, float(coverage) / 255.0);
}

void main() { fragment = colourOfSquare(clamp(ivec2(floor(place)), ivec2(0), size - 1)); }
