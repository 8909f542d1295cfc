#include "lsp/features/outline.hpp"

#include <algorithm>

#include "lang/base/text.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::features {
namespace {

using syntax::Node;
using syntax::NodeKind;
using syntax::TokenKind;

struct Form {
  NodeKind kind;
  std::string_view keyword;
  Category category;
};

constexpr Form kForms[] = {
    {NodeKind::Model, "model", Category::Model},
    {NodeKind::Param, "param", Category::Constant},
    {NodeKind::Const, "const", Category::Constant},
    {NodeKind::Enum, "enum", Category::Enum},
    {NodeKind::Scenario, "scenario", Category::Block},
    {NodeKind::Agent, "agent", Category::Kind},
    {NodeKind::Stereotype, "stereotype", Category::Stereotype},
    {NodeKind::Link, "link", Category::Kind},
    {NodeKind::Cell, "cell", Category::Kind},
    {NodeKind::Attribute, "attribute", Category::Attribute},
    {NodeKind::Tag, "tag", Category::Attribute},
    {NodeKind::Channel, "channel", Category::Attribute},
    {NodeKind::Action, "action", Category::Action},
    {NodeKind::Test, "test", Category::Function},
    {NodeKind::Function, "function", Category::Function},
    {NodeKind::Activity, "activity", Category::Diagram},
    {NodeKind::NodeDefinition, "node", Category::Action},
    {NodeKind::States, "states", Category::Diagram},
    {NodeKind::State, "state", Category::State},
    {NodeKind::Start, "start", Category::Block},
    {NodeKind::Step, "step", Category::Block},
    {NodeKind::Stop, "stop", Category::Block},
    {NodeKind::Schedule, "schedule", Category::Block},
    {NodeKind::Application, "stereotype", Category::Stereotype},
    {NodeKind::Clock, "clock", Category::Block},
    {NodeKind::Grid, "grid", Category::Block},
    {NodeKind::Plane, "plane", Category::Block},
    {NodeKind::Data, "data", Category::Data},
    {NodeKind::Field, "column", Category::Attribute},
    {NodeKind::Raster, "raster", Category::Data},
    {NodeKind::Probe, "probe", Category::Probe},
    {NodeKind::Chart, "chart", Category::Probe},
    {NodeKind::Experiment, "experiment", Category::Block},
    {NodeKind::Verify, "verify", Category::Block},
};

syntax::Span spanOf(const Node& node) { return {node.begin, node.end}; }

void addDeclarations(const syntax::Tree& tree, const Node& holder, std::vector<Declaration>& found) {
  for (const Node* node : holder.children()) {
    auto declaration = node ? declarationOf(tree, *node) : std::nullopt;
    if (!declaration) continue;
    for (const Node* child : node->children())
      if (child && child->kind == NodeKind::Members) addDeclarations(tree, *child, declaration->children);
    if (node->kind == NodeKind::Enum)
      for (const Node* value : node->list(0))
        if (!value->text().empty())
          declaration->children.push_back(
              {std::string(value->text()), "value", Category::EnumValue, spanOf(*value), spanOf(*value)});
    found.push_back(std::move(*declaration));
  }
}

void addLenses(const Node& holder, bool runnable, std::vector<Lens>& lenses) {
  for (const Node* node : holder.children()) {
    if (!node) continue;
    const syntax::Span span{node->begin, node->begin};
    switch (node->kind) {
      case NodeKind::Model:
        lenses.push_back({Lens::Action::Run, "Run", span});
        lenses.push_back({Lens::Action::Draw, "Draw classes", span});
        break;
      case NodeKind::Scenario:
        if (runnable) lenses.push_back({Lens::Action::Run, "Run scenario", span, node->text()});
        break;
      case NodeKind::Experiment:
        if (runnable) lenses.push_back({Lens::Action::Experiment, "Run experiment", span, {}, node->text()});
        break;
      case NodeKind::Verify:
        if (runnable) lenses.push_back({Lens::Action::Verify, "Verify", span});
        break;
      case NodeKind::Activity:
      case NodeKind::States:
      case NodeKind::Schedule: lenses.push_back({Lens::Action::Draw, "Draw", span}); break;
      default:
        if (node->child(0) && node->child(0)->kind == NodeKind::Members) addLenses(*node->child(0), runnable, lenses);
    }
  }
}

}  // namespace

std::optional<Declaration> declarationOf(const syntax::Tree& tree, const Node& node) {
  const auto* form = std::ranges::find(kForms, node.kind, &Form::kind);
  if (form == std::end(kForms)) return std::nullopt;
  Declaration declaration{
      std::string(node.text()), form->keyword, form->category, spanOf(node), {node.textBegin(), node.textEnd()}};
  if (!node.text().empty()) return declaration;

  const Node* first = node.child(0);
  if (first && !trimmed(first->text()).empty() && (first->kind == NodeKind::Name || first->kind == NodeKind::Text)) {
    declaration.name = node.kind == NodeKind::Application ? "<<" + std::string(first->text()) + ">>" : first->text();
    declaration.nameSpan = spanOf(*first);
  } else {
    declaration.name = form->keyword;
    declaration.nameSpan = syntax::firstTokenOf(tree, node);
  }
  return declaration;
}

std::vector<Declaration> outlineOf(const syntax::Tree& tree) {
  std::vector<Declaration> declarations;
  addDeclarations(tree, *tree.root, declarations);
  return declarations;
}

std::optional<Declaration> callerAt(const syntax::Tree& tree, std::uint32_t offset) {
  std::optional<Declaration> caller;
  for (const Node* node : syntax::nodesAt(tree, offset)) {
    if (auto declaration = declarationOf(tree, *node)) caller = std::move(declaration);
    if (caller && caller->category != Category::Kind && node->kind != NodeKind::Stereotype &&
        node->kind != NodeKind::Members)
      break;
  }
  return caller;
}

std::vector<Fold> foldsOf(const syntax::Tree& tree) {
  std::vector<Fold> folds;
  std::vector<std::uint32_t> open;
  const auto isComment = [&](std::size_t place) {
    return tree.tokens()[place].kind == TokenKind::Comment || tree.tokens()[place].kind == TokenKind::DocComment;
  };
  for (std::size_t place = 0; place < tree.tokens().size(); ++place) {
    const syntax::Token& token = tree.tokens()[place];
    if (token.kind == TokenKind::OpenBrace || token.kind == TokenKind::OpenBracket) {
      open.push_back(token.begin);
    } else if ((token.kind == TokenKind::CloseBrace || token.kind == TokenKind::CloseBracket) && !open.empty()) {
      folds.push_back({{open.back(), token.begin}});
      open.pop_back();
    } else if (isComment(place) && (place == 0 || tree.tokens()[place - 1].kind == TokenKind::Newline)) {
      while (place + 2 < tree.tokens().size() && isComment(place + 2)) place += 2;
      folds.push_back({{token.begin, tree.tokens()[place].end}, true});
    }
  }
  return folds;
}

std::vector<syntax::Span> selectionsAt(const syntax::Tree& tree, std::uint32_t offset) {
  std::vector<syntax::Span> spans{{0, std::uint32_t(tree.source.text.size())}};
  const auto narrow = [&](std::uint32_t begin, std::uint32_t end) {
    const syntax::Span outer = spans.back();
    const bool inside = outer.begin <= begin && begin <= offset && offset <= end && end <= outer.end;
    if (inside && end - begin < outer.end - outer.begin) spans.push_back({begin, end});
  };
  const auto nodes = syntax::nodesAt(tree, offset);
  for (const Node* node : nodes) narrow(node->begin, node->end);
  if (!nodes.empty() && !nodes.back()->text().empty()) narrow(nodes.back()->textBegin(), nodes.back()->textEnd());
  std::ranges::reverse(spans);
  return spans;
}

std::vector<syntax::Use> linksOf(const syntax::Tree& tree) {
  std::vector<syntax::Use> links;
  for (const Node* node : tree.root->children()) {
    const bool names = node->kind == NodeKind::Use || node->kind == NodeKind::Data || node->kind == NodeKind::Raster;
    const Node* path = names ? node->child(0) : nullptr;
    if (path && path->kind == NodeKind::Text && path->end - path->begin > 2)
      links.push_back({path->text(), {path->begin + 1, path->end - 1}});
  }
  return links;
}

std::vector<Lens> lensesOf(const syntax::Tree& tree) {
  std::vector<Lens> lenses;
  addLenses(*tree.root, project::isModel(tree), lenses);
  return lenses;
}

}  // namespace muster::features
