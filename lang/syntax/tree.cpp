#include "lang/syntax/tree.hpp"

#include "lang/syntax/parser.hpp"

namespace muster::syntax {
namespace {

std::shared_ptr<const Tree> parseWith(SourceFile source, std::vector<Span> parts, void (Parser::*rule)(),
                                      bool keepsTokens = true) {
  auto tree = std::make_shared<Tree>();
  tree->source = std::move(source);
  tree->parts = std::move(parts);
  Parser parser(*tree);
  (parser.*rule)();
  // The checker reads the tokens around a syntax error, which would take a second parse.
  if (keepsTokens || !tree->damaged.empty()) parser.keepTokens();
  return tree;
}

std::shared_ptr<const Tree> parseWith(SourceFile source, void (Parser::*rule)(), bool keepsTokens = true) {
  const Span all{0, std::uint32_t(source.text.size())};
  return parseWith(std::move(source), {all}, rule, keepsTokens);
}

}  // namespace

static_assert(sizeof(Node) == 24);

Node* Node::make(Arena& arena, const Draft& draft, std::uint32_t end, std::span<const Node* const> children) {
  while (!children.empty() && !children.back()) children = children.first(children.size() - 1);
  Node* node = arena.makeBefore<Node>(children);
  node->kind = draft.kind;
  node->flags = draft.flags;
  node->begin = std::min(draft.begin, end);
  node->end = end;
  for (const Node* child : children)
    if (child && child->height >= node->height) node->height = child->height + 1;

  const bool empty = draft.begin > end;
  const Wide whole{draft.text, empty ? end : draft.textBegin, empty ? end : draft.textEnd, children.size()};
  node->letters_ = draft.text.data();
  node->textOffset_ = whole.textBegin - node->begin;
  node->textSize_ = draft.text.size();
  node->childCount_ = children.size();
  node->isWide_ = node->textSize_ != draft.text.size() || node->childCount_ != children.size() ||
                  node->textBegin() != whole.textBegin || node->textEnd() != whole.textEnd;
  if (node->isWide_) node->wide_ = arena.copy(&whole, 1).data();
  return node;
}

const std::vector<Token>& Tree::tokens() const {
  std::call_once(tokensMade_, [this] {
    if (tokens_.empty()) tokens_ = std::move(parse(source)->tokens_);
  });
  return tokens_;
}

std::shared_ptr<const Tree> parse(SourceFile source) { return parseWith(std::move(source), &Parser::parseFile); }

std::shared_ptr<const Tree> parseWithoutTokens(SourceFile source) {
  return parseWith(std::move(source), &Parser::parseFile, false);
}

std::shared_ptr<const Tree> parseParts(SourceFile source, std::vector<Span> parts) {
  return parseWith(std::move(source), std::move(parts), &Parser::parseFile);
}

std::shared_ptr<const Tree> parsePhases(SourceFile source) {
  return parseWith(std::move(source), &Parser::parsePhases);
}

std::shared_ptr<const Tree> parseExpression(SourceFile source) {
  return parseWith(std::move(source), &Parser::parseExpression);
}

std::shared_ptr<const Tree> parseStatement(SourceFile source) {
  return parseWith(std::move(source), &Parser::parseStatement);
}

std::string_view documentationOf(const Tree& tree, const Node& declaration) {
  const auto found = std::ranges::lower_bound(tree.documentation, declaration.begin, {}, &Documentation::offset);
  return found != tree.documentation.end() && found->offset == declaration.begin ? found->text : std::string_view();
}

std::vector<const Node*> nodesAt(const Tree& tree, std::uint32_t offset) {
  std::vector<const Node*> path;
  for (const Node* node = tree.root; node;) {
    path.push_back(node);
    node = nullptr;
    // Where two children touch, the one that begins at the offset wins.
    for (const Node* child : path.back()->children())
      if (child && child->begin <= offset && offset <= child->end && (!node || node->end == offset)) node = child;
  }
  return path;
}

std::vector<Use> usesOf(const Tree& tree) {
  std::vector<Use> uses;
  for (const Node* node : tree.root->children())
    if (const Node* path = node->child(0); node->kind == NodeKind::Use && path && !node->has(Flag::Damaged))
      uses.push_back({path->text(), {path->begin, path->end}});
  return uses;
}

}  // namespace muster::syntax
