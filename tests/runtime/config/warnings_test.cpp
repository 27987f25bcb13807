#include "runtime/config/warnings.hpp"

#include <array>

#include "tests/runtime/config/examples.hpp"

namespace troupe::examples {
namespace {

using Slips = std::vector<std::pair<std::string, std::string>>;  // a text, and a part of its only warning

std::string leaf_with(const std::string& keys) { return queues("{name: a, " + keys + "}"); }

std::string with_properties(const std::string& properties) { return leaf_with("properties: {" + properties + "}"); }

std::string with_max(const std::string& amounts) { return leaf_with("resources: {max: {" + amounts + "}}"); }

// A parent whose children are all dynamic.
std::string dynamic_parent(const std::string& keys) {
  return partition("placementrules: [{name: provided, create: true}], queues: [{name: a, parent: true, " + keys + "}]");
}

std::string open_tree(const std::string& rules) {
  return partition("queues: [{name: root, submitacl: '*', queues: [{name: a}]}], placementrules: [" + rules + "]");
}

void check_slips(const Slips& slips, Platform platform = Platform::Kubernetes) {
  for (const auto& [text, phrase] : slips) {
    const std::string warnings = warnings_of(text, platform);
    INFO(text, "\n", warnings, "\nexpected: ", phrase);
    CHECK(warnings.starts_with("line 1: "));
    CHECK(warnings.find('\n') == std::string::npos);
    CHECK(warnings.find(phrase) != std::string::npos);
  }
}

void check_clean(const std::vector<std::string>& texts, Platform platform = Platform::Kubernetes) {
  for (const std::string& text : texts) CHECK_MESSAGE(warnings_of(text, platform) == "", text);
}

}  // namespace

TEST_CASE("a property that is not read gets a warning") {
  check_slips({{with_properties("gang.placment: whole"), "did you mean gang.placement?"},
               {with_properties("Gang_Placement: whole"), "did you mean gang.placement?"},
               {with_properties("sort.policy: fair"), "did you mean application.sort.policy?"},
               {with_properties("maxApplications: 3"), "the queue's key maxapplications"},
               {with_properties("owner: ann"), "use a comment"},
               {with_properties("gang.placement: hole"), "did you mean whole?"},
               {with_properties("application.sort.policy: Fair"), "did you mean fair?"},
               {with_properties("application.sort.policy: stateaware"), "use fifo or fair"},
               {with_properties("backfill: true"), "did you mean enabled?"},
               {with_properties("preemption.policy: off"), "did you mean disabled?"},
               {with_properties("preemption.delay: 300"), R"(did you mean "300s"?)"},
               {with_properties("preemption.delay: 0s"), "above zero"},
               {with_properties("preemption.delay: 1d"), "such as 30s"},
               {with_properties("priority.offset: 3000000000"), "to 2147483647"},
               {with_properties("application.unschedasks.backoff: -1"), "a number of asks"},
               {dynamic_parent("childtemplate: {properties: {backfil: enabled}}"), "did you mean backfill?"}});
  check_clean(
      {"", with_properties("application.sort.policy: FIFO, gang.placement: Whole, backfill: enabled"),
       with_properties("application.sort.policy: fair, application.sort.priority: disabled"),
       with_properties("priority.offset: -5, priority.policy: fence, preemption.policy: fence, preemption.delay: 5m"),
       with_properties("application.unschedasks.backoff: 5, application.unschedasks.backoff.delay: 1m")});
}

TEST_CASE("a property in a place where nothing reads it gets a warning") {
  const std::string evicting = "preemption: {quotapreemptionenabled: true}, ";
  check_slips(
      {{queues("{name: root, properties: {priority.offset: 5}}"), "on a child"},
       {queues("{name: root, properties: {preemption.policy: fence}}"), "on a child"},
       {dynamic_parent("properties: {application.sort.policy: fair}"), "in childtemplate?"},
       {dynamic_parent("properties: {preemption.policy: disabled}"), "in childtemplate?"},
       {dynamic_parent("childtemplate: {properties: {quota.preemption.delay: 1m}}"), "never evicts"},
       {with_properties("quota.preemption.delay: 1m"), "quotapreemptionenabled: true?"},
       {with_properties("application.unschedasks.backoff.delay: 1m"), "backoff too?"},
       {with_properties("application.sort.policy: fair, gang.placement: whole"), "rejects gangs"},
       {partition("preemption: {enabled: false}, queues: [{name: a, properties: {preemption.delay: 1s}}]"), "is off"},
       {partition(evicting + "queues: [{name: a}]"), "quota.preemption.delay?"}});
  check_clean({queues("{name: p, properties: {application.sort.policy: fair}, queues: [{name: a}]}"),
               dynamic_parent("properties: {gang.placement: whole, priority.offset: 1}"),
               dynamic_parent("childtemplate: {properties: {application.sort.policy: fair}}"),
               partition(evicting + "queues: [{name: a, properties: {quota.preemption.delay: 1m}}]")});
}

TEST_CASE("slips in running times and in preemption within a queue get a warning") {
  const auto family = [](const std::string& parent, const std::string& child) {
    return queues("{name: p, properties: {" + parent + "}, queues: [{name: a, properties: {" + child + "}}]}");
  };
  const auto without_preemption = [](const std::string& properties) {
    return partition("preemption: {enabled: false}, queues: [{name: a, properties: {" + properties + "}}]");
  };
  check_slips(
      {{with_properties("preemption.withinqueue: lowerPriority"), "did you mean preemption.withinQueue?"},
       {with_properties("minRuntime: 1m"), "did you mean preemption.minRuntime?"},
       {with_properties("troupe/maxRuntime: 1h"), "did you mean runtime.max?"},
       {with_properties("preemption.withinQueue: lowPriority"), "did you mean lowerPriority?"},
       {with_properties("queue.held: yes"), "did you mean true?"},
       {family("queue.held: true", "queue.held: false"), "a queue above it is held"},
       {with_properties("preemption.withinQueue: true"), "use never or lowerPriority"},
       {with_properties("preemption.notice: 60"), R"(did you mean "60s"?)"},
       {with_properties("preemption.minRuntime: -1m"), "above zero"},
       {with_properties("runtime.max: 2d"), "such as 30s"},
       {with_properties("runtime.default: 2h, runtime.max: 1h"), "runtime.default has no effect here: it is above"},
       {family("runtime.max: 1h", "runtime.default: 2h"), "above runtime.max"},
       {family("runtime.default: 2h, runtime.max: 1h", ""), "above runtime.max"},
       {dynamic_parent("properties: {runtime.max: 1h}, childtemplate: {properties: {runtime.default: 2h}}"),
        "above runtime.max"},
       {family("preemption.policy: disabled", "preemption.withinQueue: lowerPriority"), "is disabled"},
       {with_properties("preemption.policy: disabled, preemption.minRuntime: 1m"), "is disabled"},
       {without_preemption("preemption.withinQueue: lowerPriority"), "is off"},
       {without_preemption("preemption.minRuntime: 1m"), "is off"}});
  const std::string all =
      "preemption.withinQueue: LowerPriority, preemption.minRuntime: 10m, preemption.notice: 30s, "
      "runtime.default: 1h, runtime.max: 1h";
  check_clean({with_properties(all), dynamic_parent("properties: {" + all + "}"),
               family(all,
                      "preemption.withinQueue: never, preemption.minRuntime: 0s, preemption.notice: 0, "
                      "runtime.default: 0s, runtime.max: 0s"),
               family("runtime.default: 2h", "runtime.max: 1h"),
               family("runtime.default: 2h, runtime.max: 1h", "runtime.max: 3h"),
               without_preemption("preemption.notice: 30s")});
}

TEST_CASE("a quota that does not limit what it seems to gets a warning") {
  check_slips(
      {{with_max("memory: 0"), "did you mean pods: 0"},
       {with_max("cpu: 0"), "cpu: 0 sets no limit"},
       {with_max("cpu: 1, vcore: 1"), "cpu has no effect beside vcore"},
       {with_max("vcores: 4"), "did you mean vcore?"},
       {with_max("Memory: 4Gi"), "did you mean memory?"},
       {with_max("requests.cpu: 4"), "did you mean vcore?"},
       {with_max("gpu: 4"), "did you mean nvidia.com/gpu?"},
       {with_max("nvidia.com/gpus: 4"), "did you mean nvidia.com/gpu?"},
       {with_max("nvidia.com/GPU: 4"), "did you mean nvidia.com/gpu?"},
       {with_max("nvdia.com/gpu: 4"), "did you mean nvidia.com/gpu?"},
       {with_max("licences: 4"), "has a domain"},
       {with_max("memory: 4096"), "did you mean 4096Mi or 4096Gi?"},
       {with_max("memory: 16Gi, vcore: 4000"), "did you mean 4000m?"},
       {with_max("vcore: 4Gi"), "did you mean 4?"},
       {with_max("cpu: 4m"), "did you mean 4?"},
       {leaf_with("resources: {guaranteed: {memory: 0}}"), "only zeros"},
       {leaf_with("maxapplications: 0"), "sets no limit"},
       {leaf_with("limits: [{users: [ann], maxresources: {vcores: 1}}]"), "maxresources: no pod asks"},
       {leaf_with("maxapplications: 2, limits: [{users: ['*'], maxapplications: 2}]"), "a lower one"},
       {dynamic_parent("childtemplate: {resources: {max: {vcore: 0}}}"), "the template's max"},
       {dynamic_parent("resources: {max: {vcore: 1}}, childtemplate: {resources: {max: {vcore: 2}}}"), "the excess"}});
  check_clean({with_max("cpu: 4000, memory: 16Ti, pods: 10, ephemeral-storage: 1Ti, hugepages-2Mi: 1Gi"),
               with_max("nvidia.com/gpu: 0"), with_max("vcore: 0, memory: 1Gi"),
               with_max("nvidia.com/vgpu: 1, nvidia.com/mig-1g.5gb: 1, google.com/tpu: 1, amd.com/npu: 1")});
  check_slips({{with_max("cpu: 4"), "did you mean vcore?"}}, Platform::Grpc);
  check_clean({with_max("memory: 10, gpu: 2, licences: 4")}, Platform::Grpc);
}

TEST_CASE("an ACL that does not mean what it looks like gets a warning") {
  check_slips(
      {{leaf_with("submitacl: 'ann, bo'"), R"("bo" is a group)"},
       {leaf_with("submitacl: 'ann;bo'"), "is skipped"},
       {leaf_with("adminacl: 'ann,*'"), "* in a list admits nobody"},
       {leaf_with("submitacl: '* ops'"), "* admits everyone"},
       {leaf_with("submitacl: 'system:authenticated'"), "did you mean the group?"},
       {queues("{name: root, submitacl: '*', queues: [{name: a, submitacl: ann}]}"), "as root admits everyone"}});
  check_clean({leaf_with("submitacl: 'ann,bo ops', adminacl: ' admins'"), leaf_with("submitacl: '*', adminacl: ann"),
               queues("{name: root, submitacl: '*', queues: [{name: a, submitacl: '*'}]}")});
}

TEST_CASE("a rule, template or parent that is never used gets a warning") {
  check_slips({{open_tree("{name: fixed, value: a}, {name: provided}"), "rule 2 is never reached, as rule 1"},
               {open_tree("{name: user, create: true}, {name: provided}"), "never reached"},
               {open_tree("{name: tag, value: namespace, create: true}, {name: provided}"), "never reached"},
               {open_tree("{name: provided}, {name: Provided}"), "repeats rule 1"},
               {open_tree("{name: user, value: root.a}"), "the value of a user rule"},
               {open_tree("{name: user, filter: {type: deny}}"), "denies everyone"},
               {open_tree("{name: user, filter: {users: [ann, '^bot.*']}}"), "matches nobody"},
               {open_tree("{name: tag, value: namespaces}"), "did you mean namespace?"},
               {partition("queues: [{name: a}], placementrules: [{name: fixed, value: a}]"), "nobody may submit"},
               {leaf_with("childtemplate: {maxapplications: 1}"), "did you mean to set parent: true?"},
               {leaf_with("parent: true, childtemplate: {maxapplications: 1}"), "create: true?"},
               {leaf_with("parent: true"), "nothing can run"},
               {leaf_with("parent: false, queues: [{name: b}]"), "parent: false has no effect"}});
  check_clean(
      {open_tree("{name: fixed, value: a, filter: {users: [ann]}}, {name: user}, {name: provided, create: true}, "
                 "{name: fixed, value: a}")});
  check_clean({open_tree("{name: tag, value: namespace, create: true}, {name: provided}")}, Platform::Grpc);
}

TEST_CASE("a partition's setting without effect gets a warning") {
  check_slips({{"partitions: [{queues: []}, {name: gpu, queues: []}]", "no effect on Kubernetes"},
               {partition("queues: [], usergroupresolver: {type: OS}"), "did you mean os or ldap?"},
               {partition("queues: [], nodesortpolicy: {resourceweights: {cpu: 2}}"), "did you mean vcore?"},
               {partition("queues: [], nodesortpolicy: {resourceweights: {vcore: 0}}"), "all weights are 0"}});
}

TEST_CASE("a warning has the setting's own line, and their number is bounded") {
  CHECK(warnings_of("partitions:\n- queues:\n  - name: a\n    properties:\n      backfill: enabled\n      oops: 1\n")
            .starts_with("line 6: queue root.a: the property \"oops\""));
  std::string properties;
  for (int number = 0; number < 130; ++number) properties += "key" + std::to_string(number) + ": x, ";
  const std::vector<ConfigError> warnings = load_config(with_properties(properties)).warnings;
  CHECK(warnings.size() == 101);
  CHECK(warnings.back().cause == "and 30 more warnings");
}

TEST_CASE("a key beside the queues that is not read gets a warning") {
  const auto warning_for = [](const std::string& key, const std::string& value,
                              Platform platform = Platform::Kubernetes) {
    const auto warnings = config::warn_of_settings({{key, value}}, platform, "queues.yaml");
    return warnings.empty() ? "none" : warnings.front().cause;
  };
  const std::vector<std::array<std::string, 3>> rows{
      {"queues.yml", "x", R"(read from "queues.yaml")"},
      {"gpu.yaml", "x", R"(read from "queues.yaml")"},
      {"service.clusterID", "x", "did you mean service.clusterId?"},
      {"placeholderImage", "x", "did you mean service.placeholderImage?"},
      {"event.ringBufferCapcity", "5", "did you mean event.ringBufferCapacity?"},
      {"event.ringBufferCapacity", "0", "from 1 up"},
      {"event.trackingEnabled", "off", "true or false"},
      {"health.checkInterval", "30", R"(did you mean "30s"?)"},
      {"log.level", "warning", "did you mean WARN?"},
      {"service.schedulingInterval", "1s", "a part of YuniKorn"},
      {"queues.yaml", "x", "none"},
      {"log.core.config.level", "debug\n", "none"},
      {"event.maxStreams", "0", "none"},
      {"admissionController.filtering.bypassNamespaces", "^a$", "none"}};
  for (const auto& row : rows) {
    const std::string warning = warning_for(row[0], row[1]);
    CHECK_MESSAGE(warning.find(row[2]) != std::string::npos, warning);
  }
  CHECK(warning_for("service.dispatchTimeout", "1s", Platform::Grpc) == "none");
  CHECK(warning_for("event.maxStream", "1", Platform::Grpc).ends_with("did you mean event.maxStreams?"));
}

}  // namespace troupe::examples
