// The thunks that turn a bound object into bytes and back. Only generated code includes this.
//
// A number is its own bytes. A text, a list or an optional is a count, then its elements.
#pragma once

#include "thunks.hpp"

namespace muster::thunks {

template <class T>
void put(std::string& bytes, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    thunks::put(bytes, value.has_value());
    if (value) thunks::put(bytes, *value);
  } else if constexpr (requires { value.size(); }) {
    thunks::put(bytes, value.size());
    for (const typename T::value_type& element : value) thunks::put(bytes, element);
  } else {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

inline void requireFit(bool fits) {
  if (!fits) throw Misfit{"failed, because what was saved does not fit the class"};
}

template <class T>
T take(std::string_view& bytes) {
  T value{};
  if constexpr (std::is_same_v<T, bool>) {
    value = take<char>(bytes) != 0;
  } else if constexpr (requires { value.has_value(); }) {
    if (take<bool>(bytes)) value = take<typename T::value_type>(bytes);
  } else if constexpr (requires { value.size(); }) {
    for (auto left = take<std::size_t>(bytes); left > 0; --left) value.push_back(take<typename T::value_type>(bytes));
  } else {
    requireFit(bytes.size() >= sizeof value);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  }
  return value;
}

/// A field or a base of an object. Its `save` and `load` are not called virtually, as they stand for this part only.
template <class T, std::size_t offset, bool savesItself>
struct Part {
  static void save(Word object, std::string& bytes) {
    const T& part = *reinterpret_cast<const T*>(object + offset);
    if constexpr (savesItself) {
      thunks::put(bytes, part.T::save());
    } else {
      thunks::put(bytes, part);
    }
  }

  static void load(Word object, std::string_view& bytes) {
    T& part = *reinterpret_cast<T*>(object + offset);
    if constexpr (savesItself) {
      part.T::load(take<std::string>(bytes));
    } else {
      part = take<T>(bytes);
    }
  }
};

template <class... Parts>
bool save(Host* host, Word* io, const char* subject) {
  return guarded(host, subject, [&] {
    std::string bytes;
    (Parts::save(io[0], bytes), ...);
    io[0] = reinterpret_cast<Word>(host->services->makeText(bytes.data(), std::ssize(bytes)));
  });
}

template <class... Parts>
bool load(Host* host, Word* io, const char* subject) {
  return guarded(host, subject, [&] {
    std::string_view bytes = Codec<std::string_view>::read(io + 1, "");
    (Parts::load(io[0], bytes), ...);
    requireFit(bytes.empty());
  });
}

}  // namespace muster::thunks
