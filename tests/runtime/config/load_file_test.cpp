#include <sstream>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "runtime/commands/check_config.hpp"
#include "runtime/config/packing.hpp"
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

// The exit status, and all that check-config prints.
std::string checked(const std::string& content, Platform platform = Platform::Unknown) {
  std::ostringstream shown;
  const int status = check_config(TemporaryFile(content).path(), shown, shown, platform);
  return std::to_string(status) + ' ' + shown.str();
}

void check_shows(const std::string& content, const std::vector<std::string>& phrases,
                 Platform platform = Platform::Unknown) {
  const std::string shown = checked(content, platform);
  CHECK_MESSAGE(shown.starts_with(phrases.front()), shown);
  for (const std::string& phrase : phrases)
    CHECK_MESSAGE(absl::StrContains(shown, phrase), shown, "expected: ", phrase);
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
  CHECK(outcome_of("kind: ConfigMap\nbinaryData: {queues.yaml.gz: AAAA}").ends_with("not whole gzip data"));
}

TEST_CASE("errors inside a manifest carry the file's lines") {
  CHECK(outcome_of(config_map("a", "queues.yaml: |\n\n    partitions: []\n    oops: 1"))
            .starts_with("line 8: unknown key"));
  CHECK(outcome_of(config_map("a", R"(queues.yaml: "partitions: []\noops: 1")")).starts_with("line 5: unknown key"));
}

TEST_CASE("a manifest's packed queues are read") {
  const auto packed = [](const std::string& text) {
    return "kind: ConfigMap\nmetadata: {name: yunikorn-configs}\nbinaryData:\n  queues.yaml.gz: " +
           absl::Base64Escape(config::pack_tightly(text)) + '\n';
  };
  CHECK(outcome_of(packed(queues("{name: packed}"))) == "packed");
  check_shows(packed("partitions: []\noops: 1"), {"1", "line 4: unknown key", "(line 2 of the queues' own text)"});
  check_shows(packed(queues("{name: a}")) + "data: {queues.yaml: plain}",
              {"0", "warning: line 5", "under data has no effect"});
}

TEST_CASE("Helm values are read, with the file's lines") {
  const std::string slip =
      "partitions:\n    - queues:\n      - name: etl\n        maxapplications: 2\n        properties: {backfil: 'a "
      "\"b\"'}\n";
  check_shows("replicaCount: 1\nyunikornDefaults:\n  queues.yaml: |\n    " + slip,
              {"0", "etl", "warning: line 8: queue root.etl"});
  check_shows("image: {tag: x}\n\nqueues: |\n    " + slip, {"0", "etl", "warning: line 8: queue root.etl"});
  check_shows("image: {tag: x}\n\nqueues:\n    " + slip,
              {"0", "etl  (max applications 2)", "warning: line 8: queue root.etl"});
  check_shows("settings:\n  service.policyGroup: gpu\n  log.levl: INFO\nqueues: {" + queues("{name: etl}") + "}",
              {"0", "etl", "warning: line 3", "did you mean log.level?"});
  check_shows("api: {open: true}", {"0 This is the built-in"});
  check_shows("replicaCount: 1\nimage: {tag: x}", {"0 This is the built-in"});
  check_shows("partition: []", {"1", "unknown key"});
  check_shows("settings: {}", {"0 This is the built-in"});
  check_shows("settings:\n  kubernetes.qps: brisk", {"1", "line 2: kubernetes.qps must be"});
  check_shows("queues: [{name: etl}]", {"1", "unknown key \"queues\""});
}

TEST_CASE("check-config reads a file as its scheduler would") {
  const std::string with_cpu = queues("{name: a, resources: {max: {cpu: 2}}}");
  check_shows(with_cpu, {"0", "max vcore=2", "--for serve", "is valid.\n"});
  check_shows(with_cpu, {"0", "max cpu=2", "warning: line 1"}, Platform::Grpc);
  CHECK_FALSE(
      absl::StrContains(checked(config_map("yunikorn-configs", "queues.yaml: |\n    " + with_cpu)), "--for serve"));
  check_shows(config_map("yunikorn-configs", "queues.yaml: |\n    " + partition("name: gpu, queues: []")),
              {"1", "no partition named default"});
  check_shows(config_map("yunikorn-configs", holding("a", "queues.yml")),
              {"0 This is the built-in", "warning: line 5: \"queues.yml\""});
  check_shows(config_map("yunikorn-config", holding("a")), {"0", "warning: line 3", "did you mean yunikorn-configs?"});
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
        submitacl: "ann,bo ops"
        adminacl: " admins"
        limits: [{users: [ann], groups: [ops], maxresources: {vcore: 1}}]
      - name: closed
)");
  std::ostringstream out;
  std::ostringstream err;
  CHECK(check_config(file.path(), out, err) == 0);
  CHECK(err.str().starts_with("warning: line 8: queue root.etl: the property \"note\" is unknown"));
  CHECK(out.str() == R"(partition default
  node order: compact (fair under troupe serve), weights memory=1 vcore=1
  preemption: on; quota preemption: off
  placement rules:
    1. tag team, except for users matching ^bot and groups a,b
  queues:
    root
      etl  (max memory=2Gi vcore=1500m; max applications 4)
        - submit: users ann,bo and groups ops
        - admin: groups admins
        - properties: note=two\nlines
        - limit for users ann and groups ops: max vcore=1
      closed
        - submit: nobody
The configuration is valid, with warnings.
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

TEST_CASE("a byte order mark before a later document changes nothing") {
  const std::string first = "kind: Namespace\nmetadata: {name: troupe}\n";
  const std::string second = config_map("yunikorn-configs", holding("team"));
  for (const std::string mark : {"", "\xEF\xBB\xBF"}) {
    CHECK(outcome_of(absl::StrCat(mark, first, mark, second)) == "team");
    CHECK(outcome_of(absl::StrCat(first, mark, "# a comment\n", second)) == "team");
    CHECK(outcome_of(absl::StrCat(first, "---\n", mark, second.substr(4))) == "team");
    CHECK(
        outcome_of("partitions: []\n" + mark + "---\npartitions: []\n").starts_with("line 3: a second YAML document"));
  }
}

}  // namespace troupe::examples
