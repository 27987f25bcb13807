#include "runtime/kubernetes/objects/settings.hpp"

#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube {
namespace {

TEST_CASE("kube settings merge key by key") {
  const Settings built_in = read_settings(nullptr, nullptr, nullptr).settings;
  CHECK(
      (built_in.cluster_id == "mycluster" && built_in.queues.empty() && built_in.qps == 1000 && built_in.hot_refresh));

  const ConfigMap defaults{.data = {{"service.policyGroup", "mine"},
                                    {"mine.yaml", "old"},
                                    {"kubernetes.qps", "5"},
                                    {"service.placeholderImage", "img"},
                                    {"log.level", "INFO"}}};
  const ConfigMap configs{.data = {{"mine.yaml", " new\n"},
                                   {"queues.yaml", "unused"},
                                   {"kubernetes.qps", "7\r\n"},
                                   {"service.placeholderImage", ""},
                                   {"service.disableGangScheduling", "True"},
                                   {"service.schedulingInterval", "1h30m"},
                                   {"service.placeholderFsGroup", "9"}}};
  const LoadedSettings loaded = read_settings(&defaults, &configs, nullptr);
  const Settings& settings = loaded.settings;
  CHECK(loaded.errors.empty());
  CHECK(settings.queues == " new\n");
  CHECK((settings.qps == 7 && settings.gangs_disabled));
  CHECK((settings.placeholder.image == "img" && settings.placeholder.fs_group == 9));
  CHECK((settings.extra.at("log.level") == "INFO" && !settings.extra.contains("queues.yaml")));
}

TEST_CASE("kube settings name the key of an error") {
  const Tags rows{{"kubernetes.qps", "-1"},
                  {"kubernetes.burst", "many"},
                  {"service.placeholderRunAsUser", "-1"},
                  {"service.placeholderRunAsGroup", "4294967296"},
                  {"service.enableConfigHotRefresh", "maybe"},
                  {"admissionController.filtering.generateUniqueAppId", "2"},
                  {"service.schedulingInterval", "5"},
                  {"service.volumeBindTimeout", "-1s"}};
  for (const auto& [key, value] : rows) {
    const ConfigMap map{.data = {{key, value}}};
    check_one_mentions(read_settings(nullptr, &map, nullptr).errors, key + " must be");
  }
}

TEST_CASE("kube settings: a rate of zero is the default one") {
  const ConfigMap map{.data = {{"kubernetes.qps", "0"}, {"kubernetes.burst", "0"}}};
  const LoadedSettings loaded = read_settings(nullptr, &map, nullptr);
  CHECK((loaded.errors.empty() && loaded.settings.qps == 1000 && loaded.settings.burst == 1000));
}

TEST_CASE("kube settings on a reload") {
  const Settings running;
  const ConfigMap map{.data = {{"service.policyGroup", "mine"},
                               {"mine.yaml", "a"},
                               {"queues.yaml", "b"},
                               {"service.clusterId", "mycluster"},
                               {"service.enableConfigHotRefresh", "false"}}};
  const LoadedSettings loaded = read_settings(nullptr, &map, &running);
  check_one_mentions(loaded.needs_restart, "service.policyGroup");
  CHECK((loaded.settings.policy_group == "queues" && loaded.settings.queues == "b"));
  const Settings frozen = read_settings(nullptr, nullptr, &loaded.settings).settings;
  CHECK((frozen.queues == "b" && !frozen.hot_refresh));
}

TEST_CASE_FIXTURE(Sketches, "kube ConfigMaps unpack gzip within a bound") {
  const auto load = [&](const std::string& packed) {
    const ConfigMap map =
        read_config_map(parse("{'data':{'queues.yaml':'plain'},'binaryData':{'queues.yaml.gz':'" + packed + "'}}"));
    return read_settings(&map, nullptr, nullptr);
  };
  const std::string two_members = "H4sIAAAAAAACAytILAIAtPtdaQMAAAAfiwgAAAAAAAIDKykGAIuOhsMCAAAA";
  CHECK(load(two_members).settings.queues == "parts");
  check_one_mentions(load(two_members.substr(0, 24)).errors, "not whole gzip");
  check_one_mentions(load("%%").errors, "\"queues.yaml.gz\"");
  const std::string over_16_kibibytes = "H4sIAAAAAAACA+3BMQEAAADCoKzrX8IWXkABAAAAAAAAAAAAAAAAAAAAAMDfACWpWZkARwAA";
  std::string bomb;
  for (int count = 0; count < 513; ++count) bomb += over_16_kibibytes;
  check_one_mentions(load(bomb).errors, "more than 8388608 bytes");
}

}  // namespace
}  // namespace troupe::kube
