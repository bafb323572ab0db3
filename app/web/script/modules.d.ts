// The build gives this name to what Emscripten has written.
declare module "viewer-module" {
  export default function create(options: {
    host: object;
    locateFile(name: string): string;
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
  }): Promise<unknown>;
}

// The package's own types cover only its main file, which has the encoder too.
declare module "jpeg-js/lib/decoder.js" {
  export default function decode(
    file: Uint8Array,
    options: { useTArray: true; formatAsRGBA: boolean; tolerantDecoding: boolean },
  ): { width: number; height: number; data: Uint8Array; exifBuffer?: Uint8Array };
}
