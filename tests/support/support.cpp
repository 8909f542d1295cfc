#include "tests/support/support.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "lang/base/installation.hpp"

namespace muster::test {
namespace fs = std::filesystem;
namespace {

const struct PrivateCache {
  PrivateCache() { setenv("XDG_CACHE_HOME", folder.path().c_str(), 1); }
  TemporaryFolder folder;
} privateCache;

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& additions) {
  std::vector<std::string> entries = additions;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry, name = text.substr(0, text.find('=') + 1);
    if (std::ranges::none_of(additions, [&](const std::string& added) { return added.starts_with(name); }))
      entries.emplace_back(text);
  }
  return entries;
}

}  // namespace

Outcome runProgram(const std::vector<std::string>& arguments, const Invocation& invocation) {
  const TemporaryFolder streams;
  const std::string paths[] = {streams.write("in", invocation.input), streams.write("out", ""),
                               streams.write("err", "")};
  const std::vector<std::string> environment = environmentWith(invocation.environment);
  const std::vector<char*> argv = pointersTo(arguments), envp = pointersTo(environment);
  const unsigned slowdown = std::getenv("MUSTER_SANITIZED") ? 10 : 1;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    for (int stream = 0; stream < 3; ++stream)
      dup2(open(paths[stream].c_str(), O_CLOEXEC | (stream ? O_WRONLY | O_APPEND : O_RDONLY)), stream);
    std::signal(SIGINT, SIG_DFL);  // A shell has it ignored by what runs in the background, and some tests send it.
    alarm(invocation.seconds * slowdown);
    if (invocation.folder.empty() || chdir(invocation.folder.c_str()) == 0) execvpe(argv[0], argv.data(), envp.data());
    perror(argv[0]);
    _exit(127);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(paths[1]), readFile(paths[2])};
}

std::string musterPath() { return installationRoot() / "bin" / "muster"; }

Outcome runMuster(std::vector<std::string> arguments, const Invocation& invocation) {
  arguments.insert(arguments.begin(), musterPath());
  return runProgram(arguments, invocation);
}

Outcome runShell(const std::string& line, const Invocation& invocation) {
  return runProgram({"bash", "-c", "PATH=$0:$PATH; " + line, installationRoot() / "bin"}, invocation);
}

std::string readFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

bool exists(const std::string& path) { return fs::exists(path); }

std::vector<std::string> filesUnder(const std::string& folder, std::string_view ending) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    if (entry.is_regular_file() && entry.path().native().ends_with(ending)) paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::vector<std::string> csvColumn(std::string_view csv, std::string_view heading) {
  const std::vector<std::string> lines = split(csv), headings = split(lines.empty() ? "" : lines[0], ',');
  const std::size_t place = std::ranges::find(headings, heading) - headings.begin();
  if (place == headings.size()) throw std::runtime_error("there is no column " + std::string(heading));
  std::vector<std::string> values;
  for (std::size_t row = 1; row < lines.size(); ++row) values.push_back(split(lines[row] + ",", ',').at(place));
  return values;
}

TemporaryFolder::TemporaryFolder() : path_(fs::canonical(fs::temp_directory_path()) / "muster-test-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view content) const {
  const fs::path path = *this / name;
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush))
    throw std::runtime_error("cannot write " + path.native());
  return path;
}

std::string sharedPath(std::string_view name) { return (fs::current_path() / "../shared" / name).lexically_normal(); }

}  // namespace muster::test
