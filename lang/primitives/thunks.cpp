#include "lang/primitives/thunks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lang/primitives/cache.hpp"

namespace muster::primitives {
namespace {

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

class ThunkWriter {
 public:
  explicit ThunkWriter(const Catalogue& catalogue) : catalogue_(catalogue) {}

  void addClass(std::size_t index) {
    const Class& bound = catalogue_.classes[index];
    addBaseFinder(index);
    for (const Member& member : bound.members) addMember(bound.name, member);
    if (!bound.unbindable.empty()) return;
    if (bound.unsavable.empty()) addSaving(bound);
    for (const auto& [job, subject] :
         {std::pair{"create", "constructor"}, {"copy", "copy constructor"}, {"destroy", "destructor"}}) {
      addThunk(
          thunkSymbol(job, bound.name),
          fmt::format("return muster::thunks::{0}<::{1}>(host, io, \"the {2} of `{1}`\");", job, bound.name, subject));
    }
  }

  void addMember(const std::string& className, const Member& member) {
    describe(member.type);
    std::string names = fmt::format("\"the primitive `{}`\", ", member.name);
    for (const Parameter& parameter : member.parameters) {
      describe(parameter.type);
      names += fmt::format("\"{}\", ", parameter.name);
    }
    const std::string target = className.empty() ? fmt::format("void, &::{}", member.qualifiedName)
                                                 : fmt::format("::{0}, &::{0}::{1}", className, member.name);
    addThunk(thunkSymbol("call", className, member.name),
             fmt::format("static constexpr const char* names[] = {{{}\"\"}};\n"
                         "  return muster::thunks::call<{}>(host, io, names);",
                         names, target));
    if (member.role == Member::Role::Attribute && !member.readOnly) {
      addThunk(thunkSymbol("write", className, member.name),
               fmt::format("return muster::thunks::write<{}>(host, io, \"{}\");", target, member.name));
    }
  }

  /// The classes may be spread over units, so the table refers to their finders by name.
  void addBaseFinderTable() {
    std::string entries;
    for (std::size_t index = 0; index < catalogue_.classes.size(); ++index) {
      functions_ += fmt::format("void* musterFindBase{}(void*, muster::abi::Word);\n", index);
      entries += fmt::format("musterFindBase{}, ", index);
    }
    functions_ +=
        fmt::format("void* (*const muster::thunks::baseFinders[])(void*, muster::abi::Word) = {{{}}};\n", entries);
  }

  std::string text() const { return descriptions_ + functions_; }

 private:
  void addThunk(const std::string& symbol, const std::string& body) {
    functions_ += fmt::format(
        "extern \"C\" [[gnu::visibility(\"default\")]] bool {}(muster::abi::Host* host, muster::abi::Word* io) {{\n"
        "  {}\n}}\n",
        symbol, body);
  }

  void addSaving(const Class& bound) {
    std::string parts;
    for (const SavedPart& part : bound.savedParts) {
      parts += fmt::format("{}muster::thunks::Part<{}, {}, {}>", parts.empty() ? "" : ", ", part.type, part.offset,
                           part.savesItself);
    }
    for (const auto& [job, subject] : {std::pair{"save", "saving"}, {"load", "loading"}}) {
      addThunk(thunkSymbol(job, bound.name),
               fmt::format("return muster::thunks::{}<{}>(host, io, \"{} a `{}`\");", job, parts, subject, bound.name));
    }
  }

  void addBaseFinder(std::size_t index) {
    const Class& bound = catalogue_.classes[index];
    functions_ += fmt::format("void* musterFindBase{}(void* object, muster::abi::Word base) {{\n", index);
    for (std::size_t base = 0; base < catalogue_.classes.size(); ++base) {
      const std::string& name = catalogue_.classes[base].name;
      if (!contains(bound.ancestors, name)) continue;
      functions_ +=
          fmt::format("  if (base == {}) return muster::thunks::baseOf<::{}, ::{}>(object);\n", base, bound.name, name);
    }
    functions_ += "  return nullptr;\n}\n";
  }

  void describe(const Type& type) {
    for (const Type& element : type.element) describe(element);
    if (type.name.empty() || !described_.insert(type.name).second) return;
    descriptions_ += fmt::format("template <> struct muster::thunks::Description<::{}> {{ static constexpr {}; }};\n",
                                 type.name, type.kind == Type::Kind::Enum ? valuesOf(type) : indexOf(type));
  }

  std::string valuesOf(const Type& type) const {
    std::string values;
    for (const Enum& candidate : catalogue_.enums) {
      if (candidate.name != type.name) continue;
      for (const std::string& value : candidate.values) values += fmt::format("::{}::{}, ", type.name, value);
    }
    return fmt::format("::{} values[] = {{{}}}", type.name, values);
  }

  std::string indexOf(const Type& type) const {
    const auto found = std::find_if(catalogue_.classes.begin(), catalogue_.classes.end(),
                                    [&](const Class& candidate) { return candidate.name == type.name; });
    return fmt::format("muster::abi::Word index = {}", found - catalogue_.classes.begin());
  }

  const Catalogue& catalogue_;
  std::set<std::string> described_;
  std::string descriptions_;
  std::string functions_;
};

}  // namespace

std::string thunkSymbol(std::string_view job, std::string_view className, std::string_view member) {
  return fmt::format("muster_{}_{}", job, digestOf(fmt::format("{}.{}", className, member)));
}

std::string includesOf(const Unit& unit) {
  std::string text;
  for (const std::string& file : unit.files) text += fmt::format("#include \"{}\"\n", file);
  return text;
}

std::string thunkSource(const Catalogue& catalogue, const Unit& unit) {
  ThunkWriter writer(catalogue);
  for (std::size_t index = 0; index < catalogue.classes.size(); ++index) {
    if (!contains(unit.provides, catalogue.classes[index].name)) continue;
    writer.addClass(index);
    if (index == 0) writer.addBaseFinderTable();
  }
  for (const Member& function : catalogue.functions) {
    if (contains(unit.provides, function.qualifiedName)) writer.addMember("", function);
  }
  if (unit.provides.empty()) return includesOf(unit);
  return includesOf(unit) + "#include <muster/saving.hpp>\n" + writer.text();
}

}  // namespace muster::primitives
