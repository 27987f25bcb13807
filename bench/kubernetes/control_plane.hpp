#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bench/model.hpp"
#include "bench/report.hpp"
#include "runtime/kubernetes/api/api_client.hpp"

namespace troupe::bench {

// Everything that the harness writes to a Kubernetes control plane. A call that fails throws Failure.
class ControlPlane {
 public:
  static constexpr std::string_view space = "troupe-bench";
  static constexpr std::int64_t gang_members = 16;  // of the gang of a pod that has a task group

  ControlPlane(kube::Login login, Seconds patience) : client_(std::move(login)), patience_(patience) {}

  // Throws std::invalid_argument if there are nodes or pods that the harness did not make.
  void require_unused();

  void set_up(const std::vector<Node>& nodes);
  void add_pods(const std::vector<Ask>& pods, std::string_view scheduler);
  // The pods with these numbers, of 8 KB each and in Jobs of 100, spread evenly over the nodes.
  void add_running_pods(std::int64_t first, std::int64_t end, const std::vector<Node>& nodes);
  bool is_bound(const Ask& pod);
  std::int64_t count_events();
  void remove_pods_and_events();
  // Deletes all that the harness has made, including what an interrupted run left.
  void clean_up();

  static std::string pods_path();

 private:
  // Gives the answers' bodies. `tolerated` is a status that counts as success.
  std::vector<std::string> call_all(const std::vector<kube::Call>& calls, int tolerated = 0);
  std::string call(const kube::Call& call, int tolerated = 0) { return call_all({call}, tolerated).front(); }
  // `list` ends in ? or &.
  void remove_all(const std::string& list);

  kube::ApiClient client_;
  Seconds patience_;
};

}  // namespace troupe::bench
