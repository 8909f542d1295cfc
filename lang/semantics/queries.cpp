// Sets and the library's functions whose types follow their arguments.
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

template <class... Words>
bool among(std::string_view word, Words... words) {
  return ((word == words) || ...);
}

bool isBinary(const Syntax* node, std::string_view word) {
  return node && node->kind == NodeKind::Binary && node->text() == word;
}

}  // namespace

const Expr* Checker::asList(const Expr* value) {
  if (is(value->type, TypeKind::List)) return convert(value, types_.settled(value->type));
  if (is(unwrapped(value->type), TypeKind::List)) return mismatch(value, value->type->element, {});
  if (is(value->type, TypeKind::Dictionary))
    return wrongType(value, "a list, such as its `keys(...)` or `values(...)`,");
  if (is(value->type, TypeKind::Range)) return wrongType(value, "a list, or a range between two whole numbers,");
  return wrongType(value, "a set or a list");
}

/// The list in the result is not yet known to be one, since `min` and `count` take other things too.
Checker::Source Checker::source(const Syntax* node, const Local* loopVariable) {
  if (isBinary(node, "where")) {
    Source from = source(node->child(0), loopVariable);
    from.list = asList(from.list);
    from.list = filter(from, node->child(1), at(*node), loopVariable);
    return from;
  }
  if (!isBinary(node, "in") || node->child(0)->kind != NodeKind::Name || syntax::isReserved(node->child(0)->text()))
    return {value(node)};
  const Expr* list = asList(value(node->child(1)));
  if (const Kind* kind = asKind(lookUp(node->child(0)->text())); kind && !failed(list)) {
    const bool ofCells = list->type->element->agent == model_.cell && kind != model_.cell;
    error(Code::TypeMismatch, at(*node),
          "`{0}` before `in` would only be a name for each element of {1}; for the agents of that kind there, write "
          "`{0} where {2} in {3}`",
          kind->name, quoted(list->range), ofCells ? "it.cell" : "it", textOf(list->range));
    list = faulty(at(*node));
  }
  const Local* shown = makeLocal(node->child(0), failed(list) ? types_.error : list->type->element);
  refer(shown->nameRange, shown, true);
  return {list, node->child(0), shown};
}

/// Checks an expression of each element, which becomes the query's `local`. With no node, it is the element itself.
const Expr* Checker::perElement(const Source& source, const Syntax* node, Expr* query, const Local* loopVariable) {
  Local* element = makeLocal(source.name, failed(source.list) ? types_.error : source.list->type->element);
  if (!source.name)
    element->range = element->nameRange = {context_.file, source.list->range.end, source.list->range.end};
  detailsOf(query).local = element;
  if (!node) return localValue(element, source.list->range);
  const Scope scope(*this, std::max(node->end, query->range.end));
  if (loopVariable) bind(loopVariable->name, element, source.list->range.end, loopVariable);
  bind(element->name, element, source.list->range.end, source.shown);
  // With no set, names meant for its elements would each be reported.
  if (failed(source.list)) return abandon({node, nullptr, SyntaxList(&node, 1)});
  const Expr* each = value(node);
  lintElement(element, loopVariable ? loopVariable->name : element->name, each, query);
  return each;
}

const Expr* Checker::filter(const Source& source, const Syntax* test, SourceRange range, const Local* loopVariable) {
  Expr* where = make(Op::Where, range, source.list->type);
  setOperands(where, {source.list, convert(perElement(source, test, where, loopVariable), types_.boolean, "where")});
  return failed(where) ? faulty(range) : where;
}

const Expr* Checker::placedList(const Expr* list) {
  list = asList(list);
  if (failed(list)) return list;
  if (!is(list->type->element, TypeKind::Agent)) return wrongType(list, "a set of agents or cells");
  return isPlaced(make(Op::Local, list->range, list->type->element), list->range) ? list : faulty(list->range);
}

const Expr* Checker::near(const Syntax& node) {
  const Expr* list = placedList(value(node.child(0)));
  const Expr* radius = node.kind == NodeKind::Within ? expect(node.child(1), types_.real, "within") : nullptr;
  const Expr* centre = node.child(2) ? place(value(node.child(2))) : self(nameAt(node));
  if (failed(list) || (!node.child(2) && !isPlaced(centre, nameAt(node)))) return faulty(at(node));
  return radius ? make(Op::Within, at(node), list->type, {list, radius, centre})
                : make(Op::Here, at(node), list->type, {list, centre});
}

/// Null for a function that is no more than its declaration says.
const Expr* Checker::generic(const Builtin* function, const Expr* receiver, const Site& site) {
  const std::string_view name = function->name;
  if (among(name, "min", "max")) {
    if (!takes(site, function, 1, SIZE_MAX)) return abandon(site);
    const Source from = source(site.arguments[0]);
    const bool ofSet =
        failed(from.list) || is(unwrapped(from.list->type), TypeKind::List) || site.arguments.size() == 1;
    if (!ofSet) return extreme(function, site, from.list);
    return takes(site, function, 1, 2) ? query(function, site, from) : faulty(at(*site.whole));
  }
  if (name == "nearest") {
    if (!takes(site, function, 1, 1)) return abandon(site);
    const Expr* list = placedList(source(site.arguments[0]).list);
    if (failed(list)) return list;
    Expr* nearest = make(Op::Query, at(*site.whole), types_.optional(list->type->element), {list, receiver});
    detailsOf(nearest).text = name;
    return nearest;
  }
  if (function->parameters.empty()) return nullptr;
  const Syntax& first = *entry(function).node->list(0)[0]->child(0);  // The type of its first parameter, as written.
  if (first.text() == "list" && first.child(0)->text() == "T") {
    const std::size_t fewest = among(name, "sample", "map", "min_by", "max_by") ? 2 : 1;
    const std::size_t most = among(name, "first", "last", "shuffled", "reversed", "distinct") ? 1 : 2;
    return takes(site, function, fewest, most) ? query(function, site, source(site.arguments[0])) : abandon(site);
  }
  if (first.text() == "dictionary") return dictionaryFunction(function, site);
  if (name == "find") return find(function, site);
  return first.text() == "kind" ? linkFunction(function, receiver, site) : nullptr;
}

const Expr* Checker::query(const Builtin* function, const Site& site, Source from) {
  const std::string_view name = function->name;
  const SourceRange range = at(*site.whole);
  const Syntax* second = site.arguments.size() > 1 ? site.arguments[1] : nullptr;
  if (among(name, "count", "any") && !second && is(from.list->type, TypeKind::Dictionary)) {
    const Type* dictionary = types_.settled(from.list->type);
    from.list = makeBuiltin("keys", from.list->range, types_.list(dictionary->key), {convert(from.list, dictionary)});
  }
  from.list = asList(from.list);
  Expr* result = make(Op::Query, range, from.list->type, {from.list});
  detailsOf(result).text = name;
  if (among(name, "count", "any")) {
    if (!second && from.name && !failed(from.list) && isBinary(site.arguments[0], "in") && lookUp(from.name->text()))
      error(Code::TypeMismatch, range,
            "`{0}` before `in` would only be a name for each element; to ask whether `{0}` is one of them, write `{1}` "
            "without `{2}`",
            from.name->text(), textOf(at(*site.arguments[0])), name);
    result->type = function->type;
    if (second) setOperands(result, {filter(from, second, range)});
    return result;
  }
  if (name == "sample") {
    setOperands(result, {from.list, expect(second, types_.integer, name)});
    return result;
  }
  const bool plain = among(name, "first", "last", "shuffled", "reversed", "distinct") || (name == "pick" && !second);
  const Expr* each = plain ? from.list : perElement(from, second, result);
  if (failed(from.list) || failed(each)) return faulty(range);
  if (among(name, "first", "last", "pick", "min_by", "max_by"))
    result->type = types_.optional(from.list->type->element);
  if (plain) return result;
  if (!second && is(each->type, TypeKind::Agent)) {
    error(Code::WrongArguments, range,
          "`{0}` needs to know what to take from each agent, as in `{0}(Sheep, it.energy)`", name);
    return faulty(range);
  }
  return summary(result, each);
}

const Expr* Checker::summary(Expr* query, const Expr* each) {
  const std::string_view name = query->text();
  each = convert(each, types_.settled(each->type));
  const Type* type = each->type;
  if (name == "map") {
    query->type = types_.list(type);
  } else if (name == "all") {
    each = convert(each, query->type = types_.boolean, name);
  } else if (is(type, TypeKind::Optional)) {
    each = mismatch(each, type->element, name);
  } else if (name == "sum") {
    if (!isNumber(type) && type != types_.vec && type != types_.duration)
      each = wrongType(each, type == types_.boolean ? "a number (to count those that pass a test, use `count`)"
                                                    : "a number, a `vec` or a duration");
    query->type = type;
  } else if (among(name, "mean", "median", "sd", "pick")) {
    if (name != "mean" || (type != types_.vec && type != types_.duration)) each = convert(each, types_.real, name);
    if (name != "pick") query->type = types_.optional(each->type);
  } else {
    const Type* key = is(type, TypeKind::List) && !among(name, "min", "max") ? type->element : type;
    if (!isOrdered(key) && key != types_.boolean)
      each = wrongType(each, "something that has an order, such as a number,");
    if (among(name, "min", "max")) query->type = types_.optional(type);
  }
  setOperands(query, {query->operands[0], each});
  return failed(each) ? faulty(query->range) : query;
}

const Expr* Checker::extreme(const Builtin* function, const Site& site, const Expr* first) {
  const auto comparable = [&](const Expr* one) {
    if (is(one->type, TypeKind::Optional)) return mismatch(one, one->type->element, function->name);
    const bool fits = isNumber(one->type) || one->type == types_.date || one->type == types_.duration;
    return fits ? one : wrongType(one, "a number, a date, a duration or a set");
  };
  if (site.arguments.size() > std::size_t(syntax::kMaxHeight)) {
    error(Code::LimitExceeded, at(*site.whole), "`{}` takes at most {} values; put them in a list", function->name,
          syntax::kMaxHeight);
    return faulty(at(*site.whole));
  }
  const Expr* result = comparable(first);
  for (const Syntax* argument : site.arguments.subspan(1)) {
    const Expr* next = value(argument);
    if (failed(result) || failed(next = comparable(next))) return faulty(at(*site.whole));
    const Type* type = types_.common(result->type, next->type);
    if (!type) return mismatch(next, result->type, function->name);
    if (!sameScale(result, next, at(*site.whole))) return faulty(at(*site.whole));
    result = makeBuiltin(function->name, at(*site.whole), type, {convert(result, type), convert(next, type)});
  }
  return result;
}

const Expr* Checker::dictionaryFunction(const Builtin* function, const Site& site) {
  const std::size_t count = function->parameters.size();
  if (!takes(site, function, count, count)) return abandon(site);
  const Expr* dictionary = settledValue(site.arguments[0]);
  const Type* type = dictionary->type;
  if (!is(type, TypeKind::Dictionary)) return wrongType(dictionary, "a dictionary");
  if (count == 2)
    return makeBuiltin(function->name, at(*site.whole), type,
                       {dictionary, expect(site.arguments[1], type->key, function->name)});
  return makeBuiltin(function->name, at(*site.whole), types_.list(function->name == "keys" ? type->key : type->element),
                     {dictionary});
}

const Expr* Checker::find(const Builtin* function, const Site& site) {
  if (!takes(site, function, 2, 2)) return abandon(site);
  const Kind* kind = kindNamed(site.arguments[0], false);
  const Attribute* key = kind ? entry(kind).key : nullptr;
  if (kind && !key && !entry(kind).opaque)
    error(Code::InvalidKind, at(*site.arguments[0]),
          "`{}` has no key to find it by; declare one, as in `key attribute number: int`", kind->name);
  if (!key) return faulty(at(*site.whole));
  Expr* result = makeBuiltin("find", at(*site.whole), types_.optional(kind->type),
                             {expect(site.arguments[1], key->type, key->name)});
  detailsOf(result).kind = kind;
  detailsOf(result).symbol = key;
  return result;
}

const Kind* Checker::linkNamed(const Syntax* name) {
  const Kind* kind = kindNamed(name, false);
  if (kind && kind->role != Kind::Role::Link)
    error(Code::InvalidKind, at(*name), "`{}` is not a link kind", kind->name);
  return kind && entry(kind).source && entry(kind).target ? kind : nullptr;
}

const Expr* Checker::linkFunction(const Builtin* function, const Expr* receiver, const Site& site) {
  if (!takes(site, function, receiver ? 1 : 3, function->parameters.size())) return abandon(site);
  const Kind* link = linkNamed(site.arguments[0]);
  if (!link) return faulty(at(*site.whole));
  const Kind *source = entry(link).source, *target = entry(link).target;
  const auto end = [&](const Expr* agent) {
    if (!is(unwrapped(agent->type), TypeKind::Agent)) return wrongType(agent, "an agent");
    if (is(agent->type, TypeKind::Optional)) return mismatch(agent, agent->type->element, function->name);
    const Kind* kind = agent->type->agent;
    if (!related(kind, source) && !related(kind, target) && !entry(kind).opaque)
      error(Code::TypeMismatch, receiver ? at(*site.whole) : agent->range,
            "`{}` links `{}` to `{}`, so it never reaches `{}`", link->name, source->name, target->name, kind->name);
    return agent;
  };
  Expr* result = makeBuiltin(function->name, at(*site.whole), types_.list(link->type), {});
  detailsOf(result).kind = link;
  if (receiver) {
    if (among(function->name, "successors", "predecessors"))
      result->type = types_.list((function->name == "successors" ? target : source)->type);
    setOperands(result, {end(receiver)});
    return result;
  }
  const Expr *from = end(value(site.arguments[1])), *to = end(value(site.arguments[2]));
  const Syntax* written = site.arguments.size() > 3 ? site.arguments[3] : nullptr;
  const Expr* cost = perElement({everyAgent(link, at(*site.arguments[2]))}, written, result);
  if (!written) {
    Expr* one = make(Op::Literal, at(*site.whole), types_.real);
    one->hold(1.0);
    cost = one;
  }
  result->type = types_.optional(result->type);
  setOperands(result, {from, to, convert(cost, types_.real, "path")});
  return result;
}

}  // namespace muster::semantics
