// A data file as rows of text, whatever its format. Finding headings and reading values is then done once for all.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/semantics/model.hpp"

namespace muster::data {

struct Cell {
  enum class Form : std::uint8_t {
    Bare,
    Quoted,  ///< Meant as text, so that "NA" can be Namibia.
    Number,  ///< Stored as a number, so that its point is surely a decimal point.
  };
  std::string_view text;
  Form form = Form::Bare;
};

/// Is given each row with its line, row or feature number. The cells last only for the call. False stops the reading.
using RowVisitor = std::function<bool(std::span<const Cell>, std::uint32_t)>;

/// Failures throw std::runtime_error with a cause, to be put after the file's name.
class RowSource {
 public:
  virtual ~RowSource() = default;
  /// The ways to read it, among which the declared headings choose: sheets, layers, or a text file's separators.
  virtual std::vector<std::string> parts() = 0;
  /// A layer's first row holds the names of its fields.
  virtual void read(std::size_t part, const RowVisitor& visit) = 0;
  /// About how many rows there are, or 0 where it would take long to say.
  virtual std::size_t expectedRows() const { return 0; }
};

enum class Portion : std::uint8_t { Whole, Opening };

/// Loads GDAL unless it is a text table.
std::unique_ptr<RowSource> openRows(const std::string& path, const model::Reading& reading, Portion portion);

/// Throws the cause unless the path is an ordinary local file, or a folder that is a geodatabase.
void requireLocalFile(const std::string& path);

/// The path itself, or when its last part has a `*`, the files that match, with 2 before 10. Throws if none does.
std::vector<std::string> filesMatching(const std::string& path);

}  // namespace muster::data
