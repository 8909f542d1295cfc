#include "lang/primitives/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace muster::primitives {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) throw std::system_error(errno, std::generic_category(), "a program cannot be started");
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }
  int number() const { return number_; }

 private:
  int number_;
};

/// False at the end of the file.
bool readMore(const Descriptor& from, std::string& text) {
  char buffer[1 << 14];
  const ssize_t size = read(from.number(), buffer, sizeof buffer);
  if (size > 0) text.append(buffer, size);
  return size > 0 || (size < 0 && errno == EINTR);
}

pid_t spawn(const std::vector<std::string>& command, const Descriptor& input, const Descriptor& output,
            const Descriptor& errors) {
  std::vector<char*> arguments;
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.number(), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) throw std::system_error(error, std::generic_category(), fmt::format("{} cannot be started", command[0]));
  return child;
}

}  // namespace

Outcome runProgram(const std::vector<std::string>& command, std::string_view input, std::chrono::seconds limit,
                   const std::function<bool()>& cancelled) {
  // Files in memory cannot fill up and block the child. Its output is a pipe, whose closing tells that it has ended.
  const Descriptor inputFile(memfd_create("input", MFD_CLOEXEC));
  const Descriptor errorFile(memfd_create("errors", MFD_CLOEXEC));
  if (pwrite(inputFile.number(), input.data(), input.size(), 0) != std::ssize(input)) {
    throw std::system_error(errno, std::generic_category(), "a program cannot be given its input");
  }
  int ends[2] = {-1, -1};
  pipe2(ends, O_CLOEXEC);
  const Descriptor output(ends[0]);
  const pid_t child = spawn(command, inputFile, Descriptor(ends[1]), errorFile);

  Outcome outcome;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  bool stopped = false;
  for (bool open = true; open && !stopped;) {
    pollfd waiting{.fd = output.number(), .events = POLLIN};
    if (poll(&waiting, 1, 10) > 0) open = readMore(output, outcome.output);
    stopped = open && (std::chrono::steady_clock::now() > deadline || (cancelled && cancelled()));
  }
  if (stopped) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  lseek(errorFile.number(), 0, SEEK_SET);
  while (readMore(errorFile, outcome.errors)) continue;
  using enum Outcome::End;
  outcome.end = stopped ? Stopped : WIFSIGNALED(status) ? Crashed : WEXITSTATUS(status) == 0 ? Succeeded : Failed;
  return outcome;
}

}  // namespace muster::primitives
