#include <sstream>

#include "runtime/config/check_command.hpp"
#include "tests/runtime/config/examples.hpp"

namespace troupe::examples {
namespace {

std::string config_map(const std::string& name, const std::string& data) {
  return "---\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  " + data + '\n';
}

std::string holding(const std::string& queue, const std::string& key = "queues.yaml") {
  return key + ": |\n    " + queues("{name: " + queue + "}");
}

// The name of the first queue, or the errors.
std::string outcome_of(const std::string& content) {
  const LoadedConfig loaded = load_config_file(TemporaryFile(content).path());
  return loaded.configuration ? loaded.configuration->partitions.at(0).root.children.at(0).name
                              : describe(loaded.errors);
}

}  // namespace

TEST_CASE("a file holds queue YAML or a manifest") {
  CHECK(outcome_of(queues("{name: plain}")) == "plain");
  CHECK(outcome_of("kind: Namespace\n" + config_map("other", "a: b") + config_map("mine", holding("mapped"))) ==
        "mapped");
  CHECK(outcome_of(R"({"kind": "List", "items": [{"kind": "ConfigMap", "data": {"queues.yaml": ")" +
                   queues("{name: listed}") + "\"}}]}") == "listed");
  CHECK(load_config_file(TemporaryFile(config_map("mine", holding("a"))).path()).configuration->text ==
        queues("{name: a}") + '\n');
}

TEST_CASE("a manifest's ConfigMaps combine as they do in a cluster") {
  const std::string defaults = config_map("yunikorn-defaults", holding("fallback"));
  CHECK(outcome_of(defaults + config_map("yunikorn-configs", holding("chosen"))) == "chosen");
  CHECK(outcome_of(defaults + config_map("yunikorn-configs", "log.level: INFO")) == "fallback");
  CHECK(outcome_of(defaults + config_map("yunikorn-configs",
                                         "service.policyGroup: gpu\n  " + holding("own", "gpu.yaml"))) == "own");
}

TEST_CASE("a manifest without exactly one readable configuration is refused") {
  CHECK(outcome_of("kind: Pod") == R"(the manifest has no ConfigMap with "queues.yaml" in its data)");
  CHECK(outcome_of(config_map("a", holding("a")) + config_map("b", holding("b")))
            .starts_with("line 8: a second ConfigMap"));
  CHECK(outcome_of(config_map("a", "queues.yaml: {partitions: []}")).ends_with("write | after its colon"));
  CHECK(outcome_of("kind: ConfigMap\nbinaryData: {queues.yaml.gz: AAAA}").ends_with("gunzip"));
}

TEST_CASE("errors inside a manifest carry the file's lines") {
  CHECK(outcome_of(config_map("a", "queues.yaml: |\n\n    partitions: []\n    oops: 1"))
            .starts_with("line 8: unknown key"));
  CHECK(outcome_of(config_map("a", R"(queues.yaml: "partitions: []\noops: 1")")).starts_with("line 5: unknown key"));
}

TEST_CASE("a file that cannot be read is an error") {
  const std::filesystem::path folder = TROUPE_SOURCE_DIR;
  CHECK(describe(load_config_file(folder / "no-such-file").errors).ends_with("No such file or directory"));
  CHECK(describe(load_config_file(folder).errors).ends_with("Is a directory"));
}

TEST_CASE("check-config prints what a good file configures") {
  const TemporaryFile file(R"(
partitions:
  - placementrules: [{name: tag, value: team, filter: {type: deny, users: [^bot], groups: [a, b]}}]
    queues:
      - name: etl
        maxapplications: 4
        resources: {max: {memory: 2048Mi, vcore: 1500m}}
        properties: {note: "two\nlines"}
        limits: [{users: [ann], groups: [ops], maxresources: {vcore: 1}}]
)");
  std::ostringstream out;
  std::ostringstream err;
  CHECK(check_config(file.path(), out, err) == 0);
  CHECK(err.str().empty());
  CHECK(out.str() == R"(partition default
  node order: fair, weights memory=1 vcore=1
  preemption: on; quota preemption: off
  placement rules:
    1. tag team, except for users matching ^bot and groups a,b
  queues:
    root
      etl  (max memory=2Gi vcore=1500m; max applications 4)
        - properties: note=two\nlines
        - limit for users ann and groups ops: max vcore=1
The configuration is valid.
)");
}

TEST_CASE("check-config says what an empty file stands for") {
  std::ostringstream out;
  CHECK(check_config(TemporaryFile("").path(), out, out) == 0);
  CHECK(out.str().starts_with("This is the built-in configuration"));
}

TEST_CASE("check-config prints every error of a bad file") {
  const std::string text = queues("{name: a, parent: 2}, {name: a}");
  const TemporaryFile file(text);
  std::ostringstream out;
  std::ostringstream err;
  CHECK(check_config(file.path(), out, err) == 1);
  CHECK(out.str().empty());
  CHECK(err.str() == file.path().string() + " is not a valid configuration:\n" + errors_of(text) + '\n');
}

}  // namespace troupe::examples
