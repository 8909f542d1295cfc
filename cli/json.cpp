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
