#include "lsp/features/snapshot.hpp"

#include <algorithm>
#include <tuple>

namespace muster::features {
namespace {

using model::SymbolKind;

std::optional<semantics::Reference> cppNameAt(const Cursor& cursor) {
  for (const model::Kind* kind : cursor.model().kinds) {
    std::vector<const model::Symbol*> members(kind->operations.begin(), kind->operations.end());
    members.insert(members.end(), kind->attributes.begin(), kind->attributes.end());
    for (const model::Symbol* member : members)
      if (holds(member->nameRange, cursor.file, cursor.offset))
        return {{.range = member->nameRange, .declares = true, .symbol = member}};
  }
  for (const semantics::Reference& reference : cursor.index().references)
    if (holds(reference.symbol->nameRange, cursor.file, cursor.offset))
      return {{.range = reference.symbol->nameRange, .declares = true, .symbol = reference.symbol}};
  return std::nullopt;
}

}  // namespace

std::span<const model::Local* const> parametersOf(const model::Symbol& symbol) {
  if (const auto* operation = asOperation(&symbol)) return operation->parameters;
  if (const auto* builtin = asBuiltin(&symbol)) return builtin->parameters;
  return {};
}

Category categoryOf(const model::Symbol& symbol) {
  switch (symbol.symbolKind) {
    case SymbolKind::Local: return Category::Variable;
    case SymbolKind::Constant: return Category::Constant;
    case SymbolKind::Enum: return Category::Enum;
    case SymbolKind::EnumValue: return Category::EnumValue;
    case SymbolKind::Kind:
      return asKind(&symbol)->role == model::Kind::Role::Stereotype ? Category::Stereotype : Category::Kind;
    case SymbolKind::Attribute:
    case SymbolKind::Field: return Category::Attribute;
    case SymbolKind::Operation:
      if (asOperation(&symbol)->role == model::Operation::Role::Activity) return Category::Diagram;
      return asOperation(&symbol)->role == model::Operation::Role::Action ? Category::Action : Category::Function;
    case SymbolKind::Node: return Category::Action;
    case SymbolKind::Machine: return Category::Diagram;
    case SymbolKind::State: return Category::State;
    case SymbolKind::Application: return Category::Stereotype;
    case SymbolKind::Table:
    case SymbolKind::Raster: return Category::Data;
    case SymbolKind::Probe: return Category::Probe;
    case SymbolKind::Builtin: return asBuiltin(&symbol)->action ? Category::Action : Category::Function;
    default: return Category::Block;
  }
}

const primitives::Member* primitiveOf(const model::Symbol& symbol) {
  if (const auto* operation = asOperation(&symbol)) return operation->primitive;
  return asAttribute(&symbol) ? asAttribute(&symbol)->primitive : nullptr;
}

bool isSource(const Snapshot& snapshot, FileId file) { return std::size_t(file) < snapshot.sources.size(); }

bool isUsersOwn(const Snapshot& snapshot, const model::Symbol& symbol) {
  const bool written = symbol.nameRange.begin < symbol.nameRange.end;
  return written && (isSource(snapshot, symbol.nameRange.file) ||
                     project::isCppPath(fileOf(snapshot, symbol.nameRange.file).path));
}

const SourceFile& fileOf(const Snapshot& snapshot, FileId file) {
  return *snapshot.model().files.at(std::size_t(file));
}

std::optional<FileId> findFile(const Snapshot& snapshot, std::string_view path) {
  const auto& files = snapshot.model().files;
  const auto found = std::ranges::find(files, path, &SourceFile::path);
  return found == files.end() ? std::nullopt : std::optional(FileId(found - files.begin()));
}

std::string_view textOf(const Snapshot& snapshot, SourceRange range) { return textAt(snapshot.model(), range); }

std::optional<SourceRange> rangeOf(const Snapshot& snapshot, const primitives::Place& place) {
  const auto file = findFile(snapshot, place.file);
  return file ? std::optional(SourceRange{*file, place.begin, place.end}) : std::nullopt;
}

std::span<const semantics::Reference> referencesIn(const Snapshot& snapshot, SourceRange range) {
  const auto& references = snapshot.checked.index->references;
  const auto from = [&](std::uint32_t offset) {
    return std::partition_point(references.begin(), references.end(), [&](const semantics::Reference& reference) {
      return std::tie(reference.range.file, reference.range.begin) < std::tie(range.file, offset);
    });
  };
  return {from(range.begin), from(std::max(range.begin, range.end))};
}

std::optional<semantics::Reference> nameAt(const Cursor& cursor) {
  if (!isSource(cursor.snapshot, cursor.file)) return cppNameAt(cursor);
  const auto* reference = semantics::referenceAt(cursor.index(), cursor.file, cursor.offset);
  return reference && reference->symbol ? std::optional(*reference) : std::nullopt;
}

std::size_t tokenAfter(const syntax::Tree& tree, std::uint32_t offset) {
  const auto found = std::partition_point(tree.tokens().begin(), tree.tokens().end() - 1,
                                          [&](const syntax::Token& token) { return token.end <= offset; });
  return std::size_t(found - tree.tokens().begin());
}

bool fitsAction(const model::Symbol& symbol) {
  const bool acts = among(categoryOf(symbol), Category::Action, Category::Diagram);
  return acts && (asOperation(&symbol) || asBuiltin(&symbol)) && parametersOf(symbol).empty();
}

bool fitsDecision(const model::Symbol& symbol) {
  if (!symbol.type || (symbol.type->kind != model::TypeKind::Bool && symbol.type->kind != model::TypeKind::Enum))
    return false;
  return asAttribute(&symbol) || (asOperation(&symbol) && !fitsAction(symbol) && parametersOf(symbol).empty());
}

}  // namespace muster::features
