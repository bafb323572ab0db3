// The one device, its settings, and errors.
#include "runtime/context.hpp"

namespace warpwalk::runtime {
namespace {

/// Where the texts that the runtime hands out are put in the program, below its managed and pinned memory.
constexpr uint64_t kTextArea = kHostArea - (uint64_t{1} << 30);
constexpr uint64_t kTextAreaBytes = uint64_t{1} << 20;

void requireOurs(int device) { require(device == 0, cudaErrorInvalidDevice); }

void addErrors(CallTable& table, Context& context) {
  constexpr auto kAlways = CallTable::Needs::Nothing;
  table.add({"cudaPeekAtLastError"}, [&] { return context.lastErrors[context.call.thread]; }, kAlways);
  table.add(
      {"cudaGetLastError"}, [&] { return std::exchange(context.lastErrors[context.call.thread], cudaSuccess); },
      kAlways);

  struct Texts {
    std::map<std::string, uint64_t> addresses;
    uint64_t next = kTextArea;
  };
  const auto inProgram = [&context, texts = std::make_shared<Texts>()](const std::string& text) -> uint64_t {
    if (texts->addresses.empty() && !context.child.map(kTextArea, kTextAreaBytes)) return 0;
    const auto [entry, added] = texts->addresses.try_emplace(text, texts->next);
    if (added) {
      context.child.write(std::exchange(texts->next, texts->next + text.size() + 1), text.c_str(), text.size() + 1);
    }
    return entry->second;
  };
  table.add(
      {"cudaGetErrorName"}, [inProgram](cudaError_t error) { return inProgram(cudaGetErrorName(error)); }, kAlways);
  table.add(
      {"cudaGetErrorString"}, [inProgram](cudaError_t error) { return inProgram(cudaGetErrorString(error)); }, kAlways);
}

void addQueries(CallTable& table, Context& context) {
  constexpr auto kAlways = CallTable::Needs::Nothing;
  table.add({"cudaGetDeviceCount"}, [&](Remote<int> count) { context.put(count, 1); }, kAlways);
  table.add({"cudaGetDevice", "cudaChooseDevice"}, [&](Remote<int> device) { context.put(device, 0); }, kAlways);
  table.add({"cudaSetDevice", "cudaInitDevice"}, [](int device) { requireOurs(device); }, kAlways);
  table.add(
      {"cudaRuntimeGetVersion", "cudaDriverGetVersion"},
      [&](Remote<int> version) { context.put(version, CUDART_VERSION); }, kAlways);
  table.add(
      {"cudaGetDeviceProperties"},
      [&](Remote<cudaDeviceProp> properties, int device) {
        requireOurs(device);
        context.put(properties, context.device.properties());
      },
      kAlways);
  table.add(
      {"cudaDeviceGetAttribute"},
      [&](Remote<int> value, int attribute, int device) {
        requireOurs(device);
        const std::optional<int> known = context.device.attribute(attribute);
        require(known.has_value());
        context.put(value, *known);
      },
      kAlways);
  table.add(
      {"cudaDeviceCanAccessPeer"},
      [&](Remote<int> can, int device, int peer) {
        requireOurs(device | peer);
        context.put(can, 0);
      },
      kAlways);
  table.add({"cudaDeviceEnablePeerAccess", "cudaDeviceDisablePeerAccess"},
            [] { require(false, cudaErrorInvalidDevice); });
}

/// None of these changes a result, so they are only remembered.
void addSettings(CallTable& table, Context& context) {
  struct Wishes {
    unsigned flags = cudaDeviceMapHost;
    int cache = cudaFuncCachePreferNone;
    int banks = cudaSharedMemBankSizeFourByte;
    std::map<int, size_t> limits{
        {cudaLimitStackSize, 1024}, {cudaLimitPrintfFifoSize, 1 << 20}, {cudaLimitMallocHeapSize, 8 << 20}};
  };
  const auto wishes = std::make_shared<Wishes>();
  table.add({"cudaSetDeviceFlags"}, [wishes](unsigned flags) { wishes->flags = flags | cudaDeviceMapHost; });
  table.add({"cudaGetDeviceFlags"}, [&context, wishes](Remote<unsigned> flags) { context.put(flags, wishes->flags); });
  table.add({"cudaDeviceSetCacheConfig"}, [wishes](int cache) { wishes->cache = cache; });
  table.add({"cudaDeviceGetCacheConfig"}, [&context, wishes](Remote<int> cache) { context.put(cache, wishes->cache); });
  table.add({"cudaDeviceGetSharedMemConfig"},
            [&context, wishes](Remote<int> banks) { context.put(banks, wishes->banks); });
  table.add({"cudaDeviceSetLimit"}, [wishes](int limit, size_t value) { wishes->limits[limit] = value; });
  table.add({"cudaDeviceGetLimit"},
            [&context, wishes](Remote<size_t> value, int limit) { context.put(value, wishes->limits[limit]); });
  table.add({"cudaDeviceSetSharedMemConfig", "cudaCtxResetPersistingL2Cache", "cudaProfilerStart", "cudaProfilerStop"},
            [] {});
}

}  // namespace

void addDeviceCalls(CallTable& table, Context& context) {
  addErrors(table, context);
  addQueries(table, context);
  addSettings(table, context);
  table.add({"cudaDeviceSynchronize"}, [&] { context.synchronise(); });
  table.add(
      {"cudaDeviceReset"},
      [&] {
        context.printUnseen();
        context.fault = cudaSuccess;
        context.memory.reset();
      },
      CallTable::Needs::Nothing);
}

}  // namespace warpwalk::runtime
