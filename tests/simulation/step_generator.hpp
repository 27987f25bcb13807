#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tests/simulation/dice.hpp"
#include "tests/simulation/ledger.hpp"
#include "tests/support/case_script.hpp"

namespace troupe::simulation {

// Chooses the fake shim's next step: mostly what a shim would do, often what it should not, from a few names that it
// reuses. Some seeds are mostly an orderly batch system, where gangs wait long enough for backfill.
class StepGenerator {
 public:
  explicit StepGenerator(std::uint64_t seed);

  CaseStep next(const Ledger& ledger);

 private:
  struct Habit {
    int weight = 0;
    CaseStep (StepGenerator::*step)(const Ledger&);
  };

  CaseStep batch_step(const Ledger& ledger);
  CaseStep submit_batch_job(const Ledger& ledger, const std::string& name);
  CaseStep add_job(const Ledger& ledger);
  CaseStep remove_job(const Ledger& ledger);
  CaseStep ask(const Ledger& ledger);
  CaseStep ask_for_gang(const Ledger& ledger);
  CaseStep send_again(const Ledger& ledger);
  CaseStep stop(const Ledger& ledger);
  CaseStep confirm(const Ledger& ledger);
  CaseStep confirm_wrongly(const Ledger& ledger);
  CaseStep fail_to_start(const Ledger& ledger);
  CaseStep foreign(const Ledger& ledger);
  CaseStep add_node(const Ledger& ledger);
  CaseStep change_node(const Ledger& ledger);
  CaseStep reload(const Ledger& ledger);
  CaseStep restart(const Ledger& ledger);
  CaseStep pass_time(const Ledger& ledger);
  CaseStep deliver(const Ledger& ledger);

  std::string tree();
  std::string any_node();
  // With `gang`, mostly one that is, or is not, a gang.
  std::string any_job(const Ledger& ledger, std::optional<bool> gang = std::nullopt);
  PodName any_pod(const Ledger& ledger, const std::function<bool(const Pod&)>& preferred);
  std::string keys(int count);
  std::string size();
  std::string capacity();

  Dice dice_;
  bool batch_;
  bool has_flavors_;  // most of its configurations do
  int calm_;
  std::optional<CaseStep> follow_up_;
  std::vector<Habit> habits_;
  int total_weight_ = 0;
  int steps_ = 0;
  int keys_used_ = 0;
};

}  // namespace troupe::simulation
