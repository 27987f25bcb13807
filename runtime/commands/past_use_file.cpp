#include "runtime/commands/past_use_file.hpp"

#include <cerrno>
#include <fstream>

#include <fmt/format.h>

#include "runtime/base/read_file.hpp"
#include "runtime/records/past_use_text.hpp"

namespace troupe {

PastUseFile::PastUseFile(Gateway& gateway, std::filesystem::path path) : gateway_(gateway), path_(std::move(path)) {
  if (restore()) thread_.emplace(gateway_, [this](const std::string& text) { save(text); });
}

PastUseFile::~PastUseFile() {
  if (!thread_) return;
  thread_.reset();
  if (const auto text = PastUseSaver(gateway_).take_due(true)) save(*text);
}

bool PastUseFile::restore() {
  constexpr std::size_t largest = std::size_t{256} << 20U;
  const FileText file = read_file_text(path_, largest);
  if (file.error == std::errc::no_such_file_or_directory) return true;
  try {
    if (file.error) throw BadPastUse(file.error.message(), true);
    gateway_.restore_past_use(read_past_use(file.text));
    return true;
  } catch (const BadPastUse& failure) {
    log(Logger::Core, LogLevel::Warning,
        fmt::format("cannot read {}, so fair shares start afresh{}: {}", path_.string(),
                    failure.is_newer ? " and are not saved" : "", failure.what()));
    return !failure.is_newer;
  }
}

void PastUseFile::save(const std::string& text) {
  const std::filesystem::path draft = path_.string() + ".new";
  std::error_code error;
  if (!(std::ofstream(draft) << text << std::flush)) error = {errno, std::generic_category()};
  if (!error) std::filesystem::rename(draft, path_, error);
  if (std::exchange(has_complained_, static_cast<bool>(error)) || !error) return;
  log(Logger::Core, LogLevel::Warning, fmt::format("cannot save past use in {}: {}", path_.string(), error.message()));
}

}  // namespace troupe
