#include "cli/json.hpp"

#include <nlohmann/json.hpp>

namespace muster::cli {

Json::Json(std::string_view text)
    : text_(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

Json::Json(double number) : text_(nlohmann::json(number).dump()) {}

Json Json::array(const std::vector<Json>& elements) {
  std::string text;
  for (const Json& element : elements) text += (text.empty() ? "" : ",") + element.text_;
  return verbatim('[' + text + ']');
}

Json Json::object(const Members& members) {
  std::string text;
  for (const auto& [name, value] : members) text += (text.empty() ? "" : ",") + Json(name).text_ + ':' + value.text_;
  return verbatim('{' + text + '}');
}

Json Json::verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

JsonFields::JsonFields(std::string_view text) {
  // Nothing that is read lies deeper than a list, and printing recurses.
  const auto shallow = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) { return depth < 4; };
  const nlohmann::json object = nlohmann::json::parse(text, shallow, false);
  if (!object.is_object()) throw std::invalid_argument("a command is one JSON object on one line");
  for (const auto& [name, value] : object.items())
    if (!value.is_null()) members_[name] = value.dump();
}

template <class Value>
Value JsonFields::get(const std::string& name, Value fallback) const {
  try {
    return has(name) ? nlohmann::json::parse(members_.at(name)).get<Value>() : fallback;
  } catch (const nlohmann::json::exception&) {
    throw std::invalid_argument("`" + name + "` has a value of the wrong type");
  }
}

Json JsonFields::any(const std::string& name) const { return has(name) ? Json::verbatim(members_.at(name)) : Json(); }
std::string JsonFields::text(const std::string& name) const { return get<std::string>(name); }
double JsonFields::number(const std::string& name, double fallback) const { return get(name, fallback); }
std::int64_t JsonFields::integer(const std::string& name, std::int64_t fallback) const { return get(name, fallback); }
std::vector<std::string> JsonFields::texts(const std::string& name) const {
  return get<std::vector<std::string>>(name);
}
std::vector<double> JsonFields::numbers(const std::string& name) const { return get<std::vector<double>>(name); }

Place::Place(TerminalRenderer& renderer, const SourceFile& source, SourceRange range) : file(source.path) {
  const LineMap& lines = renderer.lines(range.file);
  const LineColumn begin = lines.position(range.begin), end = lines.position(range.end);
  line = begin.line + 1;
  column = begin.column + 1;
  endLine = end.line + 1;
  endColumn = end.column + 1;
}

Json::Members Place::members() const {
  return {{"file", file}, {"line", line}, {"column", column}, {"end_line", endLine}, {"end_column", endColumn}};
}

}  // namespace muster::cli
