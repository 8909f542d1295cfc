#include "interp/experiments/run_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>

namespace muster::experiments {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void failToWrite(const std::string& path, int error) {
  throw std::runtime_error(fmt::format(
      "cannot write `{}`: {}; the finished runs are safe, and the same command goes on", path, std::strerror(error)));
}

/// Gives each whole record after the header, without its line end, until `visit` gives false.
void forEachRecord(const std::string& path, std::int64_t headerSize,
                   const std::function<bool(std::string_view)>& visit) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(headerSize);
  std::string record;
  bool inQuotes = false;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    record += line;
    inQuotes ^= std::ranges::count(line, '"') % 2;
    if (inQuotes) {
      record += '\n';
      continue;
    }
    if (!visit(record)) return;
    record.clear();
  }
}

void splitFields(std::string_view record, RunFile::Fields& fields) {
  fields.clear();
  bool inQuotes = false;
  for (std::size_t start = 0, end = 0; end <= record.size(); ++end) {
    if (end < record.size() && record[end] == '"') inQuotes = !inQuotes;
    if (end < record.size() && (inQuotes || record[end] != ',')) continue;
    fields.push_back(record.substr(start, end - start));
    start = end + 1;
  }
}

/// Puts a new file in the place of that one, or leaves it as it was.
void replaceFile(const std::string& path, const std::function<void(RunFile& draft)>& fill) {
  const std::string draftPath = path + ".sorting";
  fs::remove(draftPath);
  try {
    RunFile draft(draftPath, "", {});
    fill(draft);
    draft.sync();
    fs::rename(draftPath, path);
  } catch (const std::exception&) {
    fs::remove(draftPath);
    throw;
  }
}

}  // namespace

RunFile::RunFile(std::string path, const std::string& header, const std::vector<bool>& kept)
    : path_(std::move(path)), headerSize_(std::ssize(header)) {
  std::error_code absent;
  if (const std::uintmax_t size = fs::file_size(path_, absent); !absent && size >= header.size()) size_ = headerSize_;
  bool dropped = false, gaps = false;
  forEachRecord(path_, headerSize_, [&](std::string_view record) {
    const bool keeps = kept[runOf(record)];
    gaps |= keeps && dropped;
    dropped |= !keeps;
    if (keeps) size_ += std::ssize(record) + 1;
    return true;
  });
  if (gaps) {
    replaceFile(path_, [&](RunFile& draft) {
      draft.append(header);
      forEachRecord(path_, headerSize_, [&](std::string_view record) {
        if (kept[runOf(record)]) draft.append(std::string(record) + '\n');
        return true;
      });
    });
  }
  file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file_ < 0 || ftruncate(file_, size_) != 0) failToWrite(path_, errno);
  if (size_ == 0) append(header);
}

RunFile::~RunFile() { close(file_); }

void RunFile::append(std::string_view lines) {
  for (std::string_view left = lines; !left.empty();) {
    const ssize_t count = write(file_, left.data(), left.size());
    if (const int error = errno; count < 0 && error != EINTR) {
      std::ignore = ftruncate(file_, size_);
      failToWrite(path_, error);
    }
    left.remove_prefix(std::max<ssize_t>(count, 0));
  }
  size_ += std::ssize(lines);
}

void RunFile::sync() const {
  if (fdatasync(file_) != 0) failToWrite(path_, errno);
}

/// Runs end nearly in order, so few wait here for an earlier one, however many there are in all.
void RunFile::copyInOrder(const std::vector<bool>& present, RunFile& draft) const {
  constexpr std::size_t kPieceBytes = 1 << 14;
  struct Stretch {
    std::int64_t start, size;
  };
  std::map<std::int64_t, Stretch> waiting{{0, {0, headerSize_}}};
  std::ifstream from(path_, std::ios::binary);
  std::string piece;
  std::int64_t due = 0, end = headerSize_;
  const auto copyThoseDue = [&](std::int64_t unfinished) {
    while (due != unfinished && !waiting.empty() && waiting.begin()->first == due) {
      const Stretch stretch = waiting.extract(waiting.begin()).mapped();
      from.seekg(stretch.start);
      for (std::size_t left = stretch.size, count = 0; left > 0; left -= count) {
        count = std::min(left, kPieceBytes - piece.size());
        piece.resize(piece.size() + count);
        if (!from.read(&piece[piece.size() - count], std::streamsize(count))) failToWrite(path_, EIO);
        if (piece.size() == kPieceBytes) draft.append(std::exchange(piece, {}));
      }
      for (++due; due < std::ssize(present) && !present[due];) ++due;
    }
  };
  forEachRecord(path_, headerSize_, [&](std::string_view record) {
    const std::int64_t run = runOf(record), size = std::ssize(record) + 1;
    waiting.try_emplace(run, Stretch{end, 0}).first->second.size += size;
    end += size;
    copyThoseDue(run);
    return true;
  });
  copyThoseDue(-1);
  draft.append(piece);
}

void RunFile::sort() {
  std::vector<bool> present;
  bool sorted = true;
  forEachRecord(path_, headerSize_, [&](std::string_view record) {
    const auto run = std::size_t(runOf(record));
    sorted &= run + 1 >= present.size();
    present.resize(std::max(present.size(), run + 1));
    return bool(present[run] = true);
  });
  if (sorted) return sync();
  replaceFile(path_, [&](RunFile& draft) { copyInOrder(present, draft); });
}

void RunFile::forEachRow(const std::function<void(const Fields&)>& visit) const {
  experiments::forEachRow(path_, headerSize_, visit);
}

std::vector<bool> runsIn(const std::string& path, const std::string& header, std::int64_t runs) {
  std::string start(header.size(), '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(header)).gcount());
  bool sound = header.starts_with(start);
  std::vector<bool> present(runs + 1);
  std::int64_t last = 0;
  forEachRecord(path, std::ssize(header), [&](std::string_view record) {
    const std::int64_t run = runOf(record);
    sound = sound && run >= 1 && run <= runs && (run == last || !present[run]);
    if (sound) present[last = run] = true;
    return sound;
  });
  if (!sound) refuseEdited(path);
  return present;
}

void forEachRow(const std::string& path, std::int64_t headerSize,
                const std::function<void(const RunFile::Fields&)>& visit) {
  RunFile::Fields fields;
  forEachRecord(path, headerSize, [&](std::string_view record) {
    splitFields(record, fields);
    visit(fields);
    return true;
  });
}

void refuseEdited(const std::string& path) {
  throw std::invalid_argument(fmt::format("`{}` has been edited, so the experiment cannot go on in it", path));
}

std::int64_t runOf(std::string_view record) {
  std::int64_t run = 0;
  std::from_chars(record.data(), record.data() + record.size(), run);
  return run;
}

double numberIn(std::string_view field) {
  if (field == "true" || field == "false") return field == "true";
  double value = NAN;
  const char* end = field.data() + field.size();
  return std::from_chars(field.data(), end, value).ptr == end ? value : NAN;
}

std::string unquoted(std::string_view field) {
  if (!field.starts_with('"')) return std::string(field);
  std::string text;
  for (std::size_t place = 1; place + 1 < field.size(); place += field[place] == '"' ? 2 : 1) text += field[place];
  return text;
}

}  // namespace muster::experiments
