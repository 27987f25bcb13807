#include "runtime/rest/yunikorn/allocation_log.hpp"

#include <doctest/doctest.h>

#include "runtime/wording/sentences.hpp"

namespace troupe {

TEST_CASE("allocationLog has the phrase of each Kubernetes filter that refuses a node, once") {
  const Reason reason{.code = Reason::Code::Constraints,
                      .nodes = {{NodeState::TooSmall, 1},
                                {NodeRule::Taint, 1},
                                {NodeRule::NodeSelector, 2},
                                {NodeRule::NodeAffinity, 1},
                                {NodeRule::HostPort, 1}}};
  CHECK(allocation_log_message(reason) ==
        "node(s) had untolerated taint(s); node(s) didn't match Pod's node affinity/selector; "
        "node(s) didn't have free ports for the requested pod ports. " +
            sentence_of(reason));
}

TEST_CASE("allocationLog has only the sentence of a reason that has no fixed phrase") {
  const Reason reason{.code = Reason::Code::NoRoom, .nodes = {{NodeState::Full, 2}, {NodeRule::GangDomain, 1}}};
  CHECK(allocation_log_message(reason) == sentence_of(reason));
}

}  // namespace troupe
