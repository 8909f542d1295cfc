#include "lang/primitives/clang/declarations.hpp"

#include <clang/Lex/Lexer.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <fmt/core.h>

#include "lang/primitives/cache.hpp"
#include "lang/primitives/clang/saving.hpp"

namespace muster::primitives {
namespace {
using namespace clang;
using Kind = primitives::Type::Kind;
using Role = Member::Role;
using ModelType = primitives::Type;

constexpr std::string_view kTypeAdvice =
    "use bool, an integer, float, double, std::string, std::string_view, an enum, muster::Vec, or a std::optional, "
    "std::vector or std::span of those";

std::optional<Role> roleOf(const Decl& declaration) {
  for (const AnnotateAttr* mark : declaration.getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    if (mark->getAnnotation() == "muster.attribute") return Role::Attribute;
    if (mark->getAnnotation() == "muster.action") return Role::Action;
    if (mark->getAnnotation() == "muster.test") return Role::Test;
    if (mark->getAnnotation() == "muster.function") return Role::Function;
  }
  return std::nullopt;
}

/// A template's mark is on the declaration inside it.
const NamedDecl* withoutTemplate(const Decl* declaration) {
  const auto* generic = dyn_cast<TemplateDecl>(declaration);
  return generic ? generic->getTemplatedDecl() : dyn_cast<NamedDecl>(declaration);
}

bool isContext(QualType type) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record && type->isLValueReferenceType() && qualifiedNameOf(*record) == "muster::Context";
}

/// The class itself, then each public base once.
void addLineage(const CXXRecordDecl* record, llvm::SetVector<const CXXRecordDecl*>& lineage) {
  if (!record || !record->hasDefinition() || !lineage.insert(record->getDefinition())) return;
  for (const CXXBaseSpecifier& base : record->bases()) {
    if (base.getAccessSpecifier() == AS_public) addLineage(base.getType()->getAsCXXRecordDecl(), lineage);
  }
}

/// Null for an ordinary function.
const char* whyUncallable(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (!function.getIdentifier()) return "it has no plain name";
  if (function.isTemplated()) return "it is a template";
  if (function.isVariadic()) return "its parameters are not fixed";
  if (function.isDeleted()) return "it is deleted";
  if (function.isConsteval()) return "it is `consteval`";
  if (function.hasCXXExplicitFunctionObjectParameter()) return "it has an explicit `this` parameter";
  if (method && (method->getRefQualifier() == RQ_RValue || method->isVolatile())) return "it is `&&` or `volatile`";
  return nullptr;
}

/// Where a value stands, which decides whether it may be a view of something else.
enum class Use { Field, Whole, Element };

class Collector {
 public:
  Collector(Sema& sema, const Unit& unit, Catalogue& catalogue)
      : sema_(sema), context_(sema.getASTContext()), unit_(unit), catalogue_(catalogue) {}

  void visit(const DeclContext& scope) {
    for (Decl* declaration : scope.decls()) {
      const auto* record = dyn_cast<CXXRecordDecl>(declaration);
      if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
        const auto* inner = cast<DeclContext>(declaration);
        if (!inner->isStdNamespace()) visit(*inner);
      } else if (record && !roleOf(*record)) {
        if (!record->isThisDeclarationADefinition() || isa<ClassTemplateSpecializationDecl>(record)) continue;
        addClass(*cast<CXXRecordDecl>(declaration));
        visit(*record);
      } else if (const NamedDecl* named = withoutTemplate(declaration)) {
        if (named->isFirstDecl() && !named->isCXXClassMember() && roleOf(*named)) addFunction(*named);
      }
    }
  }

  /// Last of all, because a failed attempt leaves errors behind in Clang.
  void tryCopies() {
    DiagnosticsEngine& engine = sema_.getDiagnostics();
    if (engine.hasErrorOccurred()) return;
    DiagnosticConsumer* const reporter = engine.getClient();
    IgnoringDiagConsumer silence;
    engine.setClient(&silence, false);
    engine.setErrorLimit(0);
    for (const auto& [record, index] : added_) catalogue_.classes[index].unbindable = whyUnbindable(*record);
    engine.setClient(reporter, false);
  }

 private:
  Place placeOf(const Decl& declaration) const {
    return placeAt(declaration.getLocation(), context_.getSourceManager()).value_or(Place{unit_.files.front()});
  }

  std::string docOf(const Decl& declaration) const {
    const RawComment* comment = context_.getRawCommentForAnyRedecl(&declaration);
    if (!comment) return "";
    std::string text = comment->getFormattedText(context_.getSourceManager(), context_.getDiagnostics());
    return StringRef(text).trim().str();
  }

  void report(const NamedDecl& declaration, const std::string& message) {
    catalogue_.faults.push_back({"invalid-primitive", message, placeOf(declaration)});
  }

  std::nullopt_t omit(const NamedDecl& member, const NamedDecl& culprit, const std::string& message) {
    report(culprit, message);
    catalogue_.faults.back().omitted = member.getNameAsString();
    return std::nullopt;
  }

  std::optional<ModelType> enumType(const EnumDecl& declaration) {
    const EnumDecl* definition = declaration.getDefinition();
    if (!definition || !isNameable(*definition) || definition->enumerators().empty()) return std::nullopt;
    Enum found{.name = qualifiedNameOf(*definition), .doc = docOf(*definition), .place = placeOf(*definition)};
    for (const EnumConstantDecl* value : definition->enumerators()) found.values.push_back(value->getNameAsString());
    if (llvm::none_of(catalogue_.enums, [&](const Enum& known) { return known.name == found.name; })) {
      catalogue_.enums.push_back(found);
    }
    return ModelType{.kind = Kind::Enum, .name = found.name};
  }

  std::optional<ModelType> libraryType(const ClassTemplateSpecializationDecl& record, Use use, bool stored) {
    const TemplateArgumentList& arguments = record.getTemplateArgs();
    if (!record.isInStdNamespace() || arguments[0].getKind() != TemplateArgument::Type) return std::nullopt;
    const QualType inner = arguments[0].getAsType();
    if (isStandard(&record, "basic_string") || (isStandard(&record, "basic_string_view") && !stored)) {
      return inner == context_.CharTy ? std::optional(ModelType{Kind::Text}) : std::nullopt;
    }
    const bool span = isStandard(&record, "span") && use == Use::Whole && arguments[1].getAsIntegral().isAllOnes();
    const bool list = span || (isStandard(&record, "vector") &&
                               isStandard(arguments[1].getAsType()->getAsCXXRecordDecl(), "allocator"));
    if (!list && !isStandard(&record, "optional")) return std::nullopt;
    const std::optional<ModelType> element = valueType(inner, stored ? Use::Field : Use::Element);
    if (!element || (!list && element->kind == Kind::Optional)) return std::nullopt;
    return ModelType{.kind = list ? Kind::List : Kind::Optional,
                     .element = {*element},
                     .writable = span && !inner.isConstQualified()};
  }

  std::optional<ModelType> valueType(QualType type, Use use) {
    std::optional<ModelType> result;
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (type.isVolatileQualified()) return std::nullopt;
    if (type->isBooleanType()) {
      result = {Kind::Bool};
    } else if (const auto* enumeration = type->getAs<EnumType>()) {
      result = enumType(*enumeration->getDecl());
    } else if (type->isBuiltinType() && type->isIntegerType() && context_.getTypeSize(type) <= 64) {
      result = {Kind::Int};
    } else if (type->isSpecificBuiltinType(BuiltinType::Double) || type->isSpecificBuiltinType(BuiltinType::Float)) {
      result = {Kind::Real};
    } else if (const auto* generic = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record)) {
      result = libraryType(*generic, use, use == Use::Field);
    } else if (record && qualifiedNameOf(*record) == "muster::Vec") {
      result = {Kind::Vec};
    }
    if (result) result->spelling = spellingOf(type);
    return result;
  }

  /// Whether a class is a bound one is known only once every unit has been read.
  std::optional<ModelType> parameterType(QualType type) {
    const QualType referred = type.getNonReferenceType();
    const CXXRecordDecl* record = referred->getAsCXXRecordDecl();
    std::optional<ModelType> result = valueType(referred, Use::Whole);
    if (type->isLValueReferenceType() && !result && record && !isa<ClassTemplateSpecializationDecl>(record)) {
      result = {.kind = Kind::Object, .name = qualifiedNameOf(*record)};
    } else if (type->isLValueReferenceType() && !referred.isConstQualified()) {
      return std::nullopt;
    }
    if (result) result->spelling = spellingOf(type);
    return result;
  }

  std::string spellingOf(QualType type) const { return type.getAsString(context_.getPrintingPolicy()); }

  std::optional<Member> describeAttribute(const NamedDecl& declaration, Member member) {
    const auto* field = dyn_cast<FieldDecl>(&declaration);
    if (!field || field->isBitField()) {
      return omit(declaration, declaration,
                  fmt::format("`{}` cannot be an attribute: that must be a field of a class, and neither static nor a "
                              "bit-field",
                              member.name));
    }
    const std::optional<ModelType> type = valueType(field->getType(), Use::Field);
    if (!type) {
      return omit(declaration, declaration,
                  fmt::format("an attribute cannot be of type `{}`; use bool, an integer, float, double, std::string, "
                              "an enum, muster::Vec, or a std::optional or std::vector of those",
                              spellingOf(field->getType())));
    }
    member.type = *type;
    member.readOnly = field->getType().isConstQualified();
    return member;
  }

  bool addParameter(const FunctionDecl& function, const ParmVarDecl& parameter, Member& member) {
    const QualType written = parameter.getType();
    if (isContext(written)) {
      member.takesContext = true;
      return true;
    }
    std::string name = parameter.getNameAsString();
    if (name.empty()) name = fmt::format("argument{}", member.parameters.size() + 1);
    const std::optional<ModelType> type = parameterType(written);
    const bool changeable = written->isLValueReferenceType() && !written.getNonReferenceType().isConstQualified();
    if (!type) {
      const bool context = isContext(context_.getLValueReferenceType(written));
      omit(function, parameter,
           fmt::format("a model cannot pass `{}` as `{}`; {}", name, spellingOf(written),
                       context      ? "take it as `muster::Context&`"
                       : changeable ? "take a value or a const reference, or a std::span for a list to write into"
                                    : fmt::format("{}, or a reference to a bound class", kTypeAdvice)));
      return false;
    }
    if (member.role != Role::Action && (type->writable || changeable)) {
      report(parameter, fmt::format("`{}` may not change `{}`, because only an action changes state; add `const`",
                                    member.name, name));
    }
    member.parameters.push_back({name, *type});
    return true;
  }

  std::optional<Member> describeOperation(const NamedDecl& declaration, Member member) {
    const auto* function = dyn_cast<FunctionDecl>(&declaration);
    const auto* method = dyn_cast<CXXMethodDecl>(&declaration);
    if (!function) {
      return omit(declaration, declaration,
                  fmt::format("`{}` is not a function; a field is marked with MUSTER_ATTRIBUTE", member.name));
    }
    if (const char* cause = whyUncallable(*function))
      return omit(declaration, declaration, fmt::format("`{}` cannot be a primitive, because {}", member.name, cause));
    for (const ParmVarDecl* parameter : function->parameters()) {
      if (!addParameter(*function, *parameter, member)) return std::nullopt;
    }
    if (function->getReturnType()->isUndeducedType()) {
      sema_.DeduceReturnType(const_cast<FunctionDecl*>(function), function->getLocation(), false);
    }
    const QualType result = function->getReturnType();
    const std::optional<ModelType> type =
        result->isVoidType() ? ModelType{.spelling = "void"} : valueType(result.getNonReferenceType(), Use::Whole);
    if (member.role == Role::Test && (!type || type->kind != Kind::Bool)) {
      return omit(declaration, declaration,
                  fmt::format("the test `{}` gives `{}`, but a test must give `bool`; MUSTER_FUNCTION marks one that "
                              "gives another value",
                              member.name, spellingOf(result)));
    }
    if (!type) {
      return omit(
          declaration, declaration,
          fmt::format("a model cannot receive `{}` from `{}`; {}", spellingOf(result), member.name, kTypeAdvice));
    }
    if (member.role == Role::Function && type->kind == Kind::Void) {
      return omit(declaration, declaration,
                  fmt::format("the function `{}` gives no value; MUSTER_ACTION marks one that only acts", member.name));
    }
    if (member.role != Role::Action && method && !method->isStatic() && !method->isConst()) {
      report(declaration, fmt::format("the {} `{}` must be `const`, because only an action changes state",
                                      member.role == Role::Test ? "test" : "function", member.name));
    }
    member.type = *type;
    member.type.writable = false;
    return member;
  }

  std::optional<Member> describe(const NamedDecl& declaration, Role role) {
    Member member{.role = role,
                  .name = declaration.getNameAsString(),
                  .qualifiedName = qualifiedNameOf(declaration),
                  .doc = docOf(declaration),
                  .place = placeOf(declaration)};
    if (const auto* owner = dyn_cast<CXXRecordDecl>(declaration.getDeclContext()))
      member.owner = qualifiedNameOf(*owner);
    if (declaration.isInvalidDecl()) return std::nullopt;
    return role == Role::Attribute ? describeAttribute(declaration, member) : describeOperation(declaration, member);
  }

  void reportOverload(const NamedDecl& declaration) {
    report(declaration, fmt::format("`{}` is overloaded, but a model calls a primitive by its name alone; rename one",
                                    declaration.getNameAsString()));
  }

  /// A model reaches a member by name, so C++ must find just that member, or an override of it, under that name.
  void checkReachable(CXXRecordDecl& record, const NamedDecl& member) {
    const std::string name = member.getNameAsString();
    LookupResult found(sema_, member.getDeclName(), record.getLocation(), Sema::LookupMemberName);
    found.suppressDiagnostics();
    sema_.LookupQualifiedName(found, &record);
    if (found.isAmbiguous()) {
      report(record, fmt::format("`{}` inherits `{}` more than once; rename one, or declare it here",
                                 record.getNameAsString(), name));
    } else if (found.isOverloadedResult()) {
      reportOverload(member);
    } else if (const auto* value = found.getAsSingle<ValueDecl>()) {
      const bool same =
          context_.hasSameFunctionTypeIgnoringExceptionSpec(value->getType(), cast<ValueDecl>(member).getType());
      if (value != &member && (!same || isa<FieldDecl>(member))) {
        report(*value, fmt::format("this `{}` hides the primitive `{}`; rename it, or mark it too", name,
                                   qualifiedNameOf(member)));
      } else if (found.begin().getAccess() != AS_public) {
        report(*value, fmt::format("`{}` is not public, so a model cannot reach it; move it under `public:`", name));
      }
    }
  }

  /// The marked members, bases' first. One that is declared again keeps its place, and its doc unless it has a new one.
  llvm::MapVector<DeclarationName, std::pair<const NamedDecl*, std::string>> markedMembers(
      const llvm::SetVector<const CXXRecordDecl*>& lineage) const {
    llvm::MapVector<DeclarationName, std::pair<const NamedDecl*, std::string>> members;
    for (const CXXRecordDecl* owner : llvm::reverse(lineage)) {
      for (const Decl* declaration : owner->decls()) {
        const NamedDecl* member = withoutTemplate(declaration);
        if (!member || member->isImplicit() || !roleOf(*member)) continue;
        auto& [chosen, doc] = members[member->getDeclName()];
        if (chosen && cast<CXXRecordDecl>(chosen->getDeclContext())->isDerivedFrom(owner)) continue;
        chosen = member;
        if (!docOf(*member).empty()) doc = docOf(*member);
      }
    }
    return members;
  }

  void addClass(CXXRecordDecl& record) {
    llvm::SetVector<const CXXRecordDecl*> lineage;
    addLineage(&record, lineage);
    const auto members = markedMembers(lineage);
    if (members.empty()) return;
    if (!isNameable(record)) return report(record, "a class with primitives needs a name, and must be public");
    Class bound{.name = qualifiedNameOf(record), .doc = docOf(record), .place = placeOf(record)};
    for (const CXXRecordDecl* base : llvm::drop_begin(lineage)) bound.ancestors.push_back(qualifiedNameOf(*base));
    for (const auto& [name, entry] : members) {
      std::optional<Member> member = describe(*entry.first, *roleOf(*entry.first));
      if (!member) continue;
      checkReachable(record, *entry.first);
      member->doc = entry.second;
      bound.members.push_back(*member);
    }
    describeSaving(record, bound);
    added_.emplace_back(&record, catalogue_.classes.size());
    catalogue_.classes.push_back(bound);
  }

  void addFunction(const NamedDecl& declaration) {
    const std::optional<Member> function = describe(declaration, *roleOf(declaration));
    if (!function) return;
    const auto namesakes = declaration.getDeclContext()->getRedeclContext()->lookup(declaration.getDeclName());
    if (std::distance(namesakes.begin(), namesakes.end()) > 1) {
      if (overloaded_.insert(declaration.getDeclName()).second)
        reportOverload(declaration);
      else
        return;
    }
    catalogue_.functions.push_back(*function);
  }

  /// Whether a call would compile. A class that holds a `vector<unique_ptr>` only seems copyable until this is tried.
  bool isUsable(CXXMethodDecl* method) {
    if (!method || method->isDeleted() || method->getAccess() != AS_public) return false;
    const DiagnosticErrorTrap trap(sema_.getDiagnostics());
    sema_.MarkFunctionReferenced(method->getLocation(), method);
    sema_.PerformPendingInstantiations();
    return !trap.hasErrorOccurred();
  }

  std::string whyUnbindable(CXXRecordDecl& record) {
    if (record.isInvalidDecl()) return "";
    if (record.isAbstract()) return "it is abstract";
    if (!isUsable(sema_.LookupDefaultConstructor(&record))) return "it has no public default constructor";
    if (!isUsable(sema_.LookupCopyingConstructor(&record, Qualifiers::Const))) return "it cannot be copied";
    if (!isUsable(sema_.LookupDestructor(&record))) return "it has no public destructor";
    return "";
  }

  Sema& sema_;
  ASTContext& context_;
  const Unit& unit_;
  Catalogue& catalogue_;
  std::vector<std::pair<CXXRecordDecl*, std::size_t>> added_;  ///< With their places in the catalogue.
  llvm::DenseSet<DeclarationName> overloaded_;
};

}  // namespace

std::string qualifiedNameOf(const NamedDecl& declaration) {
  PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  declaration.printQualifiedName(stream, policy);
  return name;
}

bool isNameable(const NamedDecl& declaration) {
  if (!declaration.getIdentifier() || declaration.getParentFunctionOrMethod()) return false;
  const auto* outer = dyn_cast<CXXRecordDecl>(declaration.getDeclContext());
  return !outer || (declaration.getAccess() == AS_public && isNameable(*outer));
}

bool isStandard(const CXXRecordDecl* record, StringRef name) {
  return record && record->isInStdNamespace() && record->getName() == name;
}

std::optional<Place> placeAt(SourceLocation location, const SourceManager& sources) {
  if (location.isInvalid()) return std::nullopt;
  const SourceLocation written = sources.getFileLoc(location);
  const auto [file, offset] = sources.getDecomposedLoc(written);
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry || file == sources.getMainFileID()) return std::nullopt;
  static const LangOptions plain;
  const unsigned length = Lexer::MeasureTokenLength(written, sources, plain);
  return Place{absolutePath(entry->getName().str()), offset, offset + length};
}

void collectDeclarations(Sema& sema, const Unit& unit, Catalogue& catalogue) {
  Collector collector(sema, unit, catalogue);
  collector.visit(*sema.getASTContext().getTranslationUnitDecl());
  collector.tryCopies();
}

}  // namespace muster::primitives
