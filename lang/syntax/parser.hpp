// The parser, private to this folder. After a mistake it says nothing more until the next line and statement,
// and when a file's braces do not pair up it reports only the first mistake, since all else may follow from it.
#pragma once

#include <initializer_list>

#include "lang/base/codes.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::syntax {

class Parser {
 public:
  explicit Parser(Tree& tree);
  void parseFile();
  void parsePhases();
  void parseExpression() { parseOne(&Parser::expression); }
  void parseStatement() { parseOne(&Parser::statement); }
  void keepTokens() { tree_.tokens_.assign(tokens_.begin(), tokens_.end()); }

 private:
  using Children = std::initializer_list<const Node*>;
  using Item = Node* (Parser::*)();

  /// What ends an expression at this point. Brackets and braces start afresh.
  struct Mode {
    bool bracketed = false;      ///< Line ends do not.
    bool inDeclaration = false;  ///< `in` does.
    bool beforeBody = false;     ///< `{` does.
  };

  /// Sets a mode, and counts one level of nesting, while it lives.
  class Nested {
   public:
    Nested(Parser& parser, Mode mode);
    ~Nested();

   private:
    Parser& parser_;
    Mode outer_;
  };

  /// The word that starts a declaration, and how to read the rest.
  struct Form {
    std::string_view word;
    NodeKind kind;
    Node* (Parser::*read)(Draft&);
    bool named;
    bool topLevelOnly;
  };
  static std::span<const Form> forms();
  static const Form* formOf(std::string_view word);

  // Tokens and nodes (parser.cpp).
  const Token& token() const { return tokens_[at_]; }
  TokenKind kind() const { return lineBreak_ && endsLine() ? TokenKind::Newline : token().kind; }
  bool at(TokenKind wanted) const { return kind() == wanted; }
  bool at(std::string_view wanted) const { return word() == wanted; }
  std::string_view word() const { return at(TokenKind::Word) ? textAt(at_) : std::string_view(); }
  std::string_view textAt(std::uint32_t place) const {
    return {text_.data() + tokens_[place].begin, tokens_[place].end - tokens_[place].begin};
  }
  TokenKind following() const { return token().kind == TokenKind::End ? TokenKind::End : tokens_[at_ + 1].kind; }
  std::string_view followingWord() const { return following() == TokenKind::Word ? textAt(at_ + 1) : ""; }
  bool atName() const { return at(TokenKind::Word) && !isReserved(word()); }
  bool endsLine() const { return !mode_.bracketed || startsDeclaration(at_); }
  bool startsDeclaration(std::uint32_t place) const;
  void advance();
  void settle();
  void noteDocumentation();
  void continueLine();
  bool accept(TokenKind wanted);
  bool accept(std::string_view wanted);
  bool acceptElse();
  Draft open(NodeKind kind) const;
  Draft openAround(NodeKind kind, const Node* first) const;
  Node* close(const Draft& node, Children children = {});
  Node* closeList(const Draft& node, std::size_t mark);
  Node* closeAround(const Draft& node, std::span<const Node* const> children);
  void takeText(Draft& node);
  void takeName(Draft& node, std::string_view what);
  Node* name(std::string_view what);
  static void mark(Draft& node, Flag flag) { node.flags |= std::uint16_t(flag); }

  // Mistakes and recovery (parser.cpp).
  void report(Span span, std::string message, std::optional<std::string> replacement = {},
              Code code = Code::SyntaxError);
  void reportLexicalFaults(std::uint32_t upTo);
  void fail(std::string message, std::optional<std::string> replacement = {});
  void expected(std::string_view what);
  void explainSlip();
  void unknownWord(std::string_view what, std::span<const std::string_view> words);
  bool expect(TokenKind wanted, std::string_view what);
  bool expect(std::string_view wanted);
  void closeBracket(TokenKind closer, std::string_view spelling);
  void abandon();
  Node* error();
  void skipLine(TokenKind closer, std::uint32_t indent);

  bool openBrace();
  bool leavesUnclosed(std::uint32_t opener, std::uint32_t indent);
  void items(Item item, TokenKind closer, bool commas);
  void readItem(Item item, TokenKind closer, bool commas);
  Node* braces(NodeKind kind, Item item, bool commas = false);
  Node* optionalBraces(NodeKind kind, Item item, bool commas = false);
  void separated(Item item, TokenKind closer, std::string_view spelling);
  void parseOne(Item item);
  void finish();

  // declarations.cpp
  Node* topLevel();
  Node* member();
  Node* declaration(bool inKind);
  std::uint16_t modifiers();
  Node* readNothing(Draft& node);
  Node* readPath(Draft& node);
  Node* readValue(Draft& node);
  Node* readEnum(Draft& node);
  Node* readValues(Draft& node);
  Node* readScenario(Draft& node);
  Node* readKind(Draft& node);
  Node* readCell(Draft& node);
  Node* readOperation(Draft& node);
  Node* readActivity(Draft& node);
  Node* readStates(Draft& node);
  Node* readOrdered(Draft& node);
  Node* readBlock(Draft& node);
  Node* readConstraint(Draft& node);
  Node* readData(Draft& node);
  Node* readProbe(Draft& node);
  Node* readChart(Draft& node);
  Node* readExperiment(Draft& node);
  Node* readVerify(Draft& node);
  Node* className();
  Node* names(Item item);
  Node* listedName();
  Node* plainText(std::string_view what);
  Node* type();
  Node* parameter();
  Node* field();
  Node* value();
  Node* application();
  Node* experimentItem();
  Node* activityItem();
  Node* machineItem();
  Node* edges();
  Node* arrow();

  // statements.cpp
  Node* block();
  Node* blockOrStatement();
  Node* statement();
  Node* keywordStatement();
  NodeKind statementKind() const;
  Node* ifStatement();
  Node* header();
  Node* phase();
  Node* simplePhase();
  Node* actor();

  // expressions.cpp
  Node* expression();
  Node* expressionIn(Mode mode);
  Node* binary(int loosest);
  int precedence() const;
  Node* infix(Node* left, int level);
  Node* prefix();
  Node* range(Draft node, const Node* low);
  bool startsExpression() const;
  Node* postfix(Node* operand);
  Node* primary();
  Node* leaf(NodeKind kind);
  Node* textPart();
  Node* text();
  Node* group();
  Node* collection();
  Node* conditional(Draft& node, const Node* test);
  Node* creation();

  Tree& tree_;
  std::string_view text_;
  Lexed lexed_;
  std::vector<Token> tokens_;
  std::vector<const Node*> pending_;  ///< The children of the lists that are being read.
  std::uint32_t at_ = 0;
  std::uint32_t previousEnd_ = 0;
  std::uint32_t faultyLineEnd_ = 0;
  std::uint32_t indent_ = 0, previousIndent_ = 0;  ///< Of the lines of this token and the one before, in bytes.
  std::size_t nextFault_ = 0;
  std::int64_t unclosedBraces_ = 0;
  int depth_ = 0;
  Mode mode_;
  bool lineBreak_ = false;  ///< A line end lies before the current token.
  bool failed_ = false;     ///< The current declaration or statement has a mistake.
  bool abandoned_ = false;
  bool inVerify_ = false;
};

}  // namespace muster::syntax
