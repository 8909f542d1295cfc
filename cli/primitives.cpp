#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/files.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::cli {
namespace {

using model::Kind;

struct Entry {
  std::string name, kind, owner, signature, doc;
  SourceRange place;
};

/// Each name once, so that a nearer member hides a further one, as it does in a diagram.
class Listing {
 public:
  void addMembers(const Kind& kind, bool inherited) {
    constexpr std::string_view kRoles[] = {"action", "test", "function", "activity"};
    for (const model::Operation* operation : inherited ? model::allMembers(&kind, &Kind::operations) : kind.operations)
      add(*operation, kRoles[std::size_t(operation->role)], ownerOf(*operation));
    for (const model::Attribute* attribute :
         inherited ? model::allMembers(&kind, &Kind::attributes) : kind.attributes) {
      const model::TypeKind type = attribute->type ? attribute->type->kind : model::TypeKind::Error;
      if (attribute->primitive || type == model::TypeKind::Bool || type == model::TypeKind::Enum)
        add(*attribute, "attribute", ownerOf(*attribute));
    }
  }

  void addBuiltInActions(const semantics::Index& index) {
    for (const auto& [receiver, symbol] : index.builtinMembers)
      if (receiver == model::TypeKind::Agent && (!symbol->type || symbol->type->kind == model::TypeKind::Void))
        add(*symbol, "action", "built in");
  }

  void forgetNames() { names_.clear(); }

  std::vector<Entry> entries;

 private:
  template <class Member>
  static std::string ownerOf(const Member& member) {
    if (member.primitive && !member.primitive->owner.empty()) return member.primitive->owner;
    return std::string(member.owner->role == Kind::Role::World ? "world" : member.owner->name);
  }

  void add(const model::Symbol& symbol, std::string_view kind, std::string owner) {
    if (!names_.insert(symbol.name).second || !symbols_.emplace(symbol.nameRange.file, symbol.nameRange.begin).second)
      return;
    entries.push_back({std::string(symbol.name), std::string(kind), std::move(owner), semantics::signatureOf(symbol),
                       std::string(symbol.doc), symbol.nameRange});
  }

  std::set<std::string_view> names_;
  std::set<std::pair<FileId, std::uint32_t>> symbols_;  ///< Two kinds may bind classes with a base in common.
};

const Kind& kindNamed(const model::Model& model, std::string_view name) {
  if (const Kind* kind = findKind(model, name)) return *kind;
  std::vector<std::string_view> names;
  for (const Kind* kind : model.kinds)
    if (!kind->builtIn) names.push_back(kind->name);
  throw std::invalid_argument(
      fmt::format("the model has no kind `{}`{}", name, names.empty() ? "" : "; it has " + listOfNames(names)));
}

std::vector<Entry> entriesOfModel(const project::Project& project, const std::string& agent) {
  const model::Model& model = project.model();
  Listing listing;
  bool placed = model.space.has_value();
  if (agent.empty()) {
    for (const Kind* kind : model.kinds) {
      if (kind != model.world) listing.addMembers(*kind, false);
      listing.forgetNames();
    }
  } else {
    const Kind& kind = kindNamed(model, agent);
    const Kind& carrier = kind.carrier ? *kind.carrier : kind;
    listing.addMembers(kind, true);
    listing.addMembers(carrier, true);
    placed = placed && model::isPlacedAgent(carrier);
  }
  listing.addMembers(*model.world, false);
  if (placed) listing.addBuiltInActions(*project.checked.index);
  return listing.entries;
}

/// For a C++ file by itself, where no agent binds anything: each member under the class that declares it.
std::vector<Entry> entriesOfCatalogue(const model::Model& model) {
  std::vector<Entry> entries;
  const auto add = [&](const primitives::Member& member) {
    std::string parameters;
    for (const primitives::Parameter& parameter : member.parameters)
      parameters += fmt::format("{}{} {}", parameters.empty() ? "" : ", ", parameter.type.spelling, parameter.name);
    if (member.role != primitives::Member::Role::Attribute) parameters = '(' + parameters + ')';
    const auto file = std::ranges::find(model.files, member.place.file, &SourceFile::path);
    entries.push_back({member.name,
                       member.roleName(),
                       member.owner.empty() ? "world" : member.owner,
                       fmt::format("{} {}{}", member.type.spelling, member.name, parameters),
                       member.doc,
                       {FileId(file - model.files.begin()), member.place.begin, member.place.end}});
  };
  for (const primitives::Class& type : model.catalogue->classes)
    for (const primitives::Member& member : type.members)
      if (member.owner == type.name) add(member);
  for (const primitives::Member& function : model.catalogue->functions) add(function);
  return entries;
}

}  // namespace

int listPrimitives(const PrimitivesOptions& options) {
  project::Loader loader;
  const project::Project project = loadProject(loader, options.model, true);
  const model::Model& model = project.model();
  const int status = showFaults(project);
  const bool cpp = project::isCppPath(options.model.file) && model.catalogue && options.agent.empty();

  TerminalRenderer renderer(model.files);
  std::vector<Json> json;
  std::string text, owner;
  for (const Entry& entry : cpp ? entriesOfCatalogue(model) : entriesOfModel(project, options.agent)) {
    const std::string& file = model.files.at(std::size_t(entry.place.file))->path;
    const std::int64_t line = renderer.lines(entry.place.file).lineOf(entry.place.begin) + 1;
    json.push_back(Json::object({{"name", entry.name},
                                 {"kind", entry.kind},
                                 {"owner", entry.owner},
                                 {"signature", entry.signature},
                                 {"doc", entry.doc},
                                 {"file", file},
                                 {"line", line}}));
    if (entry.owner != owner) text += fmt::format("{}{}\n", text.empty() ? "" : "\n", owner = entry.owner);
    text += indented(fmt::format("{}  ({}:{})", entry.signature, file, line), 2) + indented(entry.doc, 6);
  }
  print(options.format == "json" ? Json::array(json).line() : text);
  if (json.empty() && options.format != "json") say("There is nothing that a node could call.");
  return status;
}

}  // namespace muster::cli
