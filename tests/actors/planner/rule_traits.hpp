#pragma once

#include <memory>
#include <string>

#include "messages/constraints.hpp"

// The traits of pods with one rule each. All such pods are each other's peers.
namespace troupe {

inline TraitsPtr member_traits(Constraints rules) {
  return std::make_shared<const Traits>(
      Traits{std::make_shared<const Constraints>(std::move(rules)), "ns", {}, {{"role", "member"}}});
}

inline PeerTerm members_by(const std::string& topology) {
  return {.labels = {{"role", Requirement::Test::In, {"member"}}}, .scopes = {"ns"}, .topology = topology};
}

inline TraitsPtr selecting(const std::string& key, const std::string& value) {
  return member_traits({.node = {.choices = {{NodeRule::NodeSelector, {{{key, Requirement::Test::In, {value}}}}}}}});
}

inline TraitsPtr apart_by(const std::string& topology) {
  return member_traits({.anti_affinity = {members_by(topology)}});
}

inline TraitsPtr spread_over(const std::string& topology) {
  return member_traits({.spreads = {{members_by(topology)}}});
}

}  // namespace troupe
