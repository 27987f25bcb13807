#pragma once

#include <string>

#include <fmt/format.h>

#include "runtime/what_if/on_kubernetes.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {

struct WhatIfRig : Rig {
  what_if::Origin origin() const { return what_if::origin_of(gateway(), {.completing_timeout = completing_timeout}); }
  what_if::ClusterCopy copy() const { return {store.value().copy(), {.completing_timeout = completing_timeout}}; }
  what_if::Outcome ask(const what_if::Question& question) {
    settle();
    return answer_on_kubernetes(question, origin(), copy(), [] { return true; });
  }

  // Such as `ns/a>n1; ns/b!; ns/c?` for a start, an eviction and a wait.
  std::string summary_for(const what_if::Question& question) {
    const what_if::Outcome outcome = ask(question);
    std::vector<std::string> parts;
    parts.reserve(outcome.started.size());
    for (const what_if::Fate& each : outcome.started) parts.push_back(each.subject.pod + '>' + each.node);
    for (const what_if::Victim& each : outcome.evicted) {
      const std::string next = !each.replacement ? "" : '>' + each.replacement->node;
      parts.push_back(each.fate.subject.pod + '!' + next);
    }
    for (const what_if::Fate& each : outcome.waiting) parts.push_back(each.subject.pod + '?');
    for (const what_if::Fate& each : outcome.failed) parts.push_back(each.subject.pod + " fails");
    return fmt::to_string(fmt::join(parts, "; "));
  }
};

}  // namespace troupe::kube
