// What annotated C++ offers to a model, as plain data that needs no Clang.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace muster::primitives {

/// Byte offsets in a C++ file.
struct Place {
  std::string file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Type {
  enum class Kind : std::uint8_t { Void, Bool, Int, Real, Text, Vec, Enum, Object, Optional, List };
  Kind kind = Kind::Void;
  std::string name;           ///< The qualified name of an Enum, or of an Object's class.
  std::vector<Type> element;  ///< One type, for Optional and List.
  bool writable = false;      ///< A non-const span, which the call writes back.
  std::string spelling;       ///< As C++ writes it.
};

struct Parameter {
  std::string name;
  Type type;
};

struct Member {
  enum class Role : std::uint8_t { Attribute, Action, Test, Function };
  Role role = Role::Action;
  std::string name;
  std::string owner;  ///< The class that declares it; empty for a free function.
  std::string qualifiedName;
  std::string doc;
  std::vector<Parameter> parameters;  ///< Without a `muster::Context&`.
  Type type;                          ///< Of the result, or of the attribute.
  bool takesContext = false;
  bool readOnly = false;  ///< A const attribute.
  Place place;            ///< Of its name.

  const char* roleName() const {
    constexpr const char* kNames[] = {"attribute", "action", "test", "function"};
    return kNames[std::size_t(role)];
  }
};

/// A piece of an object that a checkpoint stores.
struct SavedPart {
  std::string type;  ///< As generated code can write it.
  std::uint64_t offset = 0;
  bool savesItself = false;  ///< Through its `save` and `load` members.
};

struct Class {
  std::string name;  ///< Qualified.
  std::string doc;
  std::vector<std::string> ancestors;  ///< Every public base, direct or not.
  std::vector<Member> members;         ///< Inherited ones too.
  std::string unbindable;              ///< Why no concrete agent can bind it; empty when one can.
  Place place;
  std::vector<SavedPart> savedParts;
  std::string unsavable;  ///< Why a checkpoint cannot store it, naming the field; empty when one can.
  std::string layout;     ///< A digest that changes when its fields do, at any depth.
};

struct Enum {
  std::string name;  ///< Qualified.
  std::string doc;
  std::vector<std::string> values;
  Place place;
};

struct Fault {
  std::string code;  ///< `cpp-error` or `invalid-primitive`.
  std::string message;
  Place place;
  std::string omitted;  ///< The name of a member that this fault kept out of the catalogue, if any.
};

/// One translation unit: a source file, or all the headers that no source includes.
struct Unit {
  std::vector<std::string> files;
  std::vector<std::string> compileFlags;
  std::vector<std::string> linkFlags;
  std::vector<std::string> provides;  ///< The qualified names of the classes and functions whose thunks it holds.
  std::vector<std::uint32_t> inputs;  ///< Its own, as places in the catalogue's.
};

inline bool isC(std::string_view file) { return file.ends_with(".c"); }

/// A file that was read or looked for. A result is reused only while each of these is as it was.
struct Input {
  std::string path;
  bool system = false;
  std::string stamp;
};

/// One catalogue covers all the C++ files that a model uses.
struct Catalogue {
  std::vector<Class> classes;
  std::vector<Enum> enums;
  std::vector<Member> functions;
  std::vector<Fault> faults;
  std::vector<std::string> dependencies;  ///< The user's files that were read, to know when to read again.
  std::vector<Unit> units;
  std::vector<Input> inputs;
};

}  // namespace muster::primitives
