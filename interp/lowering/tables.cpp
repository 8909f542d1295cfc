// Data that a model reads. A row is its number, and a field is a load from the column as it was read.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/runtime/calendar.hpp"
#include "interp/runtime/texts.hpp"
#include "lang/base/value_text.hpp"

namespace muster::lowering {
using model::TypeKind;
namespace {

std::size_t placeOf(const auto& symbols, const model::Symbol* symbol) {
  return std::find(symbols.begin(), symbols.end(), symbol) - symbols.begin();
}

const data::Table& contentsOf(Context& context, const model::Table& table) {
  return context.inputs.tables[placeOf(context.model.tables, &table)];
}

const data::Column& contentsOf(Context& context, const model::Table& table, const model::Symbol* field) {
  return contentsOf(context, table).columns[placeOf(table.fields, field)];
}

/// The stored form of a column of texts or shapes.
struct Pointers {
  std::vector<Word> rows, texts;
};

Pointers pointersTo(const data::Column& column) {
  Pointers pointers;
  for (const std::string& text : column.texts) {
    pointers.rows.push_back(Word(pointers.texts.size()));
    runtime::appendText(pointers.texts, text);
  }
  for (Word& row : pointers.rows) row = std::bit_cast<Word>(&pointers.texts[row]);
  for (const auto& shape : column.shapes) pointers.rows.push_back(std::bit_cast<Word>(shape.get()));
  return pointers;
}

Scalars loadField(Context& context, const data::Column& column, Scalar row) {
  const auto at = [&](const void* values, ir::Width width, int words = 1, int word = 0) {
    return load({context.addressOf(values), row, width, context.region({"data"}, true), words * 8, word * 8});
  };
  using Type = data::Column::Type;
  switch (column.type) {
    case Type::Real: return {at(column.reals.data(), ir::Width::Real64)};
    case Type::Vec:
      return {at(column.reals.data(), ir::Width::Real64, 2, 0), at(column.reals.data(), ir::Width::Real64, 2, 1)};
    case Type::Text:
    case Type::Shape:
      return {at(context.memo<Pointers>({"field", &column}, [&] { return pointersTo(column); }).rows.data(),
                 ir::Width::Int64)};
    default: return {at(column.integers.data(), ir::Width::Int64)};
  }
}

Value lowerField(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  const Value row = lower(frame, *expression.operands[0]);
  const data::Column& column = contentsOf(context, *row.type->table, expression.symbol());
  const Scalars words = loadField(context, column, row.scalar());
  if (expression.type->kind != TypeKind::Optional) return fromRegisters(context, expression.type, words);
  Scalar present = true;
  if (!column.missing.empty())
    present = !load(
        {context.addressOf(column.missing.data()), row.scalar(), ir::Width::Unsigned8, context.region({"data"}, true)});
  return some(expression.type, {expression.type->element, words}, present);
}

bool followsCalendar(Context& context, const model::Table& table) { return table.time && context.model.clock.start; }

int currentRowGlobal(Context& context, const model::Table& table) { return context.global({"current row", &table}); }

Value lowerCurrentRow(Context& context, const model::Expr& expression) {
  const auto& table = static_cast<const model::Table&>(*expression.symbol());
  const std::size_t rows = contentsOf(context, table).rows;
  context.plan.note({"current rows"}, {{}, &table});
  const Scalar row = context.loadGlobal(currentRowGlobal(context, table));
  const std::string advice = "; use a longer file, end the run sooner, or declare it as `cyclic data`";
  if (rows == 0) {
    fail(fmt::format("`{}` has no rows, so none is current", table.name));
  } else if (followsCalendar(context, table)) {
    const auto& times = contentsOf(context, table, table.time).integers;
    failIf(row < 0,
           fmt::format("`{}` has no row for {{date}}: its rows run from {} to {}{}", table.name,
                       formatDate(times.front()), formatDate(times.back()), advice),
           {context.loadGlobal(runtime::Now)});
  } else {
    failIf(row < 0, fmt::format("`{}` has no row for step {{int}}: its last is row {}{}", table.name, rows, advice),
           {context.loadGlobal(runtime::Step)});
  }
  return {expression.type, {row}};
}

double sampleRaster(const data::Raster* raster, double x, double y) { return raster->at({x, y}); }

Value lowerRasterAt(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  const Value point = lower(frame, *expression.operands[0]);
  const Scalar raster =
      context.addressOf(context.inputs.rasters[placeOf(context.model.rasters, expression.symbol())].get());
  const Scalar value = context.readOnlyHost<sampleRaster>({raster, point.words[0], point.words[1]})[0];
  return some(expression.type, {expression.type->element, {value}}, isFinite(value));
}

Value lowerRows(Context& context, const model::Expr& expression) {
  const auto& table = static_cast<const model::Table&>(*expression.symbol());
  return constantList(context, expression.type, {"rows", &table}, [&] {
    std::vector<Word> rows(contentsOf(context, table).rows);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  });
}

}  // namespace

Value lowerData(Frame& frame, const model::Expr& expression) {
  switch (expression.op) {
    case model::Op::Field: return lowerField(frame, expression);
    case model::Op::Rows: return lowerRows(frame.context, expression);
    case model::Op::CurrentRow: return lowerCurrentRow(frame.context, expression);
    default: return lowerRasterAt(frame, expression);
  }
}

void notingRows(Context& context, const model::Statement& statement,
                const std::function<void(const Visit& note)>& loop) {
  const model::Table* table = statement.local()->type->table;
  const auto returns = [](const model::Statement& each) { return each.kind == model::StatementKind::Return; };
  if (!table || anyStatement(statement, returns)) return loop([](const Value& /*element*/) {});
  const Address source = context.activation(offsetof(runtime::Activation, table));
  const Address row = context.activation(offsetof(runtime::Activation, row));
  const Scalar outerSource = load(source), outerRow = load(row);
  loop([&](const Value& current) {
    store(source, context.addressOf(context.keep(runtime::RowSource{table, &contentsOf(context, *table)})));
    store(row, current.scalar());
  });
  store(source, outerSource);
  store(row, outerRow);
}

Scalar rowCount(Context& context, const model::Table& table) { return contentsOf(context, table).rows; }

void advanceTables(Context& context) {
  for (const Key& noted : context.plan.members({"current rows"})) {
    const auto& table = *static_cast<const model::Table*>(noted.subject);
    const Scalar rows = rowCount(context, table);
    if (rows.is(0)) continue;
    Scalar row;
    if (followsCalendar(context, table)) {
      const Scalar times = context.addressOf(contentsOf(context, table, table.time).integers.data());
      row = context.readOnlyHost<runtime::rowInForce>({times, rows, table.cyclic, context.loadGlobal(runtime::Now)})[0];
    } else {
      const Scalar place = maximum(context.loadGlobal(runtime::Step) - 1, 0);
      row = table.cyclic ? place % rows : select(place < rows, place, -1);
    }
    context.storeGlobal(currentRowGlobal(context, table), row);
  }
}

}  // namespace muster::lowering
