#version 330 core
// Makes the four corners of the part of a raster that is in view. It needs no vertex buffer.

uniform vec4 screenRect;  // The left, top, right and bottom edges, in clip coordinates.
uniform vec4 squareRect;  // The same edges, counted in the raster's squares.

out vec2 place;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  place = mix(squareRect.xy, squareRect.zw, corner);
  gl_Position = vec4(mix(screenRect.xy, screenRect.zw, corner), 0.0, 1.0);
}
