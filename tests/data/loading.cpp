#include "tests/data/loading.hpp"

#include "interp/data/csv_writer.hpp"
#include "lang/project/project.hpp"

namespace muster::test {

data::Inputs inputsOf(const TemporaryFolder& folder, const std::string& declarations) {
  const project::Project project =
      project::Loader().load({.path = folder.write("m.muster", "model M\n" + declarations), .checkData = false});
  for (const Diagnostic& diagnostic : project.checked.diagnostics) {
    if (diagnostic.severity == Severity::Error) throw std::logic_error(diagnostic.message);
  }
  return data::loadInputs(project.model());
}

std::string firstTableOf(const TemporaryFolder& folder, const std::string& declarations) {
  try {
    const data::Inputs inputs = inputsOf(folder, declarations);
    const data::Table& table = inputs.tables.at(0);
    std::string text;
    for (std::size_t row = 0; row < table.rows; ++row) {
      for (const data::Column& column : table.columns) {
        if (column.type == data::Column::Type::Shape) break;
        text += !column.missing.empty() && column.missing[row] ? "none|" : data::valueText(column, row) + "|";
      }
      text.back() = ';';
    }
    return text;
  } catch (const data::InputError& error) {
    return error.what();
  }
}

std::string shell(const TemporaryFolder& folder, const std::string& commands) {
  const Outcome outcome = runShell("set -e; " + commands, {.folder = folder.path()});
  if (outcome.status != 0) throw std::runtime_error(commands + "\n" + outcome.err);
  return outcome.out;
}

}  // namespace muster::test
