// Requests that lead from a name to other places.
#include "lsp/server/relatives.hpp"

namespace muster::lsp {
namespace {

using features::Item;

/// Models that share a module find the same things in it.
class UniqueList {
 public:
  bool isNew(const View& view, SourceRange range) {
    return seen_.emplace(view.analysis->identities[std::size_t(range.file)], range.begin).second;
  }
  Json items = Json::array();

 private:
  std::set<std::pair<std::string, std::uint32_t>> seen_;
};

Json definition(Session& session, const Json& params) {
  const auto view = viewOf(session, documentUri(params), Patience::EveryReading);
  Json locations = Json::array();
  if (view)
    for (const SourceRange range : features::definitionsAt(view->at(params.at("position"))))
      locations.push_back(view->location(range));
  return locations;
}

Json references(Session& session, const Json& params) {
  const bool declarations = params.value("context", Json::object()).value("includeDeclaration", true);
  UniqueList list;
  for (const FamilyView& view : familiesAt(session, documentUri(params), params.at("position")))
    for (const semantics::Reference& reference : features::referencesTo(view.snapshot(), view.family))
      if ((declarations || !reference.declares) && list.isNew(view, reference.range))
        list.items.push_back(view.location(reference.range));
  return std::move(list.items);
}

Json highlights(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::None);
  const auto name = view ? features::nameAt(view->at(params.at("position"))) : std::nullopt;
  Json list = Json::array();
  if (!name) return list;
  for (const auto& reference :
       features::referencesTo(view->snapshot(), features::familyOf(view->snapshot(), *name->symbol)))
    if (reference.range.file == view->file)
      list.push_back({{"range", view->range(reference.range)}, {"kind", reference.writes ? 3 : 2}});
  return list;
}

Json itemJson(const View& view, const Item& item) {
  return {{"name", item.name},
          {"detail", item.detail},
          {"kind", symbolKindOf(item.category)},
          {"uri", view.uri(item.range.file)},
          {"range", view.range(item.range)},
          {"selectionRange", view.range(item.nameRange)}};
}

Json callJson(const View& view, const features::Call& call, const char* direction) {
  Json json{{direction, itemJson(view, call.item)}};
  for (const SourceRange site : call.sites) json["fromRanges"].push_back(view.range(site));
  return json;
}

const Json& itemPosition(const Json& params) { return params.at("item").at("selectionRange").at("start"); }

Json prepareCalls(Session& session, const Json& params) {
  const auto view = viewOf(session, documentUri(params), Patience::EveryReading);
  const auto item = view ? features::callableAt(view->at(params.at("position"))) : std::nullopt;
  return item ? Json::array({itemJson(*view, *item)}) : Json();
}

Json incomingCalls(Session& session, const Json& params) {
  UniqueList list;
  for (const FamilyView& view : familiesAt(session, params.at("item").at("uri"), itemPosition(params)))
    for (const features::Call& call : features::callersOf(view.snapshot(), view.family))
      if (list.isNew(view, call.item.range)) list.items.push_back(callJson(view, call, "from"));
  return std::move(list.items);
}

Json outgoingCalls(Session& session, const Json& params) {
  const auto view = viewOf(session, params.at("item").at("uri"), Patience::EveryReading);
  Json list = Json::array();
  if (view)
    for (const features::Call& call : features::callsFrom(view->at(itemPosition(params))))
      list.push_back(callJson(*view, call, "to"));
  return list;
}

Json prepareTypes(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::None);
  const auto name = view ? features::nameAt(view->at(params.at("position"))) : std::nullopt;
  if (!name || !model::asKind(name->symbol) || !features::isUsersOwn(view->snapshot(), *name->symbol)) return nullptr;
  return Json::array({itemJson(*view, features::itemOf(*name->symbol))});
}

/// A client keeps its items while the text is edited, so a kind is found again by its name. Null once it is gone.
Json positionOfKind(Session& session, const Json& item) {
  const auto view = viewOf(session, item.at("uri"), Patience::None);
  if (!view) return nullptr;
  for (const model::Kind* kind : view->snapshot().model().kinds)
    if (kind->nameRange.file == view->file && item.at("name") == kind->name)
      return positionJson(view->lines(), kind->nameRange.begin);
  return nullptr;
}

template <bool Upwards>
Json relatedTypes(Session& session, const Json& params) {
  const Json position = positionOfKind(session, params.at("item"));
  if (position.is_null()) return nullptr;
  UniqueList list;
  for (const FamilyView& view : familiesAt(session, params.at("item").at("uri"), position))
    if (const model::Kind* kind = model::asKind(view.family.front()))
      for (const model::Kind* related : Upwards ? std::vector{kind->parent} : kind->children)
        if (related && features::isUsersOwn(view.snapshot(), *related) && list.isNew(view, related->nameRange))
          list.items.push_back(itemJson(view, features::itemOf(*related)));
  return std::move(list.items);
}

Json primitiveClasses(Session& session, const Json& params) {
  const auto view = viewOf(session, documentUri(params), Patience::EveryReading);
  if (!view) return nullptr;
  const auto locationOf = [&](const primitives::Place& place) {
    const auto range = features::rangeOf(view->snapshot(), place);
    return range ? view->location(*range) : Json();
  };
  Json classes = Json::array();
  for (const auto& [declaration, members] : features::primitivesOf(view->snapshot())) {
    Json entry{{"name", declaration ? declaration->name : "Free functions"},
               {"doc", declaration ? declaration->doc : ""},
               {"location", declaration ? locationOf(declaration->place) : Json()}};
    for (const auto& [member, uses] : members) {
      Json json{{"name", member->name},
                {"role", member->roleName()},
                {"doc", member->doc},
                {"location", locationOf(member->place)},
                {"uses", Json::array()}};
      for (const auto& use : uses)
        json["uses"].push_back({{"name", use.caller}, {"location", view->location(use.range)}});
      entry["members"].push_back(std::move(json));
    }
    classes.push_back(std::move(entry));
  }
  return classes;
}

}  // namespace

std::vector<FamilyView> familiesAt(Session& session, const std::string& uri, const Json& position) {
  session.workspace.lookAtDisk();
  const auto view = viewOf(session, uri, Patience::EveryReading);
  const auto name = view ? features::nameAt(view->at(position)) : std::nullopt;
  if (!name) return {};
  std::vector<FamilyView> views{{*view, features::familyOf(view->snapshot(), *name->symbol)}};
  if (name->symbol->symbolKind == model::SymbolKind::Local) return views;
  // An override in one more model may bring in more files, so this goes on until it finds none.
  std::set<std::string> searched, roots{view->analysis->root};
  for (std::size_t place = 0; place < views.size(); ++place) {
    const FamilyView known = views[place];
    for (const model::Symbol* symbol : known.family) {
      const std::string& identity = known.analysis->identities[std::size_t(symbol->nameRange.file)];
      if (identity.empty() || !searched.insert(identity).second) continue;
      for (const AnalysisPointer& other : session.workspace.analysesHolding(identity, known.analysis)) {
        if (!roots.insert(other->root).second) continue;
        if (other->cppPending) session.awaitCpp();
        features::Family family = features::familyIn(other->snapshot, known.snapshot(), known.family);
        if (!family.empty()) views.push_back({{session.workspace, other}, std::move(family)});
      }
    }
  }
  return views;
}

std::span<const Method> navigationMethods() {
  static constexpr Method kMethods[] = {
      {"textDocument/definition", definition},
      {"textDocument/references", references},
      {"textDocument/documentHighlight", highlights},
      {"textDocument/prepareCallHierarchy", prepareCalls},
      {"callHierarchy/incomingCalls", incomingCalls},
      {"callHierarchy/outgoingCalls", outgoingCalls},
      {"textDocument/prepareTypeHierarchy", prepareTypes},
      {"typeHierarchy/supertypes", relatedTypes<true>},
      {"typeHierarchy/subtypes", relatedTypes<false>},
      {"muster/primitives", primitiveClasses},
  };
  return kMethods;
}

}  // namespace muster::lsp
