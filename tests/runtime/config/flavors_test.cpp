#include <fmt/format.h>

#include "runtime/config/render.hpp"
#include "runtime/config/summary.hpp"
#include "tests/runtime/config/examples.hpp"
#include "tests/support/amounts.hpp"

namespace troupe::examples {
namespace {

std::string with_flavors(const std::string& queue,
                         const std::string& flavors = "{name: h100, nodeSelector: {model: H}}") {
  return partition("flavors: [" + flavors + "], queues: [{name: a, " + queue + "}]");
}

}  // namespace

TEST_CASE("flavors count the usual GPUs, and each type that a quota names with one") {
  const std::string text = with_flavors("resources: {max: {cpu@h100: 1500m, x.io/tpu@h100: 0}}");
  const LoadedConfig loaded = load_config(text, Platform::Kubernetes);
  REQUIRE_MESSAGE(loaded.configuration != nullptr, describe(loaded.errors));
  CHECK(describe(loaded.warnings) == "");
  const PartitionConfig& partition = loaded.configuration->partitions.at(0);
  CHECK(partition.root.children.at(0).quota.max == amounts("vcore@h100:1500,x.io/tpu@h100:0"));
  std::vector<std::string> counted;
  for (const FlavoredType& type : partition.flavors.at(0).types) counted.push_back(name_of(type.flavored));
  CHECK(counted == std::vector<std::string>{"amd.com/gpu@h100", "nvidia.com/gpu@h100", "vcore@h100", "x.io/tpu@h100"});
  CHECK(summary_of(*loaded.configuration).find("  flavor h100: model=H\n") != std::string::npos);
  CHECK(config_as_yaml(*loaded.configuration, {}).find("nodeSelector:\n          model: H") != std::string::npos);
}

TEST_CASE("a faulty flavor, or a quota that names none, is refused") {
  check_refused(with_flavors("", "{name: x}, {name: x}"), R"(flavor "x" is given twice)");
  check_refused(with_flavors("", "{name: a@b}"), "a flavor's name must be");
  check_refused(with_flavors("", "{nodeSelector: {a: b}}"), "a flavor's name must be");
  check_refused(with_flavors("", "h100"), "a flavor must be a map");
  check_refused(with_flavors("", "{name: x, nodeSelector: {matchLabels: {a: b}}}"), "must be a single value");
  check_refused(with_flavors("resources: {max: {gpu@H100: 1}}"), "did you mean h100?");
  check_refused(with_flavors("limits: [{users: [u], maxresources: {gpu@t4: 1}}]"), "does not have");
  check_refused(with_flavors("resources: {guaranteed: {gpu@h100@h100: 1}}"), "one type and one flavor");
  check_refused(with_flavors("resources: {max: {gpu@h100: 1}}, queues: [{name: b, resources: {max: {gpu@h100: 2}}}]"),
                "more than the max of root.a");
  std::string many;
  for (std::size_t number = 0; number <= max_flavors; ++number) many += fmt::format("{{name: f{}}}, ", number);
  check_refused(with_flavors("", many), "limit of 64 flavors");
}

TEST_CASE("a flavored amount that has no effect gets a warning") {
  const auto warns = [](const std::string& text, const std::string& phrase) {
    CHECK_MESSAGE(warnings_of(text).find(phrase) != std::string::npos, warnings_of(text));
  };
  warns(queues("{name: a, resources: {max: {nvidia.com/gpu@h100: 1}}}"), "the partition has no flavors");
  warns(with_flavors("resources: {max: {nvidia.com/gpu: 1, nvidia.com/gpu@h100: 2}}"), "the excess has no effect");
  warns(with_flavors("resources: {max: {gpu@h100: 2}}"), "did you mean nvidia.com/gpu?");
  warns(with_flavors("", "{name: all}"), "every node has it");
}

}  // namespace troupe::examples
