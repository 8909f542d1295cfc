// A checkpoint file is a line that names its format and version, and one Zstandard frame with a checksum. The frame
// holds the step, the seed, the caller's note and the snapshot's bytes.
#include <fmt/format.h>
#include <zstd.h>

#include <charconv>

#include "interp/simulation/snapshot_bytes.hpp"
#include "lang/base/memory.hpp"

namespace muster::simulation {
namespace {

constexpr std::string_view kOpening = "Muster checkpoint ";
constexpr int kVersion = 1;

/// One frame of both. The body is large, so it is not joined to the head first.
std::string withCompressed(std::string file, std::string_view head, std::string_view body) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), head.size() + body.size());
  const std::size_t start = file.size();
  std::size_t left = 0;
  file.resize_and_overwrite(start + ZSTD_compressBound(head.size() + body.size()), [&](char* bytes, std::size_t room) {
    ZSTD_outBuffer out{bytes, room, start};
    ZSTD_inBuffer first{head.data(), head.size(), 0}, second{body.data(), body.size(), 0};
    left = ZSTD_compressStream2(context.get(), &out, &first, ZSTD_e_continue);
    if (ZSTD_isError(left) == 0) left = ZSTD_compressStream2(context.get(), &out, &second, ZSTD_e_end);
    return out.pos;
  });
  if (left != 0) throw Misfit(fmt::format("it cannot be compressed: {}", ZSTD_getErrorName(left)));
  return file;
}

/// Grows with what the frame really holds, whatever size it claims.
std::string decompress(std::string_view frame) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string plain;
  constexpr unsigned long long kLikelyRatio = 16;
  reserveToFill(plain, std::min(ZSTD_getFrameContentSize(frame.data(), frame.size()), kLikelyRatio * frame.size()) +
                           ZSTD_DStreamOutSize());
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  for (std::size_t wanted = 1; wanted != 0;) {
    const std::size_t filled = plain.size();
    plain.resize(filled + ZSTD_DStreamOutSize());
    ZSTD_outBuffer out{plain.data(), plain.size(), filled};
    wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) throw Misfit("it has been altered or damaged since it was written");
    if (wanted != 0 && in.pos == in.size && out.pos < out.size) throw Misfit("it is cut short");
    plain.resize(out.pos);
  }
  if (in.pos != in.size) throw Misfit("something has been added at its end");
  return plain;
}

}  // namespace

std::string encodeCheckpoint(const Snapshot& snapshot, std::string_view note) {
  if (!snapshot.objects.empty()) throw Misfit(snapshot.unsavable);
  Writer head;
  head.word(snapshot.step);
  head.word(Word(snapshot.seed));
  head.run(note);
  head.word(Word(snapshot.bytes.size()));
  return withCompressed(fmt::format("{}{}\n", kOpening, kVersion), head.bytes, snapshot.bytes);
}

std::pair<Snapshot, std::string> decodeCheckpoint(std::string_view file) {
  if (!file.starts_with(kOpening))
    throw Misfit(kOpening.starts_with(file) ? "it is cut short" : "it is not a Muster checkpoint");
  int version = 0;
  const char* const end = std::from_chars(file.data() + kOpening.size(), file.data() + file.size(), version).ptr;
  file.remove_prefix(end - file.data());
  if (!file.starts_with('\n'))
    throw Misfit(file.empty() ? "it is cut short" : "it has been altered or damaged since it was written");
  if (version != kVersion)
    throw Misfit(fmt::format("it is of format {}, and this Muster reads format {}", version, kVersion));
  std::string plain = decompress(file.substr(1));
  Reader in(plain);
  Snapshot snapshot{.step = in.below(std::size_t(1) << 60), .seed = std::uint64_t(in.word())};
  std::string note(in.run());
  const std::string_view bytes = in.run();
  plain.erase(0, bytes.data() - plain.data()).resize(bytes.size());
  snapshot.bytes = std::move(plain);
  return {std::move(snapshot), std::move(note)};
}

}  // namespace muster::simulation
