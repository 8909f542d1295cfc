#include "tests/cli/command_test.hpp"

#include <nlohmann/json.hpp>

namespace muster::test {

std::string Command::succeed(const std::string& line) const {
  const Outcome outcome = shell(line);
  EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.out << outcome.err;
  return outcome.out;
}

void Command::expectOutput(const std::string& line, const std::string& words) const {
  const std::string out = succeed(line);
  EXPECT_NE(out.find(words), std::string::npos) << line << "\ndoes not print\n" << words << "\nbut\n" << out;
}

void Command::expectFailure(const std::string& line, int status, const std::string& words) const {
  const Outcome outcome = shell(line);
  EXPECT_EQ(outcome.status, status) << line << '\n' << outcome.err;
  EXPECT_NE(outcome.err.find(words), std::string::npos) << line << "\ndoes not say\n"
                                                        << words << "\nbut\n"
                                                        << outcome.err;
}

std::string jsonAt(const std::string& json, const std::string& pointer) {
  const auto document = nlohmann::ordered_json::parse(json);
  const nlohmann::ordered_json::json_pointer place(pointer);
  if (!document.contains(place)) return "";
  return document[place].is_string() ? document[place].get<std::string>() : document[place].dump();
}

std::vector<std::string> jsonElements(const std::string& json, const std::string& pointer) {
  std::vector<std::string> elements;
  for (const auto& element : nlohmann::ordered_json::parse(jsonAt(json, pointer))) elements.push_back(element.dump());
  return elements;
}

}  // namespace muster::test
