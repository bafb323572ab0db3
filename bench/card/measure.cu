// Measures the constants for estimates of time on the first GPU, and prints them as JSON. Start it as ./run bench card.
// app/estimate/card_speeds.hpp says what each one means.
#include "atomics.cuh"
#include "launches.cuh"
#include "memory.cuh"
#include "multiprocessor.cuh"

int main() {
  const Bench bench;
  std::printf("{\n  \"device\": \"%s\"", bench.card.name);

  // An idle card runs at a lower clock.
  spinFor<<<bench.fullGrid(), 256>>>(400'000'000);
  measureLaunches(bench);
  measureCopies(bench);
  measureMemory(bench);
  measureL2(bench);
  measureMultiprocessor(bench);
  measureAtomics(bench);
  std::printf("\n}\n");
}
