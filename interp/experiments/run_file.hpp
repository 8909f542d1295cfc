// A CSV file whose lines start with the number of a run. Failures throw std::runtime_error.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::experiments {

class RunFile {
 public:
  using Fields = std::vector<std::string_view>;

  /// Keeps the whole lines of the runs that are marked, among which `kept` has a place for each that the file names.
  RunFile(std::string path, const std::string& header, const std::vector<bool>& kept);
  RunFile(const RunFile&) = delete;
  ~RunFile();

  /// All or nothing.
  void append(std::string_view lines);
  void sync() const;
  /// Puts the runs in order. Nothing may be appended afterwards.
  void sort();
  /// Fields keep their quotes.
  void forEachRow(const std::function<void(const Fields&)>& visit) const;

 private:
  void copyInOrder(const std::vector<bool>& present, RunFile& draft) const;

  std::string path_;
  int file_;
  std::int64_t headerSize_, size_ = 0;
};

/// Which of the runs the file has lines of. Throws std::invalid_argument unless it is absent, or as it was written but
/// for lines that are gone.
std::vector<bool> runsIn(const std::string& path, const std::string& header, std::int64_t runs);
/// As RunFile::forEachRow, for a file that is not open.
void forEachRow(const std::string& path, std::int64_t headerSize,
                const std::function<void(const RunFile::Fields&)>& visit);

[[noreturn]] void refuseEdited(const std::string& path);

/// The number that starts a line or its first field, or 0.
std::int64_t runOf(std::string_view record);
/// The number, or 1 and 0 for `true` and `false`; otherwise NaN.
double numberIn(std::string_view field);
std::string unquoted(std::string_view field);

}  // namespace muster::experiments
