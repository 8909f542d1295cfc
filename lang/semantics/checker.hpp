// The checker, private to this folder. It declares every name first and then checks code, so order does not matter.
// Whatever is wrong is reported once and takes the type Error, which fits everywhere and is never reported again.
#pragma once

#include <fmt/core.h>

#include <array>
#include <boost/container/deque.hpp>

#include "lang/base/codes.hpp"
#include "lang/semantics/check.hpp"
#include "lang/semantics/entries.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/name_table.hpp"

namespace muster::semantics {

/// All that a Model points to.
struct Storage {
  Arena arena;
  std::vector<std::shared_ptr<const syntax::Tree>> trees;  ///< By FileId; null for `texts`.
  std::vector<std::shared_ptr<const SourceFile>> texts;    ///< The files without a tree: C++, and values of options.
};

class Checker {
 public:
  explicit Checker(const Input& input);
  Checked run();

 private:
  /// Whose code is being checked, and what it may do.
  struct Context {
    FileId file{};
    const Kind* kind = nullptr;
    const Type* result = nullptr;  ///< Null where `return` has no meaning.
    const Attribute* initialising = nullptr;
    std::size_t firstLocal = 0;  ///< Those before it belong to code that was set aside.
    int loops = 0;
    bool seesProbes = false;
    const Syntax* verification = nullptr;  ///< The block of the `verify` that this is in.
  };

  /// Sets the current code aside while it lives.
  class Within {
   public:
    Within(Checker& checker, Context context);
    ~Within();

   private:
    Checker& checker_;
    Context outer_;
  };

  /// Locals that are declared while it lives end with it, at the given offset.
  class Scope {
   public:
    Scope(Checker& checker, std::uint32_t end);
    ~Scope();

   private:
    Checker& checker_;
    std::size_t outerFirst_;
    std::uint32_t outerEnd_;
  };

  struct Binding {
    std::string_view name;
    const Local* local;
    const Local* shown;  ///< The one that an editor takes it for.
    std::size_t hides;   ///< One more than the place of the binding that had the name, or 0.
  };

  /// A name as it is used: `name`, `x.name` or either with arguments.
  struct Site {
    const Syntax* whole;
    const Syntax* name;
    SyntaxList arguments;
    bool called() const { return whole != name; }
  };

  /// A set as written before `where` or as a first argument, where `c in Cow` names the element.
  struct Source {
    const Expr* list = nullptr;
    const Syntax* name = nullptr;
    const Local* shown = nullptr;
  };

  struct Member {
    Written written;
    const Kind* owner;
    Symbol* symbol;
  };

  /// A value that is held against a range once every range is known.
  struct Given {
    const Attribute* attribute;
    const Expr* value;
  };

  /// Tagged values that are held against constraints once every constraint is known.
  struct Tagged {
    const Kind* stereotype;
    std::span<const NamedValue> values;
    SourceRange range;
  };

  /// What has named values: its braces, which may be absent, its name for messages, and where it ends.
  struct Holder {
    const Syntax* braces;
    SourceRange name;
    std::uint32_t end;
  };

  struct Applying {
    const Application* application;
    const Kind* carrier;
    bool late;  ///< By an `apply` statement.
  };

  // check.cpp
  FileId addTree(std::shared_ptr<const syntax::Tree> tree);
  void stopIfCancelled() const;
  void addSources();
  void noteDamage();
  void checkCode(const Member& member);
  void checkTopLevel(const Written& written);
  std::vector<Diagnostic> finishDiagnostics();
  const syntax::Tree& tree(FileId file) const { return *storage_->trees[std::size_t(file)]; }
  SourceRange at(const Syntax& node) const { return {context_.file, node.begin, node.end}; }
  SourceRange nameAt(const Syntax& node) const { return {context_.file, node.textBegin(), node.textEnd()}; }
  static SourceRange at(const Written& written) { return {written.file, written.node->begin, written.node->end}; }
  SourceRange headOf(const Syntax& node) const;
  std::string_view textOf(SourceRange range) const { return textAt(model_, range); }
  std::string_view quoted(SourceRange range) const;
  bool isModule() const { return model_.name.empty(); }
  Diagnostic& report(Code code, SourceRange range, std::string message);
  template <class... Arguments>
  Diagnostic& error(Code code, SourceRange range, fmt::format_string<const Arguments&...> format,
                    const Arguments&... arguments) {
    return report(code, range, fmt::vformat(format, fmt::make_format_args(arguments...)));
  }
  Diagnostic* unknown(Code code, const Syntax& name, std::string message, const Names& candidates);
  bool suggests() const;
  void duplicate(std::string_view name, SourceRange range, SourceRange first);
  void refer(SourceRange range, const Symbol* symbol, bool declares = false);

  // declarations.cpp
  template <class T>
  Entry<T>* make(SymbolKind kind, const Syntax* node) {
    Entry<T>* symbol = arena_.make<Entry<T>>();
    symbol->node = node;
    describe(*symbol, kind, node);
    return symbol;
  }
  void describe(Symbol& symbol, SymbolKind kind, const Syntax* node);
  bool declare(const void* scope, const Symbol* symbol) { return declare(names_, scope, symbol); }
  bool declare(NameTable<const Symbol*>& table, const void* scope, const Symbol* symbol);
  bool declareGlobal(const Symbol* symbol);
  void declareTopLevel(const Syntax& node);
  Entry<Kind>* declareKind(const Syntax& node);
  const Enum* declareEnum(const Syntax& node);
  void addEnumValue(Enum* enumeration, EnumValue* value);
  const Symbol* findGlobal(const Key& name) const;
  const Symbol* findMember(const Kind* kind, const Key& name) const;
  const Kind* kindNamed(const Syntax* name, bool stereotype);
  void linkKinds();
  const Syntax& asName(const Syntax& node, std::string_view text);
  void extendKind(const Written& extension);
  void linkParent(Entry<Kind>& kind);
  void inherit(Entry<Kind>& kind);
  void inheritEnds(Entry<Kind>& kind);
  const Type* typeOf(const Syntax* node);
  const Type* namedType(const Syntax& node);

  // members.cpp
  void declareMembers(Entry<Kind>& kind);
  void declareMember(Entry<Kind>& kind, const Syntax& node);
  Symbol* declareAttribute(Entry<Kind>& kind, const Syntax& node);
  void addAttribute(Entry<Kind>& kind, Entry<Attribute>* attribute);
  void checkKey(Entry<Kind>& kind, const Attribute* attribute);
  Symbol* declareOperation(Entry<Kind>& kind, const Syntax& node);
  std::span<const Local* const> parametersOf(const Syntax& operation);
  void addOperation(Entry<Kind>& kind, const Operation* operation);
  bool addMember(const Kind& kind, const Symbol* member);
  void checkComplete(const Kind& kind);
  void checkAttribute(Entry<Attribute>& attribute);
  void checkOperation(Entry<Operation>& operation);
  Bounds boundsOf(const Syntax* node, const Type* type);
  void checkProbe(const Probe* probe, const Kind* owner);
  void checkChart(const Syntax& node);

  // primitives.cpp
  SourceRange rangeOf(const primitives::Place& place);
  void describe(Symbol& symbol, SymbolKind kind, std::string_view name, std::string_view doc,
                const primitives::Place& place);
  void declareCatalogue();
  void bindClass(Entry<Kind>& kind);
  void declarePrimitives(Entry<Kind>& kind);
  void declarePrimitive(Entry<Kind>& kind, const primitives::Member& member);
  Symbol* refinePrimitive(const Kind& kind, const Syntax& node);
  const Type* typeOf(const primitives::Type& type);
  const Expr* primitiveArgument(const Syntax& node, const Local& parameter, const primitives::Type& type);

  // settings.cpp
  void declareData(const Syntax& node);
  void declareFields(Entry<Table>& table);
  void readTags(const Kind* tags, SyntaxList nodes, const Syntax& owner, Reading& reading);
  const Symbol* overridden(const Syntax& name);
  void gatherOverrides();
  void gatherValues(const Written& values, bool applies);
  std::vector<const Symbol*> scenarioLineage(const Symbol* scenario);
  const Symbol* scenarioNamed(const Syntax& name);
  Written optionText(std::string option, std::string text);
  void override(const Symbol* symbol, const Written& written, bool applies);
  void gatherSetting(const Setting& setting);
  std::string pathFrom(FileId holder, std::string_view path) const;
  void setPath(const Symbol* data, const Written& path);
  void checkConstant(const Constant* constant);
  const Expr* overridingValue(const Constant* constant, const Written& written);
  void checkUnusedOverride(const Constant* constant, const Written& written);
  void checkClock(const Syntax& node);
  void checkSpace(const Syntax& node);

  // trials.cpp
  void checkExperiment(Entry<Experiment>& experiment);
  void checkVary(Experiment& experiment, const Syntax& node, bool needsSteps);
  void varyOverRange(Variation& variation, const Syntax& node, bool needsSteps);
  const Expr* scenarioValue(const Syntax& node);
  void gatherVerification();
  void checkVerification(const Syntax& node);
  Watch checkWatch(const WatchRequest& request);
  void checkWatchCode(Watch& watch, const Syntax& node, bool assigns);

  // known.cpp
  Known known(const Expr* value, const Tagged* tagged = nullptr);
  Known evaluate(const Expr* value, const Tagged* tagged);
  Known evaluateTag(const Expr* value, const Tagged* tagged);
  Known evaluateOperator(const Expr* value, const Tagged* tagged);
  const Expr* requireConstant(const Expr* value, std::string_view what);
  Known knownNow(const Expr* value, std::string_view what);
  std::string valueText(const Expr* value);
  bool hasCalendar(SourceRange range);
  bool checkBounds(const Symbol* symbol, const Bounds& bounds, const Expr* value, bool inForce = true);
  void checkSpan(const Expr* duration, std::string_view what, bool mayBeZero = false);
  void checkConstraints(const Tagged& tagged);

  // stereotypes.cpp
  Symbol* declareApplication(Entry<Kind>& kind, const Syntax& node);
  const Symbol* applicationNamed(const Kind* kind, const Key& name) const;
  void checkApplication(Entry<Application>& application, const Kind* carrier, bool late);
  bool fits(const Application& application, const Kind* carrier, bool late);
  bool isFirstValue(const Syntax& braces, const Syntax& node);
  std::span<const NamedValue> tagValues(const Kind* stereotype, SyntaxList nodes, const Holder& holder,
                                        const Applying* applying = nullptr);
  void reportMissing(Code code, const Kind* kind, const Names& names, const Holder& holder);
  const Expr* tagValue(const Attribute* tag, const Syntax* node, const Applying* applying);
  const Expr* builtInTagValue(const Attribute* tag, const Syntax& node);
  const Expr* attributeTag(const Syntax& node, const Kind* carrier, bool late);
  const Expr* sourceTag(const Syntax& node, const Application& application);
  const Symbol* supplyOf(const Kind* kind, const Attribute* attribute) const;
  const Expr* layersTag(const Syntax& node);
  void checkBirths(const Application& application, const Kind* carrier);
  void checkCarried();
  void checkNesting(const Kind* stereotype, int depth);

  // names.cpp
  Local* makeLocal(const Syntax* name, const Type* type);
  void bind(std::string_view name, const Local* local, std::uint32_t from, const Local* shown = nullptr);
  void declareLocal(const Local* local, std::uint32_t from);
  const Binding* findLocal(const Key& name) const;
  const Symbol* findOwn(const Key& name) const;
  const Symbol* findLibraryFunction(const Key& name) const;
  const Symbol* probeNamed(const Key& name) const;
  const Symbol* lookUp(const Key& name) const;
  const Symbol* lookUpCalled(const Key& name, std::size_t arguments) const;
  const Symbol* findBuiltin(Group group, const Key& name) const {
    return names_.find(&groups_[std::size_t(group)], name);
  }
  const Kind* selfKind() const { return isStereotype(context_.kind) ? context_.kind->carrier : context_.kind; }
  Expr* self(SourceRange range);
  const Expr* impliedReceiver(const Kind* owner);
  const Expr* name(const Site& site, const Type* hint);
  const Expr* valueWord(const Syntax& node);
  const Expr* unknownName(const Site& site, const Type* hint);
  const Expr* wrongCall(const Site& site, const Expr* callee);
  const Expr* namedValue(const Symbol* symbol, const Syntax& node);
  const Expr* everyAgent(const Kind* kind, SourceRange range);
  const Expr* everyValue(const Enum& enumeration, SourceRange range);
  Expr* rows(const Symbol* table, SourceRange range);
  const Expr* use(const Symbol* symbol, const Expr* receiver, const Site& site);
  const Expr* useGlobal(const Symbol* symbol, const Site& site);
  const Expr* enumLiteral(const EnumValue* value, const Syntax& node);
  const Expr* member(const Site& site);
  const Expr* staticMember(const Symbol* owner, const Site& site);
  const Expr* superMember(const Site& site);
  const Expr* memberOf(const Expr* receiver, const Site& site, bool noted = true);
  const Expr* eachMember(const Expr* list, const Site& site);
  const Expr* unknownMember(const Site& site, const Receiver& receiver, std::string_view owner);
  void noteReceiver(const Syntax& node, const Type* type, const Symbol* symbol);

  // calls.cpp
  void declareLibrary();
  void declareBuiltin(Group group, const Syntax& node);
  bool takes(const Site& site, const Symbol* callee, std::size_t fewest, std::size_t most);
  void noteClue(const Syntax& node, const Type* type);
  const Expr* abandon(const Site& site);
  const Expr* call(const Operation* operation, const Expr* receiver, const Site& site, Op op = Op::Call);
  const Expr* builtin(const Builtin* function, const Expr* receiver, const Site& site);
  const Expr* plainBuiltin(const Builtin* function, const Expr* receiver, const Site& site);
  bool hasSpace(SourceRange range);
  bool isPlaced(const Expr* agent, SourceRange range);
  bool canMove(const Expr* agent, SourceRange range);
  const Expr* place(const Expr* value, bool optional = false);
  const Expr* create(const Syntax& node);
  NamedValue creationValue(const Kind* kind, const Syntax& node);

  // queries.cpp
  Source source(const Syntax* node, const Local* loopVariable = nullptr);
  const Expr* asList(const Expr* value);
  const Expr* perElement(const Source& source, const Syntax* node, Expr* query, const Local* loopVariable = nullptr);
  const Expr* filter(const Source& source, const Syntax* test, SourceRange range, const Local* loopVariable = nullptr);
  const Expr* near(const Syntax& node);
  const Expr* placedList(const Expr* list);
  const Expr* generic(const Builtin* function, const Expr* receiver, const Site& site);
  const Expr* query(const Builtin* function, const Site& site, Source from);
  const Expr* summary(Expr* query, const Expr* each);
  const Expr* extreme(const Builtin* function, const Site& site, const Expr* first);
  const Expr* dictionaryFunction(const Builtin* function, const Site& site);
  const Expr* find(const Builtin* function, const Site& site);
  const Expr* linkFunction(const Builtin* function, const Expr* receiver, const Site& site);
  const Kind* linkNamed(const Syntax* name);

  // expressions.cpp
  Expr* make(Op op, SourceRange range, const Type* type, std::initializer_list<const Expr*> operands = {});
  void setOperands(Expr* value, std::initializer_list<const Expr*> operands);
  std::span<const Expr* const> keep(std::span<const Expr* const> operands);
  Details& detailsOf(Expr* value);
  Expr* makeList(Op op, SourceRange range, const Type* type, std::size_t mark);
  Expr* makeBuiltin(std::string_view name, SourceRange range, const Type* type,
                    std::initializer_list<const Expr*> operands);
  const Expr* faulty(SourceRange range = {}) { return make(Op::Error, range, types_.error); }
  const Expr* localValue(const Local* local, SourceRange range);
  const Expr* expression(const Syntax* node, const Type* hint = nullptr);
  const Expr* dispatch(const Syntax& node, const Type* hint);
  const Expr* value(const Syntax* node, const Type* hint = nullptr);
  const Expr* settledValue(const Syntax* node);
  const Expr* settled(const Expr* value);
  const Expr* inferredValue(const Syntax* node, std::string_view name);
  const Expr* expect(const Syntax* node, const Type* type, std::string_view what = {});
  const Expr* convert(const Expr* value, const Type* type, std::string_view what = {});
  const Expr* mismatch(const Expr* value, const Type* type, std::string_view what);
  const Expr* wrongType(const Expr* value, std::string_view wanted);
  const Expr* number(const Syntax& node, SourceRange range, bool negative);
  const Expr* date(const Syntax& node);
  const Expr* duration(const Syntax& node);
  const Expr* interpolation(const Syntax& node);
  const Expr* collection(const Syntax& node, const Type* hint);
  const Expr* rangeValue(const Syntax& node, const Type* hint);
  const Expr* asRange(const Expr* range, const Type* element);
  const Expr* conditional(const Syntax& node, const Type* hint);
  const Expr* indexed(const Syntax& node);

  // operators.cpp
  const Expr* unary(const Syntax& node);
  const Expr* binary(const Syntax& node, const Type* hint);
  const Expr* arithmetic(Op op, const Expr* left, const Expr* right, const Syntax& node);
  const Expr* comparison(Op op, const Syntax& node);
  const Expr* cannotCombine(const Expr* left, const Expr* right, const Syntax& node);
  bool sameScale(const Expr* left, const Expr* right, SourceRange range);
  std::pair<const Expr*, const Expr*> pairOf(const Syntax* left, const Syntax* right, const Type* hint, bool inList);
  const Expr* membership(const Syntax& node);
  const Expr* fallback(const Syntax& node, const Type* hint);
  const Expr* kindTest(const Syntax& node);
  const Expr* stateTest(const Expr* machine, const Syntax& name, SourceRange range);

  // statements.cpp
  Block block(const Syntax* node);
  Block single(const Statement* statement);
  Statement* make(StatementKind kind, SourceRange range, const Expr* value = nullptr);
  StatementParts& partsOf(Statement* statement);
  const Statement* statement(const Syntax& node);
  const Statement* evaluation(const Expr* value);
  const Statement* declaration(const Syntax& node);
  const Statement* assignment(const Syntax& node);
  void markWritten(const Syntax& target);
  bool isAssignable(const Expr* target);
  const Statement* branch(const Syntax& node);
  const Statement* loop(const Syntax& node);
  const Statement* returning(const Syntax& node);
  const Statement* applying(const Syntax& node);
  const Kind* agentsOf(const Expr* value, bool optional);
  void checkReturns(const Operation& operation);

  // behaviours.cpp
  using NodeList = std::vector<const model::Node*>;
  const Activity* activity(const Operation& operation, const Syntax& node);
  const model::Node* activityNode(NodeList& nodes, const Operation& operation, const Syntax& name);
  void defineNode(Entry<model::Node>& node, const Syntax* definition);
  void unknownNode(const NodeList& nodes, const Syntax& name);
  Edge edge(const model::Node* from, const Syntax& arrow);
  Symbol* declareMachine(Entry<Kind>& kind, const Syntax& node);
  State* addState(Machine& machine, State* parent, const Syntax& node);
  const State* findState(const Machine& machine, const Syntax& name);
  void declareStates(Machine& machine, State* parent, SyntaxList nodes);
  void checkMachine(Entry<Machine>& machine);
  void checkStates(Machine& machine, State* parent, SyntaxList nodes);
  void transitions(Machine& machine, State* parent, const Syntax& node);
  const State* stateNamed(Machine& machine, State* parent, const Syntax& name);
  Behaviour behaviour(const Syntax* node);

  // lints.cpp
  Diagnostic& warn(Code code, SourceRange range, std::string message);
  void noteUse(const Symbol* symbol, bool writes);
  void lintLocal(const Local* local, const Expr* initial);
  void lintElement(const Local* element, std::string_view name, const Expr* each, const Expr* query);
  void lintDate(const Syntax& arithmetic);
  void lintEquality(const Expr* comparison);
  std::pair<long double, long double> extentOf(const Expr* value);
  std::optional<bool> verdictOf(const Expr* test, int calls);
  bool isInMainFile(const Symbol* symbol) const;
  bool isInModelFile(const Symbol* symbol) const { return !isModule() && isInMainFile(symbol); }
  void lintUnused(const Symbol* symbol, std::string_view what);
  void lintAttribute(const Attribute* attribute);
  bool isAlive(const Kind* kind) const;
  void lint();

  // schedules.cpp
  template <class T>
  std::vector<const T*> ordered(const std::vector<const T*>& blocks, const void* scope);
  void orderBlocks();
  Phase phase(const Syntax* node);
  Phase phaseCall(const Syntax& node);
  Actor actor(const Syntax& node);
  const Kind* linksToFollow(const Syntax& node, const Phase& phase);
  Phase defaultPhase() const;

  const Input& input_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  Arena& arena_ = storage_->arena;
  Types types_{arena_};
  Model model_;
  Index index_;
  std::vector<Diagnostic> diagnostics_;
  Context context_;

  /// A kind is the scope of its members, the world that of all top-level names, and an enum, table or machine
  /// that of its parts. The bytes below are there for their addresses: each is one more scope.
  NameTable<const Symbol*> names_;
  char library_ = 0, enumValues_ = 0, tagBlocks_ = 0, starts_ = 0, schedules_ = 0;
  char scenarios_ = 0, experiments_ = 0, cppEnums_ = 0, cppClasses_ = 0;
  std::array<char, std::size_t(Group::Raster) + 1> groups_{};
  NameTable<const Symbol*> nodes_;  ///< Of the activity that is being checked.
  NameTable<std::size_t> places_;  ///< One more than a place in `bindings_`, `model_.files` or the catalogue's classes.

  std::vector<Binding> bindings_;
  std::size_t firstInScope_ = 0;
  std::uint32_t scopeEnd_ = 0;
  std::vector<const Expr*> operands_;  ///< Of the lists that are being built.
  std::vector<const Statement*> statements_;
  const Syntax* machineTested_ = nullptr;  ///< The left side of the `is` that is being checked.
  bool quiet_ = false;                     ///< What is reported now will be dropped.
  int depth_ = 0;
  int budget_ = 0;  ///< What is left of the work that `known` may do.

  Entry<Kind>* world_ = nullptr;
  const Kind* clock_ = nullptr;
  FileId libraryFile_{};
  Names passedOver_;  ///< The library's functions that are `bare`, and so not declared. A misspelling may be of one.
  std::vector<Written> extensions_, topLevel_;
  /// Those whose code is still to be checked. The blocks are large enough for the arena to use them again.
  boost::container::deque<Member, void, boost::container::deque_options_t<boost::container::block_bytes<65536>>>
      members_;
  std::vector<Given> given_;
  std::vector<Tagged> tagged_;
  std::vector<Applying> carried_;
  NameTable<const Syntax*> firstValues_;
  std::vector<std::pair<const Constant*, Written>> unusedOverrides_;
  std::vector<const Symbol*> scenarioList_;
  Written clockNode_, spaceNode_;
  const Syntax* verified_ = nullptr;  ///< The block of the `verify` that is to be run.
  std::vector<FileId> overrideFiles_;
  const bool keepsScopes_ = input_.wantsIndex || !input_.watches.empty();
  bool incomplete_ = false;
  bool spaceMissed_ = false, calendarMissed_ = false;  ///< Each is said once, however much needs it.
  bool syntaxErrors_ = false;
  bool structureInDoubt_ = false;  ///< A syntax error may have hidden a kind, its parent or a whole file.
  NameTable<bool> damagedWords_;

  /// Kept for locals, kinds and what the model's own file declares. A kind is written when it is created or applied.
  struct Uses {
    int mentions = 0, writes = 0;
  };
  NameTable<Uses> uses_;
  NameTable<bool> writtenChannels_;
  std::vector<const Expr*> decisions_, equalities_;
  std::vector<const Local*> declaredLocals_;
  std::vector<Diagnostic> lints_;
  int verdictBudget_ = 0;
};

}  // namespace muster::semantics
