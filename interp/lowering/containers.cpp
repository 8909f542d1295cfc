// Lists and dictionaries are values. Copying one only marks it as shared, and a change to a shared one copies it.
#include "interp/lowering/containers.hpp"

#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/numbered.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/runtime/containers.hpp"
#include "interp/runtime/texts.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
using model::Op;
using model::TypeKind;
namespace {

/// The words of a runtime::List, and the next of a runtime::Dictionary.
enum ListField : std::uint8_t { Size, Words, Capacity, Shared, Purge, Holes, Buckets, BucketCount };
static_assert(sizeof(runtime::List) == Holes * sizeof(Word));

Address fieldOf(Context& context, const Value& list, ListField field) {
  return {list.scalar(), field, ir::Width::Int64, context.region({"list", nullptr, nullptr, field})};
}

Address itemAt(Context& context, Scalar address, Scalar index, std::size_t words, std::size_t word) {
  return {
      address, index, ir::Width::Int64, context.region({"items"}), int(words * sizeof(Word)), int(word * sizeof(Word))};
}

bool isContainer(const model::Type* type) {
  return type && (type->kind == TypeKind::List || type->kind == TypeKind::Dictionary);
}

bool mayHold(const model::Type* type, const Population& population) {
  return type && (model::isA(population.kind, type->agent) || mayHold(type->element, population) ||
                  mayHold(type->key, population));
}

/// Clears the container's Purge unless what is put in it certainly holds no removed agent.
void noteAddition(Context& context, const Value& container, const Value& added) {
  if (!holdsRemovable(context, added.type)) return;
  when(added.type->kind == TypeKind::Agent ? !isVisible(context, added) : true,
       [&] { store(fieldOf(context, container, Purge), 0); });
}

/// The container itself, or a copy when it is shared.
Value unshared(Context& context, const Value& container) {
  const Variable owned(container.scalar());
  rarely(load(fieldOf(context, container, Shared)), [&] {
    owned.set(context.readOnlyHost<runtime::copyContainer>({context.addressOf(container.type), container.scalar()})[0]);
  });
  return {container.type, {owned.get()}};
}

/// Fills an empty list that has room enough.
Value filled(Context& context, const Value& list, const Filling& fill) {
  const Scalar words = load(fieldOf(context, list, Words));
  const Variable size(Scalar(0));
  fill([&](const Value& element) {
    share(context, element);
    storeItem(context, element, words, size.get());
    size.set(size.get() + 1);
  });
  store(fieldOf(context, list, Size), size.get());
  return list;
}

/// Its place from 0.
Scalar checkedPlace(Scalar size, Scalar index) {
  rarely(!isBelow(index - 1, size), [&] {
    failIf(size == 0, "there is no element {int}, because the list is empty", {index});
    fail("there is no element {int}: this list runs from 1 to {int}", {index, size});
  });
  return index - 1;
}

Value memberAt(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  const Numbered members = numbered(frame, *expression.operands[0]);
  const Scalar index = lower(frame, *expression.operands[1]).scalar();
  return choose(
      context, expression.type, members.holds, [&] { return members.at(checkedPlace(members.size, index)); },
      [&] {
        const Value list = lower(frame, *expression.operands[0]);
        return elementAt(context, list, checkedPlace(sizeOf(context, list), index));
      });
}

std::vector<Value> lowerItems(Frame& frame, const model::Expr& literal) {
  std::vector<Value> items;
  for (const model::Expr* operand : literal.operands) items.push_back(lowerOwned(frame, *operand));
  return items;
}

/// The stored words of values that are all known while compiling.
std::optional<std::vector<Word>> constantWords(const std::vector<Value>& values) {
  std::vector<Word> words;
  for (const Value& value : values) {
    for (const Scalar& word : toStored(value)) {
      if (!word.isConstant()) return std::nullopt;
      words.push_back(word.operand.bits);
    }
  }
  return words;
}

Value lowerList(Frame& frame, const model::Expr& literal) {
  Context& context = frame.context;
  const std::vector<Value> items = lowerItems(frame, literal);
  if (const auto words = constantWords(items)) {
    // One literal may have other values where it is lowered for another agent.
    auto& numbers = context.memo<std::map<std::vector<Word>, Word>>({"list literals"},
                                                                    [] { return std::map<std::vector<Word>, Word>(); });
    const Word number = numbers.try_emplace(*words, Word(numbers.size())).first->second;
    return constantList(context, literal.type, {"list literal", literal.type, nullptr, number}, [&] { return *words; });
  }
  const Value list = newList(context, literal.type, std::max<std::size_t>(items.size(), 4));
  const Scalar words = load(fieldOf(context, list, Words));
  for (std::size_t place = 0; place < items.size(); ++place) storeItem(context, items[place], words, place);
  store(fieldOf(context, list, Size), items.size());
  return list;
}

Value lowerDictionary(Frame& frame, const model::Expr& literal) {
  Context& context = frame.context;
  const std::vector<Value> items = lowerItems(frame, literal);
  const Value dictionary = newList(context, literal.type, items.size() / 2);
  for (std::size_t place = 0; place < items.size(); place += 2)
    storeItem(context, items[place + 1], placeInDictionary(context, dictionary, items[place]));
  return dictionary;
}

Value lowerIndex(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  if (isNumbered(*expression.operands[0]) && !mayChangeState(*expression.operands[1]))
    return memberAt(frame, expression);
  const Value container = lower(frame, *expression.operands[0]), index = lower(frame, *expression.operands[1]);
  if (container.type->kind == TypeKind::List)
    return elementAt(context, container, checkedPlace(sizeOf(context, container), index.scalar()));
  const Scalar address = findInDictionary(context, container, index);
  return choose(
      context, expression.type, address != 0,
      [&] { return convert(frame, loadItem(context, container.type->element, address), expression.type); },
      [&] { return zeroValue(context, expression.type); });
}

Value lowerIn(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  const Value value = lower(frame, *expression.operands[0]);
  const model::Expr* whole = expression.operands[1];
  while (whole->op == Op::Convert && whole->operands[0]->op == Op::Range) whole = whole->operands[0];
  if (whole->op == Op::Range) {
    const auto holds = [&](Op op, const model::Expr* end) -> Scalar {
      if (!end) return true;
      return binaryOperation(frame, op, value, convert(frame, lower(frame, *end), value.type), expression.type)
          .scalar();
    };
    const Scalar aboveLow = holds(Op::GreaterEqual, whole->operands[0]);
    return boolValue(context, aboveLow & holds(Op::LessEqual, whole->operands[1]));
  }
  const Value container = lower(frame, *whole);
  if (container.type->kind == TypeKind::Dictionary)
    return boolValue(context, findInDictionary(context, container, value) != 0);
  return boolValue(context, context.readOnlyHost<runtime::textContains>({container.scalar(), value.scalar()})[0]);
}

/// Whether both are the same chain of names and indexes, which gives the same each time.
bool isSamePlace(const model::Expr& a, const model::Expr& b) {
  constexpr Op kSteady[] = {Op::Local,   Op::Self,      Op::World, Op::Constant,
                            Op::Literal, Op::Attribute, Op::Field, Op::Index};
  return std::find(std::begin(kSteady), std::end(kSteady), a.op) != std::end(kSteady) &&
         std::tuple(a.op, a.symbol(), a.integer(), a.real(), a.text()) ==
             std::tuple(b.op, b.symbol(), b.integer(), b.real(), b.text()) &&
         std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(),
                    [](const model::Expr* x, const model::Expr* y) { return isSamePlace(*x, *y); });
}

/// Whether it has the form `target = f(target, other)`, where `target!` and `target ?? [...]` count as the target.
bool derivesFromTarget(const model::Statement& assignment) {
  if (assignment.combine != Op::Error) return false;
  const model::Expr* first = assignment.value->operands[0];
  if (first->op == Op::Unwrap || (first->op == Op::Fallback && first->operands[1]->op == Op::List))
    first = first->operands[0];
  return isSamePlace(*assignment.target, *first);
}

/// The container that an assignment starts from.
Value startingValue(Frame& frame, const model::Statement& assignment, const std::function<Value()>& old) {
  const bool direct = assignment.combine == Op::Add || assignment.target->type == assignment.value->type;
  return unshared(frame.context, direct ? old() : lower(frame, *assignment.value->operands[0]));
}

/// The list that an assignment adds to its target, or null.
const model::Expr* extensionIn(const model::Statement& assignment) {
  if (assignment.value->type->kind != TypeKind::List) return nullptr;
  if (assignment.combine == Op::Add) return assignment.value;
  return assignment.value->op == Op::Add && derivesFromTarget(assignment) ? assignment.value->operands[1] : nullptr;
}

bool dropsKey(const model::Statement& assignment) {
  return assignment.value->op == Op::Builtin && assignment.value->text() == "without" && derivesFromTarget(assignment);
}

void shrinkDictionary(Frame& frame, const model::Statement& assignment) {
  const Value key = lower(frame, *assignment.value->operands[1]);
  assign(frame, *assignment.target, [&](const auto& old) {
    const Value dictionary = startingValue(frame, assignment, old);
    dropKey(frame.context, dictionary, key);
    return dictionary;
  });
}

void extendList(Frame& frame, const model::Statement& assignment, const model::Expr& extension) {
  Context& context = frame.context;
  const bool literal = extension.op == Op::List;
  const std::vector<Value> more = literal ? lowerItems(frame, extension) : std::vector{lower(frame, extension)};
  assign(frame, *assignment.target, [&](const auto& old) {
    const Value list = startingValue(frame, assignment, old);
    for (const Value& each : more) {
      noteAddition(context, list, each);
      if (literal) {
        append(context, list, each);
      } else {
        context.host<runtime::appendList>({context.addressOf(list.type), list.scalar(), each.scalar()});
      }
    }
    return list;
  });
}

/// As runtime::findValue, trying the same buckets in the same order, with no call.
Scalar findInt(Context& context, const Value& dictionary, Scalar key) {
  const Variable found(Scalar(0)), bucket(key);
  const ir::Label again = newLabel(), end = newLabel();
  jumpIf(dictionary.scalar() == 0, end);
  const Scalar buckets = load(fieldOf(context, dictionary, BucketCount));
  jumpIf(buckets == 0, end);
  placeLabel(again);
  const Scalar place = load({load(fieldOf(context, dictionary, Buckets)), bucket.get() & (buckets - 1),
                             ir::Width::Int32, context.region({"dictionary buckets"})});
  jumpIf(place == 0, end);
  when(place > 0, [&] {
    const Scalar item =
        load(fieldOf(context, dictionary, Words)) + (place - 1) * (runtime::itemWords(*dictionary.type) * sizeof(Word));
    when(load(itemAt(context, item, 0, 1, 0)) == key, [&] {
      found.set(item + sizeof(Word));
      jump(end);
    });
  });
  bucket.set(bucket.get() + (operate(ir::Op::ShiftRightUnsigned, {mix(key), 32}) | 1));
  jump(again);
  placeLabel(end);
  return found.get();
}

}  // namespace

Scalars withValue(Scalars arguments, const Value& value) {
  Scalars words = toStored(value);
  words.resize(runtime::kValueWords);
  arguments.insert(arguments.end(), words.begin(), words.end());
  return arguments;
}

Value loadItem(Context& context, const model::Type* type, Scalar address, Scalar index, int offset) {
  const std::vector<ir::Type> types = storedTypes(type);
  Scalars words;
  for (const ir::Type each : types) {
    Address word = itemAt(context, address, index, types.size(), words.size() + offset);
    if (each == ir::Type::Real) word.width = ir::Width::Real64;
    words.push_back(load(word));
  }
  return fromStored(context, type, words);
}

void storeItem(Context& context, const Value& value, Scalar address, Scalar index) {
  const Scalars words = toStored(value);
  for (std::size_t word = 0; word < words.size(); ++word)
    store(itemAt(context, address, index, words.size(), word), words[word]);
}

Value constantList(Context& context, const model::Type* type, const Key& key,
                   const std::function<std::vector<Word>()>& words) {
  struct Kept {
    std::vector<Word> words;
    runtime::List list;
  };
  Kept& kept = context.memo<Kept>(key, [&] { return Kept{words()}; });
  const Word size = Word(kept.words.size()) / runtime::itemWords(*type);
  kept.list = {{size, kept.words.data()}, 0, true};
  return {type, {context.addressOf(&kept.list)}};
}

Value newList(Context& context, const model::Type* type, Scalar capacity) {
  return {type, context.readOnlyHost<runtime::newContainer>({context.addressOf(type), capacity})};
}

Value filledList(Context& context, const model::Type* type, Scalar room, const Filling& fill) {
  return filled(context, newList(context, type, room), fill);
}

Value listOver(Frame& frame, const model::Expr& set, const model::Type* type, const Filling& fill) {
  Context& context = frame.context;
  const Filtered whole = withoutFilters(set);
  if (whole.base->op != Op::All && whole.base->op != Op::Rows) {
    const Value list = emptyValue(context, type);
    fill([&](const Value& element) { append(context, list, element); });
    return list;
  }
  const Scalar room = knownSize(frame, *whole.base).value();
  if (whole.filters.empty()) return filledList(context, type, room, fill);
  // Every member is visited in any case, so room for them all costs less than growing.
  const Value list =
      filled(context, {type, context.readOnlyHost<runtime::newRoomyList>({context.addressOf(type), room})}, fill);
  const Scalars fitted = context.readOnlyHost<runtime::fittedWords>({context.addressOf(type), list.scalar()});
  store(fieldOf(context, list, Words), fitted[0]);
  store(fieldOf(context, list, Capacity), fitted[1]);
  return list;
}

Value replacingInts(Context& context, Scalar ints, const model::Type* type,
                    const std::function<Value(Scalar)>& replace) {
  const Value list{type, {ints}};
  const Scalar words = load(fieldOf(context, list, Words));
  forRange(0, sizeOf(context, list),
           [&](Scalar place) { storeItem(context, replace(load(itemAt(context, words, place, 1, 0))), words, place); });
  return list;
}

void swapElements(Context& context, const Value& list, Scalar first, Scalar second) {
  const Value one = elementAt(context, list, first), other = elementAt(context, list, second);
  const Scalar words = load(fieldOf(context, list, Words));
  storeItem(context, other, words, first);
  storeItem(context, one, words, second);
}

Value emptyValue(Context& context, const model::Type* type) {
  if (type->kind == TypeKind::Text) return textConstant(context, "");
  return newList(context, type, type->kind == TypeKind::List ? 8 : 0);
}

Scalar sizeOf(Context& context, const Value& container) {
  const Scalar holes = container.type->key ? load(fieldOf(context, container, Holes)) : 0;
  return assume(load(fieldOf(context, container, Size)) - holes, 0, runtime::kMaximumItems);
}

Value elementAt(Context& context, const Value& list, Scalar index) {
  return loadItem(context, list.type->element, load(fieldOf(context, list, Words)), index);
}

Scalar holdsInt(Context& context, const Value& list, Scalar sought) {
  constexpr int kRows = 4;  // Asking whether any lane is true takes longer than filling them.
  const Scalar words = load(fieldOf(context, list, Words)), size = sizeOf(context, list);
  const Scalar inRows = context.uses("lanes") ? size & -(kRows * ir::kLanes) : Scalar(0);
  const Variable found(Scalar(true));
  const ir::Label end = newLabel();
  const auto searchRows = [&](Scalar first) {
    Scalar matches = false;
    for (int row = 0; row < kRows; ++row)
      matches = matches | (loadLanes(itemAt(context, words, first, 1, row * ir::kLanes)) == sought);
    jumpIf(operate(ir::Op::SumLanes, {matches}) != 0, end);
  };
  forRange(0, inRows, searchRows, kRows * ir::kLanes);
  forRange(inRows, size, [&](Scalar place) { jumpIf(load(itemAt(context, words, place, 1, 0)) == sought, end); });
  found.set(false);
  placeLabel(end);
  return found.get();
}

void forEachElement(Context& context, const Value& list, const Visit& visit) {
  forRange(0, sizeOf(context, list), [&](Scalar place) { visit(elementAt(context, list, place)); });
}

void append(Context& context, const Value& list, const Value& element) {
  share(context, element);
  const Scalar size = sizeOf(context, list);
  rarely(size == load(fieldOf(context, list, Capacity)), [&] {
    const Scalars grown = context.readOnlyHost<runtime::grownWords>({context.addressOf(list.type), list.scalar()});
    store(fieldOf(context, list, Words), grown[0]);
    store(fieldOf(context, list, Capacity), grown[1]);
  });
  storeItem(context, element, load(fieldOf(context, list, Words)), size);
  store(fieldOf(context, list, Size), size + 1);
}

void share(Context& context, const Value& value) {
  if (value.type && value.type->kind == TypeKind::Optional && isContainer(value.type->element))
    when(isPresent(value), [&] { share(context, unwrapped(value)); });
  if (!isContainer(value.type)) return;
  // Testing first keeps threads that read one list from writing to it.
  const Address shared = fieldOf(context, value, Shared);
  when(load(shared) == 0, [&] { store(shared, 1); });
}

Scalar findInDictionary(Context& context, const Value& dictionary, const Value& key) {
  if (dictionary.type->key->kind == TypeKind::Int) return findInt(context, dictionary, key.scalar());
  return context.readOnlyHost<runtime::findValue>(
      withValue({context.addressOf(dictionary.type), dictionary.scalar()}, key))[0];
}

Scalar placeInDictionary(Context& context, const Value& dictionary, const Value& key) {
  const Variable address(findInDictionary(context, dictionary, key));
  when(address.get() == 0, [&] {
    address.set(
        context.host<runtime::insertKey>(withValue({context.addressOf(dictionary.type), dictionary.scalar()}, key))[0]);
  });
  return address.get();
}

void dropKey(Context& context, const Value& dictionary, const Value& key) {
  context.host<runtime::dropKey>(withValue({context.addressOf(dictionary.type), dictionary.scalar()}, key));
}

Value lowerContainer(Frame& frame, const model::Expr& expression) {
  switch (expression.op) {
    case Op::List: return lowerList(frame, expression);
    case Op::Dictionary: return lowerDictionary(frame, expression);
    case Op::Index: return lowerIndex(frame, expression);
    case Op::In: return lowerIn(frame, expression);
    default: return lowerWholeQuery(frame, expression);
  }
}

void assignElement(Frame& frame, const model::Expr& target, const Change& change) {
  Context& context = frame.context;
  const Value index = lower(frame, *target.operands[1]);
  assign(frame, *target.operands[0], [&](const auto& old) {
    const Value container = unshared(context, old());
    if (container.type->kind == TypeKind::List) {
      const Scalar place = checkedPlace(sizeOf(context, container), index.scalar());
      const Value changed = change([&] { return elementAt(context, container, place); });
      noteAddition(context, container, changed);
      storeItem(context, changed, load(fieldOf(context, container, Words)), place);
      return container;
    }
    // The checker lets a dictionary's entry only be replaced, so nothing asks for its old value.
    const Value changed = change(nullptr);
    noteAddition(context, container, index);
    noteAddition(context, container, changed);
    storeItem(context, changed, placeInDictionary(context, container, index));
    return container;
  });
}

bool changesContainer(const model::Statement& assignment) {
  return assignment.target->op == Op::Index || extensionIn(assignment) || dropsKey(assignment);
}

void assignContainer(Frame& frame, const model::Statement& statement) {
  if (const model::Expr* extension = extensionIn(statement)) return extendList(frame, statement, *extension);
  if (dropsKey(statement)) return shrinkDictionary(frame, statement);
  const Value value = lowerOwned(frame, *statement.value);
  assignElement(frame, *statement.target, [&](const auto& old) {
    if (statement.combine == Op::Error) return value;
    const Value before = old();
    return binaryOperation(frame, statement.combine, before, value, before.type);
  });
}

Value withoutRemoved(Context& context, const Value& container) {
  if (!holdsRemovable(context, container.type)) return container;
  // An absent optional's container is null, which is left alone.
  const model::Type* type = isContainer(container.type) ? container.type : container.type->element;
  const Variable kept(container.words.back());
  Scalar removed = 0;
  for (const Population& population : context.populations)
    if (mayHold(type, population))
      removed = removed + slotCount(context, population) - livingCount(context, population);
  when(removed != 0, [&] {
    kept.set(
        context.readOnlyHost<runtime::withoutRemoved>({context.addressOf(type), container.words.back(), removed})[0]);
  });
  Value result = container;
  result.words.back() = kept.get();
  return result;
}

}  // namespace muster::lowering
