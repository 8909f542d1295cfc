#include "interp/native/native.hpp"

#include <sys/mman.h>

#include <cstring>
#include <system_error>

#include "interp/native/cache.hpp"
#include "lang/base/installation.hpp"

namespace muster::native {
namespace {

class LoadedImage final : public ir::Engine {
 public:
  explicit LoadedImage(const Image& image)
      : entries_(image.entries),
        size_(image.bytes.size() + 1),  // An empty mapping is refused.
        code_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (code_ != MAP_FAILED) std::memcpy(code_, image.bytes.data(), image.bytes.size());
    if (code_ == MAP_FAILED || mprotect(code_, size_, PROT_READ | PROT_EXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "native code cannot be loaded");
  }
  LoadedImage(const LoadedImage&) = delete;
  LoadedImage& operator=(const LoadedImage&) = delete;
  ~LoadedImage() override { munmap(code_, size_); }

  bool call(ir::FunctionId function, ir::Word* globals, ir::ThreadHeader& thread, ir::Word* io) const override {
    return reinterpret_cast<Entry>(static_cast<char*>(code_) + entries_[function])(globals, &thread, io);
  }

 private:
  std::vector<std::uint64_t> entries_;
  std::size_t size_;
  void* code_;
};

const Compiler& compiler() {
  static const auto* loaded = static_cast<const Compiler*>(loadModule(kModuleName, kCompilerSymbol));
  return *loaded;
}

}  // namespace

std::unique_ptr<ir::Engine> loadCached(const ir::Program& program, const Options& options) {
  const std::optional<Image> image = options.useCache ? readCached(cacheKey(program, options.level)) : std::nullopt;
  return image ? std::make_unique<LoadedImage>(*image) : nullptr;
}

std::unique_ptr<ir::Engine> compile(const ir::Program& program, const Options& options) {
  if (std::unique_ptr<ir::Engine> cached = loadCached(program, options)) return cached;
  const Image image = compiler().compile(program, options.level);
  if (options.useCache) writeCached(cacheKey(program, options.level), image);
  return std::make_unique<LoadedImage>(image);
}

std::string assembly(const ir::Program& program, Level level) { return compiler().assembly(program, level); }

}  // namespace muster::native
