#include "replay/fragments.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "cpu/thread_runner.hpp"

namespace warpwalk::replay {
namespace {

std::string_view roleName(MatrixRole role) {
  if (role == MatrixRole::Accumulator) return "the accumulator";
  return role == MatrixRole::A ? "A" : "B";
}

/// Says what a warp does, after words such as "The warp ".
std::string productText(const MatrixProduct& product) {
  const auto [m, n, k] = product.shape;
  return fmt::format("multiplies A ({0} × {2}) by B ({2} × {1}) on a tensor core, and adds C", m, n, k);
}

std::string transferText(const MatrixTransfer& transfer) {
  const FragmentLayout& layout = transfer.layout;
  const std::string_view verb = transfer.stores ? "stores" : "loads";
  if (transfer.role) {
    return fmt::format("{} a {} × {} tile of {}, which lies in memory {}", verb, layout.rows, layout.columns,
                       roleName(*transfer.role), transfer.isRowMajor ? "row by row" : "column by column");
  }
  const size_t count = layout.patches.size();
  return fmt::format("{} {} {} of 8 × 8{}, whose rows lanes 0 to {} point to", verb, count,
                     count == 1 ? "matrix" : "matrices", transfer.transposes() ? ", transposed" : "", layout.rows - 1);
}

/// Returns a matrix with the holder of each cell, and no values.
HeldMatrix emptyMatrix(std::string name, const FragmentLayout& layout) {
  HeldMatrix matrix{std::move(name), layout.rows, layout.columns,
                    layout.linesAreRows ? MatrixCell{1, layout.run} : MatrixCell{layout.run, 1}};
  for (uint32_t row = 0; row < layout.rows; ++row) {
    for (uint32_t column = 0; column < layout.columns; ++column) {
      matrix.cells.push_back({layout.holderOf({row, column})});
    }
  }
  return matrix;
}

HeldMatrix::Cell& cellHeldBy(HeldMatrix& matrix, const FragmentLayout& layout, uint32_t lane, uint32_t element) {
  const auto [row, column] = layout.cellOf(lane, element);
  return matrix.cells[size_t{row} * layout.columns + column];
}

/// Returns a lane's inputs to a product, followed by its results. The inputs are not logged, so this runs it again.
std::vector<uint64_t> registersAt(const Replay& replay, uint32_t event, uint32_t lane) {
  const ThreadId thread = replay.record().log.events[event].threadOf(lane);
  const std::vector<uint32_t> events = replay.timeline().eventsOf(thread);
  cpu::ThreadRunner runner(replay.launch(), replay.code().decoded, replay.map(), replay.record().log, events, thread);

  std::vector<uint64_t> registers;
  while (const auto executed = runner.next()) {
    if (executed->event == kNone || events[executed->event] != event) continue;
    const Instruction& product = replay.program().instructions[executed->instruction];
    for (const Operand& input : product.inputs) {
      if (input.isRegister()) registers.push_back(runner.valueOf(input.index()));
    }
    for (const uint32_t result : product.results) registers.push_back(runner.valueOf(result));
    break;
  }
  return registers;
}

std::vector<HeldMatrix> matricesOf(const Replay& replay, const Piece& piece, const MatrixProduct& product) {
  const std::array layouts{&product.a, &product.b, &product.accumulator, &product.accumulator};
  std::vector<HeldMatrix> matrices;
  for (size_t i = 0; i < layouts.size(); ++i) matrices.push_back(emptyMatrix({"ABCD"[i]}, *layouts[i]));

  for (const uint32_t lane : Lanes{piece.lanes}) {
    const std::vector<uint64_t> registers = registersAt(replay, piece.event, lane);
    if (registers.size() != product.operandCount() + product.accumulator.registerCount()) continue;

    // Without the whole warp there is no result.
    size_t first = 0;
    for (size_t i = 0; i < layouts.size() - (piece.lanes == kAllLanes ? 0 : 1); ++i) {
      const FragmentLayout& layout = *layouts[i];
      for (uint32_t element = 0; element < layout.elementCount(); ++element) {
        cellHeldBy(matrices[i], layout, lane, element).value =
            layout.elementIn(registers[first + element / layout.elementsPerRegister()], element);
      }
      first += layout.registerCount();
    }
  }
  return matrices;
}

/// Fills in the cells that one of a transfer's accesses moved.
void addAccess(const Replay& replay, const Event& event, const MatrixTransfer& transfer, uint32_t access,
               HeldMatrix& matrix) {
  const FragmentLayout& layout = transfer.layout;
  const uint32_t size = sizeOf(layout.type);
  const uint32_t count = layout.run / transfer.accessesPerRun();
  if (replay.program().sites[event.site].bytes != count * size) return;

  replay.record().log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    // An `ldmatrix` moves plain bits, which have the type of their array if that has their size.
    const Array* array = replay.map().arrayAt(words[kAddressColumn]);
    const bool takesType = !transfer.isWmma() && array != nullptr && sizeOf(array->element.fields[0].type) == size;
    const Scalar type = takesType ? array->element.fields[0].type : layout.type;

    const auto* bytes = reinterpret_cast<const uint8_t*>(words + kValueColumn);
    for (uint32_t i = 0; i < count; ++i, bytes += size) {
      HeldMatrix::Cell& cell = cellHeldBy(matrix, layout, lane, transfer.elementAt(lane, access) + i);
      cell.place = replay.map().nameAt(words[kAddressColumn] + uint64_t{i} * size, size);
      if (!hasLane(event.flagged, lane)) cell.value = Value{type, loadBits(bytes, size)};
    }
  });
}

std::vector<HeldMatrix> matricesOf(const Replay& replay, const Piece& piece, const MatrixTransfer& transfer) {
  const std::string_view name = transfer.role ? roleName(*transfer.role) : "";
  HeldMatrix whole = emptyMatrix(capitalised(std::string(name)), transfer.layout);

  // The accesses have the sites just after the collective's, and are the next things that its lanes do.
  const Event& meeting = replay.eventOf(piece);
  for (const Piece& later : replay.timeline().piecesOfWarp(meeting.block, meeting.warp)) {
    if (later.event <= piece.event || (later.lanes & piece.lanes) == 0) continue;
    const Event& event = replay.eventOf(later);
    const uint32_t access = event.site - meeting.site - 1;
    if (access >= transfer.accessCount() || !replay.program().sites[event.site].isAccess()) break;
    addAccess(replay, event, transfer, access, whole);
  }
  if (transfer.isWmma()) return {whole};

  std::vector<HeldMatrix> matrices;
  const auto cellsInEach = static_cast<ptrdiff_t>(whole.columns) * static_cast<ptrdiff_t>(whole.columns);
  for (auto first = whole.cells.begin(); first != whole.cells.end(); first += cellsInEach) {
    matrices.push_back({fmt::format("Matrix {}", matrices.size()),
                        whole.columns,
                        whole.columns,
                        whole.run,
                        {first, first + cellsInEach}});
  }
  return matrices;
}

}  // namespace

std::vector<Piece> matrixPiecesOf(const Replay& replay, ThreadId thread) {
  std::vector<Piece> pieces = replay.timeline().piecesOfWarp(thread.block, thread.thread / kWarpSize);
  std::erase_if(pieces, [&](const Piece& piece) {
    return !replay.program().sites[replay.eventOf(piece).site].isMatrixCollective();
  });
  return pieces;
}

std::optional<FragmentPicture> fragmentsAt(const Replay& replay, const Piece& piece) {
  const std::string& mnemonic = replay.program().sites[replay.eventOf(piece).site].text;
  const auto headline = [&](const std::string& text) { return fmt::format("{} {}.", matrixCallName(mnemonic), text); };
  if (const auto product = MatrixProduct::parse(mnemonic)) {
    return FragmentPicture{headline(productText(*product)), true, product->isWmma, piece.lanes,
                           matricesOf(replay, piece, *product)};
  }
  if (const auto transfer = MatrixTransfer::parse(mnemonic)) {
    return FragmentPicture{headline(transferText(*transfer)), false, transfer->isWmma(), piece.lanes,
                           matricesOf(replay, piece, *transfer)};
  }
  return std::nullopt;
}

std::string matrixStepWords(uint64_t threads, const Site& site) {
  const std::string call(matrixCallName(site.text));
  const std::string_view warp = threads > kWarpSize ? "each warp" : "the warp";
  if (const auto product = MatrixProduct::parse(site.text)) {
    return fmt::format("{}, where {} {}", call, warp, productText(*product));
  }
  const auto transfer = MatrixTransfer::parse(site.text);
  return transfer ? fmt::format("{}, where {} {}", call, warp, transferText(*transfer)) : call;
}

std::string rowsAndColumnsRemark(const Replay& replay, const ValueTree& tree) {
  const auto isOfThisLaunch = [&](const ValueTree::Node& node) { return node.launch == replay.launchIndex(); };
  const auto isProduct = [&](const ValueTree::Node& node) {
    return node.event != kNone &&
           replay.program().sites[replay.record().log.events[node.event].site].isMatrixCollective();
  };
  if (!std::ranges::all_of(tree.nodes, isOfThisLaunch) || std::ranges::none_of(tree.nodes, isProduct)) return "";

  std::map<uint32_t, std::vector<uint64_t>> cellsByRange;
  for (const CellId input : tree.inputs()) cellsByRange[input.array.range].push_back(input.cell);

  std::vector<std::string> places;
  for (const auto& [range, cells] : cellsByRange) {
    const Array& array = *replay.map().arrayInRange(range);
    if (array.shape.size() != 2) return "";
    const auto rowOf = [&](uint64_t cell) { return array.elementOf(cell) / array.shape[1]; };
    const auto columnOf = [&](uint64_t cell) { return array.elementOf(cell) % array.shape[1]; };

    if (cells.size() == 1) {
      places.push_back(cellName(array, cells[0]));
    } else if (rowOf(cells.front()) == rowOf(cells.back())) {
      places.push_back(fmt::format("row {} of {}", rowOf(cells[0]), array.name));
    } else if (std::ranges::all_of(cells, [&](uint64_t cell) { return columnOf(cell) == columnOf(cells[0]); })) {
      places.push_back(fmt::format("column {} of {}", columnOf(cells[0]), array.name));
    } else {
      return "";
    }
  }
  return places.empty() ? "" : fmt::format(" They are in {}.", listed(places));
}

}  // namespace warpwalk::replay
