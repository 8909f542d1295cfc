#include "cli/run_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "cli/messages.hpp"
#include "interp/data/csv_writer.hpp"
#include "lang/base/terminal.hpp"

namespace muster::cli {
namespace {

/// Well under what a pipe holds, so that a write seldom waits for its reader.
constexpr std::size_t kBufferBytes = 1 << 15;

std::string timeText(double seconds) {
  if (seconds < 1) return fmt::format("{:.0f} ms", std::ceil(seconds * 1000));
  if (seconds < 100) return fmt::format("{:.1f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string sketchOf(const std::vector<run::Sample>& samples, double least, double greatest) {
  constexpr std::string_view kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t width = std::min<std::size_t>(samples.size(), 30);
  std::string sketch;
  for (std::size_t bar = 0; bar < width && greatest > least; ++bar) {
    const std::size_t begin = bar * samples.size() / width, end = (bar + 1) * samples.size() / width;
    double share = 0;
    for (std::size_t i = begin; i < end; ++i) share += (samples[i].value / 2 - least / 2) / (greatest / 2 - least / 2);
    sketch += kBars[std::clamp(std::lround(7 * share / double(end - begin)), 0L, 7L)];
  }
  return sketch;
}

}  // namespace

RunOutput::RunOutput() : descriptor_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) { dup2(STDERR_FILENO, STDOUT_FILENO); }

RunOutput::~RunOutput() {
  // Something else has failed, and the rows so far are still to be kept.
  if (!closed) std::ignore = write(descriptor_, pending.data(), pending.size());
  std::fflush(stdout);
  dup2(descriptor_, STDOUT_FILENO);
  close(descriptor_);
}

void RunOutput::flush() {
  const std::string text = std::exchange(pending, {});
  pending.reserve(2 * kBufferBytes);
  for (std::string_view rest = text; !rest.empty() && !closed;) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno == EPIPE) {
      closed = true;
    } else if (errno != EINTR) {
      throw std::runtime_error(fmt::format("cannot write the output: {}", std::strerror(errno)));
    }
  }
}

void RunOutput::flushIfLarge() {
  if (pending.size() >= kBufferBytes) flush();
}

bool RunOutput::isTerminal() const { return isatty(descriptor_); }

void CsvPrinter::begin(const simulation::Simulation& /*simulation*/, const run::Observation& first) {
  data::appendCsvHeader(output_.pending, first.world(), first.leading);
}

void CsvPrinter::observe(const run::Observation& observation) {
  data::appendCsvRows(output_.pending, observation.world(), observation.leading);
  output_.flushIfLarge();
}

ProgressPrinter::ProgressPrinter(bool pipes) : terminal_(isatty(STDERR_FILENO)), showsProgress_(terminal_ && !pipes) {}

void ProgressPrinter::log(std::int64_t /*step*/, std::string_view text) {
  erase();
  const std::string line = (terminal_ ? printable(text) : std::string(text)) + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void ProgressPrinter::tick(const run::Progress& progress) {
  if (!showsProgress_ || progress.seconds < 0.25) return;
  std::string line = fmt::format("step {}", progress.step);
  if (progress.lastStep > 0 && progress.step > 0) {
    const double share = double(progress.step) / double(*progress.lastStep);
    const int filled = std::min(int(24 * share), 24);
    line = fmt::format("[{:24}] {} of {}, about {} left", std::string(filled, '='), line, *progress.lastStep,
                       timeText(progress.seconds * (1 - share) / share));
  }
  std::fputs(fmt::format("\r{}\x1B[K", line).c_str(), stderr);
  shown_ = true;
}

void ProgressPrinter::erase() {
  if (std::exchange(shown_, false)) std::fputs("\r\x1B[K", stderr);
}

std::string summaryOf(std::string_view modelName, const run::History& history, const run::Ending& ending) {
  std::string text = fmt::format("{} ran {} in {}.\n", modelName, counted(ending.progress.step, "step"),
                                 timeText(ending.progress.seconds));
  if (history.probes.empty())
    return text +
           "It has no probe. A line such as `probe sheep = "
           "count(Sheep)` adds one.\n";
  std::size_t width = 5;
  for (const run::History::Probe& probe : history.probes) width = std::max(width, probe.name.size());
  text += fmt::format("\n  {:{}}  {:>11} {:>11} {:>11}\n", "probe", width, "last", "least", "greatest");
  for (const run::History::Probe& probe : history.probes) {
    text += fmt::format("  {:{}}  {:>11}", probe.name, width, printable(probe.last));
    if (const std::vector<run::Sample> samples = probe.series.samples(); !samples.empty()) {
      const auto [least, greatest] = std::ranges::minmax(samples, {}, &run::Sample::value);
      text += fmt::format(" {:>11} {:>11}  {}", run::shortNumber(least.value), run::shortNumber(greatest.value),
                          sketchOf(samples, least.value, greatest.value));
    }
    text += '\n';
  }
  return text + '\n';
}

std::string profileOf(const model::Model& model, const run::Profiler& profiler) {
  constexpr int kMostOfEachForm = 12;
  TerminalRenderer renderer(model.files);
  std::string text =
      fmt::format("The steps took {}, on one thread and slowed by the profiler.", timeText(profiler.seconds()));
  std::string_view form;
  int shown = 0;
  for (const run::Profiler::Entry& entry : profiler.entries()) {
    if (std::exchange(form, entry.form) != entry.form) {
      text += fmt::format("\n\n   total     own  {}", form);
      shown = 0;
    }
    if (++shown <= kMostOfEachForm)
      text += fmt::format("\n  {:5.1f}%  {:5.1f}%  {}  ({})", 100 * entry.seconds / profiler.seconds(),
                          100 * entry.ownSeconds / profiler.seconds(), entry.name, renderer.place(entry.range));
  }
  return text;
}

}  // namespace muster::cli
