#pragma once

#include <cstddef>
#include <string>

#include "runtime/what_if/question.hpp"
#include "runtime/what_if/stand_in.hpp"

namespace troupe::what_if {

BadQuestion unknown_node(const std::string& name);
// Such as `gpu-7-new-1`.
std::string name_of_new_node(const std::string& like, std::size_t number);
inline constexpr std::string_view drained_why = "its node is drained";

// These two change the copy of a store, and throw BadQuestion for a node that it lacks.

// A new node has its model's labels, chosen taints, devices and DaemonSet pods, and is ready.
void add_nodes(const Question& question, NewObjects& objects);
// As `kubectl drain --ignore-daemonsets --force` does.
void drain_nodes(const Question& question, kube::Store& store, StandIn& cluster, OutcomeRecorder& recorder);

}  // namespace troupe::what_if
