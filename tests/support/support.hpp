// What tests share: running programs, temporary folders and the data in ../shared.
// Tests run from the project's root. A test program that uses this has an empty cache of its own, as have its children.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muster::test {

struct Invocation {
  std::string folder;                    ///< The working folder; by default the project's root.
  std::string input;                     ///< All of standard input.
  std::vector<std::string> environment;  ///< Further `NAME=value` entries.
  unsigned seconds = 120;                ///< After this long the program is ended by SIGALRM.
};

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out, err;
};

/// The first argument is the program, which is looked for on the path.
Outcome runProgram(const std::vector<std::string>& arguments, const Invocation& invocation = {});
/// The test's CMakeLists.txt needs `add_dependencies(its_target muster)`.
Outcome runMuster(std::vector<std::string> arguments, const Invocation& invocation = {});
/// Runs a line in bash, where `muster` is on the path.
Outcome runShell(const std::string& line, const Invocation& invocation = {});
std::string musterPath();

/// Throws if the file cannot be read.
std::string readFile(const std::string& path);
bool exists(const std::string& path);
/// The files under a folder, at any depth, whose names end in this way; sorted.
std::vector<std::string> filesUnder(const std::string& folder, std::string_view ending);
/// The parts between separators. One at the very end closes the last part, so text splits into its lines.
std::vector<std::string> split(std::string_view text, char separator = '\n');
/// One column of CSV without quotes, such as `muster run` prints, found by its heading. Throws if there is none.
std::vector<std::string> csvColumn(std::string_view csv, std::string_view heading);

/// Removed, with all that it holds, when it goes out of scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }
  /// Makes any folders in the name too, and gives the whole path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string read(std::string_view name) const { return readFile(*this / name); }
  /// Runs `muster` with this as its working folder.
  Outcome muster(const std::vector<std::string>& arguments) const { return runMuster(arguments, {.folder = path_}); }

 private:
  std::string path_;
};

/// The absolute path of something in ../shared, such as `data/gis/roads.shp`.
std::string sharedPath(std::string_view name);

}  // namespace muster::test

#define SKIP_WITHOUT_SHARED(name) \
  if (!::muster::test::exists(::muster::test::sharedPath(name))) GTEST_SKIP() << "../shared/" << (name) << " is absent"
