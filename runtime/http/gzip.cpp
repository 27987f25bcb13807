#include "runtime/http/gzip.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include <absl/strings/str_split.h>
#include <libdeflate.h>
#include <re2/re2.h>

namespace troupe {

bool accepts_gzip(const std::string& accept_encoding) {
  static const RE2 wanted(R"((?i)\s*gzip\s*(;\s*q\s*=\s*[0.]*[1-9][0-9.]*\s*)?)");
  const std::vector<std::string> codings = absl::StrSplit(accept_encoding, ',');
  return std::any_of(codings.begin(), codings.end(), [](const auto& each) { return RE2::FullMatch(each, wanted); });
}

std::string gzipped(const std::string& text) {
  constexpr int fastest = 1;  // it shares the cores with the scheduler
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(fastest), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t bound = libdeflate_gzip_compress_bound(compressor.get(), text.size());
  // Not zeroed, so that only the pages which are filled cost anything.
  const auto packed = std::make_unique_for_overwrite<char[]>(bound);  // NOLINT(*-avoid-c-arrays)
  return {packed.get(), libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), packed.get(), bound)};
}

}  // namespace troupe
