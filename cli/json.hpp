// JSON text for the commands' answers, built from the inside out, so that one file alone compiles the JSON library.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lang/base/terminal.hpp"

namespace muster::cli {

class Json {
 public:
  using Members = std::vector<std::pair<std::string_view, Json>>;

  Json() = default;  ///< Null.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(std::int64_t number) : text_(std::to_string(number)) {}
  Json(double number);

  static Json boolean(bool value) { return verbatim(value ? "true" : "false"); }
  static Json array(const std::vector<Json>& elements);
  static Json object(const Members& members);
  static Json verbatim(std::string text);

  const std::string& text() const { return text_; }
  std::string line() const { return text_ + '\n'; }

 private:
  std::string text_ = "null";
};

/// The members of an object that was read. One that is absent or null gives the fallback, or nothing.
/// Text that is no object, and a member of another type, throw std::invalid_argument.
class JsonFields {
 public:
  explicit JsonFields(std::string_view text);

  Json any(const std::string& name) const;
  bool has(const std::string& name) const { return members_.contains(name); }
  std::string text(const std::string& name) const;
  double number(const std::string& name, double fallback) const;
  std::int64_t integer(const std::string& name, std::int64_t fallback) const;
  std::vector<std::string> texts(const std::string& name) const;
  std::vector<double> numbers(const std::string& name) const;

 private:
  template <class Value>
  Value get(const std::string& name, Value fallback = {}) const;

  std::map<std::string, std::string> members_;  ///< Each as JSON text.
};

/// A range as programs are told of it. All count from 1, and columns count characters.
struct Place {
  Place(TerminalRenderer& renderer, const SourceFile& source, SourceRange range);
  Json::Members members() const;

  std::string file;
  std::int64_t line, column, endLine, endColumn;
};

}  // namespace muster::cli
