#include "lsp/features/information.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::features {
namespace {

using syntax::Node;
using syntax::NodeKind;
using syntax::TokenKind;

std::string limitsOf(const Snapshot& snapshot, const model::Symbol& symbol) {
  const std::string range = rangeTextOf(snapshot, symbol);
  const bool clamps = asAttribute(&symbol) && asAttribute(&symbol)->bounds.clamps;
  return range.empty() ? "" : fmt::format("{} `{}`", clamps ? "Kept within" : "Must be within", range);
}

std::string initialValueOf(const Snapshot& snapshot, const model::Symbol& symbol) {
  constexpr std::size_t kLongest = 80;
  const model::Expr* value = asAttribute(&symbol) ? asAttribute(&symbol)->initial : nullptr;
  if (symbol.symbolKind == model::SymbolKind::Constant) value = static_cast<const model::Constant&>(symbol).value;
  const std::string_view text = value ? textOf(snapshot, value->range) : "";
  const bool fits = !text.empty() && text.size() <= kLongest && text.find_first_of("\r\n") == std::string_view::npos;
  return fits ? fmt::format(" = {}", text) : "";
}

const model::Kind* viewerAt(const Cursor& cursor) {
  for (const semantics::Receiver& receiver : cursor.index().receivers)
    if (holds(receiver.range, cursor.file, cursor.offset)) return receiver.type ? receiver.type->agent : nullptr;
  return semantics::kindAt(cursor.model(), cursor.index(), cursor.file, cursor.offset);
}

void addArgumentHints(const Cursor& cursor, const Node& call, std::vector<Hint>& hints) {
  const Node* callee = call.child(0);
  const auto name = callee ? nameAt({cursor.snapshot, cursor.file, callee->textEnd()}) : std::nullopt;
  const auto* operation = name ? asOperation(name->symbol) : nullptr;
  if (!operation) return;
  for (std::size_t place = 0; place < operation->parameters.size(); ++place) {
    const Node* argument = call.child(place + 1);
    if (!argument) return;
    const bool truth = argument->kind == NodeKind::Name && (argument->text() == "true" || argument->text() == "false");
    if (truth || argument->kind == NodeKind::Integer || argument->kind == NodeKind::Real)
      hints.push_back({argument->begin, fmt::format("{}:", operation->parameters[place]->name)});
  }
}

void addHints(const Cursor& cursor, const Node& node, SourceRange range, std::vector<Hint>& hints) {
  if (node.end < range.begin || node.begin > range.end) return;
  const bool untyped =
      (node.kind == NodeKind::Let && !node.child(0)) || node.kind == NodeKind::For || node.kind == NodeKind::If;
  if (untyped && !node.text().empty()) {
    const auto name = nameAt({cursor.snapshot, cursor.file, node.textEnd()});
    if (name && name->symbol->type && name->symbol->type->kind != model::TypeKind::Error)
      hints.push_back({node.textEnd(), ": " + semantics::nameOf(name->symbol->type), true});
  }
  if (node.kind == NodeKind::Call) addArgumentHints(cursor, node, hints);
  for (const Node* child : node.children())
    if (child) addHints(cursor, *child, range, hints);
}

/// A built-in function may have several forms, which share the comment of the first.
Signatures signaturesOf(const model::Symbol& first, std::size_t active) {
  Signatures signatures{documentationOf(first), {}, active};
  for (const model::Symbol* form = &first; form; form = asBuiltin(form) ? asBuiltin(form)->overload : nullptr) {
    Signatures::Form& entry = signatures.forms.emplace_back(Signatures::Form{semantics::signatureOf(*form)});
    const std::string_view label = entry.label;
    std::size_t begin = label.find('(') + 1;
    const auto parameters = parametersOf(*form);
    for (std::size_t place = 1; place <= parameters.size(); ++place) {
      const std::size_t end = place < parameters.size()
                                  ? label.find(fmt::format(", {}:", parameters[place]->name), begin)
                                  : label.rfind(')');
      entry.parameters.emplace_back(label.substr(begin, end - begin));
      begin = std::min(end + 2, label.size());
    }
  }
  return signatures;
}

}  // namespace

std::string markdownOf(std::string_view text) {
  std::string markdown;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const std::size_t close = text[place] == '`' ? text.find_first_of("`\r\n|", place + 1) : text.npos;
    if (close != text.npos && text[close] == '`' && close > place + 1 && !markdown.ends_with('`') &&
        !text.substr(close + 1).starts_with('`')) {
      markdown += text.substr(place, close + 1 - place);
      place = close;
      continue;
    }
    if (std::string_view("\\`*_[]<>#~|&").find(text[place]) != text.npos) markdown += '\\';
    markdown += text[place];
  }
  return markdown;
}

std::string rangeTextOf(const Snapshot& snapshot, const model::Symbol& symbol) {
  model::Bounds bounds;
  if (const auto* attribute = asAttribute(&symbol)) bounds = attribute->bounds;
  if (symbol.symbolKind == model::SymbolKind::Constant) bounds = static_cast<const model::Constant&>(symbol).bounds;
  const auto end = [&](const model::Expr* value) { return value ? textOf(snapshot, value->range) : ""; };
  return bounds.low || bounds.high ? fmt::format("{}..{}", end(bounds.low), end(bounds.high)) : "";
}

std::string originOf(const Snapshot& snapshot, const model::Symbol& symbol, const model::Kind* viewer) {
  if (const auto* primitive = primitiveOf(symbol)) {
    const std::string_view file = primitive->place.file;
    return fmt::format("C++: `{}{}{}` in {}", primitive->owner, primitive->owner.empty() ? "" : "::", primitive->name,
                       file.substr(file.rfind('/') + 1));
  }
  if (symbol.symbolKind != model::SymbolKind::Local && !isUsersOwn(snapshot, symbol)) return "Built in";
  const model::Kind* owner = ownerOf(&symbol);
  if (!owner || owner->role == model::Kind::Role::World) return {};
  if (owner != viewer && model::isA(viewer, owner)) return fmt::format("Inherited from `{}`", owner->name);
  const auto* overridden =
      asOperation(&symbol) ? model::findMember(owner->parent, &model::Kind::operations, symbol.name) : nullptr;
  if (overridden) return fmt::format("Of `{}`, in place of that of `{}`", owner->name, overridden->owner->name);
  return fmt::format("Of `{}`", owner->name);
}

std::optional<Hover> hoverAt(const Cursor& cursor) {
  const auto name = nameAt(cursor);
  if (!name) return std::nullopt;
  const model::Symbol& symbol = *name->symbol;
  // One line, so that nothing in it can close the fence.
  std::string head = semantics::signatureOf(symbol) + initialValueOf(cursor.snapshot, symbol);
  std::ranges::replace_if(head, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  std::string markdown = fmt::format("```muster\n{}\n```", head);
  for (const std::string& part : {std::string(documentationOf(symbol)), limitsOf(cursor.snapshot, symbol),
                                  originOf(cursor.snapshot, symbol, viewerAt(cursor))})
    if (!part.empty()) markdown += "\n\n" + markdownOf(part);
  return Hover{name->range, markdown};
}

std::string_view documentationOf(const model::Symbol& symbol) {
  for (const auto* operation = asOperation(&symbol); operation && operation->owner;) {
    if (!operation->doc.empty()) return operation->doc;
    operation = model::findMember(operation->owner->parent, &model::Kind::operations, symbol.name);
  }
  return symbol.doc;
}

std::optional<Signatures> signaturesAt(const Cursor& cursor) {
  constexpr std::size_t kFurthest = 2000;
  const syntax::Tree& tree = cursor.tree();
  const std::size_t last = tokenAfter(tree, cursor.offset);
  std::size_t commas = 0;
  int depth = 0;
  for (std::size_t place = last; place-- > 1 && last - place < kFurthest;) {
    const TokenKind kind = tree.tokens()[place].kind;
    const bool opens = kind == TokenKind::OpenParen || kind == TokenKind::OpenBracket || kind == TokenKind::OpenBrace;
    if (kind == TokenKind::CloseParen || kind == TokenKind::CloseBracket || kind == TokenKind::CloseBrace) ++depth;
    if (kind == TokenKind::Comma && depth == 0) ++commas;
    if (!opens || depth-- > 0) continue;
    if (kind == TokenKind::OpenBrace) break;
    const syntax::Token& word = tree.tokens()[place - 1];
    if (kind == TokenKind::OpenParen && word.kind == TokenKind::Word && !syntax::isReserved(tree.textOf(word))) {
      const auto name = nameAt({cursor.snapshot, cursor.file, word.end});
      if (!name || name->declares || parametersOf(*name->symbol).empty()) break;
      return signaturesOf(*name->symbol, commas);
    }
    depth = 0;
    commas = 0;
  }
  return std::nullopt;
}

std::vector<Colouring> colouringsIn(const Snapshot& snapshot, SourceRange range) {
  std::vector<Colouring> colourings;
  for (const semantics::Reference& reference : referencesIn(snapshot, range)) {
    const bool overlaps = !colourings.empty() && reference.range.begin < colourings.back().range.end;
    if (!reference.symbol || overlaps || !syntax::isName(textOf(snapshot, reference.range))) continue;
    colourings.push_back({reference.range, categoryOf(*reference.symbol), reference.declares, reference.writes,
                          !isUsersOwn(snapshot, *reference.symbol)});
  }
  return colourings;
}

std::vector<Hint> hintsIn(const Snapshot& snapshot, SourceRange range) {
  const Cursor cursor{snapshot, range.file};
  std::vector<Hint> hints;
  addHints(cursor, *cursor.tree().root, range, hints);
  return hints;
}

}  // namespace muster::features
