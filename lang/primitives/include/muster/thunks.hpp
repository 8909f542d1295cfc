// Adapts any primitive to the one form of call in abi.hpp. Only generated code includes this.
//
// A primitive's types are deduced from its address, and all of this is inlined, so a call whose values need no
// conversion is just the call.
#pragma once

#include <bit>
#include <exception>
#include <limits>
#include <type_traits>
#include <utility>

#include "primitives.hpp"

namespace muster::thunks {

using abi::Host;
using abi::Word;

/// Specialised by the generated code: an enum's `values` in order, and a bound class's `index`.
template <class T>
struct Description;

/// For each bound class, a function that finds the part of an object that is of the base class with some index.
extern void* (*const baseFinders[])(void* object, Word base);

/// Thrown for a value that cannot cross.
struct Misfit {
  std::string reason;
};

template <class T>
[[noreturn, gnu::cold, gnu::noinline]] void refuseInteger(const char* name, Word value) {
  throw Misfit{"was given " + std::to_string(value) + " for `" + name + "`, which does not fit its C++ type (" +
               std::to_string(+std::numeric_limits<T>::min()) + " to " +
               std::to_string(+std::numeric_limits<T>::max()) + ")"};
}

/// `words`: how many a value takes. `read` is given the name of the parameter, for its messages.
template <class T>
struct Codec;

template <class T>
  requires std::is_integral_v<T>
struct Codec<T> {
  static constexpr Word words = 1;
  static T read(const Word* from, const char* name) {
    const T value = static_cast<T>(*from);
    if constexpr (!std::is_same_v<T, bool>) {
      if (static_cast<Word>(value) != *from || (std::is_unsigned_v<T> && *from < 0)) refuseInteger<T>(name, *from);
    }
    return value;
  }
  static void write(Host*, Word* to, T value) {
    if (std::is_unsigned_v<T> && static_cast<Word>(value) < 0) {
      throw Misfit{"gave " + std::to_string(+value) + ", which does not fit an `int`"};
    }
    *to = static_cast<Word>(value);
  }
};

template <class T>
  requires std::is_floating_point_v<T>
struct Codec<T> {
  static constexpr Word words = 1;
  static T read(const Word* from, const char* name) {
    const double value = std::bit_cast<double>(*from);
    if (std::is_same_v<T, float> && __builtin_fabs(value) > std::numeric_limits<float>::max()) {
      throw Misfit{std::string("was given a number for `") + name + "` that does not fit a C++ `float`"};
    }
    return static_cast<T>(value);
  }
  static void write(Host*, Word* to, double value) { *to = std::bit_cast<Word>(value); }
};

template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  static constexpr Word words = 1;
  static T read(const Word* from, const char*) { return Description<T>::values[*from]; }
  static void write(Host*, Word* to, T value) {
    *to = 0;
    for (const T candidate : Description<T>::values) {
      if (candidate == value) return;
      ++*to;
    }
    throw Misfit{"gave " + std::to_string(static_cast<Word>(value)) + ", which is none of the values of its enum"};
  }
};

template <>
struct Codec<Vec> {
  static constexpr Word words = 2;
  static Vec read(const Word* from, const char*) {
    return {std::bit_cast<double>(from[0]), std::bit_cast<double>(from[1])};
  }
  static void write(Host*, Word* to, Vec value) {
    to[0] = std::bit_cast<Word>(value.x);
    to[1] = std::bit_cast<Word>(value.y);
  }
};

/// C++ easily cuts a character in two, and everything that shows or saves a model's text expects whole ones.
inline bool isUtf8(std::string_view text) {
  for (std::size_t i = 0; i < text.size();) {
    const unsigned char first = text[i++];
    if (first < 0x80) continue;
    if (first < 0xC2 || first > 0xF4) return false;
    // The range of the second byte rules out overlong forms, surrogates and what lies beyond Unicode.
    unsigned char low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    unsigned char high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    for (int more = std::countl_one(first) - 1; more > 0; --more, ++i, low = 0x80, high = 0xBF) {
      const unsigned char next = i < text.size() ? text[i] : 0;
      if (next < low || next > high) return false;
    }
  }
  return true;
}

template <class T>
  requires std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>
struct Codec<T> {
  static constexpr Word words = 1;
  static T read(const Word* from, const char*) {
    const auto* text = reinterpret_cast<const abi::Text*>(*from);
    return T(text->bytes(), text->size);
  }
  static void write(Host* host, Word* to, std::string_view value) {
    if (!isUtf8(value)) throw Misfit{"gave text that is not valid UTF-8"};
    *to = reinterpret_cast<Word>(host->services->makeText(value.empty() ? "" : value.data(), std::ssize(value)));
  }
};

template <class T>
struct Codec<std::optional<T>> {
  using Inner = Codec<std::remove_const_t<T>>;
  static constexpr Word words = 1 + Inner::words;
  static std::optional<T> read(const Word* from, const char* name) {
    return *from ? std::optional<T>(Inner::read(from + 1, name)) : std::nullopt;
  }
  static void write(Host* host, Word* to, const std::optional<T>& value) {
    for (Word i = 0; i < words; ++i) to[i] = 0;
    if (!value) return;
    to[0] = 1;
    Inner::write(host, to + 1, *value);
  }
};

inline const abi::List& listAt(const Word* from) { return *reinterpret_cast<const abi::List*>(*from); }

template <class T>
struct ListCodec {
  static constexpr Word words = 1;
  template <class Values>
  static void write(Host* host, Word* to, const Values& values) {
    abi::List* list = host->services->makeList(std::ssize(values), Codec<T>::words);
    for (Word i = 0; i < std::ssize(values); ++i) Codec<T>::write(host, list->words + i * Codec<T>::words, values[i]);
    *to = reinterpret_cast<Word>(list);
  }
};

template <class T>
struct Codec<std::span<T>> : ListCodec<std::remove_const_t<T>> {};

template <class T>
struct Codec<std::vector<T>> : ListCodec<T> {
  static std::vector<T> read(const Word* from, const char* name) {
    const abi::List& list = listAt(from);
    std::vector<T> values;
    values.reserve(list.size);
    for (Word i = 0; i < list.size; ++i) values.push_back(Codec<T>::read(list.words + i * Codec<T>::words, name));
    return values;
  }
};

/// Holds one argument for the length of a call. `T` is the parameter's type without const or reference.
template <class T>
struct Argument {
  static constexpr Word words = Codec<T>::words;
  Argument(Host*, const Word* from, const char* name) : value(Codec<T>::read(from, name)) {}
  T&& get() { return std::move(value); }
  T value;
};

template <>
struct Argument<Context> {
  static constexpr Word words = 0;
  Argument(Host* host, const Word*, const char*) : context(host) {}
  Context& get() { return context; }
  Context context;
};

template <class T>
  requires requires { Description<T>::index; }
struct Argument<T> {
  static constexpr Word words = 2;
  Argument(Host*, const Word* from, const char* name) : object(reinterpret_cast<void*>(from[0])) {
    if (from[1] != Description<T>::index) object = baseFinders[from[1]](object, Description<T>::index);
    if (!object) throw Misfit{std::string("was given an agent for `") + name + "` that is not of its C++ class"};
  }
  T& get() { return *static_cast<T*>(object); }
  void* object;
};

/// A span looks at a copy of the list, unless it only reads words that already have its type.
template <class T>
struct Argument<std::span<T>> {
  using Element = std::remove_const_t<T>;
  static constexpr Word words = 1;
  static constexpr bool writable = !std::is_const_v<T>;

  struct Copy {
    ~Copy() { delete[] elements; }
    Element* elements = nullptr;  // Not a vector, because `vector<bool>` has no span.
  };

  Argument(Host*, const Word* from, const char* name) {
    const abi::List& list = listAt(from);
    if constexpr (std::is_same_v<T, const double> || std::is_same_v<T, const Word>) {
      view = {reinterpret_cast<T*>(list.words), static_cast<std::size_t>(list.size)};
    } else {
      copy.elements = new Element[list.size];
      for (Word i = 0; i < list.size; ++i) {
        copy.elements[i] = Codec<Element>::read(list.words + i * Codec<Element>::words, name);
      }
      view = {copy.elements, static_cast<std::size_t>(list.size)};
    }
  }
  std::span<T> get() { return view; }
  Copy copy;
  std::span<T> view;
};

template <class T>
void writeResult(Host* host, Word*& to, const T& value) {
  Word words[Codec<T>::words];
  Codec<T>::write(host, words, value);
  // Volatile, or Clang stores only the bytes that differ from the argument, and the caller's load of the word stalls.
  for (const Word word : words) *static_cast<volatile Word*>(to++) = word;
}

template <class T>
void writeBack(Host* host, Word*& to, Argument<T>& argument) {
  if constexpr (requires { requires Argument<T>::writable; }) writeResult(host, to, argument.view);
}

template <class Callee, class... Arguments>
void callWith(Host* host, Word* results, Callee callee, Arguments&&... arguments) {
  if constexpr (std::is_void_v<decltype(callee(arguments.get()...))>) {
    callee(arguments.get()...);
  } else {
    writeResult(host, results, callee(arguments.get()...));
  }
  (writeBack(host, results, arguments), ...);
}

template <class... Parameters>
struct Signature {
  static constexpr Word offsetOf(std::size_t place) {
    constexpr Word sizes[] = {Argument<std::remove_cvref_t<Parameters>>::words..., 0};
    Word offset = 0;
    for (std::size_t i = 0; i < place; ++i) offset += sizes[i];
    return offset;
  }

  /// The model's own arguments have names; a Context has none.
  static constexpr std::size_t nameOf(std::size_t place) {
    constexpr bool named[] = {!std::is_same_v<std::remove_cvref_t<Parameters>, Context>..., false};
    std::size_t count = 0;
    for (std::size_t i = 0; i < place; ++i) count += named[i];
    return count;
  }

  template <class Callee>
  static void call(Host* host, const Word* from, Word* results, const char* const* names, Callee callee) {
    [&]<std::size_t... places>(std::index_sequence<places...>) {
      callWith(host, results, callee,
               Argument<std::remove_cvref_t<Parameters>>(host, from + offsetOf(places), names[nameOf(places)])...);
    }(std::index_sequence_for<Parameters...>());
  }
};

template <class Result, class... Parameters>
Signature<Parameters...> signatureOf(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
Signature<Parameters...> signatureOf(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
Signature<Parameters...> signatureOf(Result (Class::*)(Parameters...) const);
template <class Result, class Class, class... Parameters>
Signature<Parameters...> signatureOf(Result (Class::*)(Parameters...) &);
template <class Result, class Class, class... Parameters>
Signature<Parameters...> signatureOf(Result (Class::*)(Parameters...) const&);

/// Call only while an exception is being handled.
[[gnu::cold, gnu::noinline]] inline void reportException(Host* host, const char* subject) {
  std::string message = subject;
  try {
    throw;
  } catch (const Misfit& misfit) {
    message += " " + misfit.reason;
  } catch (const std::exception& exception) {
    message += std::string(" threw an exception: ") + exception.what();
  } catch (const char* text) {
    message += std::string(" threw an exception: ") + text;
  } catch (const std::string& text) {
    message += " threw an exception: " + text;
  } catch (...) {
    message += " threw an exception that has no message";
  }
  host->services->fail(host, message.c_str());
}

template <class Work>
bool guarded(Host* host, const char* subject, Work work) {
  try {
    work();
    return true;
  } catch (...) {
    reportException(host, subject);
    return false;
  }
}

/// Calls an operation or reads an attribute. `Class` is void for a free function.
/// `names` holds what messages call the primitive, then its parameters, then one spare entry.
template <class Class, auto member>
bool call(Host* host, Word* io, const char* const* names) {
  using Member = decltype(member);
  return guarded(host, names[0], [&] {
    if constexpr (std::is_member_object_pointer_v<Member>) {
      writeResult(host, io, reinterpret_cast<Class*>(io[0])->*member);
    } else if constexpr (std::is_member_function_pointer_v<Member>) {
      Class* object = reinterpret_cast<Class*>(io[0]);
      decltype(thunks::signatureOf(member))::call(host, io + 1, io, names + 1,
                                                  [object](auto&&... values) -> decltype(auto) {
                                                    return (object->*member)(std::forward<decltype(values)>(values)...);
                                                  });
    } else {
      decltype(thunks::signatureOf(member))::call(host, std::is_void_v<Class> ? io : io + 1, io, names + 1, member);
    }
  });
}

template <class Class, auto member>
bool write(Host* host, Word* io, const char* name) {
  return guarded(host, "the C++ object", [&] {
    auto& field = reinterpret_cast<Class*>(io[0])->*member;
    field = Codec<std::remove_reference_t<decltype(field)>>::read(io + 1, name);
  });
}

template <class Class>
bool create(Host* host, Word* io, const char* subject) {
  return guarded(host, subject, [&] { io[0] = reinterpret_cast<Word>(new Class()); });
}

template <class Class>
bool copy(Host* host, Word* io, const char* subject) {
  return guarded(host, subject,
                 [&] { io[0] = reinterpret_cast<Word>(new Class(*reinterpret_cast<const Class*>(io[0]))); });
}

template <class Class>
bool destroy(Host* host, Word* io, const char* subject) {
  return guarded(host, subject, [&] { delete reinterpret_cast<Class*>(io[0]); });
}

/// Null for a base that the class has twice.
template <class Class, class Base>
void* baseOf(void* object) {
  if constexpr (std::is_convertible_v<Class*, Base*>) return static_cast<Base*>(static_cast<Class*>(object));
  return nullptr;
}

}  // namespace muster::thunks
