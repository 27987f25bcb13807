#include "tests/runtime/config/examples.hpp"
#include "tests/support/amounts.hpp"

namespace troupe::examples {

TEST_CASE("a text without content is the built-in configuration") {
  for (const char* text : {"", "\n", "# nothing yet\n", "---\n"}) {
    const Configuration configuration = accepted(text);
    const PartitionConfig& only = configuration.partitions.at(0);
    CHECK(only.name == "default");
    CHECK(only.root.submit_acl.admits({"anyone"}));
    CHECK(only.rules.at(0).value == "namespace");
    CHECK(only.rules.at(0).create);
    CHECK(accepted(configuration.text).checksum == configuration.checksum);
  }
}

TEST_CASE("a partition has defaults for all but its queues") {
  const PartitionConfig plain =
      accepted(partition("name: DEFAULT, queues: [], limits: , preemption: ~")).partitions.at(0);
  CHECK(plain.name == "default");
  CHECK_FALSE(plain.root.leaf);
  CHECK(plain.rules.at(0).kind == PlacementRule::Kind::Provided);
  CHECK(plain.queue_preemption);
  CHECK_FALSE(plain.quota_preemption);
  CHECK(plain.node_order == NodeOrder());
  check_refused(partition("name: a"), "needs queues");
}

TEST_CASE("a partition's settings replace the defaults") {
  const PartitionConfig set =
      accepted(partition("name: East, queues: [], preemption: {enabled: no, quotapreemptionenabled: True},"
                         "nodesortpolicy: {type: binpacking, resourceweights: {vcore: 2.5}}"))
          .partitions.at(0);
  CHECK(set.name == "East");
  CHECK_FALSE(set.queue_preemption);
  CHECK(set.quota_preemption);
  CHECK(set.node_order == NodeOrder{NodePolicy::Binpacking, {{ResourceType::Vcore, 2.5}}});
  check_refused(partition("queues: [], nodesortpolicy: {type: Fair}"), "node sort policy");
  for (const std::string weight : {"-1", ".nan", "nan", ".inf", "inf", "1e300", "heavy"}) {
    check_refused(partition("queues: [], nodesortpolicy: {resourceweights: {vcore: " + weight + "}}"), "weight");
  }
}

TEST_CASE("the node policy is compact on Kubernetes unless one is named") {
  const auto policy_of = [](const std::string& text, Platform platform) {
    return load_config(text, platform).configuration->partitions.at(0).node_order.policy;
  };
  CHECK(policy_of("", Platform::Kubernetes) == NodePolicy::Compact);
  CHECK(policy_of(queues(""), Platform::Kubernetes) == NodePolicy::Compact);
  CHECK(policy_of(queues(""), Platform::Grpc) == NodePolicy::Fair);
  CHECK(policy_of(partition("queues: [], nodesortpolicy: {type: fair}"), Platform::Kubernetes) == NodePolicy::Fair);
  CHECK(policy_of(partition("queues: [], nodesortpolicy: {type: compact}"), Platform::Grpc) == NodePolicy::Compact);
}

TEST_CASE("a partition may list its accelerators") {
  const auto listing = [](const std::string& types) { return partition("queues: [], accelerators: " + types); };
  const auto read = [&](const std::string& types) {
    return accepted(listing(types)).partitions.at(0).node_order.accelerators;
  };
  CHECK_FALSE(read("~").has_value());
  CHECK(read("[]") == std::vector<ResourceType>());
  CHECK(read("[a.io/fpga, a.io/fpga]") == std::vector{intern_resource_type("a.io/fpga").value()});
  check_refused(listing("a.io/fpga"), "accelerators");
  check_refused(listing("[[a]]"), "an entry of accelerators");
  check_refused(listing("[nvidia.com/gpu@h100]"), "without a flavor");
  CHECK(warnings_of(listing("[a.io/fpga]")) == "");
  CHECK(warnings_of(listing("[a.io/fpga]"), Platform::Grpc).find("no effect under the node sort policy fair") !=
        std::string::npos);
  CHECK(warnings_of(listing("[gpus]")).find("did you mean nvidia.com/gpu") != std::string::npos);
}

TEST_CASE("only a lone queue named root is the root") {
  CHECK(first_queue(queues("{name: ROOT, queues: [{name: Etl}]}")).name == "etl");
  CHECK(first_queue(queues("{name: root}, {name: other}")).name == "root");
  CHECK_FALSE(accepted(queues("{name: a, submitacl: '*'}")).partitions.at(0).root.submit_acl.admits({"ann"}));
}

TEST_CASE("a quota of only zeros is not set, but a zero beside another amount stays") {
  const Quota quota =
      first_queue(queues("{name: a, resources: {max: {memory: 1k, gpu: 0}, guaranteed: {memory: 0}}}")).quota;
  CHECK(quota.max == amounts("memory:1000,gpu:0"));
  CHECK(quota.guaranteed.empty());
}

TEST_CASE("a template counts only on a parent, and only if it sets something") {
  const QueueConfig parent =
      first_queue(queues("{name: a, parent: true, childtemplate: {resources: {max: {vcore: 1}}}}"));
  CHECK(parent.child_template.value().quota.max == amounts("vcore:1000"));
  CHECK_FALSE(
      first_queue(queues("{name: a, parent: true, childtemplate: {resources: {max: {vcore: 0}}}}")).child_template);
  CHECK_FALSE(first_queue(queues("{name: a, childtemplate: {maxapplications: 1, resources: {max: {vcore: x}}}}"))
                  .child_template);
  check_refused(queues("{name: a, parent: true, childtemplate: {resources: {max: {vcore: x}}}}"), "quantity");
}

TEST_CASE("the first partition that names a resolver chooses it") {
  const auto resolves = [](const std::string& first, const std::string& second) {
    return accepted("partitions: [{name: a, queues: [], usergroupresolver: {type: '" + first +
                    "'}}, {name: b, queues: [], usergroupresolver: {type: '" + second + "'}}]")
        .group_resolver;
  };
  CHECK(resolves("", "os") == GroupResolver::Os);
  CHECK(resolves("ldap", "os") == GroupResolver::Ldap);
  CHECK(resolves("none", "os") == GroupResolver::None);
  CHECK(resolves("", "") == GroupResolver::None);
}

TEST_CASE("the node sort policy may be its type alone") {
  CHECK(accepted(partition("queues: [], nodesortpolicy: binpacking")).partitions.at(0).node_order.policy ==
        NodePolicy::Binpacking);
  check_refused(partition("queues: [], nodesortpolicy: random"), "node sort policy");
}

TEST_CASE("unknown keys, repeated keys and wrong types are refused") {
  check_refused("just words", "must be a map");
  check_refused("partitions: {name: a}", "partitions must be a list");
  check_refused(queues("etl"), "a queue must be a map");
  check_refused(queues("{name: a, weight: 1}"), "unknown key \"weight\"");
  check_refused(queues("{name: a, submitACL: x}"), "lower case: submitacl");
  check_refused(queues("{name: a, properties: {x: 1, x: 2}}"), "given twice");
  check_refused(queues("{name: a, properties: {x: [1]}}"), "single value");
  check_refused(queues("{name: a, parent: 1}"), "true or false");
  check_refused(queues("{name: a, submitacl: a b c}"), "more than one space");
  check_refused(queues("{name: a, resources: {max: {memory: }}}"), "quantity");
  check_refused(queues("{name: a, limits: [{users: ann, maxapplications: 1}]}"), "users must be a list");
  for (const std::string count : {"-1", "1.5", "'3'", "[]", "18446744073709551616"}) {
    check_refused(queues("{name: p, maxapplications: 5, queues: [{name: a, maxapplications: " + count + "}]}"),
                  "whole number");
  }
}

TEST_CASE("a count may be spelled as any YAML number") {
  for (const std::string count : {"16", "+16", "1_6", "0x10", "0o20", "020", "16.0", "1.6e1"}) {
    CHECK_MESSAGE(first_queue(queues("{name: a, maxapplications: " + count + "}")).quota.max_applications == 16, count);
  }
}

TEST_CASE("every error is reported, in order, with its line and queue") {
  const std::string text = R"(partitions:
  - placementrules: [{name: fixed, value: gone}]
    queues:
      - name: Team
        resources:
          max: {memory: 1}
          guaranteed: {memory: 2}
        queues:
          - name: "two\nlines"
          - name: b
            parent: maybe
)";
  const std::string expected =
      R"(line 2: fixed rule: queue "root.gone" does not exist; add the queue, or set create: true
line 7: queue root.team: the guarantee of "memory" is 2, more than the queue's max (1)
line 9: queue root.team."two\nlines": a queue name must be 1 to 64 letters, digits or _:#/@-
line 11: queue root.team.b: parent must be true or false, not "maybe")";
  CHECK(errors_of(text) == expected);
  CHECK(describe(validate_config(text).errors) == expected);
}

TEST_CASE("the checksum is the text's SHA-256 without its checksum entry") {
  const std::string text = "partitions: []\n";
  const std::string checksum = accepted(text).checksum;
  CHECK(checksum == "8ADE4D4ABAF5E775C21062511F08DC8AA6A87B725DF2BC7F898AA44C77AE1AE9");
  CHECK(accepted(text + "checksum: " + checksum).checksum == checksum);
  CHECK(accepted("checksum: " + checksum + '\n' + text).checksum == accepted('\n' + text).checksum);
  CHECK(accepted(text + "checksum: short\n").checksum == accepted(text + '\n').checksum);
}

TEST_CASE("refusing or only validating a text registers none of its resource types") {
  const auto before = static_cast<int>(intern_resource_type("schema-test-before").value());
  check_refused(queues("{name: a, parent: 1, resources: {max: {schema-test-refused: 1}}}"), "parent");
  CHECK(validate_config(queues("{name: a, resources: {max: {schema-test-validated: 1}}}")).errors.empty());
  CHECK(static_cast<int>(intern_resource_type("schema-test-after").value()) == before + 1);
}

}  // namespace troupe::examples
