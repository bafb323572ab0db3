import { scratch, scratchFile } from "./support.ts";

/** Writes a teacher's folder of lessons and a playlist, and returns the words that name them to `site` or `serve --class`. */
export function teachersFiles(): string[] {
  scratchFile("common/twice.cuh", "__device__ int twice(int x) { return 2 * x; }\n");
  scratchFile(
    "week1/double.cu",
    '#include "../common/twice.cuh"\ntemplate <int k> __global__ void scale(int* a) { a[threadIdx.x] = k * twice(a[threadIdx.x]); }\n',
  );
  scratchFile("week1/a.csv", "3,1,4\n");
  scratchFile("week1/exam.cu", "// The solutions of the exam.\n");
  scratchFile(
    "week1/doubling.toml",
    `title = "Doubling"
text = "<script>alert(1)</script> stays text."
source = "double.cu"
[parameters]
k = { value = 5, range = [1, 100] }
[[launch]]
kernel = "scale<k>"
grid = 1
block = 3
[buffers]
a = { shape = "3", values = "@a.csv" }
`,
  );

  scratchFile("week1/fives.cu", "__global__ void fives(int* out) {}\n");
  scratchFile(
    "week1/fives_done.cu",
    `__global__ void fives(int* out) { out[threadIdx.x] = 5; int onlyInTheSolution; }
__device__ void serial(int* out) { for (int i = 0; i < 4; i++) out[i] = 5; }
`,
  );
  scratchFile(
    "week1/fives.toml",
    `source = "fives.cu"
text = "Write fives."
launch = { grid = 1, block = 4 }
buffers = { out = { shape = 4, fill = "unset" } }
serial = { source = "fives_done.cu" }
exercise = { cases = [{ block = 4 }] }
`,
  );

  scratchFile("own.cu", "__global__ void own(int* out) { out[threadIdx.x] = 7; }\n");
  const stops = [
    { text: "In a lesson", place: { request: { target: "grid-stride", settings: { n: "9" } }, step: 2 } },
    { text: "In my own file", place: { request: { target: "own.cu", grid: "1", block: "4" }, step: 1 } },
  ];
  return ["--lessons", `${scratch}/week1`, scratchFile("talk.playlist", JSON.stringify({ format: 1, stops }))];
}
