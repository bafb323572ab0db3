/** The files of the faces of ui::Face, in its order. */
export const fontFiles = ["Ubuntu-R", "Ubuntu-B", "SourceCodePro-Medium", "SourceCodePro-Bold"].map(
  (name) => `${name}.woff2`,
);

/** Returns the CSS font of a face. The browser's own fonts have the characters that ours lack. */
export function cssFont(face: number, pixels: number): string {
  return `${pixels}px warpwalk-${face}, ${face < 2 ? "sans-serif" : "monospace"}`;
}

export async function addFont(face: number, file: Uint8Array<ArrayBuffer>): Promise<void> {
  document.fonts.add(await new FontFace(`warpwalk-${face}`, file).load());
}

/** Makes a text as wide as its characters together, at any size, since that is how the C++ measures it. */
export function useLinearText(context: CanvasRenderingContext2D): void {
  context.fontKerning = "none";
  context.textRendering = "geometricPrecision";
}

/** Returns the function that measures a text in ems. */
export function newMeasurer(): (text: string, face: number) => number {
  const size = 1000;
  const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  useLinearText(context);
  return (text, face) => {
    context.font = cssFont(face, size);
    return context.measureText(text).width / size;
  };
}
