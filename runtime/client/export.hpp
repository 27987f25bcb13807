#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "runtime/client/rest_reader.hpp"

namespace troupe::client {

// Turns nodes and past runs into the tables that `troupe simulate` reads.
class Export {
 public:
  // Takes the nodes of the route /ws/v1/partition/P/nodes. Call it after the runs, whose topologies need labels.
  std::string nodes_csv(const Json& nodes);
  // Takes runs with their sizes, the newest first.
  void add_runs(const Json& runs);
  std::string jobs_csv() const;

  std::size_t jobs() const { return jobs_.size(); }
  std::size_t nodes() const { return nodes_; }
  // What has been left out.
  std::vector<std::string> notes() const;

 private:
  // The cells cpu_milli, memory_mib and gpu. Empty if all would be zero.
  std::vector<std::string> amount_cells(const Json& resources, bool rounds_up);
  std::string unique_name(const Json& run);
  // Empty if no pod of that size has run, or if it asks for nothing that the simulator knows.
  std::string job_line(const Json& run, const std::string& name, const std::string& group, const Json& part,
                       bool is_member);
  void add_run(const Json& run);

  std::vector<std::string> jobs_;  // the lines of each
  std::size_t nodes_ = 0;
  std::set<std::string> names_;
  std::set<std::string> topologies_;
  std::set<std::string> other_types_;
  std::size_t left_out_ = 0;
  std::size_t cut_short_ = 0;
  std::size_t merged_ = 0;
};

}  // namespace troupe::client
