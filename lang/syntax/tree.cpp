#include "lang/syntax/tree.hpp"

#include "lang/syntax/parser.hpp"

namespace muster::syntax {
namespace {

std::shared_ptr<const Tree> parseWith(SourceFile source, std::vector<Span> parts, void (Parser::*rule)()) {
  auto tree = std::make_shared<Tree>();
  tree->source = std::move(source);
  tree->parts = std::move(parts);
  Parser parser(*tree);
  (parser.*rule)();
  return tree;
}

std::shared_ptr<const Tree> parseWith(SourceFile source, void (Parser::*rule)()) {
  const Span all{0, std::uint32_t(source.text.size())};
  return parseWith(std::move(source), {all}, rule);
}

}  // namespace

std::shared_ptr<const Tree> parse(SourceFile source) { return parseWith(std::move(source), &Parser::parseFile); }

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

std::string documentationOf(const Tree& tree, const Node& declaration) {
  const auto& tokens = tree.tokens;
  std::string lines;
  for (std::size_t place = documentationStart(tokens, declaration.firstToken); place < declaration.firstToken;
       place += 2) {
    if (tokens[place].kind != TokenKind::DocComment) continue;
    std::string_view line = tree.textOf(tokens[place]).substr(3);
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (!lines.empty()) lines += '\n';
    lines += line;
  }
  return lines;
}

std::vector<const Node*> nodesAt(const Tree& tree, std::uint32_t offset) {
  std::vector<const Node*> path;
  for (const Node* node = tree.root; node;) {
    path.push_back(node);
    node = nullptr;
    // Where two children touch, the one that begins at the offset wins.
    for (const Node* child : path.back()->children)
      if (child && child->begin <= offset && offset <= child->end && (!node || node->end == offset)) node = child;
  }
  return path;
}

std::vector<Use> usesOf(const Tree& tree) {
  std::vector<Use> uses;
  for (const Node* node : tree.root->children)
    if (const Node* path = node->child(0); node->kind == NodeKind::Use && path && !node->has(Flag::Damaged))
      uses.push_back({path->text, {path->begin, path->end}});
  return uses;
}

}  // namespace muster::syntax
