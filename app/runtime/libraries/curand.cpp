// cuRAND's generators. The toolkit's own library makes the numbers: its generators for the host need no GPU, and give
// the same sequences as those for the device.
#include <curand.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/toolkit.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/calls/copy_sides.hpp"
#include "runtime/calls/work.hpp"
#include "runtime/checks/host_buffers.hpp"
#include "runtime/libraries/library.hpp"
#include "runtime/libraries/library_work.hpp"

namespace warpwalk::runtime {
namespace {

/// The tables for Sobol sequences have an entry for each of this many dimensions.
constexpr size_t kSobolDimensions = 20'000;

std::string_view curandStatusName(int status) {
  switch (status) {
    case CURAND_STATUS_NOT_INITIALIZED: return "CURAND_STATUS_NOT_INITIALIZED";
    case CURAND_STATUS_ALLOCATION_FAILED: return "CURAND_STATUS_ALLOCATION_FAILED";
    case CURAND_STATUS_TYPE_ERROR: return "CURAND_STATUS_TYPE_ERROR";
    case CURAND_STATUS_OUT_OF_RANGE: return "CURAND_STATUS_OUT_OF_RANGE";
    case CURAND_STATUS_LENGTH_NOT_MULTIPLE: return "CURAND_STATUS_LENGTH_NOT_MULTIPLE";
    case CURAND_STATUS_PREEXISTING_FAILURE: return "CURAND_STATUS_PREEXISTING_FAILURE";
    default: return "an error";
  }
}

constexpr Library kCurand{curandStatusName, CURAND_STATUS_NOT_INITIALIZED, CURAND_STATUS_NOT_INITIALIZED,
                          CURAND_STATUS_PREEXISTING_FAILURE};

/// Finds a function of the toolkit's cuRAND. The library is large, so it is loaded only for a program that uses it.
template <class... Parameters>
auto realCurand(Context& context, const std::string& name) {
  static void* const library = [] {
    const std::string file = fmt::format("libcurand.so.{}", CURAND_VER_MAJOR);
    void* beside = dlopen((compile::toolkit().libraryFolder / file).c_str(), RTLD_LAZY);
    return beside != nullptr ? beside : dlopen(file.c_str(), RTLD_LAZY);
  }();

  void* function = library != nullptr ? dlsym(library, name.c_str()) : nullptr;
  if (function == nullptr) {
    fail("{}: {} needs the CUDA Toolkit's libcurand, which is not installed", context.place().text(), context.function);
  }
  return reinterpret_cast<int (*)(Parameters...)>(function);
}

/// Calls a function of the toolkit's cuRAND. If that fails, so does the current call.
template <class... Arguments>
void callCurand(Context& context, const std::string& name, Arguments... arguments) {
  const int status = realCurand<Arguments...>(context, name)(arguments...);
  if (status == CURAND_STATUS_SUCCESS) return;

  // Where only a setting is refused, the program still gets random numbers.
  const Severity severity = name.starts_with("curandSet") ? Severity::Warning : Severity::Error;
  if (status == CURAND_STATUS_LENGTH_NOT_MULTIPLE) {
    refuseArgument(
        context, kCurand, status, "cannot make that many numbers",
        "Pseudorandom normal numbers come in pairs, so ask for an even count. A quasirandom generator needs a "
        "multiple of its dimensions.",
        severity);
  }
  if (status == CURAND_STATUS_TYPE_ERROR) {
    refuseArgument(
        context, kCurand, status, "does not work with that type of generator",
        "Only pseudorandom generators have a seed, and only quasirandom ones have dimensions. Integers of 64 "
        "bits come only from the SOBOL64 types, which make none of 32 bits.",
        severity);
  }
  refuseArgument(context, kCurand, status, "does not take these arguments", "Look up their range in cuRAND's manual.",
                 severity);
}

/// What a curandGenerator_t stands for.
struct Generator {
  std::shared_ptr<curandGenerator_st> real;
  int type = CURAND_RNG_PSEUDO_DEFAULT;
  bool onHost = false;  ///< Whether the program created it to fill host memory.
  uint64_t stream = Handles::kNullStream;
  bool hasState = false;  ///< Whether it has set up its state on the device.
};

using Generators = std::shared_ptr<LibraryHandles<Generator>>;

/// To set up its state, a generator waits for all the work on the device.
void setUpState(Context& context, Generator& generator) {
  if (generator.onHost || std::exchange(generator.hasState, true)) return;
  waitFor(context, context.streams.order().everything());
}

/// Throws an Error for the one case in which the device's sequence is not the host's.
void requireSeedable(Context& context, const Generator& generator) {
  if (generator.type != CURAND_RNG_PSEUDO_MTGP32 || !generator.hasState) return;
  fail("{}: warpwalk does not support {} for an MTGP32 generator that is in use already. Create a new generator",
       context.place().text(), context.function);
}

/// Answers a function that generates `count` numbers. `parameters` are those of their distribution.
template <class... Parameters>
void generate(Context& context, Generator& generator, uint64_t output, Number type, uint64_t count,
              Parameters... parameters) {
  if (count == 0) return;
  const Operand numbers = Operand::vector("the output", output, type, count);
  const auto make = [&] {
    Bytes bytes(numbers.span());
    callCurand(context, context.function, generator.real.get(), bytes.data(), count, parameters...);
    return bytes;
  };

  if (!generator.onHost) {
    setUpState(context, generator);
    LibraryWork work(context, generator.stream, LibraryWork::InPlace::Forbidden);
    uint8_t* into = work.write(numbers).data;
    std::ranges::copy(make(), into);
    return work.finish(counted(count, "random number"));
  }

  if (output == 0 || !isHostAddress(output)) {
    skipCall(context, FindingKind::InvalidPointer, "has a generator for the host, and is not given host memory",
             "To fill device memory, create the generator with curandCreateGenerator.");
  }
  if (numbers.span() == UINT64_MAX) {
    skipCall(context, FindingKind::OutOfBounds, "is asked for more numbers than any memory holds",
             "Check that the count is not negative.");
  }
  const Allocation* buffer = context.memory.near(output);
  if (buffer != nullptr) bufferOfOperand(context, numbers, "writes");
  const uint64_t fitting =
      buffer != nullptr ? numbers.span() : checkHostBuffer(context, output, numbers.span(), "writes");
  context.write(output, make().data(), fitting);
  context.list(HostCall::Kind::Library, counted(count, "random number") + ", on the host", 0, {});
}

void addGeneratorSettings(CallTable& table, Context& context, const Generators& generators) {
  table.add({"curandCreateGenerator", "curandCreateGeneratorHost"}, [&, generators](Remote<uint64_t> handle, int type) {
    curandGenerator_t real = nullptr;
    callCurand(context, "curandCreateGeneratorHost", &real, type);
    generators->create(handle, {{real, realCurand<curandGenerator_t>(context, "curandDestroyGenerator")},
                                type,
                                context.function.ends_with("Host")});
  });
  table.add({"curandDestroyGenerator"}, [&, generators](uint64_t handle) {
    const bool freesState = generators->named(handle).hasState;
    generators->destroy(handle);
    if (freesState) waitFor(context, context.streams.order().everything());
  });
  table.add({"curandGenerateSeeds"}, [&, generators](uint64_t handle) {
    Generator& generator = generators->named(handle);
    requireSeedable(context, generator);
    callCurand(context, context.function, generator.real.get());
    setUpState(context, generator);
  });

  table.add(
      {"curandSetStream"},
      [generators](uint64_t handle, uint64_t stream) { generators->named(handle).stream = stream; }, kAlways);
  table.add(
      {"curandSetPseudoRandomGeneratorSeed"},
      [&, generators](uint64_t handle, uint64_t seed) {
        const Generator& generator = generators->named(handle);
        requireSeedable(context, generator);
        callCurand(context, context.function, generator.real.get(), seed);
      },
      kAlways);
  table.add(
      {"curandSetGeneratorOffset"},
      [&, generators](uint64_t handle, uint64_t value) {
        callCurand(context, context.function, generators->named(handle).real.get(), value);
      },
      kAlways);
  table.add(
      {"curandSetQuasiRandomGeneratorDimensions"},
      [&, generators](uint64_t handle, uint32_t count) {
        callCurand(context, context.function, generators->named(handle).real.get(), count);
      },
      kAlways);
  table.add(
      {"curandSetGeneratorOrdering"},
      [&, generators](uint64_t handle, int ordering) {
        if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC) {
          fail("{}: warpwalk does not support CURAND_ORDERING_PSEUDO_DYNAMIC, whose numbers depend on the GPU",
               context.place().text());
        }
        callCurand(context, context.function, generators->named(handle).real.get(), ordering);
      },
      kAlways);
}

void addDistributions(CallTable& table, Context& context, const Generators& generators) {
  const auto addPlain = [&](const char* name, Number type) {
    table.add({name}, [&context, generators, type](uint64_t handle, uint64_t output, uint64_t count) {
      generate(context, generators->named(handle), output, type, count);
    });
  };
  addPlain("curandGenerate", Number::Int32);
  addPlain("curandGenerateLongLong", Number::Word);
  addPlain("curandGenerateUniform", Number::Float);
  addPlain("curandGenerateUniformDouble", Number::Double);

  table.add({"curandGenerateNormal", "curandGenerateLogNormal"},
            [&, generators](uint64_t handle, uint64_t output, uint64_t count, float mean, float deviation) {
              generate(context, generators->named(handle), output, Number::Float, count, mean, deviation);
            });
  table.add({"curandGenerateNormalDouble", "curandGenerateLogNormalDouble"},
            [&, generators](uint64_t handle, uint64_t output, uint64_t count, double mean, double deviation) {
              generate(context, generators->named(handle), output, Number::Double, count, mean, deviation);
            });
}

/// The tables that kernels need for Sobol sequences of their own, and the library's version.
void addCurandFacts(CallTable& table, Context& context) {
  const auto addTable = [&](const char* name, size_t entryBytes) {
    // A function that has no second parameter ignores that register.
    table.add(
        {name},
        [&context, entryBytes](Remote<uint64_t> result, int set) {
          const char* entries = nullptr;
          callCurand(context, context.function, &entries, set);
          context.put(result, context.constants.addressOf({entries, kSobolDimensions * entryBytes}));
        },
        kAlways);
  };
  addTable("curandGetDirectionVectors32", sizeof(curandDirectionVectors32_t));
  addTable("curandGetDirectionVectors64", sizeof(curandDirectionVectors64_t));
  addTable("curandGetScrambleConstants32", sizeof(uint32_t));
  addTable("curandGetScrambleConstants64", sizeof(uint64_t));

  table.add(
      {"curandGetVersion"},
      [&](Remote<int> result) {
        int version = 0;
        callCurand(context, context.function, &version);
        context.put(result, version);
      },
      kAlways);
}

}  // namespace

void addCurandCalls(CallTable& table, Context& context) {
  const auto generators =
      std::make_shared<LibraryHandles<Generator>>(context, kCurand, "generator", "curandCreateGenerator");
  CallTable functions;
  addGeneratorSettings(functions, context, generators);
  addDistributions(functions, context, generators);
  addCurandFacts(functions, context);
  addLibrary(table, context, kCurand, functions);
}

}  // namespace warpwalk::runtime
