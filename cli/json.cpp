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

Json::Members placeMembers(TerminalRenderer& renderer, const SourceFile& file, SourceRange range) {
  const LineMap& lines = renderer.lines(range.file);
  const LineColumn begin = lines.position(range.begin), end = lines.position(range.end);
  return {{"file", file.path},
          {"line", std::int64_t{begin.line + 1}},
          {"column", std::int64_t{begin.column + 1}},
          {"end_line", std::int64_t{end.line + 1}},
          {"end_column", std::int64_t{end.column + 1}}};
}

}  // namespace muster::cli
