// What the checker keeps beside each symbol while it works, private to this folder.
#pragma once

#include "lang/semantics/index.hpp"
#include "lang/semantics/symbols.hpp"
#include "lang/semantics/types.hpp"
#include "lang/syntax/tree.hpp"

namespace muster::semantics {

using namespace model;
using Syntax = syntax::Node;
using SyntaxList = std::span<const Syntax* const>;
using syntax::Flag;
using syntax::NodeKind;
using Names = std::vector<std::string_view>;

/// What is known of a value before the run.
struct Known {
  enum class State : std::uint8_t { Unknown, NotNone, None, Number, Text };
  enum class Scale : std::uint8_t { Plain, Steps, Seconds, Months };
  State state = State::Unknown;
  Scale scale = Scale::Plain;  ///< Of a duration, even when its amount is unknown.
  bool fromParameter = false;
  long double number = 0;  ///< Wide enough for every int. Also a bool, an enum's place or a date.
  std::string_view text;
};

/// A piece of syntax, and the file that holds it.
struct Written {
  const Syntax* node = nullptr;
  FileId file{};
};

inline constexpr int kMaxInheritance = 100;

enum class Progress : std::uint8_t { Waiting, Checking, Done };

/// Which values have a built-in as a member. Function and Space are called with no receiver.
enum class Group : std::uint8_t { Function, Space, Agent, Placed, Vec, Date, Clock, Data, Raster };

/// What the checker keeps beside each symbol. Every symbol of a type that has more is made as an Entry.
template <class T>
struct More {};
template <>
struct More<Constant> {
  Progress progress = Progress::Waiting;
  Written override;
  Known known;
};
template <>
struct More<Probe> {
  Progress progress = Progress::Waiting;
  int size = 0;  ///< Of its expression, with other probes written out.
};
template <>
struct More<Attribute> {
  std::uint32_t place = 0;  ///< Among its owner's.
  bool linkEnd = false;
  bool hasInitial = false;
};
template <>
struct More<Machine> {
  std::vector<const State*> top;
};
template <>
struct More<Operation> {
  bool overridden = false;
};
template <>
struct More<Builtin> {
  Group group = Group::Function;
};
template <>
struct More<Kind> {
  std::vector<Written> parts;              ///< Its declaration, then its extensions.
  std::vector<const Attribute*> required;  ///< Its own that have no value until one is given.
  const Attribute* key = nullptr;
  const Expr* receiver = nullptr;  ///< Of the members that its code names without a dot.
  const Kind *source = nullptr, *target = nullptr;
  int depth = 0;
  Progress nesting = Progress::Waiting;
  bool faultyApplication = false;
  bool opaque = false;      ///< A mistake hides some of its members.
  bool placeless = false;   ///< Has no position even when there is a space.
  bool needsPlace = false;  ///< A stereotype that uses its carrier's position.
};
template <class T>
struct Entry : T, More<T> {
  const Syntax* node = nullptr;
};
template <class T>
Entry<T>& entry(const T* symbol) {
  return const_cast<Entry<T>&>(static_cast<const Entry<T>&>(*symbol));
}

struct EnumValue : Symbol {
  int place = 0;
  const EnumValue* namesake = nullptr;  ///< In another enum.
};

/// The attributes or tags that must be given a value, inherited ones too.
std::vector<const Attribute*> requiredOf(const Kind* kind);
std::vector<const Syntax*> valuesAmong(SyntaxList nodes);
Op operatorOf(std::string_view sign);
/// Why an attribute cannot be assigned; empty when it can.
std::string_view whyFixed(const Attribute& attribute);
bool isSettable(const Symbol& symbol);
std::vector<const Symbol*> membersOf(const Index& index, const Receiver& receiver);
inline bool failed(const Expr* value) { return is(value->type, TypeKind::Error); }

/// The first part of an expression, itself included, that passes a test. A member stands for its implied receiver.
template <class Test>
const Expr* findPart(const Expr* value, const Test& test) {
  if (!value || test(*value)) return value;
  for (const Expr* operand : value->operands)
    if (const Expr* found = findPart(operand, test)) return found->range == SourceRange() ? value : found;
  for (const NamedValue& named : value->values())
    if (const Expr* found = findPart(named.value, test)) return found;
  return nullptr;
}

}  // namespace muster::semantics
