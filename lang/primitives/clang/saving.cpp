// Parts are found by offset, which reaches private fields too. The compiler that uses the offsets is this same Clang.
#include "lang/primitives/clang/saving.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>

#include "lang/primitives/cache.hpp"

namespace muster::primitives {
namespace {
using namespace clang;

/// How generated code writes a type that is stored as it is. Empty for any other.
std::string plainSpelling(QualType written, bool contained) {
  const QualType type = written.getCanonicalType().getUnqualifiedType();
  if (const auto* enumeration = type->getAs<EnumType>()) {
    const EnumDecl& declaration = *enumeration->getDecl();
    if (!contained) return plainSpelling(declaration.getIntegerType(), false);
    return isNameable(declaration) ? "::" + qualifiedNameOf(declaration) : "";
  }
  if (type->isBooleanType()) return "bool";
  if (type->isBuiltinType() && type->isArithmeticType() && !type->isSpecificBuiltinType(BuiltinType::LongDouble)) {
    return type.getAsString();
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record && qualifiedNameOf(*record) == "muster::Vec") return "muster::Vec";
  const auto* generic = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  const bool optional = isStandard(generic, "optional"), text = isStandard(generic, "basic_string");
  if (!optional && !text && !isStandard(generic, "vector")) return "";
  const auto arguments = generic->getTemplateArgs().asArray();
  if (!optional && !isStandard(arguments.back().getAsType()->getAsCXXRecordDecl(), "allocator")) return "";
  const std::string inner = plainSpelling(arguments[0].getAsType(), true);
  return inner.empty() ? "" : fmt::format("std::{}<{}>", generic->getName().str(), inner);
}

/// Only its own members count: inherited ones would not know of its fields.
bool savesItself(const CXXRecordDecl& record) {
  bool saves = false, loads = false;
  for (const CXXMethodDecl* method : record.methods()) {
    if (method->getAccess() != AS_public || !method->getIdentifier()) continue;
    saves |= method->getName() == "save" && method->isConst() && method->param_empty() &&
             isStandard(method->getReturnType()->getAsCXXRecordDecl(), "basic_string");
    if (method->getName() != "load" || method->getNumParams() != 1) continue;
    const CXXRecordDecl* taken = method->getParamDecl(0)->getType().getNonReferenceType()->getAsCXXRecordDecl();
    loads |= isStandard(taken, "basic_string_view") || isStandard(taken, "basic_string");
  }
  return saves && loads && isNameable(record) && !isa<ClassTemplateSpecializationDecl>(record);
}

bool isUsers(const CXXRecordDecl* record) {
  return record && record->hasDefinition() && !record->isInvalidDecl() &&
         !record->getASTContext().getSourceManager().isInSystemHeader(record->getLocation());
}

/// `whole` is false for a base, whose virtual bases belong to the object around it. Gives a field that cannot be
/// stored.
const FieldDecl* addParts(const CXXRecordDecl& record, std::uint64_t offset, bool whole,
                          std::vector<SavedPart>& parts) {
  const ASTRecordLayout& layout = record.getASTContext().getASTRecordLayout(&record);
  const std::size_t before = parts.size();
  const FieldDecl* obstacle = nullptr;
  for (const CXXBaseSpecifier& specifier : record.bases()) {
    const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    if (obstacle || specifier.isVirtual()) continue;
    obstacle = addParts(*base, offset + layout.getBaseClassOffset(base).getQuantity(), false, parts);
  }
  for (const CXXBaseSpecifier& specifier : record.vbases()) {
    const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    if (obstacle || !whole) break;
    obstacle = addParts(*base, offset + layout.getVBaseClassOffset(base).getQuantity(), false, parts);
  }
  for (const FieldDecl* field : record.fields()) {
    if (obstacle) break;
    const std::uint64_t at = offset + layout.getFieldOffset(field->getFieldIndex()) / 8;
    const std::string type = plainSpelling(field->getType(), false);
    const CXXRecordDecl* inner = field->getType()->getAsCXXRecordDecl();
    if (field->isBitField() || record.isUnion() || (type.empty() && !isUsers(inner))) {
      obstacle = field;
    } else if (type.empty()) {
      obstacle = addParts(*inner, at, true, parts);
    } else {
      parts.push_back({type, at});
    }
  }
  if (!obstacle || !savesItself(record)) return obstacle;
  parts.resize(before);
  parts.push_back({"::" + qualifiedNameOf(record), offset, true});
  return nullptr;
}

/// Follows containers and pointers too, because new code is handed the objects that old code made.
void describeType(QualType written, llvm::DenseSet<const clang::Type*>& seen, std::string& text) {
  const QualType type = written.getCanonicalType();
  text += type.getAsString() + ";";
  if (!seen.insert(type.getTypePtr()).second) return;
  if (!type->getPointeeType().isNull()) describeType(type->getPointeeType(), seen, text);
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) describeType(array->getElementType(), seen, text);
  if (const auto* enumeration = type->getAs<EnumType>()) {
    describeType(enumeration->getDecl()->getIntegerType(), seen, text);
    for (const EnumConstantDecl* value : enumeration->getDecl()->enumerators()) {
      text += fmt::format("{}={};", value->getNameAsString(), value->getInitVal().getRawData()[0]);
    }
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (const auto* generic = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record)) {
    for (const TemplateArgument& argument : generic->getTemplateArgs().asArray()) {
      for (const TemplateArgument& each :
           argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : argument) {
        if (each.getKind() == TemplateArgument::Type) describeType(each.getAsType(), seen, text);
      }
    }
  }
  if (!isUsers(record)) return;
  const ASTRecordLayout& layout = record->getASTContext().getASTRecordLayout(record);
  text += fmt::format("{} bytes;", layout.getSize().getQuantity());
  for (const CXXBaseSpecifier& base : record->bases()) describeType(base.getType(), seen, text);
  for (const FieldDecl* field : record->fields()) {
    text += fmt::format("{} at {}:", field->getNameAsString(), layout.getFieldOffset(field->getFieldIndex()));
    describeType(field->getType(), seen, text);
  }
}

}  // namespace

void describeSaving(const CXXRecordDecl& record, Class& bound) {
  // Clang cannot lay out a class that has errors, and C++ with errors is never run.
  if (record.getASTContext().getDiagnostics().hasErrorOccurred()) return;
  if (const FieldDecl* obstacle = addParts(record, 0, true, bound.savedParts)) {
    bound.unsavable = fmt::format(
        "a `{}` cannot be saved, because the field `{}` is a `{}`; give its class the public members "
        "`std::string save() const` and `void load(std::string_view)`",
        bound.name, qualifiedNameOf(*obstacle), obstacle->getType().getAsString());
  }
  llvm::DenseSet<const clang::Type*> seen;
  std::string text;
  describeType(record.getASTContext().getCanonicalTagType(&record), seen, text);
  bound.layout = digestOf(text);
}

}  // namespace muster::primitives
