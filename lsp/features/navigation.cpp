#include "lsp/features/navigation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "lang/base/codes.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::features {
namespace {

using model::Kind;
using model::Symbol;
using model::SymbolKind;
using semantics::Reference;

template <class Visit>
void forEachMember(const Kind& kind, const Visit& visit) {
  for (const Symbol* member : kind.attributes) visit(*member);
  for (const Symbol* member : kind.operations) visit(*member);
  for (const Symbol* member : kind.machines) visit(*member);
}

/// The furthest ancestor that has a member of this one's name.
const Kind* firstOwnerOf(const Symbol& symbol) {
  const Kind* first = ownerOf(&symbol);
  for (const Kind* kind = first; kind; kind = kind->parent)
    forEachMember(*kind, [&](const Symbol& member) { first = member.name == symbol.name ? kind : first; });
  return first;
}

/// A member that would take the name of a relative's becomes an override, which no diagnostic reports.
std::string overrideClash(const Snapshot& snapshot, const Family& family, std::string_view name) {
  std::string clash;
  for (const Kind* kind : snapshot.model().kinds)
    forEachMember(*kind, [&](const Symbol& member) {
      const auto related = [&](const Symbol* renamed) { return model::related(ownerOf(renamed), kind); };
      if (member.name == name && std::ranges::any_of(family, related))
        clash = fmt::format("`{}` already has a `{}`", kind->name, name);
    });
  return clash;
}

Item itemOf(const Declaration& declaration, FileId file, const Kind* owner) {
  return {declaration.name,
          std::string(owner && owner->role != Kind::Role::World ? owner->name : ""),
          declaration.category,
          {file, declaration.span.begin, declaration.span.end},
          {file, declaration.nameSpan.begin, declaration.nameSpan.end}};
}

std::optional<Item> callerItemAt(const Cursor& cursor) {
  if (!isSource(cursor.snapshot, cursor.file)) return std::nullopt;
  const auto caller = callerAt(cursor.tree(), cursor.offset);
  if (!caller) return std::nullopt;
  return itemOf(*caller, cursor.file, semantics::kindAt(cursor.model(), cursor.index(), cursor.file, cursor.offset));
}

}  // namespace

std::vector<SourceRange> definitionsAt(const Cursor& cursor) {
  const auto name = nameAt(cursor);
  if (!name || !isUsersOwn(cursor.snapshot, *name->symbol)) return {};
  if (isSource(cursor.snapshot, cursor.file)) return {name->symbol->nameRange};
  std::vector<SourceRange> uses;
  for (const Reference& reference : referencesTo(cursor.snapshot, familyOf(cursor.snapshot, *name->symbol)))
    if (isSource(cursor.snapshot, reference.range.file)) uses.push_back(reference.range);
  return uses;
}

Family familyOf(const Snapshot& snapshot, const Symbol& symbol) {
  const Kind* first = firstOwnerOf(symbol);
  Family family{&symbol};
  if (!first) return family;
  const bool shared = isChannel(&symbol) || primitiveOf(symbol);  // Only these have relatives in unrelated kinds.
  std::vector<const Kind*> kinds = shared ? snapshot.model().kinds : std::vector{first};
  for (std::size_t next = 0; !shared && next < kinds.size(); ++next)
    for (const Kind* child : kinds[next]->children) kinds.push_back(child);
  for (const Kind* kind : kinds)
    forEachMember(*kind, [&](const Symbol& member) {
      if (&member == &symbol || member.name != symbol.name) return;
      if (model::isA(kind, first) || member.nameRange == symbol.nameRange || (isChannel(&member) && isChannel(&symbol)))
        family.push_back(&member);
    });
  return family;
}

Family familyIn(const Snapshot& other, const Snapshot& snapshot, const Family& family) {
  if (&other == &snapshot) return family;
  for (const Symbol* symbol : family) {
    const auto file = findFile(other, fileOf(snapshot, symbol->nameRange.file).path);
    const auto name = file ? nameAt({other, *file, symbol->nameRange.begin}) : std::nullopt;
    if (name && name->symbol->name == symbol->name) return familyOf(other, *name->symbol);
  }
  return {};
}

std::vector<Reference> referencesTo(const Snapshot& snapshot, const Family& family) {
  std::vector<Reference> found;
  if (family.empty()) return found;
  const std::unordered_set<const Symbol*> members(family.begin(), family.end());
  for (const Reference& reference : snapshot.checked.index->references) {
    const bool named = family.size() == 1 ? reference.symbol == family[0] : members.contains(reference.symbol);
    const bool repeated = !found.empty() && found.back().range == reference.range;
    if (named && !repeated && isSource(snapshot, reference.range.file)) found.push_back(reference);
  }
  for (const Symbol* symbol : family)
    if (isUsersOwn(snapshot, *symbol) && !isSource(snapshot, symbol->nameRange.file) &&
        std::ranges::find(found, symbol->nameRange, &Reference::range) == found.end())
      found.push_back({.range = symbol->nameRange, .declares = true, .symbol = symbol});
  return found;
}

std::string whyNotRenamable(const Snapshot& snapshot, const Family& family) {
  for (const Symbol* symbol : family) {
    if (!isUsersOwn(snapshot, *symbol) || (asKind(symbol) && asKind(symbol)->builtIn) ||
        (isSource(snapshot, symbol->nameRange.file) && !syntax::isName(textOf(snapshot, symbol->nameRange))))
      return fmt::format("`{}` is built in, so it keeps its name", symbol->name);
    if (!isSource(snapshot, symbol->nameRange.file))
      return fmt::format("`{}` is named in C++, so it must be renamed there", symbol->name);
  }
  if (snapshot.checked.syntaxErrors) return "some text cannot be read, so a use could be missed; mend that first";
  return {};
}

std::vector<TextEdit> renameEdits(const Snapshot& snapshot, const Family& family, std::string_view name) {
  std::vector<TextEdit> edits;
  for (const Reference& reference : referencesTo(snapshot, family)) {
    edits.push_back({reference.range, std::string(name)});
    if (!reference.declares || reference.symbol->symbolKind != SymbolKind::Field) continue;
    // The name was also the heading of the column, which stays as it is in the data file.
    for (const syntax::Node* node :
         syntax::nodesAt(Cursor{snapshot, reference.range.file}.tree(), reference.range.begin))
      if (node->kind == syntax::NodeKind::Field && !node->child(1))
        edits.push_back({{reference.range.file, node->end, node->end}, fmt::format(" \"{}\"", node->text())});
  }
  return edits;
}

std::string renameClash(const Snapshot& before, const project::Excerpts* excerpts, const Family& family,
                        std::string_view name, std::span<const TextEdit> edits) {
  if (excerpts) {
    project::Interest interest{.word = name};
    for (const TextEdit& edit : edits) interest.places.push_back(edit.range);
    if (const std::optional<Snapshot> excerpt = excerpts->around(interest)) {
      const Family there = familyIn(*excerpt, before, family);
      return renameClash(*excerpt, nullptr, there, name, renameEdits(*excerpt, there, name));
    }
  }
  if (std::string clash = overrideClash(before, family, name); !clash.empty()) return clash;
  const Snapshot after = project::edited(before, edits);
  const auto &tables = before.model().tables, &renamed = after.model().tables;
  for (std::size_t place = 0; place < std::min(tables.size(), renamed.size()); ++place)
    if (!tables[place]->time != !renamed[place]->time)
      return "the column named `time` says which row is current, so that name cannot be given or taken away";
  const project::OffsetMap moved(edits);
  std::unordered_set<std::uint64_t> known;
  const auto key = [](FileId file, std::uint32_t offset) { return std::uint64_t(file) << 32U | offset; };
  for (const Diagnostic& old : before.checked.diagnostics)
    known.insert(key(old.range.file, moved(old.range.file, old.range.begin)));
  for (const Diagnostic& fault : after.checked.diagnostics)
    if (fault.severity == Severity::Error && !known.contains(key(fault.range.file, fault.range.begin)))
      return fmt::format("that name would bring a new fault: {}", fault.message);

  const auto& now = after.checked.index->references;
  auto current = now.begin();
  for (const Reference& old : before.checked.index->references) {
    const std::uint64_t place = key(old.range.file, moved(old.range.file, old.range.begin));
    while (current != now.end() && key(current->range.file, current->range.begin) < place) ++current;
    if (current != now.end() && key(current->range.file, current->range.begin) == place) {
      const SourceRange was = old.symbol->nameRange, is = (current++)->symbol->nameRange;
      if (is.file == was.file && is.begin == moved(was.file, was.begin)) continue;
    }
    return fmt::format("`{}` already means something else where this name is used", name);
  }
  return {};
}

Item itemOf(const Symbol& symbol) {
  const Kind* owner = ownerOf(&symbol);
  const bool spansName = holds(symbol.range, symbol.nameRange.file, symbol.nameRange.begin);
  return {std::string(symbol.name), std::string(owner && owner->role != Kind::Role::World ? owner->name : ""),
          categoryOf(symbol), spansName ? symbol.range : symbol.nameRange, symbol.nameRange};
}

std::optional<Item> callableAt(const Cursor& cursor) {
  const auto name = nameAt(cursor);
  if (name && asOperation(name->symbol) && isUsersOwn(cursor.snapshot, *name->symbol)) return itemOf(*name->symbol);
  return callerItemAt(cursor);
}

std::vector<Call> callersOf(const Snapshot& snapshot, const Family& family) {
  std::vector<Call> calls;
  for (const Reference& reference : referencesTo(snapshot, family)) {
    if (reference.declares) continue;
    if (calls.empty() || !holds(calls.back().item.range, reference.range.file, reference.range.begin)) {
      const auto caller = callerItemAt({snapshot, reference.range.file, reference.range.begin});
      if (!caller) continue;
      calls.push_back({*caller});
    }
    calls.back().sites.push_back(reference.range);
  }
  return calls;
}

std::vector<Call> callsFrom(const Cursor& cursor) {
  std::vector<Call> calls;
  const auto caller = callerItemAt(cursor);
  if (!caller) return calls;
  std::map<const Symbol*, std::size_t> places;
  for (const Reference& reference : referencesIn(cursor.snapshot, caller->range)) {
    if (reference.declares || !asOperation(reference.symbol) || !isUsersOwn(cursor.snapshot, *reference.symbol))
      continue;
    const auto [place, isNew] = places.emplace(reference.symbol, calls.size());
    if (isNew) calls.push_back({itemOf(*reference.symbol)});
    calls[place->second].sites.push_back(reference.range);
  }
  return calls;
}

std::vector<PrimitiveClass> primitivesOf(const Snapshot& snapshot) {
  std::vector<PrimitiveClass> classes;
  const auto& catalogue = snapshot.model().catalogue;
  if (!catalogue) return classes;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<PrimitiveUse>> uses;
  for (const Reference& reference : snapshot.checked.index->references) {
    const auto* member = reference.symbol && !reference.declares ? primitiveOf(*reference.symbol) : nullptr;
    const auto caller = member ? callerItemAt({snapshot, reference.range.file, reference.range.begin}) : std::nullopt;
    if (!caller) continue;
    std::vector<PrimitiveUse>& found = uses[{member->owner, member->name}];
    if (found.empty() || !holds(caller->range, found.back().range.file, found.back().range.begin))
      found.push_back({reference.range, caller->detail.empty() ? caller->name : caller->detail + "." + caller->name});
  }
  const auto add = [&](const primitives::Class* declaration, const std::vector<primitives::Member>& members) {
    PrimitiveClass entry{declaration};
    for (const primitives::Member& member : members)
      if (!declaration || member.owner == declaration->name)
        entry.members.push_back({&member, uses[{member.owner, member.name}]});
    if (!entry.members.empty()) classes.push_back(std::move(entry));
  };
  for (const primitives::Class& declaration : catalogue->classes) add(&declaration, declaration.members);
  add(nullptr, catalogue->functions);
  return classes;
}

}  // namespace muster::features
