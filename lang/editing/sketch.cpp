#include "lang/editing/sketch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lang/base/text.hpp"

namespace muster::editing {
namespace {

using syntax::Node;
using syntax::NodeKind;

bool isPseudo(std::string_view word, bool inMachine) {
  return word == "start" || word == "end" || (inMachine && word == "any");
}

std::set<std::string> namesIn(const std::vector<Link>& links) {
  std::set<std::string> names;
  for (const Link& link : links) names.insert({link.from, link.to});
  return names;
}

std::string textOf(const Link& link) {
  return fmt::format("{}{}{}{}", lastWordOf(link.from), link.arrow, lastWordOf(link.to), link.effect);
}

}  // namespace

std::string_view lastWordOf(std::string_view name) { return name.substr(name.find('.') + 1); }

void Link::setGuard(std::string_view text) {
  guard = trimmed(text);
  const std::string written =
      guard.empty() ? "->" : requirePiece("states s { a ", "-[" + guard + "]->", " b }", "a guard");
  const std::size_t begin = arrow.find('-');
  arrow.replace(begin, arrow.rfind("->") + 2 - begin, written);
}

Sketch::Sketch(const Document& document, DiagramAt diagram) : tree_(document.tree), writer_(document) {
  for (const Node* node : syntax::nodesAt(tree_, std::uint32_t(diagram)))
    if (node->kind == NodeKind::Activity || node->kind == NodeKind::States) declaration_ = node;
  if (!declaration_) throw Refusal("there is no activity or state machine at that place any more");
  read(*declaration_);
  original_ = links;
}

std::string Sketch::qualified(std::string_view name, const Node& scope) const {
  return &scope != declaration_ && isPseudo(name, true) ? fmt::format("{}.{}", scope.text(), name) : std::string(name);
}

void Sketch::read(const Node& scope) {
  for (const Node* item : membersOf(scope)) {
    scopes_[item] = &scope;
    if (item->kind == NodeKind::NodeDefinition || item->kind == NodeKind::State) declared_.emplace(item->text(), item);
    if (item->kind == NodeKind::State) read(*item);
    if (item->kind != NodeKind::Edges) continue;
    for (std::size_t i = 0; item->child(i + 2); i += 2) {
      const Node &from = *item->children()[i], &arrow = *item->children()[i + 1], &to = *item->children()[i + 2];
      const std::string_view written = tree_.textOf(arrow);
      links.push_back({.from = qualified(from.text(), scope),
                       .to = qualified(to.text(), scope),
                       .arrow = std::string(tree_.slice(from.end, to.begin)),
                       .effect = std::string(item->child(i + 4) ? "" : tree_.slice(to.end, item->end)),
                       .guard = std::string(written == "->" ? "" : trimmed(written.substr(2, written.size() - 5))),
                       .line = item,
                       .at = from.begin});
    }
  }
}

std::vector<Link>::iterator Sketch::linkAt(EdgeAt edge) {
  const auto found =
      std::find_if(links.begin(), links.end(), [&](const Link& link) { return link.at == std::uint32_t(edge); });
  if (found == links.end()) throw Refusal("there is no edge at that place any more");
  return found;
}

const Node* Sketch::declared(std::string_view name) const {
  const auto found = declared_.find(name);
  return found == declared_.end() ? nullptr : found->second;
}

bool Sketch::has(std::string_view name) const {
  const std::size_t dot = name.find('.');
  if (dot != std::string_view::npos) {
    const Node* composite = isMachine() ? declared(name.substr(0, dot)) : nullptr;
    return composite && isPseudo(lastWordOf(name), true);
  }
  return isPseudo(name, isMachine()) || declared(name) ||
         std::any_of(original_.begin(), original_.end(),
                     [&](const Link& link) { return link.from == name || link.to == name; });
}

void Sketch::require(std::string_view name) const {
  if (!has(name))
    throw Refusal(fmt::format("`{}` has no {} `{}`", declaration_->text(), isMachine() ? "state" : "node", name));
}

void Sketch::drop(std::string_view name) {
  dropped_.emplace(name);
  if (const Node* item = declared(name)) writer_.erase(*item);
  const auto gone = [&](std::string_view end) {
    return end == name || isDropped(declared(end.substr(0, end.find('.'))));
  };
  std::erase_if(links, [&](const Link& link) { return gone(link.from) || gone(link.to); });
}

bool Sketch::isDropped(const Node* item) const {
  for (; item && item != declaration_; item = scopes_.at(item))
    if (item->kind != NodeKind::Edges && dropped_.contains(item->text())) return true;
  return false;
}

const Node* Sketch::requiredScope(const Link& link) const {
  const auto scopeOf = [&](std::string_view name) -> const Node* {
    if (!isPseudo(lastWordOf(name), isMachine())) return nullptr;
    return name == lastWordOf(name) ? declaration_ : declared(name.substr(0, name.find('.')));
  };
  const Node *first = scopeOf(link.from), *second = scopeOf(link.to);
  if (first && second && first != second)
    throw Refusal(fmt::format("an edge from `{}` can lead only to the `end` beside it", lastWordOf(link.from)));
  return first ? first : second;
}

void Sketch::rewrite(const Node& line, const std::vector<Link>& kept) {
  if (kept.empty()) return writer_.erase(line);
  std::string text = textOf(kept.front());
  for (std::size_t i = 1; i < kept.size(); ++i) {
    const bool chained = kept[i - 1].to == kept[i].from && kept[i - 1].effect.empty();
    text += chained ? textOf(kept[i]).substr(lastWordOf(kept[i].from).size())
                    : writer_.separatorAfter(line) + textOf(kept[i]);
  }
  writer_.replace(line.begin, line.end, text);
}

/// An activity's node is in the text only while an edge or a `node` line names it.
void Sketch::keepLooseNodes() {
  const std::set<std::string> before = namesIn(original_), after = namesIn(links);
  for (const std::string& name : before)
    if (!after.contains(name) && !isPseudo(name, false) && !declared(name) && !dropped_.contains(name))
      writer_.insertAmong(*declaration_, NodeKind::NodeDefinition, fmt::format("node {0} = {0}", name));
  for (const std::string& name : after) {
    const Node* item = before.contains(name) || dropped_.contains(name) ? nullptr : declared(name);
    if (item && tree_.textOf(*item->child(0)) == name && syntax::documentationOf(tree_, *item).empty())
      writer_.erase(*item);
  }
}

Change Sketch::finish(std::string name) {
  if (!isMachine()) keepLooseNodes();
  std::map<const Node*, std::vector<Link>> before, after;
  for (const Link& link : original_) before[link.line].push_back(link);
  for (const Link& link : links) {
    const Node* scope = requiredScope(link);
    if (link.line && !isDropped(link.line) && (!scope || scope == scopes_.at(link.line))) {
      after[link.line].push_back(link);
      continue;
    }
    const Node* source = declared(link.from);
    writer_.append(scope ? *scope : source ? *scopes_.at(source) : *declaration_, textOf(link));
  }
  for (const auto& [line, old] : before)
    if (!isDropped(line) && after[line] != old) rewrite(*line, after[line]);
  return writer_.finish(std::move(name));
}

}  // namespace muster::editing
