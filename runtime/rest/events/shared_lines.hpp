#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace troupe {

// The lines that unfiltered event streams have lately sent, so that each event is put into words once however many
// read it. Any thread may call it.
class SharedLines {
 public:
  // The lines of the events from some ID up to before `end`.
  struct Run {
    std::uint64_t end = 0;
    std::string text;
  };

  // The first run that begins at or after `first`, with its beginning. Null if there is none.
  std::pair<std::uint64_t, std::shared_ptr<const Run>> from(std::uint64_t first) const {
    const std::scoped_lock lock(mutex_);
    const auto found = runs_.lower_bound(first);
    if (found == runs_.end()) return {};
    return *found;
  }

  void add(std::uint64_t first, Run run) {
    const std::scoped_lock lock(mutex_);
    const std::size_t bytes = bytes_of(run);
    if (runs_.emplace(first, std::make_shared<const Run>(std::move(run))).second) bytes_ += bytes;
    for (; bytes_ > max_bytes; runs_.erase(runs_.begin())) bytes_ -= bytes_of(*runs_.begin()->second);
  }

 private:
  static constexpr std::size_t max_bytes = std::size_t{32} << 20;
  static std::size_t bytes_of(const Run& run) { return run.text.size() + 128; }

  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<const Run>> runs_;
  std::size_t bytes_ = 0;
};

}  // namespace troupe
