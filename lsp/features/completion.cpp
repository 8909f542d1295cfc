#include "lsp/features/completion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "lang/base/matching.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lsp/features/information.hpp"
#include "lsp/features/offers.hpp"
#include "lsp/features/snippets.hpp"

namespace muster::features {
namespace {

using model::Kind;
using model::Symbol;
using model::SymbolKind;
using syntax::Node;
using syntax::NodeKind;
using syntax::Token;
using syntax::TokenKind;

constexpr std::size_t kMostItems = 200;

std::string escapedForSnippet(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += among(letter, '$', '}', '\\') ? std::string{'\\', letter} : std::string{letter};
  return escaped;
}

/// `Rain (mm)` becomes `rain_mm`.
std::string nameForHeading(std::string_view heading) {
  std::string name;
  for (const unsigned char letter : heading) {
    if (std::isalnum(letter) || letter >= 0x80) {
      name += char(std::tolower(letter));
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return syntax::isName(name) ? name : "column";
}

class Completer {
 public:
  Completer(const Cursor& cursor, const Surroundings& surroundings)
      : cursor_(cursor), tree_(cursor.tree()), surroundings_(surroundings) {}

  Completions complete() && {
    word_ = tokenAfter(tree_, cursor_.offset == 0 ? 0 : cursor_.offset - 1);
    const Token& token = tree_.tokens()[word_];
    const bool touches = token.begin < cursor_.offset && cursor_.offset <= token.end;
    const bool inWord = touches && token.kind == TokenKind::Word;
    const bool inText = touches && tree_.textOf(token).starts_with('"') && !closesText(token);
    replace(inWord ? token.begin : cursor_.offset);
    if (touches && among(token.kind, TokenKind::Comment, TokenKind::DocComment, TokenKind::Integer, TokenKind::Real,
                         TokenKind::Date))
      return std::move(result_);
    if (touches && among(token.kind, TokenKind::TextMiddle, TokenKind::TextTail) && !closesText(token))
      return std::move(result_);
    if (touches && !inWord && !inText) ++word_;
    findOpenBraces();
    if (inText) {
      completeText(token);
    } else {
      completeCode();
    }
    return std::move(result_);
  }

 private:
  bool closesText(const Token& token) const {
    const std::string_view text = tree_.textOf(token);
    return cursor_.offset == token.end && text.size() > 1 && among(text.back(), '"', '{');
  }

  void replace(std::uint32_t begin) {
    result_.replaces = {begin, cursor_.offset};
    prefix_ = tree_.slice(begin, cursor_.offset);
  }

  /// The token that many before the word being typed; the file begins with a line end.
  Token before(std::size_t count) const {
    return count <= word_ ? tree_.tokens()[word_ - count] : Token{TokenKind::Newline};
  }
  std::string_view wordBefore(std::size_t count) const { return tree_.textOf(before(count)); }
  static bool separates(const Token& token) {
    return among(token.kind, TokenKind::Newline, TokenKind::Semicolon, TokenKind::OpenBrace);
  }
  bool atStart() const { return separates(before(1)); }

  /// How many tokens of this statement precede the word.
  std::size_t statementLength() const {
    std::size_t length = 0;
    while (!separates(before(length + 1))) ++length;
    return length;
  }

  /// Finds the innermost `{` that is still open, and the declarations and statements around it.
  void findOpenBraces() {
    int depth = 0;
    for (std::size_t place = word_; place-- > 0;) {
      const Token& token = tree_.tokens()[place];
      if (token.kind == TokenKind::CloseBrace) ++depth;
      if (token.kind != TokenKind::OpenBrace || depth-- > 0) continue;
      for (const Node* node : syntax::nodesAt(tree_, token.end)) {
        if (node->begin > token.begin) break;
        around_.push_back(node);
        if (node->begin == token.begin && node->kind != NodeKind::File) break;
      }
      return;
    }
  }

  NodeKind braces() const { return around_.empty() ? NodeKind::File : around_.back()->kind; }
  NodeKind holder() const { return around_.size() < 2 ? NodeKind::File : around_[around_.size() - 2]->kind; }
  const Node* enclosing(NodeKind kind) const {
    const auto found = std::ranges::find(around_, kind, &Node::kind);
    return found == around_.end() ? nullptr : *found;
  }
  const Symbol* symbolAt(std::uint32_t offset) const {
    const auto name = nameAt({cursor_.snapshot, cursor_.file, offset});
    return name ? name->symbol : nullptr;
  }
  std::vector<const Symbol*> visibleNames() const {
    return semantics::namesAt(cursor_.model(), cursor_.index(), cursor_.file, result_.replaces.begin);
  }

  /// Null when the label does not match what is typed, is there already, or is one too many.
  Completion* add(std::string_view label, Category category) {
    if (label.empty() || !matches(prefix_, label)) return nullptr;
    // A name that is typed in full is never crowded out.
    if (result_.items.size() >= kMostItems && label != prefix_) {
      result_.truncated = true;
      return nullptr;
    }
    if (category != Category::Snippet && !labels_.emplace(label).second) return nullptr;
    return &result_.items.emplace_back(Completion{std::string(label), category});
  }

  Completion* addSymbol(const Symbol& symbol) {
    Completion* item = add(symbol.name, categoryOf(symbol));
    if (!item) return nullptr;
    item->detail = semantics::signatureOf(symbol);
    item->doc = documentationOf(symbol);
    if (primitiveOf(symbol))
      item->doc += (item->doc.empty() ? "" : "\n\n") + originOf(cursor_.snapshot, symbol, nullptr);
    const bool called = tree_.tokens()[tokenAfter(tree_, cursor_.offset)].kind == TokenKind::OpenParen;
    if (parametersOf(symbol).empty() || called) return item;
    int stop = 0;
    for (const model::Local* parameter : parametersOf(symbol))
      item->snippet +=
          fmt::format("{}${{{}:{}}}", item->snippet.empty() ? item->label + "(" : ", ", ++stop, parameter->name);
    item->snippet += ')';
    return item;
  }

  template <class Test>
  void addNames(const Test& fits) {
    for (const Symbol* symbol : visibleNames())
      if (fits(*symbol)) addSymbol(*symbol);
  }

  void addWords(std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) add(word, Category::Keyword);
  }

  void addSnippets(unsigned where) {
    for (const Snippet& snippet : kSnippets)
      if (Completion* item = (snippet.where & where) != 0 ? add(snippet.label, Category::Snippet) : nullptr) {
        item->doc = snippet.purpose;
        item->snippet = snippet.body;
      }
  }

  void addValuesOf(const model::Type* type) {
    if (type && type->kind == model::TypeKind::Optional) type = type->element;
    if (type && type->kind == model::TypeKind::Bool) addWords({"true", "false"});
    if (type && type->enumeration)
      for (const Symbol* value : type->enumeration->values) addSymbol(*value);
  }

  const model::Table* enclosingTable() const {
    const Symbol* table = holder() == NodeKind::Data ? symbolAt(enclosing(NodeKind::Data)->textEnd()) : nullptr;
    return table && table->symbolKind == SymbolKind::Table ? static_cast<const model::Table*>(table) : nullptr;
  }

  void completeText(const Token& token) {
    replace(token.begin + 1);
    if (const model::Table* table = enclosingTable()) {
      for (const std::string& heading : surroundings_.headingsOf(*table))
        add(escapedForText(heading), Category::Attribute);
      return;
    }
    const bool uses = wordBefore(1) == "use";
    if (!uses && wordBefore(1) != "from") return;
    const std::string_view folder = prefix_.substr(0, prefix_.rfind('/') + 1);
    replace(token.begin + 1 + std::uint32_t(folder.size()));
    for (const std::string& name : surroundings_.namesIn(folder)) {
      const bool isFolder = name.ends_with('/');
      const bool isCode = name.ends_with(".muster") || project::isCppPath(name);
      if (isFolder || isCode == uses) add(escapedForText(name), isFolder ? Category::Folder : Category::File);
    }
  }

  void completeCode() {
    if (among(before(1).kind, TokenKind::Dot, TokenKind::QuestionDot)) {
      for (const Symbol* member : semantics::membersAt(cursor_.index(), cursor_.file, result_.replaces.begin))
        addSymbol(*member);
    } else if (before(1).kind == TokenKind::OpenStereotype) {
      completeStereotype();
    } else if (before(1).kind == TokenKind::Integer && before(2).kind != TokenKind::DotDot &&
               wordBefore(2) != "create") {
      addWords({"steps", "seconds", "minutes", "hours", "days", "weeks", "months", "years", "in", "clamp", "next"});
    } else if (!completeType() && !completeInBraces()) {
      completeExpression();
    }
  }

  void completeStereotype() {
    const bool closed = tree_.tokens()[tokenAfter(tree_, cursor_.offset)].kind == TokenKind::CloseStereotype;
    for (const Symbol* symbol : visibleNames()) {
      Completion* item = isStereotype(symbol) ? addSymbol(*symbol) : nullptr;
      if (!item || closed) continue;
      std::string values;
      int stop = 0;
      for (const model::Attribute* tag : tagsOf(*asKind(symbol)))
        if (isRequiredTag(*tag)) values += fmt::format("{}{} = ${}", values.empty() ? "" : ", ", tag->name, ++stop);
      const bool bare = values.empty() || wordBefore(2) == "retract";
      item->snippet = item->label + (bare ? ">>" : fmt::format(">> {{ {} }}", values));
    }
  }

  /// After `extends`, `binds`, `create` and the like, and after the colon of a declaration.
  bool completeType() {
    const std::size_t length = statementLength();
    const std::string_view first = wordBefore(length), last = wordBefore(1);
    const bool declares = among(braces(), NodeKind::File, NodeKind::Members);
    const bool diagram = among(holder(), NodeKind::Activity, NodeKind::States, NodeKind::State);
    bool inValue = false, binds = false, aboutStereotype = false;
    for (std::size_t count = 1; count <= length; ++count) {
      inValue |= before(count).kind == TokenKind::Assign;
      binds |= wordBefore(count) == "binds";
      aboutStereotype |= wordBefore(count) == "stereotype";
    }
    const bool head = declares && !diagram && !inValue && length > 0;
    if (head && binds && (last == "binds" || before(1).kind == TokenKind::ColonColon)) {
      completeClass();
    } else if (last == "has" || (head && last == "extends" && aboutStereotype)) {
      addNames([](const Symbol& symbol) { return isStereotype(&symbol); });
    } else if (head && last == "extends" && first == "scenario") {
      for (const Node* node : tree_.root->children())
        if (node->kind == NodeKind::Scenario && node->text() != wordBefore(2)) add(node->text(), Category::Block);
    } else if (last == "is" && machineBefore()) {
      addStatesOf(machineBefore());
    } else if (among(last, "is", "as") || (head && among(last, "extends", "on", "between", "to")) ||
               (head && last == "from" && first == "link") || (head && last == "agent" && first == "extend")) {
      addNames(isAgentKind);
    } else if ((head || (among(first, "let", "var") && !inValue)) &&
               (among(before(1).kind, TokenKind::Colon, TokenKind::Less) ||
                (before(1).kind == TokenKind::Comma && before(3).kind == TokenKind::Less))) {
      addWords({"real", "int", "bool", "text", "vec", "date", "duration", "shape", "list", "dictionary"});
      addNames([](const Symbol& symbol) { return isAgentKind(symbol) || symbol.symbolKind == SymbolKind::Enum; });
    } else {
      return false;
    }
    return true;
  }

  void completeClass() {
    std::size_t count = 1;
    while (wordBefore(count) != "binds") ++count;
    if (count > 1) replace(before(count - 1).begin);
    if (!cursor_.model().catalogue) return;
    for (const primitives::Class& bindable : cursor_.model().catalogue->classes)
      if (Completion* item = add(bindable.name, Category::Kind)) item->doc = bindable.doc;
  }

  const Symbol* machineBefore() const {
    const Symbol* symbol = symbolAt(before(2).end);
    return symbol && symbol->symbolKind == SymbolKind::Machine ? symbol : nullptr;
  }

  void addStatesOf(const Symbol* machine) {
    if (!machine || machine->symbolKind != SymbolKind::Machine) return;
    for (const model::State* state : static_cast<const model::Machine*>(machine)->states)
      if (state->role == model::State::Role::Ordinary) addSymbol(*state);
  }

  /// False where an expression may stand.
  bool completeInBraces() {
    const bool atName = atStart() || before(1).kind == TokenKind::Comma;
    if (holder() == NodeKind::Activity) return completeActivity();
    if (braces() == NodeKind::Members && among(holder(), NodeKind::States, NodeKind::State)) return completeMachine();
    if (braces() == NodeKind::Values || holder() == NodeKind::Experiment) {
      if (wordBefore(1) == "vary") addNames([](const Symbol& name) { return name.symbolKind == SymbolKind::Constant; });
      if (atName) completeTag();
      return atName || wordBefore(1) == "vary";
    }
    if (braces() == NodeKind::Names) {
      if (holder() == NodeKind::Chart)
        for (const Symbol* probe : cursor_.model().world->probes) addSymbol(*probe);
      return true;
    }
    if (braces() == NodeKind::Phases && (atName || among(before(1).kind, TokenKind::OpenParen, TokenKind::Bar))) {
      addSnippets(kInSchedule);
      addNames([](const Symbol& symbol) { return asKind(&symbol) || fitsAction(symbol); });
      return true;
    }
    if (braces() == NodeKind::Block && atStart())
      addSnippets(kInBlock | (enclosing(NodeKind::Verify) ? kInVerify : 0U));
    return among(braces(), NodeKind::File, NodeKind::Members) && completeDeclaration();
  }

  void completeTag() {
    std::unordered_set<std::string_view> given;
    for (const Node* value : around_.back()->children())
      if (value && value->textBegin() != result_.replaces.begin) given.insert(value->text());
    for (const Symbol* tag : semantics::tagsAt(cursor_.index(), cursor_.file, result_.replaces.begin)) {
      Completion* item = given.contains(tag->name) ? nullptr : addSymbol(*tag);
      if (item && tree_.tokens()[tokenAfter(tree_, cursor_.offset)].kind != TokenKind::Assign)
        item->snippet = item->label + " = ";
    }
    if (holder() == NodeKind::Experiment) addSnippets(kInExperiment);
  }

  bool completeDeclaration() {
    if (const model::Table* table = enclosingTable()) {
      if (atStart()) completeColumn(*table);
    } else if (atStart()) {
      addSnippets(braces() == NodeKind::File ? kInFile : holder() == NodeKind::Stereotype ? kInStereotype : kInKind);
    } else if (among(wordBefore(1), "action", "test", "function", "activity") && separates(before(2))) {
      const Kind* kind = semantics::kindAt(cursor_.model(), cursor_.index(), cursor_.file, before(1).begin);
      if (!kind || !kind->parent) return true;
      for (const model::Operation* inherited : model::allMembers(kind->parent, &Kind::operations))
        if (Completion* item = addSymbol(*inherited)) item->snippet.clear();
    } else if (among(wordBefore(2), "agent", "stereotype", "link") || wordBefore(2) == "extends") {
      addWords({"extends", "binds", "on", "from", "between"});
    } else {
      return statementLength() == 1 && wordBefore(1) != "constraint";  // A new name is the modeller's to choose.
    }
    return true;
  }

  void completeColumn(const model::Table& table) {
    for (const std::string& heading : surroundings_.headingsOf(table)) {
      const std::string name = nameForHeading(heading);
      const auto taken = [&](const model::Field* field) {
        return field->heading == heading && field->nameRange.begin != result_.replaces.begin;
      };
      Completion* item = std::ranges::any_of(table.fields, taken) ? nullptr : add(heading, Category::Attribute);
      if (!item) continue;
      const bool sameWord = name.size() == heading.size() && matches(name, heading);
      item->detail = "column";
      item->snippet = fmt::format("{}: ${{1|real,int,text,date,bool|}}{}", name,
                                  sameWord ? "" : " \"" + escapedForSnippet(escapedForText(heading)) + '"');
    }
  }

  bool completeActivity() {
    if (braces() != NodeKind::Members) return false;
    const model::Operation* operation = asOperation(symbolAt(enclosing(NodeKind::Activity)->textEnd()));
    std::span<const model::Node* const> nodes;
    if (operation && operation->activity) nodes = operation->activity->nodes;
    if (before(1).kind == TokenKind::OpenGuard) {
      const auto source = std::ranges::find(nodes, wordBefore(2), &Symbol::name);
      const model::Expr* decision = source == nodes.end() ? nullptr : (*source)->decision;
      if (decision && decision->type && decision->type->enumeration) {
        addValuesOf(decision->type);
        addWords({"else"});
      } else {
        addWords({"yes", "no"});
      }
      return true;
    }
    if (!atStart() && !among(before(1).kind, TokenKind::Arrow, TokenKind::CloseGuard))
      return wordBefore(statementLength()) != "node" || statementLength() < 3;
    add(atStart() ? "start" : "end", Category::Keyword);
    for (const model::Node* node : nodes)
      if (!node->definition.empty())
        if (Completion* item = add(node->name, Category::Action)) item->detail = node->definition;
    addNames(
        [&](const Symbol& symbol) { return &symbol != operation && (fitsAction(symbol) || fitsDecision(symbol)); });
    if (atStart()) addSnippets(kInActivity);
    return true;
  }

  bool completeMachine() {
    if (before(1).kind == TokenKind::OpenGuard) {
      addWords({"after", "else"});
      addNames(fitsDecision);
    }
    if (before(1).kind == TokenKind::Colon || among(wordBefore(1), "do", "entry", "exit")) addNames(fitsAction);
    if (!atStart() && !among(before(1).kind, TokenKind::Arrow, TokenKind::CloseGuard)) return wordBefore(1) == "state";
    if (const Node* machine = enclosing(NodeKind::States)) addStatesOf(symbolAt(machine->textEnd()));
    if (atStart()) {
      addWords({"start", "any"});
      addSnippets(holder() == NodeKind::State ? kInState : kInMachine);
    } else {
      addWords({"end"});
    }
    return true;
  }

  void completeExpression() {
    const bool follows =
        among(before(1).kind, TokenKind::CloseParen, TokenKind::CloseBracket, TokenKind::Real) ||
        (before(1).kind == TokenKind::Word && syntax::isName(wordBefore(1)) && symbolAt(before(1).end));
    if (follows)
      addWords({"and", "or", "where", "within", "here", "in", "is", "has", "as", "div", "mod", "then", "else"});
    if (among(before(1).kind, TokenKind::Assign, TokenKind::Equal, TokenKind::NotEqual))
      if (const Symbol* other = symbolAt(before(2).end)) addValuesOf(other->type);
    if (wordBefore(1) == "create" || wordBefore(2) == "create") addNames(isAgentKind);
    addNames([](const Symbol& symbol) { return !isStereotype(&symbol); });
    addWords({"self", "world", "true", "false", "none", "not", "if", "create"});
  }

  const Cursor& cursor_;
  const syntax::Tree& tree_;
  const Surroundings& surroundings_;
  std::size_t word_ = 0;  ///< The token being typed, or the one after the cursor.
  std::string_view prefix_;
  std::vector<const Node*> around_;
  std::unordered_set<std::string> labels_;
  Completions result_;
};

}  // namespace

Completions completionsAt(const Cursor& cursor, const Surroundings& surroundings) {
  return Completer(cursor, surroundings).complete();
}

project::Interest interestOfCompletion(std::string_view text, std::uint32_t offset) {
  std::uint32_t begin = offset;
  const auto inName = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  while (begin > 0 && inName(text[begin - 1])) --begin;
  // Where this is less than the word, it only lets more names match.
  while (begin < offset && std::isdigit(static_cast<unsigned char>(text[begin]))) ++begin;
  const std::string_view before = text.substr(0, begin), typed = text.substr(begin, offset - begin);
  const bool member = before.ends_with('.') && !text.substr(begin).starts_with('.') && !before.ends_with("..") &&
                      !before.ends_with("world.") && !before.ends_with("self.");
  if (member) return {};
  return {.typed = typed, .mostOffered = kMostItems + 1};
}

}  // namespace muster::features
