#pragma once

#include <cstdint>

// Numbers that a partition gives out in order and never uses twice. Names can come back; these cannot.
namespace troupe {

enum class AskId : std::uint64_t {};
enum class ApplicationId : std::uint64_t {};
enum class QueueId : std::uint64_t {};

template <class Id>
class IdSource {
 public:
  Id next() { return static_cast<Id>(++last_); }

 private:
  std::uint64_t last_ = 0;
};

}  // namespace troupe
