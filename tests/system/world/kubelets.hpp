#pragma once

#include "tests/system/world/api_server.hpp"

namespace troupe::system_simulation {

// The kubelets, which start, finish and terminate pods, and the collectors of pods without a node or an owner.
class Kubelets final : public Observer {
 public:
  Kubelets(Agenda& agenda, ApiServer& api) : agenda_(agenda), api_(api) {}

  void observe(const Pod& pod, PodEvent event) override;
  void observe_node(const Node& node) override;

 private:
  void admit(const Pod& pod);
  void collect_if_node_is_lost(const Pod& pod);
  void collect_dependants_of(const std::string& uid);

  Agenda& agenda_;
  ApiServer& api_;
};

}  // namespace troupe::system_simulation
