// The order of the passes, and the reporting that they share.
#include <cstdint>
// Boost 1.74 forgets to include that.
#include <boost/sort/flat_stable_sort/flat_stable_sort.hpp>

#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"
#include "lang/library/library.hpp"
#include "lang/semantics/checker.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::semantics {
namespace {

/// Looking for the nearest name costs as much as there are names, so only the first mistakes get it.
constexpr std::size_t kMaxSuggestions = 50;

/// These hold whatever a syntax error elsewhere may have hidden.
bool isLocalFault(Code code) {
  return code == Code::UnknownName || code == Code::TypeMismatch || code == Code::OutOfRange ||
         code == Code::UnknownTag || code == Code::WrongArguments || code == Code::CppError;
}

bool shapesTheModel(NodeKind kind) {
  using enum NodeKind;
  return kind == Error || kind == Use || kind == Agent || kind == Link || kind == Stereotype || kind == Cell ||
         kind == Enum || kind == Data || kind == Raster;
}

/// True of a damaged piece of syntax that may have been meant to declare a name which cannot be read.
bool losesName(const Syntax& node) {
  using enum NodeKind;
  const bool named = node.kind == Let || node.kind == For || node.kind == Parameter ||
                     (node.kind >= Model && node.kind < Start) || node.kind == Field || node.kind == Probe;
  return node.kind == Error || (named && node.text().empty());
}

bool before(const SourceRange& a, const SourceRange& b) {
  return a.file != b.file ? a.file < b.file : a.begin < b.begin;
}

}  // namespace

Checked check(const Input& input) { return Checker(input).run(); }

bool startsIn(std::span<const SourceRange> ranges, SourceRange range) {
  const auto after = std::upper_bound(ranges.begin(), ranges.end(), range, before);
  return after != ranges.begin() && after[-1].file == range.file && range.begin <= after[-1].end;
}

bool isInFocus(const Input& input, SourceRange range) { return !input.focus || startsIn(*input.focus, range); }

bool holdsOnlyCode(NodeKind kind) {
  using enum NodeKind;
  return kind == Action || kind == Test || kind == Function || kind == Activity || kind == States || kind == Start ||
         kind == Step || kind == Stop;
}

Checker::Checker(const Input& input) : input_(input), incomplete_(input.incomplete) {}

Checker::Within::Within(Checker& checker, Context context) : checker_(checker), outer_(checker.context_) {
  if (!context.kind) context.kind = checker.world_;
  context.firstLocal = checker.bindings_.size();
  checker.context_ = context;
}

Checker::Within::~Within() { checker_.context_ = outer_; }

Checked Checker::run() {
  addSources();
  noteDamage();
  declareLibrary();
  for (std::size_t file = 0; file < input_.sources.size(); ++file) {
    const Within within(*this, {.file = FileId(file)});
    for (const Syntax* node : input_.sources[file]->root->children()) declareTopLevel(*node);
  }
  declareCatalogue();
  linkKinds();
  gatherOverrides();
  for (const Table* table : model_.tables) declareFields(entry(table));

  for (const Constant* constant : model_.constants) checkConstant(constant);
  // An editor shows the types of the library's constants, even of those that are not used.
  for (const Symbol* global : index_.globals)
    if (const Constant* constant = as<Constant>(global, SymbolKind::Constant)) checkConstant(constant);
  for (; !members_.empty(); members_.pop_front()) checkCode(members_.front());
  for (const Written& written : topLevel_) checkTopLevel(written);
  for (const Experiment* experiment : model_.experiments) checkExperiment(entry(experiment));
  for (const auto& [constant, written] : unusedOverrides_) checkUnusedOverride(constant, written);
  for (const Given& given : given_) checkBounds(given.attribute, given.attribute->bounds, given.value);
  for (const Tagged& tagged : tagged_) checkConstraints(tagged);
  checkCarried();
  orderBlocks();

  Checked checked{.diagnostics = finishDiagnostics(), .syntaxErrors = syntaxErrors_};
  for (const Diagnostic& diagnostic : checked.diagnostics)
    checked.wrongOverride |= std::count(overrideFiles_.begin(), overrideFiles_.end(), diagnostic.range.file) > 0;
  if (input_.wantsLints && !incomplete_ && !hasErrors(checked.diagnostics)) {
    lint();
    checked.lints = std::move(lints_);
  }
  for (const WatchRequest& request : input_.watches) model_.watches.push_back(checkWatch(request));
  if (input_.wantsIndex) {
    // Unlike the standard sort it needs no second copy, but it cannot take an empty list.
    if (!index_.references.empty())
      boost::sort::flat_stable_sort(index_.references.begin(), index_.references.end(),
                                    [](const Reference& a, const Reference& b) { return before(a.range, b.range); });
    checked.index = std::make_shared<Index>(std::move(index_));
  }
  model_.storage = storage_;
  checked.model = std::make_shared<Model>(std::move(model_));
  return checked;
}

void Checker::stopIfCancelled() const {
  if (input_.cancelled && input_.cancelled()) throw Cancelled{};
}

FileId Checker::addTree(std::shared_ptr<const syntax::Tree> tree) {
  model_.files.push_back(&tree->source);
  storage_->trees.resize(model_.files.size());
  storage_->trees.back() = std::move(tree);
  return FileId(model_.files.size() - 1);
}

void Checker::addSources() {
  std::size_t names = 0;
  for (const auto& source : input_.sources) names += tree(addTree(source)).names;
  if (input_.wantsIndex) index_.references.reserve(names);  // Growing it would hold two copies for a while.
  libraryFile_ = addTree(library::tree());
  storage_->texts = input_.cppSources;
  for (const auto& source : input_.cppSources) {
    model_.files.push_back(source.get());
    places_.at(&model_.files, std::string_view(source->path)) = model_.files.size();
  }
  model_.cppFiles = input_.cppFiles;
  model_.catalogue = input_.catalogue;
}

void Checker::noteDamage() {
  for (const auto& source : input_.sources) {
    if (source->diagnostics.empty()) continue;
    syntaxErrors_ = true;
    for (const Syntax* node : source->root->children())
      structureInDoubt_ |= node->has(Flag::Damaged) && shapesTheModel(node->kind);
    syntax::walk(*source->root,
                 [&](const Syntax& node) { structureInDoubt_ |= node.has(Flag::Damaged) && losesName(node); });
    for (const syntax::Span& span : source->damaged) {
      structureInDoubt_ |= span.end - span.begin == source->source.text.size();
      auto token = source->tokens().begin() + std::ptrdiff_t(syntax::tokenFrom(source->tokens(), span.begin));
      for (; token != source->tokens().end() && token->end <= span.end; ++token) {
        const std::string_view text = source->textOf(*token);
        if (token->kind == syntax::TokenKind::Word) damagedWords_.at(this, arena_.keep(syntax::composed(text))) = true;
        // A text that is not closed has swallowed the rest of its line.
        structureInDoubt_ |= text.starts_with('"') && (token->kind != syntax::TokenKind::Text || !text.ends_with('"'));
      }
    }
  }
}

void Checker::checkCode(const Member& member) {
  const Syntax& node = *member.written.node;
  Entry<Kind>& owner = entry(member.owner);
  const Within within(*this, {.file = member.written.file, .kind = member.owner});
  stopIfCancelled();
  if (input_.focus && holdsOnlyCode(node.kind) && !isStereotype(&owner) && member.written.file != libraryFile_ &&
      !isInFocus(input_, at(node))) {
    if (node.kind == NodeKind::Activity)
      entry(asOperation(member.symbol)).activity = activity(*asOperation(member.symbol), Syntax());
    return;
  }
  switch (node.kind) {
    case NodeKind::Attribute:
    case NodeKind::Tag: return checkAttribute(entry(asAttribute(member.symbol)));
    case NodeKind::Action:
    case NodeKind::Test:
    case NodeKind::Function:
    case NodeKind::Activity: return checkOperation(entry(asOperation(member.symbol)));
    case NodeKind::States: return checkMachine(entry(static_cast<Machine*>(member.symbol)));
    case NodeKind::Application:
      return checkApplication(entry(static_cast<Application*>(member.symbol)), selfKind(), false);
    case NodeKind::Probe: return checkProbe(static_cast<Probe*>(member.symbol), member.owner);
    case NodeKind::Constraint:
      owner.constraints.push_back({expect(node.child(0), types_.boolean), node.child(1) ? node.child(1)->text() : ""});
      return;
    case NodeKind::Start:
    case NodeKind::Step:
    case NodeKind::Stop:
      context_.result = types_.nothing;
      (node.kind == NodeKind::Start  ? owner.starts
       : node.kind == NodeKind::Step ? owner.steps
                                     : owner.stops)
          .push_back(block(node.child(0)));
      return;
    default: return;
  }
}

void Checker::checkTopLevel(const Written& written) {
  const Syntax& node = *written.node;
  const Within within(*this, {.file = written.file});
  switch (node.kind) {
    case NodeKind::Clock: return checkClock(node);
    case NodeKind::Grid:
    case NodeKind::Plane: return checkSpace(node);
    case NodeKind::Chart: return checkChart(node);

    case NodeKind::Raster: {
      const Raster* raster = as<Raster>(names_.find(world_, node.text()), SymbolKind::Raster);
      if (raster) readTags(asKind(names_.find(&tagBlocks_, "raster")), node.list(1), node, entry(raster).reading);
      return;
    }
    case NodeKind::Verify: return checkVerification(node);
    case NodeKind::Start: {
      Start* start = make<Start>(SymbolKind::Start, &node);
      declare(&starts_, start);
      context_.result = types_.nothing;
      start->body = block(node.child(0));
      return model_.starts.push_back(start);
    }
    case NodeKind::Schedule: {
      Schedule* schedule = make<Schedule>(SymbolKind::Schedule, &node);
      declare(&schedules_, schedule);
      schedule->phase = phase(node.child(0));
      return model_.schedules.push_back(schedule);
    }
    default: return;
  }
}

std::vector<Diagnostic> Checker::finishDiagnostics() {
  const auto inDoubt = [&](const Diagnostic& diagnostic) {
    if (structureInDoubt_ || !isLocalFault(diagnostic.code)) return true;
    const auto file = std::size_t(diagnostic.range.file);
    if (file >= input_.sources.size()) return false;
    const auto& damaged = input_.sources[file]->damaged;
    return std::any_of(damaged.begin(), damaged.end(), [&](const syntax::Span& span) {
      return span.begin <= diagnostic.range.end && diagnostic.range.begin <= span.end;
    });
  };
  if (syntaxErrors_) std::erase_if(diagnostics_, inDoubt);
  for (std::size_t file = 0; file < storage_->trees.size(); ++file) {
    if (!storage_->trees[file]) continue;
    for (Diagnostic diagnostic : storage_->trees[file]->diagnostics) {
      diagnostic.range.file = FileId(file);
      for (Fix& fix : diagnostic.fixes)
        for (TextEdit& edit : fix.edits) edit.range.file = FileId(file);
      diagnostics_.push_back(std::move(diagnostic));
    }
  }
  sortDiagnostics(diagnostics_);
  const auto repeats = [](const Diagnostic& a, const Diagnostic& b) { return a.range == b.range && a.code == b.code; };
  diagnostics_.erase(std::unique(diagnostics_.begin(), diagnostics_.end(), repeats), diagnostics_.end());
  return std::move(diagnostics_);
}

/// The first word of a declaration or statement.
SourceRange Checker::headOf(const Syntax& node) const {
  return {context_.file, node.begin, syntax::firstTokenOf(tree(context_.file), node).end};
}

/// The text in backquotes, or "this" when it is too long to repeat.
std::string_view Checker::quoted(SourceRange range) const {
  constexpr std::size_t kLongest = 40;
  const std::string_view text = textOf(range);
  if (text.empty() || text.size() > kLongest || text.find_first_of("\r\n") != std::string_view::npos) return "this";
  return arena_.keep(fmt::format("`{}`", text));
}

Diagnostic& Checker::report(Code code, SourceRange range, std::string message) {
  diagnostics_.push_back({code, range, std::move(message)});
  return diagnostics_.back();
}

bool Checker::suggests() const {
  return diagnostics_.size() < kMaxSuggestions && !quiet_ && !incomplete_ && !structureInDoubt_;
}

Diagnostic* Checker::unknown(Code code, const Syntax& name, std::string message, const Names& candidates) {
  if (name.text().empty() || incomplete_ || damagedWords_.find(this, name.text())) return nullptr;
  // A kind's name and a member's seldom stand for each other, so a capital counts unless it is the only difference.
  const auto capital = [](std::string_view word) { return std::isupper(static_cast<unsigned char>(word[0])) != 0; };
  const auto sameLetter = [](char a, char b) { return (a | ' ') == (b | ' '); };
  Names others = suggests() ? candidates : Names();
  std::erase_if(others, [&](std::string_view other) {
    return other.empty() ||
           (capital(other) != capital(name.text()) &&
            !std::equal(other.begin(), other.end(), name.text().begin(), name.text().end(), sameLetter));
  });
  const std::string_view nearest = nearestName(name.text(), others);
  message += didYouMean(nearest);
  Diagnostic& diagnostic = report(code, nameAt(name), std::move(message));
  if (nearest.empty()) return &diagnostic;
  std::erase(others, nearest);
  // `rate2` is less likely to be a slip for `rate1` than a name that is yet to be declared.
  const auto digitsOf = [](std::string_view word) {
    std::string digits(word);
    std::erase_if(digits, [](unsigned char letter) { return !std::isdigit(letter); });
    return digits;
  };
  const bool certain = sameLetter(nearest[0], name.text()[0]) && digitsOf(nearest) == digitsOf(name.text()) &&
                       nearestName(name.text(), others).empty();
  diagnostic.fixes.push_back(changeTo(nearest, nameAt(name), certain));
  return &diagnostic;
}

void Checker::duplicate(std::string_view name, SourceRange range, SourceRange first) {
  // Members are declared after the other top-level names, but the message belongs to whichever is written later.
  if (std::size_t(range.file) >= input_.sources.size() || (range.file == first.file && before(range, first)))
    std::swap(range, first);
  error(Code::DuplicateName, range, "the name `{}` is already taken; rename or remove one of the two", name)
      .notes.push_back({first, "the other is here"});
}

void Checker::refer(SourceRange range, const Symbol* symbol, bool declares) {
  if (!declares) noteUse(symbol, false);
  if (input_.wantsIndex && range.end > range.begin && range.file != libraryFile_)
    index_.references.push_back({.range = range, .declares = declares, .symbol = symbol});
}

}  // namespace muster::semantics
