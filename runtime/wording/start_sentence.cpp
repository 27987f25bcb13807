#include "runtime/wording/start_sentence.hpp"

#include <array>

#include <fmt/format.h>

#include "runtime/wording/sentences.hpp"

namespace troupe {

std::string_view name_of(StartEstimate::Unknown unknown) {
  constexpr auto names = std::to_array<std::string_view>({"", "no-limit", "past-limit", "times-out", "too-far"});
  return names.at(static_cast<std::size_t>(unknown));
}

std::string sentence_of(const StartEstimate& estimate, std::string_view own) {
  using enum StartEstimate::Unknown;
  if (estimate.unknown == None)
    return fmt::format("By the running-time limits, its wait should end by {}.", clock_time(estimate.time));
  if (estimate.unknown == TimesOut)
    return "Its start is unknown: by the running-time limits, its gang times out before there is room.";
  if (estimate.unknown == TooFar) return "Its start is unknown: too much starts and ends before then to work it out.";
  const bool is_own = estimate.application == own;
  const std::string who = is_own ? "its own pods, which" : estimate.application + ", which";
  const char* lacks_limit = is_own ? "have no" : "has no";
  const char* past_limit = is_own ? "are past their" : "is past its";
  std::string sentence = fmt::format("Its start is unknown: it waits for {} {} running-time limit.", who,
                                     estimate.unknown == NoLimit ? lacks_limit : past_limit);
  if (estimate.others > 0) {
    sentence +=
        fmt::format(" {} more {} in its way {} no known end.", estimate.others,
                    estimate.others == 1 ? "application" : "applications", estimate.others == 1 ? "has" : "have");
  }
  return sentence;
}

}  // namespace troupe
