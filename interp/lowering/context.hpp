// What lowering knows about the whole model, and about the function that it is writing.
//
// The model is lowered again and again until its Plan stops growing. So code may rely on a fact that other code finds
// later, such as that a kind can be removed, as long as the fact is in the Plan.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "interp/data/inputs.hpp"
#include "interp/lowering/builder.hpp"
#include "interp/lowering/options.hpp"
#include "interp/runtime/layout.hpp"
#include "interp/runtime/points.hpp"
#include "interp/runtime/thread.hpp"
#include "lang/analysis/effects.hpp"
#include "lang/primitives/library.hpp"

namespace muster::lowering {

/// Names a column, global, function or fact: a purpose, and what it belongs to. It is the same in every round.
struct Key {
  std::string_view purpose;
  const void* subject = nullptr;
  const void* owner = nullptr;
  Word number = 0;
  friend auto operator<=>(const Key&, const Key&) = default;
};

class Plan {
 public:
  /// Adds a member to a list of facts, once.
  void note(const Key& list, const Key& member = {});
  /// In the order in which they were noted.
  std::vector<Key> members(const Key& list);
  bool holds(const Key& list, const Key& member = {});
  /// Whether something was noted after its list had been read. Asking forgets it.
  bool takeChange();

 private:
  struct List {
    std::vector<Key> ordered;
    std::set<Key> members;
    bool read = false;
  };
  std::map<Key, List> lists_;
  bool changed_ = false;
};

/// A stereotype on the agents of one population: declared there, or given by one `apply` statement.
/// The application is what identifies it in a Key.
struct Part {
  const model::Application* application = nullptr;
  bool late = false;
};

/// The agents of one concrete kind, the cells, or the world.
struct Population {
  int number = 0;
  const model::Kind* kind = nullptr;
  std::vector<Part> parts;
};

/// In a `together` phase, whether an agent is the one whose turn it is. Elsewhere only Actor is reliable.
enum class Identity : std::uint8_t { Unknown, Actor, Other };

/// An agent whose concrete kind is known.
struct Instance {
  const Population* population = nullptr;
  Scalar slot;
  Identity identity = Identity::Unknown;
  bool inland = false;  ///< A cell that is known to lie as far from each edge as cells look.
};

/// A value in registers. It has the words of muster/abi.hpp, except that an agent is two: its population's number and
/// its slot. The words of an absent optional are zeros, but for a population that the type alone settles.
struct Value {
  const model::Type* type = nullptr;
  Scalars words;
  Identity identity = Identity::Unknown;

  /// The only word.
  Scalar scalar() const { return words.front(); }
};

/// A fault that shows only once params and data are known.
using LoweringError = data::InputError;

struct Lowered;

class Context {
 public:
  Context(const model::Model& model, analysis::EffectAnalysis& effects, const data::Inputs& inputs,
          const primitives::Library* library, const Options& options, Plan& plan, Lowered& lowered);

  const model::Model& model;
  analysis::EffectAnalysis& effects;
  const data::Inputs& inputs;
  const primitives::Library* const library;
  const Options& options;
  Plan& plan;
  Lowered& lowered;
  ir::Program& program;
  runtime::Layout& layout;
  std::deque<Population> populations;  ///< The world, then as declared.

  /// Whether an optimisation, named as for `--disable-pass`, is on.
  bool uses(std::string_view pass) const;
  /// Of the kind and its subkinds, as declared.
  const std::vector<const Population*>& populationsOf(const model::Kind* kind);
  /// Types that the model may never mention. Compare types by their fields, not their addresses.
  const model::Type* typeOf(model::TypeKind kind, const model::Type* element = nullptr);
  const model::Type* agentType(const model::Kind* kind);

  ir::RegionId region(const Key& key, bool invariant = false);
  /// The first of `words` globals, which start as zeros.
  int global(const Key& key, int words = 1);
  /// A global, in a region of its own.
  Address globalAt(int global, ir::Width width = ir::Width::Int64);
  Scalar loadGlobal(int global) { return load(globalAt(global)); }
  void storeGlobal(int global, Scalar value) { store(globalAt(global), value); }
  /// A field of runtime::Activation, as in `activation(offsetof(runtime::Activation, random))`.
  Address activation(std::size_t offset);
  /// The address of something that outlives every run: a part of the model or its inputs, or what `keep` gave.
  Scalar addressOf(const void* constant);
  template <class T>
  const T* keep(T constant) {
    auto kept = std::make_shared<const T>(std::move(constant));
    layout.constants.push_back(kept);
    return kept.get();
  }
  /// Made once for each key in each round.
  template <class T>
  T& memo(const Key& key, const std::function<T()>& make) {
    auto& kept = memos_[key];
    if (!kept) {
      kept = std::make_shared<T>(make());
      layout.constants.push_back(kept);
    }
    return *static_cast<T*>(kept.get());
  }

  /// Calls a host function (interp/runtime/thread.hpp) that may change anything.
  template <auto function>
  Scalars host(const Scalars& arguments = {}) {
    return callHost<function>(arguments, false);
  }
  /// Calls one that changes only fresh memory and the Activation.
  template <auto function>
  Scalars readOnlyHost(const Scalars& arguments = {}) {
    return callHost<function>(arguments, true);
  }
  /// Calls one that takes no Thread, and whose results are numbers that depend only on its arguments.
  template <auto function>
  Scalars pureHost(const Scalars& arguments) {
    const auto results = runtime::HostSignature<function>::Returned::types();
    if (auto folded = foldHost(runtime::hostAdapter<function>, arguments, results)) return *folded;
    return callHost<function>(arguments, true);
  }
  /// The same for a function of reals that cannot fail. The passes treat it as arithmetic.
  Scalar apply(ir::RealFunction function, Scalar first, Scalar second);

  struct FunctionShape {
    std::string name;
    std::vector<ir::Type> parameters, results;
    bool exported = false, counted = false;
  };
  /// Declares a function, once for each pair of keys. Its body is written later, so it must own what it captures.
  ir::FunctionId function(const Key& key, const Key& variant, FunctionShape shape,
                          std::function<void(const Scalars&)> body);
  /// Calls `body` for each number below `count`. As LLVM's time grows faster than a function does, many are dealt out
  /// to functions of their own, which are written later.
  void emitInBatches(const Key& key, std::size_t count, const std::function<void(std::size_t)>& body);
  static constexpr std::size_t kBatch = 32;
  void writeDeclaredFunctions();
  /// Notes that the function being written searches an index.
  void noteSearch(const Key& index) { uses_[writing_].indexes.insert(index); }
  /// Once all are written, adds to a list of the Plan each index that the function searches, or one that it calls.
  void planSearches(ir::FunctionId function, const Key& list) { searchLists_.emplace_back(function, list); }

 private:
  template <auto function>
  Scalars callHost(const Scalars& arguments, bool readOnly) {
    if (arguments.size() != runtime::HostSignature<function>::kArguments)
      throw std::logic_error("a host function was given the wrong number of arguments");
    const Scalar address = addressOf(reinterpret_cast<const void*>(runtime::hostAdapter<function>));
    return callAddress(address, arguments, runtime::HostSignature<function>::Returned::types(), readOnly);
  }
  static std::optional<Scalars> foldHost(abi::Function function, const Scalars& arguments,
                                         const std::vector<ir::Type>& results);

  std::unordered_map<const model::Kind*, std::vector<const Population*>> populationsOf_;
  std::map<Key, ir::RegionId> regions_;
  std::map<Key, int> globals_;
  std::map<Key, std::shared_ptr<void>> memos_;
  std::map<std::pair<Key, Key>, ir::FunctionId> functions_;
  std::deque<Code> unwritten_;
  struct Uses {
    std::set<ir::FunctionId> functions;
    std::set<Key> indexes;
  };
  ir::FunctionId writing_ = ~0U;
  std::map<ir::FunctionId, Uses> uses_;
  std::vector<std::pair<ir::FunctionId, Key>> searchLists_;
};

/// A Value that may be written many times.
class ValueVariable {
 public:
  /// Holds zeros at first.
  ValueVariable(Context& context, const model::Type* type);
  void set(const Value& value) const;
  Value get() const;

 private:
  Context* context_;
  const model::Type* type_;
  std::vector<Variable> words_;
};

class Fusion;

/// One function of the model, made for one concrete kind.
struct Frame {
  Context& context;
  Instance self;
  const Part* part = nullptr;              ///< The stereotype whose code this is.
  const model::Phase* together = nullptr;  ///< The `together` phase that it runs in.
  std::unordered_map<const model::Local*, Value> constants;
  std::unordered_map<const model::Local*, ValueVariable> variables;
  struct Loop {
    ir::Label next, end;
  };
  std::vector<Loop> loops;
  Fusion* fusion = nullptr;
  std::vector<const model::Local*> inScope;
  bool isInNode = false;  ///< A debugger stops at the node, and not again at its one statement.
  Scalar depth;           ///< Of the call, while debugging.
  std::unordered_map<const model::Local*, const model::Expr*> namedSets;  ///< Those that were never built.
};

}  // namespace muster::lowering
