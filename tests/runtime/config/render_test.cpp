#include "runtime/config/render.hpp"

#include <nlohmann/json.hpp>

#include "tests/runtime/config/examples.hpp"

namespace troupe::examples {
namespace {

using nlohmann::json;

constexpr const char* every_key = R"(
partitions:
  - preemption: {enabled: false}
    nodesortpolicy: {type: binpacking, resourceweights: {GPU: 0.5}}
    usergroupresolver: {type: os}
    limits: [{limit: all, users: ["*"], maxresources: {memory: 1Gi}}]
    placementrules:
      - name: tag
        value: Team
        create: true
        filter: {type: DENY, users: [^bot-], groups: [a, b]}
        parent: {name: fixed, value: teams}
    queues:
      - name: Teams
        parent: true
        submitacl: " ops"
        adminacl: "*"
        maxapplications: 3
        resources: {max: {memory: 10}, guaranteed: {vcore: 500m}}
        properties: {Max: "yes", empty: "", lines: "a\r\nb", "<<": "null"}
        childtemplate: {maxapplications: 1}
)";

}  // namespace

TEST_CASE("the JSON form shows values as they were written") {
  const Configuration configuration = accepted(every_key);
  const json shown = json::parse(config_as_json(configuration, {{"log.level", "DEBUG"}}));
  CHECK(shown.at("Checksum") == configuration.checksum);
  CHECK(shown.at("Extra") == json{{"log.level", "DEBUG"}});
  CHECK(shown.at("Partitions") == json::parse(R"([{
    "Name": "default",
    "Preemption": {"Enabled": false},
    "NodeSortPolicy": {"Type": "binpacking", "ResourceWeights": {"GPU": 0.5}},
    "UserGroupResolver": {"type": "os"},
    "Limits": [{"Limit": "all", "Users": ["*"], "MaxResources": {"memory": "1Gi"}}],
    "PlacementRules": [{"Name": "tag", "Value": "Team", "Create": true,
                        "Filter": {"Type": "DENY", "Users": ["^bot-"], "Groups": ["a", "b"]},
                        "Parent": {"Name": "fixed", "Value": "teams", "Filter": {}}}],
    "Queues": [{
      "Name": "root", "Parent": true, "Resources": {}, "ChildTemplate": {"Resources": {}},
      "Limits": [{"Limit": "all", "Users": ["*"], "MaxResources": {"memory": "1Gi"}}],
      "Queues": [{
        "Name": "Teams", "Parent": true, "SubmitACL": " ops", "AdminACL": "*", "MaxApplications": 3,
        "Resources": {"Max": {"memory": "10"}, "Guaranteed": {"vcore": "500m"}},
        "Properties": {"Max": "yes", "empty": "", "lines": "a\r\nb", "<<": "null"},
        "ChildTemplate": {"MaxApplications": 1, "Resources": {}}}]}]}])"));
}

TEST_CASE("the YAML form has lower-case keys, quoted amounts and nothing that is unset") {
  const Configuration configuration = accepted(queues("{name: a, resources: {max: {GPU: 2}}}"));
  CHECK(config_as_yaml(configuration, {{"event.maxStreams", "7"}}) == R"(partitions:
  - name: default
    queues:
      - name: root
        parent: true
        queues:
          - name: a
            resources:
              max:
                GPU: "2"
checksum: )" + configuration.checksum + R"(
extra:
  event.maxStreams: "7"
deadlockdetectionenabled: false
deadlocktimeoutseconds: 60
)");
}

TEST_CASE("the partitions of the YAML form load as the same configuration") {
  const Configuration original = accepted(every_key);
  const std::string yaml = config_as_yaml(original, {});
  const Configuration again = accepted(yaml.substr(0, yaml.find("checksum:")));
  CHECK(json::parse(config_as_json(again, {})).at("Partitions") ==
        json::parse(config_as_json(original, {})).at("Partitions"));
}

TEST_CASE("the list of rules ends with the recovery rule") {
  CHECK(json::parse(rules_as_json(accepted(every_key).partitions.at(0).rules)) == json::parse(R"([
    {"name": "tag", "parameters": {"tagName": "team", "create": "true"},
     "filter": {"type": "deny", "userExp": "^bot-", "groupList": ["a", "b"]},
     "parentRule": {"name": "fixed", "parameters": {"queue": "teams", "qualified": "false", "create": "false"}}},
    {"name": "recovery", "parameters": {"queue": "root.@recovery@"}}])"));
}

}  // namespace troupe::examples
