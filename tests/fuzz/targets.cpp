#include "tests/fuzz/targets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "interp/simulation/snapshot.hpp"
#include "lang/analysis/analyse.hpp"
#include "lang/format/format.hpp"
#include "lang/papyrus/import.hpp"
#include "lang/semantics/check.hpp"
#include "lsp/framing/framing.hpp"

namespace muster::fuzz {
namespace {

void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(promise);
}

void feedModel(const std::string& text) {
  const auto tree = syntax::parse({"fuzzed.muster", text});
  semantics::Checked checked = semantics::check({.sources = {tree}, .wantsIndex = true, .wantsLints = true});
  std::vector<Diagnostic> found = checked.syntaxErrors ? checked.lints : analysis::analyse(*checked.model);
  found.insert(found.end(), checked.diagnostics.begin(), checked.diagnostics.end());
  const auto lies = [&](SourceRange range) {
    return range.begin <= range.end && range.end <= checked.model->files.at(std::size_t(range.file))->text.size();
  };
  for (const Diagnostic& diagnostic : found) {
    require(lies(diagnostic.range), "a fault lies in its file");
    for (const Fix& fix : diagnostic.fixes)
      for (const TextEdit& edit : fix.edits) require(lies(edit.range), "a fix lies in its file");
  }
  if (checked.syntaxErrors) return;
  const auto laidOut = syntax::parse({"", format::formatted(*tree)});
  require(laidOut->diagnostics.empty(), "formatting leaves the syntax sound");
  require(format::formatted(*laidOut) == laidOut->source.text, "formatting twice is formatting once");
}

void feedImporter(const std::string& bytes) {
  static const int file = memfd_create("fuzzed.uml", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == ssize_t(bytes.size()),
          "the file is written");
  try {
    const papyrus::Import made = papyrus::importModel("/proc/self/fd/" + std::to_string(file), "made.muster",
                                                      [](const std::string&) { return RasterSummary{2, 2, 0, 1}; });
    require(syntax::parse({"", made.text})->diagnostics.empty(), "what is imported is Muster");
  } catch (const std::runtime_error&) {
    return;
  }
}

/// The bytes are tried as a file, and as the state inside one.
void feedCheckpoint(const std::string& bytes) {
  const auto [snapshot, note] =
      simulation::decodeCheckpoint(simulation::encodeCheckpoint({.step = 3, .bytes = bytes}, bytes));
  require(snapshot.bytes == bytes && note == bytes && snapshot.step == 3, "a checkpoint reads back");
  try {
    simulation::decodeCheckpoint(bytes);
  } catch (const simulation::Misfit&) {
    return;
  }
}

std::string framesOf(std::string_view bytes, std::size_t piece) {
  using enum lsp::Framer::Frame::Kind;
  lsp::Framer framer;
  std::string frames;
  for (std::size_t done = 0; done < bytes.size(); done += piece) {
    framer.append(bytes.substr(done, piece));
    for (auto frame = framer.next(100); frame.kind != Incomplete; frame = framer.next(100)) {
      frames += std::to_string(int(frame.kind)) + std::string(frame.text);
      if (frame.kind == Broken) return frames;
    }
  }
  return frames;
}

void feedFraming(const std::string& bytes) {
  require(framesOf(bytes, 3) == framesOf(bytes, bytes.size()), "messages are the same however the bytes arrive");
}

constexpr Target kTargets[] = {
    {"model", feedModel}, {"importer", feedImporter}, {"checkpoint", feedCheckpoint}, {"framing", feedFraming}};

}  // namespace

std::span<const Target> targets() { return kTargets; }

}  // namespace muster::fuzz

/// What libFuzzer calls. The variable TARGET says which parser.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const char* name = std::getenv("TARGET");
  for (const muster::fuzz::Target& target : muster::fuzz::targets()) {
    if (!name || target.name != name) continue;
    target.feed({reinterpret_cast<const char*>(bytes), size});
    return 0;
  }
  throw std::invalid_argument("set TARGET to model, importer, checkpoint or framing");
}
