#include "lang/primitives/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <future>
#include <system_error>
#include <thread>
#include <utility>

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
bool readMore(int from, std::string& text) {
  char buffer[1 << 14];
  const ssize_t size = read(from, buffer, sizeof buffer);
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

/// What comes before each question and answer of a Resident.
struct Head {
  std::uint64_t size = 0, failed = 0;
};

std::string framed(std::string_view body, bool failed) {
  const Head head{body.size(), failed};
  return std::string(reinterpret_cast<const char*>(&head), sizeof head).append(body);
}

/// Once all of a message has come, takes its head off.
bool unframe(std::string& received, Head& head) {
  if (received.size() < sizeof head) return false;
  std::memcpy(&head, received.data(), sizeof head);
  if (received.size() - sizeof head < head.size) return false;
  received.erase(0, sizeof head);
  return true;
}

/// False when the other side has gone.
bool sendSome(int socket, std::string_view& unsent, int flags) {
  const ssize_t size = send(socket, unsent.data(), unsent.size(), flags | MSG_NOSIGNAL);
  if (size > 0) unsent.remove_prefix(size);
  return size >= 0 || errno == EINTR || errno == EAGAIN;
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
    if (poll(&waiting, 1, 10) > 0) open = readMore(output.number(), outcome.output);
    stopped = open && (std::chrono::steady_clock::now() > deadline || (cancelled && cancelled()));
  }
  if (stopped) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  lseek(errorFile.number(), 0, SEEK_SET);
  while (readMore(errorFile.number(), outcome.errors)) continue;
  using enum Outcome::End;
  outcome.end = stopped ? Stopped : WIFSIGNALED(status) ? Crashed : WEXITSTATUS(status) == 0 ? Succeeded : Failed;
  return outcome;
}

void onAllProcessors(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(
      std::min<std::size_t>(count, std::max(1U, std::thread::hardware_concurrency())));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t number = next++; number < count; number = next++) work(number);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

Outcome Resident::ask(std::string_view question, std::chrono::seconds limit, const std::function<bool()>& cancelled) {
  // One that is idle has nothing to say, unless it has been ended from outside.
  if (pollfd idle{.fd = socket_, .events = POLLIN}; poll(&idle, 1, 0) > 0) end();
  if (process_ == 0) {
    end();
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    socket_ = ends[0];
    const Descriptor theirs(ends[1]), nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    process_ = spawn(command_, theirs, nowhere, nowhere);
  }
  using enum Outcome::End;
  const std::string message = framed(question, false);
  const auto deadline = std::chrono::steady_clock::now() + limit;
  Outcome outcome{Succeeded};
  Head head;
  for (std::string_view unsent = message; outcome.end == Succeeded && !unframe(outcome.output, head);) {
    pollfd waiting{.fd = socket_, .events = short(unsent.empty() ? POLLIN : POLLOUT)};
    if (poll(&waiting, 1, 10) > 0) {
      if (!(unsent.empty() ? readMore(socket_, outcome.output) : sendSome(socket_, unsent, MSG_DONTWAIT)))
        outcome.end = Crashed;
    } else if (std::chrono::steady_clock::now() > deadline || (cancelled && cancelled())) {
      outcome.end = Stopped;
    }
  }
  if (outcome.end == Succeeded && head.failed) outcome = {Failed, "", outcome.output};
  if (outcome.end != Succeeded) end();
  return outcome;
}

void Resident::end() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
}

void answerAsResident(const std::function<std::string(const std::string&)>& answer) {
  for (std::string question; readMore(STDIN_FILENO, question);) {
    if (Head head; !unframe(question, head)) continue;
    std::string message;
    try {
      message = framed(answer(std::exchange(question, {})), false);
    } catch (const std::exception& error) {
      message = framed(error.what(), true);
    }
    for (std::string_view unsent = message; !unsent.empty();)
      if (!sendSome(STDIN_FILENO, unsent, 0)) return;
  }
}

}  // namespace muster::primitives
