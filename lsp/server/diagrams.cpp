// Requests of the diagram editor. A gesture names parts by their ids, which are looked up in the text as it is now.
#include "lang/diagrams/diagrams.hpp"

#include "lang/base/files.hpp"
#include "lang/diagrams/picture_files.hpp"
#include "lang/editing/forms.hpp"
#include "lsp/features/offers.hpp"
#include "lsp/server/relatives.hpp"
#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

using diagrams::Diagram;

/// The diagram that a request is about: the one it names, or else the one at its position.
struct Subject : FileView {
  Diagram diagram;

  const model::Model& model() const { return snapshot().model(); }
  FileId editedFile() const { return diagram.symbol ? diagram.symbol->nameRange.file : file; }
  editing::DiagramAt place() const {
    if (!diagram.symbol) throw Refusal("only activities and state machines have nodes");
    return editing::DiagramAt(diagram.symbol->nameRange.begin);
  }
  editing::Document document(FileId holder) const {
    return {*snapshot().sources.at(std::size_t(holder)), model(), holder};
  }
  editing::Document document() const { return document(editedFile()); }
  /// The world has the empty name here.
  const model::Kind* kindNamed(std::string_view name) const {
    return name.empty() ? model().world : findKind(model(), name);
  }
  diagrams::Drawing draw(bool captions) const {
    return diagrams::draw(model(), diagram, snapshot().checked.diagnostics, captions);
  }
};

Subject subjectOf(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::FirstReading);
  if (!view) throw Refusal("only a Muster file has diagrams");
  const model::Model& model = view->snapshot().model();
  try {
    if (params.contains("diagram"))
      return {*view, diagrams::findDiagram(model, params.at("diagram").get<std::string>())};
  } catch (const diagrams::DiagramError&) {
    if (!params.contains("position")) throw;
  }
  const std::uint32_t offset = params.contains("position") ? view->at(params.at("position")).offset : 0;
  return {*view, diagrams::diagramAt(model, view->file, offset)};
}

/// While a large model is being edited, an activity or a machine is drawn from an excerpt.
std::optional<Subject> excerptSubjectOf(Session& session, const Json& params) {
  const std::string name = params.value("diagram", "");
  const auto view = excerptViewOf(session, params, [&](std::string_view, std::uint32_t) {
    return project::Interest{.declaration = std::string_view(name).substr(0, name.find('.'))};
  });
  if (!view) return std::nullopt;
  const model::Model& model = view->snapshot().model();
  const std::vector<Diagram> all = diagrams::listDiagrams(model);
  const auto named = std::ranges::find(all, name, &Diagram::name);
  if (named == all.end() && !name.empty()) return std::nullopt;
  Diagram found =
      name.empty() ? diagrams::diagramAt(model, view->file, view->at(params.at("position")).offset) : *named;
  return found.symbol ? std::optional(Subject{*view, std::move(found)}) : std::nullopt;
}

Json faultsJson(const Subject& subject, std::span<const std::size_t> places) {
  Json faults = Json::array();
  for (const std::size_t place : places) {
    const Diagnostic& fault = subject.snapshot().checked.diagnostics[place];
    faults.push_back({{"message", fault.message}, {"severity", nameOf(fault.severity)}});
  }
  return faults;
}

Json elementJson(const Subject& subject, const diagrams::Element& element, std::span<const Diagram> all) {
  Json json{{"id", element.id}, {"role", element.role}, {"faults", faultsJson(subject, element.faults)}};
  for (const auto& [key, text] : {std::pair{"name", &element.name},
                                  {"from", &element.from},
                                  {"to", &element.to},
                                  {"guard", &element.guard},
                                  {"effect", &element.effect},
                                  {"entry", &element.entry},
                                  {"do", &element.during},
                                  {"exit", &element.exit}})
    json[key] = *text;
  if (subject.diagram.symbol) {
    // As a run's counts give it.
    const LineMap& lines = subject.linesOf(element.range.file);
    const LineColumn start = lines.position(element.range.begin), end = lines.position(element.range.end);
    json["place"] = {features::fileOf(subject.snapshot(), element.range.file).path, start.line + 1, start.column + 1,
                     end.line + 1, end.column + 1};
  }
  const bool declared = element.symbol && features::isUsersOwn(subject.snapshot(), *element.symbol);
  const SourceRange code = declared ? element.symbol->nameRange : element.range;
  if (code.begin < code.end && subject.isFile(code.file)) json["code"] = subject.location(code);
  if (const auto inner = std::ranges::find(all, element.symbol, &Diagram::symbol); declared && inner != all.end())
    json["diagram"] = inner->name;
  return json;
}

Json picture(Session& session, const Json& params) {
  constexpr const char* kKinds[] = {"classes", "schedule", "activity", "machine"};
  constexpr std::size_t kMostListed = 1000;
  const std::optional<Subject> ofExcerpt = excerptSubjectOf(session, params);
  const Subject subject = ofExcerpt ? *ofExcerpt : subjectOf(session, params);
  const std::vector<Diagram> all = diagrams::listDiagrams(subject.model());
  Json result{{"name", subject.diagram.name},
              {"kind", kKinds[std::size_t(subject.diagram.kind)]},
              {"uri", subject.uri(subject.editedFile())},
              {"elements", Json::array()},
              {"faults", Json::array()},
              {"svg", ""}};
  for (std::size_t place = 0; place < all.size() && !ofExcerpt; ++place)
    if (place < kMostListed || all[place].name == subject.diagram.name) result["diagrams"].push_back(all[place].name);
  diagrams::Drawing drawing;
  try {
    drawing = subject.draw(false);
  } catch (const diagrams::DiagramError& error) {
    result["faults"].push_back({{"message", error.what()}, {"severity", "warning"}});
    return result;
  }
  result["faults"] = faultsJson(subject, drawing.faults);
  for (const diagrams::Element& element : drawing.elements)
    result["elements"].push_back(elementJson(subject, element, all));
  if (drawing.dot == session.lastLayout.dot) {
    result["svg"] = session.lastLayout.svg;
    return result;
  }
  session.answerInBackground([&session, result = std::move(result), dot = drawing.dot](std::stop_token stop) mutable {
    const std::string svg = session.layouts.layOut(dot, "svg", stop);
    session.post([&session, dot, svg] { session.lastLayout = {dot, svg}; });
    result["svg"] = svg;
    return std::move(result);
  });
  return nullptr;
}

Json exportPicture(Session& session, const Json& params) {
  const auto path = pathOfUri(params.at("target").get<std::string>());
  const diagrams::PictureFormat format = diagrams::pictureFormatOf(path.value_or(""));
  session.answerInBackground(
      [&session, path, format, dot = subjectOf(session, params).draw(true).dot](std::stop_token stop) {
        writeFileAtomically(
            *path, diagrams::withSignature(session.layouts.layOut(dot, std::string(format.name), stop), format));
        return Json();
      });
  return nullptr;
}

Json choices(Session& session, const Json& params) {
  using editing::Wanted;
  const Subject subject = subjectOf(session, params);
  const std::string wanted = params.value("wanted", ""), node = params.value("node", "");
  const Wanted kinds = wanted == "actions" ? Wanted::Actions : wanted == "decisions" ? Wanted::Decisions : Wanted::Both;
  Json list = Json::array();
  for (const editing::Choice& choice : node.empty() ? editing::choicesFor(subject.document(), subject.place(), kinds)
                                                    : editing::choicesFor(subject.document(), subject.place(), node))
    list.push_back({{"name", choice.name},
                    {"origin", choice.owner.empty() ? "built in" : choice.owner},
                    {"doc", choice.doc},
                    {"code", choice.code}});
  return list;
}

/// The guards that an edge from this node of an activity may have.
Json outcomes(Session& session, const Json& params) {
  const Subject subject = subjectOf(session, params);
  const model::Node* node = editing::nodeNamed(subject.document(), subject.place(), params.value("node", ""));
  if (!node || !node->type->enumeration) return Json::array({"yes", "no"});
  Json names = editing::outcomesOf(node->type);
  names.push_back("else");
  return names;
}

Json tagJson(const Subject& subject, const model::Kind* carrier, const model::Attribute& tag) {
  return {{"name", tag.name},
          {"signature", semantics::signatureOf(tag)},
          {"doc", tag.doc},
          {"required", features::isRequiredTag(tag)},
          {"initial", tag.initial ? features::textOf(subject.snapshot(), tag.initial->range) : ""},
          {"suggestions", features::valuesForTag(subject.snapshot(), carrier, tag)}};
}

/// What the forms of the class diagram offer for one kind.
Json classForm(Session& session, const Json& params) {
  const Subject subject = subjectOf(session, params);
  const std::string name = params.value("kind", "");
  Json form{{"kinds", Json::array()}, {"enums", Json::array()}, {"stereotypes", Json::array()}};
  form["hasSpace"] = subject.model().space.has_value();
  form["measures"] = features::measuresOf(subject.snapshot());
  for (const model::Kind* kind : subject.model().kinds)
    if (kind->role == model::Kind::Role::Agent && !kind->builtIn) form["kinds"].push_back(kind->name);
  for (const model::Enum* enumeration : subject.model().enums)
    if (features::isUsersOwn(subject.snapshot(), *enumeration)) form["enums"].push_back(enumeration->name);
  const model::Kind* carrier = subject.kindNamed(name);
  form["declarations"] = Json::array();
  if (!carrier || (carrier->builtIn && carrier->role == model::Kind::Role::Stereotype)) return form;
  for (const editing::Declared& declared : editing::declarationsOf(subject.model(), *carrier)) {
    Json fields = Json::object();
    for (auto& [field, value] :
         editing::formOf(subject.document(declared.range.file), editing::DeclarationAt(declared.range.begin)))
      fields[field] = std::move(value);
    form["declarations"].push_back({{"sort", declared.sort},
                                    {"label", declared.label},
                                    {"code", features::textOf(subject.snapshot(), declared.range)},
                                    {"fields", std::move(fields)}});
  }
  for (const model::Kind* stereotype : editing::stereotypesFor(subject.document(), name)) {
    Json tags = Json::array();
    for (const model::Attribute* tag : features::tagsOf(*stereotype)) tags.push_back(tagJson(subject, carrier, *tag));
    form["stereotypes"].push_back({{"name", stereotype->name}, {"doc", stereotype->doc}, {"tags", std::move(tags)}});
  }
  return form;
}

/// Only a check of the new text can say whether what was typed is a decision, and which outcomes it has.
editing::Change insertNode(const Subject& subject, const std::string& code, editing::EdgeAt edge) {
  const editing::Change trial = editing::addNode(subject.document(), subject.place(), code, edge);
  const features::Snapshot after = project::edited(subject.snapshot(), trial.edits);
  const FileId file = subject.editedFile();
  const model::Node* node =
      editing::nodeNamed({*after.sources[std::size_t(file)], after.model(), file}, subject.place(), trial.name);
  return editing::addNode(subject.document(), subject.place(), code, edge, node ? node->type : nullptr);
}

editing::Change applyGesture(const Subject& subject, const Json& gesture) {
  namespace edit = editing;
  const auto text = [&](const char* key) { return gesture.value(key, ""); };
  const auto edge = [&] {
    for (const diagrams::Element& element : subject.draw(false).elements)
      if (element.id == text("edge") && element.role == "edge") return edit::EdgeAt(element.range.begin);
    throw Refusal("that arrow is no longer there");
  };
  const edit::Document document = subject.document();
  const std::string verb = text("verb"), name = text("name"), kind = text("kind"), node = text("node");
  if (verb == "addActivity") return edit::addActivity(document, kind, name);
  if (verb == "addMachine") return edit::addMachine(document, kind, name);
  if (verb == "addStep") return edit::addStep(document, kind, name);
  if (verb == "addKind") return edit::addKind(document, name, text("parent"), gesture.value("abstract", false));
  if (verb == "addGrid") return edit::addGrid(document, text("width"), text("height"), gesture.value("wrap", false));
  if (verb == "addPopulation") return edit::addPopulation(document, kind, text("count"));
  if (verb == "addProbe") return edit::addProbe(document, name, text("value"));
  if (verb == "addAttribute")
    return edit::addAttribute(document, kind, {name, text("type"), text("initial"), text("clamp"), text("next")});
  if (verb == "applyStereotype")
    return edit::applyStereotype(document, kind, {text("stereotype"), name, gesture.at("tags")});

  const edit::DiagramAt diagram = subject.place();
  if (verb == "addNode")
    return gesture.contains("edge") ? insertNode(subject, name, edge()) : edit::addNode(document, diagram, name);
  if (verb == "deleteDiagram") return edit::deleteDiagram(document, diagram);
  if (verb == "addState")
    return edit::addState(document, diagram, name, text("parent"), gesture.value("instant", false));
  if (verb == "connect") return edit::connect(document, diagram, text("from"), text("to"), text("guard"));
  if (verb == "reconnect") return edit::reconnect(document, diagram, edge(), text("from"), text("to"));
  if (verb == "deleteEdge") return edit::deleteEdge(document, diagram, edge());
  if (verb == "deleteNode") return edit::deleteNode(document, diagram, node);
  if (verb == "setGuard") return edit::setGuard(document, diagram, edge(), text("guard"));
  if (verb == "setEffect") return edit::setEffect(document, diagram, edge(), text("code"));
  if (verb == "setStateCode") return edit::setStateCode(document, diagram, node, text("part"), text("code"));
  if (verb == "swapYesAndNo") return edit::swapYesAndNo(document, diagram, node);
  if (verb == "setOperation") return edit::setOperation(document, diagram, node, name);
  throw Refusal("there is no such gesture", ErrorCode::InvalidParams);
}

Json renameEdit(Session& session, const Subject& subject, SourceRange name, const Json& gesture) {
  return renameAt(session, subject.uri(name.file), subject.range(name).at("start"), gesture.at("name"));
}

/// A gesture on something that `classForm` listed.
Json editDeclaration(Session& session, const Subject& subject, const Json& gesture) {
  const model::Kind* kind = subject.kindNamed(gesture.value("kind", ""));
  const auto all = kind ? editing::declarationsOf(subject.model(), *kind) : std::vector<editing::Declared>();
  const auto found = std::ranges::find(all, gesture.at("declaration").get<std::string>(), &editing::Declared::label);
  if (found == all.end()) throw Refusal("that is no longer in the model");
  const FileId file = found->range.file;
  const editing::DeclarationAt at{found->range.begin};
  const Json& verb = gesture.at("verb");
  if (verb == "rename") return renameEdit(session, subject, found->nameRange, gesture);
  if (verb == "delete") return subject.workspaceEdit(editing::deleteDeclaration(subject.document(file), at).edits);
  if (verb != "change") throw Refusal("there is no such gesture", ErrorCode::InvalidParams);
  return subject.workspaceEdit(editing::changeDeclaration(subject.document(file), at, gesture.at("fields")).edits);
}

Json renameState(Session& session, const Subject& subject, const Json& gesture) {
  for (const diagrams::Element& element : subject.draw(false).elements) {
    if (element.name != gesture.value("node", "") || !element.symbol) continue;
    return {{"edit", renameEdit(session, subject, element.symbol->nameRange, gesture)}, {"name", gesture.at("name")}};
  }
  throw Refusal("that state is no longer there");
}

Json renameDiagram(Session& session, const Subject& subject, const Json& gesture) {
  if (!subject.diagram.symbol) throw Refusal("only activities and state machines have names of their own");
  const std::string& old = subject.diagram.name;
  return {{"edit", renameEdit(session, subject, subject.diagram.symbol->nameRange, gesture)},
          {"name", old.substr(0, old.find('.') + 1) + gesture.value("name", "")}};
}

Json editDiagram(Session& session, const Json& params) {
  const Subject subject = subjectOf(session, params);
  const Json& gesture = params.at("gesture");
  if (gesture.at("verb") == "renameState") return renameState(session, subject, gesture);
  if (gesture.at("verb") == "renameDiagram") return renameDiagram(session, subject, gesture);
  if (gesture.contains("declaration")) {
    const bool renamesKind = gesture.at("verb") == "rename" && gesture.at("declaration") == gesture.at("kind");
    return {{"edit", editDeclaration(session, subject, gesture)}, {"name", gesture.at(renamesKind ? "name" : "kind")}};
  }
  const editing::Change change = applyGesture(subject, gesture);
  return {{"edit", subject.workspaceEdit(change.edits)}, {"name", change.name}};
}

}  // namespace

std::span<const Method> diagramMethods() {
  static constexpr Method kMethods[] = {
      {"muster/diagram", picture},   {"muster/exportDiagram", exportPicture}, {"muster/choices", choices},
      {"muster/outcomes", outcomes}, {"muster/classForm", classForm},         {"muster/editDiagram", editDiagram},
  };
  return kMethods;
}

}  // namespace muster::lsp
