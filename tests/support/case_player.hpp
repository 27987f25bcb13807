#pragma once

#include <string>
#include <vector>

#include "tests/support/case_script.hpp"
#include "tests/support/virtual_scheduler.hpp"

namespace troupe {

// Plays `.case` steps on the real actors. Waiting is virtual, so it costs nothing.
class CasePlayer {
 public:
  explicit CasePlayer(VirtualScheduler& scheduler) : scheduler_(scheduler) {}

  // Returns the first mismatch, with its line, or nothing. It may be called again to carry on.
  std::string play(const std::string& text);

 private:
  struct Matching {
    std::vector<std::string> missing;
    std::vector<std::string> rest;
  };

  void play(const CaseStep& step);
  void configure(const CaseStep& step);
  void await_verdicts(const CaseStep& step, const std::string& kind);
  void confirm();
  void expect(const CaseStep& step);
  void get(const CaseStep& step);
  bool collect(Duration wait);
  Matching match(std::vector<std::string> patterns) const;

  VirtualScheduler& scheduler_;
  std::vector<std::string> events_;
  si::v1::AllocationRequest confirmations_;
};

// On a scheduler of its own.
std::string play_case(const std::string& text, std::uint64_t seed = 1);

}  // namespace troupe
