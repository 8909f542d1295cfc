#include "interp/simulation/results.hpp"

#include <sys/mman.h>

#include "interp/data/plain_shapes.hpp"
#include "interp/runtime/containers.hpp"

namespace muster::simulation {
namespace {

using abi::Word;
using model::TypeKind;
using Type = data::Column::Type;

constexpr std::uintptr_t kReleaseBytes = 2 << 20;
constexpr Word kRowsInPiece = 4096;

Type columnType(const lowering::Output& output) {
  switch (output.type->kind) {
    case TypeKind::Bool: return Type::Bool;
    case TypeKind::Int: return output.names.empty() ? Type::Int : Type::Enum;
    case TypeKind::Real: return Type::Real;
    case TypeKind::Date: return Type::Date;
    case TypeKind::Enum: return Type::Enum;
    case TypeKind::Vec: return Type::Vec;
    case TypeKind::Shape: return Type::Shape;
    default: return Type::Text;
  }
}

/// The inputs outlive the run, so their shapes are only pointed to. One that the run made is copied.
std::shared_ptr<const data::Shape> lastingShape(const data::Shape* shape) {
  if (dynamic_cast<const data::PlainShape*>(shape)) return std::make_shared<data::PlainShape>(shape->bounds());
  return {std::shared_ptr<void>(), shape};
}

/// Adds rows that lie `stride` words apart.
void addValues(data::Column& column, const Word* words, Word rows, Word stride) {
  const auto add = [&](auto& values, Word width, const auto& valueOf) {
    values.resize(values.size() + rows * width);
    auto next = values.end() - rows * width;
    for (Word row = 0; row < rows; ++row)
      for (Word word = 0; word < width; ++word) *next++ = valueOf(words[row * stride + word]);
  };
  const auto real = [](Word word) { return std::bit_cast<double>(word); };
  switch (column.type) {
    case Type::Real: return add(column.reals, 1, real);
    case Type::Vec: return add(column.reals, 2, real);
    case Type::Text:
      return add(column.texts, 1,
                 [](Word text) { return text != 0 ? runtime::viewOf(std::bit_cast<const abi::Text*>(text)) : ""; });
    case Type::Shape:
      return add(column.shapes, 1, [](Word shape) { return lastingShape(std::bit_cast<const data::Shape*>(shape)); });
    default: add(column.integers, 1, std::identity{});
  }
}

void clearRows(data::Column& column, std::size_t room) {
  const auto clear = [](auto& values, std::size_t size) {
    values.clear();
    values.reserve(size);
  };
  column.missing.clear();
  switch (column.type) {
    case Type::Real: return clear(column.reals, room);
    case Type::Vec: return clear(column.reals, 2 * room);
    case Type::Text: return clear(column.texts, room);
    case Type::Shape: return clear(column.shapes, room);
    default: clear(column.integers, room);
  }
}

/// As for most of the world's probes, whose reading would otherwise take longer than a small model's step.
bool replaceOnlyNumber(data::Column& column, Word word) {
  if (!column.missing.empty()) return false;
  if (column.integers.size() == 1) {
    column.integers[0] = word;
  } else if (column.type == Type::Real && column.reals.size() == 1) {
    column.reals[0] = std::bit_cast<double>(word);
  } else {
    return false;
  }
  return true;
}

}  // namespace

data::Column emptyColumn(const lowering::Output& output) {
  data::Column column{.name = output.name, .type = columnType(output), .texts = output.names};
  if (output.type->kind == TypeKind::Enum)
    for (const model::Symbol* value : output.type->enumeration->values) column.texts.emplace_back(value->name);
  return column;
}

void fillColumn(data::Column& column, const lowering::Output& output, const abi::List& list) {
  if (list.size == 1 && !output.optional && replaceOnlyNumber(column, list.words[0])) return;
  const Word flags = output.optional ? 1 : 0, stride = runtime::storedWords(*output.type) + flags;
  clearRows(column, list.size);
  if (output.optional) column.missing.reserve(list.size);
  std::uintptr_t released = (std::bit_cast<std::uintptr_t>(list.words) / kReleaseBytes + 1) * kReleaseBytes;
  for (Word first = 0; first < list.size; first += kRowsInPiece) {
    const Word rows = std::min(kRowsInPiece, list.size - first);
    const Word* const words = list.words + first * stride;
    if (std::bit_cast<std::uintptr_t>(words) >= released + kReleaseBytes)
      madvise(std::bit_cast<void*>(std::exchange(released, released + kReleaseBytes)), kReleaseBytes, MADV_DONTNEED);
    for (Word row = 0; output.optional && row < rows; ++row) column.missing.push_back(words[row * stride] == 0 ? 1 : 0);
    addValues(column, words + flags, rows, stride);
  }
}

void fillWithMissing(data::Column& column, std::size_t rows) {
  clearRows(column, rows);
  column.missing.assign(rows, 1);
  constexpr std::array<Word, 2> kZeros{};
  addValues(column, kZeros.data(), Word(rows), 0);
}

}  // namespace muster::simulation
