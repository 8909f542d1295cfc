#include "lsp/features/fixes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"

namespace muster::features {
namespace {

using syntax::Node;
using syntax::NodeKind;

/// The `}` that ends the class whose name is at `offset`. Comments and literals are passed over.
std::size_t endOfClass(std::string_view text, std::size_t offset) {
  int depth = 0;
  for (std::size_t place = offset; place < text.size(); ++place) {
    const std::string_view rest = text.substr(place);
    const bool digitSeparator = place > 0 && std::isalnum(static_cast<unsigned char>(text[place - 1]));
    if (rest.starts_with("//")) {
      place = std::min(text.find('\n', place), text.size());
    } else if (rest.starts_with("/*")) {
      place = std::min(text.find("*/", place + 2), text.size()) + 1;
    } else if (rest[0] == '"' || (rest[0] == '\'' && !digitSeparator)) {
      for (++place; place < text.size() && text[place] != rest[0]; ++place) place += text[place] == '\\' ? 1 : 0;
    } else if (rest[0] == '{') {
      ++depth;
    } else if (rest[0] == '}' && --depth == 0) {
      return place;
    }
  }
  return text.npos;
}

/// The member, of a kind or of the world, that holds a place.
const Node& memberAt(const Snapshot& snapshot, SourceRange place) {
  const std::vector<const Node*> nodes = syntax::nodesAt(Cursor{snapshot, place.file}.tree(), place.end);
  const bool inKind = among(nodes[1]->kind, NodeKind::Agent, NodeKind::Stereotype, NodeKind::Link, NodeKind::Cell);
  return *nodes.at(inKind ? 3 : 1);
}

TextEdit below(const Snapshot& snapshot, FileId file, const Node& neighbour, std::string_view declaration) {
  const std::string_view text = fileOf(snapshot, file).text;
  return {{file, neighbour.end, neighbour.end},
          fmt::format("{0}{0}{1}{2}", lineEndOf(text), indentationAt(text, neighbour.begin), declaration)};
}

/// Writes a declaration last in a kind, which may have no braces yet.
TextEdit lastIn(const Snapshot& snapshot, const model::Kind& kind, std::string_view declaration) {
  const auto [file, begin, end] = kind.range;
  const std::string_view text = fileOf(snapshot, file).text;
  if (text[end - 1] == '}') return appendInsideBraces(text, kind.range, declaration);
  return {{file, end, end}, fmt::format(" {{{0}  {1}{0}}}", lineEndOf(text), declaration)};
}

}  // namespace

bool declaresGlobal(const syntax::Tree& tree, std::string_view name) {
  return std::ranges::any_of(tree.root->children(), [&](const Node* node) {
    if (node->kind == NodeKind::Enum && std::ranges::contains(node->list(0), name, &Node::text)) return true;
    return node->text() == name && node->kind != NodeKind::Model && !node->has(syntax::Flag::Extend);
  });
}

Fix addUse(const Snapshot& snapshot, FileId file, std::string_view path) {
  const syntax::Tree& tree = Cursor{snapshot, file}.tree();
  const std::string_view text = tree.source.text;
  const Node* last = nullptr;
  for (const Node* node : tree.root->children())
    if (node->kind == NodeKind::Model || node->kind == NodeKind::Use) last = node;
  const std::string line = fmt::format("use \"{}\"", escapedForText(path)), lineEnd(lineEndOf(text));
  const auto offset = std::uint32_t(last ? std::min(text.find_first_of("\r\n", last->end), text.size()) : 0);
  return {fmt::format("Add `{}`", line), {{{file, offset, offset}, last ? lineEnd + line : line + lineEnd}}};
}

bool declaresClass(std::string_view cpp, std::string_view name) {
  const std::string_view own = name.substr(name.rfind(':') + 1);
  for (std::size_t place = 0; (place = cpp.find(own, place)) != cpp.npos; place += own.size()) {
    const std::string_view before = trimmed(cpp.substr(0, place)), after = trimmed(cpp.substr(place + own.size()));
    if ((before.ends_with("class") || before.ends_with("struct")) &&
        (after.starts_with('{') || after.starts_with(':') || after.starts_with("final")))
      return true;
  }
  return false;
}

Fix createMember(const Snapshot& snapshot, SourceRange unknown, const Wanted& wanted) {
  const std::string title = fmt::format("Create the {} `{}`", wanted.word, wanted.name);
  const model::Kind* kind = wanted.owner;
  if (!wanted.followsDot && wanted.word != "param")
    return Fix{title, {below(snapshot, unknown.file, memberAt(snapshot, unknown), declarationOf(wanted))}};
  if (!kind->builtIn)
    return Fix{fmt::format("{} in `{}`", title, kind->name), {lastIn(snapshot, *kind, declarationOf(wanted))}};
  // The world and the cells are added to from any file.
  const Node& around = *syntax::nodesAt(Cursor{snapshot, unknown.file}.tree(), unknown.end).at(1);
  const std::string declaration =
      kind == snapshot.model().cell ? "cell { " + declarationOf(wanted) + " }" : declarationOf(wanted);
  return Fix{title, {below(snapshot, unknown.file, around, declaration)}};
}

std::optional<Fix> createPrimitive(const Snapshot& snapshot, const Wanted& wanted) {
  const model::Kind* kind = wanted.owner;
  const auto declared = kind->binds ? rangeOf(snapshot, kind->binds->place) : std::nullopt;
  const std::optional<std::string> member = primitiveFor(wanted);
  if (!declared || !member) return std::nullopt;
  const std::string_view text = fileOf(snapshot, declared->file).text;
  const std::size_t close = endOfClass(text, declared->begin);
  if (close == text.npos) return std::nullopt;

  const std::string_view margin = indentationAt(text, declared->begin), lineEnd = lineEndOf(text);
  const std::string_view body = text.substr(declared->begin, close - declared->begin);
  const auto lastOf = [&](std::string_view word) { return body.rfind(word) + 1; };  // 0 when there is none.
  const bool isStruct = trimmed(text.substr(0, declared->begin)).ends_with("struct");
  const std::size_t closed = std::max(lastOf("private:"), lastOf("protected:"));
  const bool isPublic = lastOf("public:") > closed || (isStruct && closed == 0);
  const auto offset = std::uint32_t(text.find_last_not_of(" \t\r\n", close - 1) + 1);
  const std::string access = isPublic ? "" : fmt::format("{0}{0}{1} public:", lineEnd, margin);
  return Fix{fmt::format("Create the {} `{}` in the C++ class `{}`", wanted.word, wanted.name, kind->binds->name),
             {{{declared->file, offset, offset}, fmt::format("{}{}{}  {}", access, lineEnd, margin, *member)}}};
}

}  // namespace muster::features
