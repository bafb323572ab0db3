// Registering, launching and describing kernels. The compiler writes the calls that begin with two underscores.
#include <fmt/format.h>

#include <ranges>

#include "base/error.hpp"
#include "compile/assembler.hpp"
#include "runtime/context.hpp"
#include "trace/features.hpp"

namespace warpwalk::runtime {
namespace {

/// More than this is passed on without waiting for the host to ask.
constexpr size_t kMostUnseenOutput = size_t{8} << 20;

Kernel& kernelNamed(Context& context, uint64_t hostFunction) {
  Kernel* kernel = context.modules.kernelAt(hostFunction);
  require(kernel != nullptr, cudaErrorInvalidResourceHandle);
  return *kernel;
}

Bytes readArguments(Context& context, Kernel& kernel, uint64_t pointers) {
  const ptx::Function& function = *kernel.function;
  Bytes arguments(kernel.program().parameterBytes);
  std::vector<uint64_t> addresses(function.parameters.size());
  require(pointers != 0 || addresses.empty());
  context.child.read(addresses.data(), pointers, addresses.size() * sizeof(uint64_t));
  uint64_t offset = 0;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const ptx::Declaration& parameter = function.declarations[function.parameters[i]];
    offset = alignUp<uint64_t>(offset, parameter.alignment);
    context.child.read(arguments.data() + offset, addresses[i], parameter.bytes);
    offset += parameter.bytes;
  }
  return arguments;
}

void launchKernel(Context& context, uint64_t hostFunction, Configuration configuration, uint64_t pointers) {
  Kernel& kernel = kernelNamed(context, hostFunction);
  // The device is spoilt already, though the host has yet to hear of it.
  if (context.unseen.trapped) return;
  configuration.place = context.places.of(configuration.frames);
  LaunchOutcome outcome = context.launcher.launch(kernel, configuration, readArguments(context, kernel, pointers));
  if (outcome.refused) {
    context.markListed();
    throw Rejected(cudaErrorInvalidValue);
  }
  if (context.unseen.output.empty()) context.unseenSince = configuration.place;
  outcome.output.insert(0, context.unseen.output);
  context.unseen = std::move(outcome);
  if (context.unseen.output.size() > kMostUnseenOutput) {
    context.child.print(std::exchange(context.unseen.output, {}), false);
  }
  context.stopped = context.unseen.end != RunEnd::Finished;
}

cudaFuncAttributes attributesOf(Context& context, Kernel& kernel) {
  const DeviceFacts& device = context.device;
  const Program& program = kernel.program();
  if (!kernel.resources) {
    kernel.resources = compile::assembledResources(kernel.source->ptx, program.symbol, device.version());
  }
  cudaFuncAttributes attributes{};
  attributes.sharedSizeBytes = program.staticSharedBytes;
  attributes.localSizeBytes = kernel.resources->stackBytes;
  attributes.numRegs = static_cast<int>(kernel.resources->registers);
  attributes.ptxVersion = device.compiledVersion();
  attributes.binaryVersion = device.version();
  attributes.preferredShmemCarveout = -1;
  // warpwalk's launches need no registers, so only the kernel's own bound limits a block.
  attributes.maxThreadsPerBlock =
      static_cast<int>(program.maxThreads != 0 ? program.maxThreads : analysis::kMostThreadsPerBlock);
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(
      kernel.mostSharedBytes != 0 ? kernel.mostSharedBytes : analysis::kMostSharedBytes - program.staticSharedBytes);
  for (const ptx::ModuleVariable& variable : kernel.source->module.variables()) {
    if (variable.array.space == Space::Constant) attributes.constSizeBytes += variable.array.bytes;
  }
  return attributes;
}

void addRegistering(CallTable& table, Context& context) {
  constexpr auto kAlways = CallTable::Needs::Nothing;
  Modules& modules = context.modules;
  table.add({stand_in::kStartedCall}, [&] { context.started = true; }, kAlways);
  table.add({"__cudaRegisterFatBinary"}, [&](uint64_t wrapper) { return modules.load(wrapper); }, kAlways);
  table.add({"__cudaRegisterFatBinaryEnd", "__cudaUnregisterFatBinary"}, [] {}, kAlways);
  table.add({"__cudaInitModule"}, [] { return true; }, kAlways);
  table.add(
      {"__cudaRegisterFunction"},
      [&](uint64_t handle, uint64_t function, uint64_t, uint64_t symbol) {
        modules.nameKernel(handle, function, context.child.readText(symbol));
      },
      kAlways);
  table.add(
      {"__cudaRegisterVar"},
      [&](uint64_t handle, uint64_t hostVariable, uint64_t, uint64_t symbol) {
        if (Allocation* variable = modules.variable(handle, context.child.readText(symbol))) {
          modules.nameVariable(hostVariable, *variable);
        }
      },
      kAlways);
  table.add(
      {"__cudaRegisterManagedVar"},
      [&](uint64_t handle, Remote<uint64_t> pointer, uint64_t, uint64_t symbol) {
        Allocation* variable = modules.variable(handle, context.child.readText(symbol));
        require(variable != nullptr);
        context.memory.shareWithHost(*variable);
        modules.nameVariable(variable->pointer(), *variable);
        context.put(pointer, variable->pointer());
      },
      kAlways);
}

void addLaunching(CallTable& table, Context& context) {
  constexpr auto kAlways = CallTable::Needs::Nothing;
  // By host thread. A launch's arguments may themselves launch, so these nest.
  struct Pushed {
    std::vector<Configuration> stack;
    Frames popped{};
  };
  const auto threads = std::make_shared<std::map<uint64_t, Pushed>>();
  table.add(
      {"__cudaPushCallConfiguration"},
      [&, threads](Dim3 grid, Dim3 block, uint32_t sharedBytes) {
        (*threads)[context.call.thread].stack.push_back({grid, block, sharedBytes, context.call.frames});
      },
      kAlways);
  table.add(
      {"__cudaPopCallConfiguration"},
      [&, threads](Remote<Dim3> grid, Remote<Dim3> block, Remote<size_t> sharedBytes) {
        Pushed& pushed = (*threads)[context.call.thread];
        require(!pushed.stack.empty(), cudaErrorMissingConfiguration);
        const Configuration configuration = pushed.stack.back();
        pushed.stack.pop_back();
        pushed.popped = configuration.frames;
        context.put(grid, configuration.grid);
        context.put(block, configuration.block);
        context.put(sharedBytes, configuration.sharedBytes);
      },
      kAlways);
  table.add(
      {"__cudaGetKernel", "cudaGetKernel"},
      [&](Remote<uint64_t> handle, uint64_t function) { context.put(handle, function); }, kAlways);
  table.add({"__cudaLaunchKernel"}, [&, threads](uint64_t function, Dim3 grid, Dim3 block, uint64_t arguments,
                                                 uint32_t sharedBytes) {
    launchKernel(context, function, {grid, block, sharedBytes, (*threads)[context.call.thread].popped}, arguments);
  });
  table.add({"cudaLaunchKernel"},
            [&](uint64_t function, Dim3 grid, Dim3 block, uint64_t arguments, uint32_t sharedBytes) {
              launchKernel(context, function, {grid, block, sharedBytes, context.call.frames}, arguments);
            });
  table.add({"cudaLaunchKernelExC"}, [&](Remote<cudaLaunchConfig_t> given, uint64_t function, uint64_t arguments) {
    const cudaLaunchConfig_t all = context.get(given);
    for (size_t i = 0; i < all.numAttrs; ++i) {
      const cudaLaunchAttribute attribute =
          context.get(Remote<cudaLaunchAttribute>{std::bit_cast<uint64_t>(all.attrs + i)});
      const bool cooperative = attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
      if (!cooperative && attribute.id != cudaLaunchAttributeClusterDimension) continue;
      fail("{}: warpwalk does not support {}", context.place().text(),
           cooperative ? missingFeatureOf("cudaLaunchCooperative") : "clusters of blocks");
    }
    launchKernel(context, function,
                 {std::bit_cast<Dim3>(all.gridDim), std::bit_cast<Dim3>(all.blockDim),
                  static_cast<uint32_t>(all.dynamicSmemBytes), context.call.frames},
                 arguments);
  });
}

}  // namespace

void addKernelCalls(CallTable& table, Context& context) {
  addRegistering(table, context);
  addLaunching(table, context);
  table.add({"cudaFuncGetAttributes"}, [&](Remote<cudaFuncAttributes> attributes, uint64_t function) {
    context.put(attributes, attributesOf(context, kernelNamed(context, function)));
  });
  table.add({"cudaFuncSetAttribute"}, [&](uint64_t function, int attribute, int value) {
    Kernel& kernel = kernelNamed(context, function);
    // The others are wishes about the cache.
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    require(value >= 0 && kernel.program().staticSharedBytes + static_cast<size_t>(value) <=
                              context.device.properties().sharedMemPerBlockOptin);
    kernel.mostSharedBytes = value;
  });
  table.add({"cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig"},
            [&](uint64_t function) { kernelNamed(context, function); });
  table.add({"cudaOccupancyMaxActiveBlocksPerMultiprocessor", "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"},
            [&](Remote<int> blocks, uint64_t function, int threads, size_t sharedBytes) {
              require(threads > 0);
              const cudaFuncAttributes kernel = attributesOf(context, kernelNamed(context, function));
              context.put(blocks, context.device.blocksPerMultiprocessor(kernel, threads, sharedBytes));
            });
  table.add({"cudaOccupancyAvailableDynamicSMemPerBlock"},
            [&](Remote<size_t> bytes, uint64_t function, int blocks, int threads) {
              const cudaFuncAttributes kernel = attributesOf(context, kernelNamed(context, function));
              const auto fits = [&](size_t size) {
                return context.device.blocksPerMultiprocessor(kernel, threads, size) >= blocks;
              };
              require(blocks > 0 && threads > 0 && fits(0));
              const auto sizes = std::views::iota(size_t{0}, static_cast<size_t>(kernel.maxDynamicSharedSizeBytes) + 1);
              context.put(bytes, *(std::ranges::partition_point(sizes, fits) - 1));
            });
}

}  // namespace warpwalk::runtime
