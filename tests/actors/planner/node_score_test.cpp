#include "actors/planner/model/node_score.hpp"

#include "tests/support/amounts.hpp"

namespace troupe {

TEST_CASE("accelerators are known by their names") {
  for (const char* type :
       {"gpu", "nvidia.com/gpu", "amd.com/gpu", "nvidia.com/mig-1g.5gb", "google.com/tpu", "aws.amazon.com/neuroncore",
        "habana.ai/gaudi", "gpu.intel.com/i915", "gpu.example.com.deviceclass.resource.k8s.io/devices"})
    CHECK_MESSAGE(names_an_accelerator(type), type);
  for (const char* type :
       {"vcore", "pods", "rdma/hca", "nvidia.com/gpumem", "nvidia.com/gpu@h100", "nvidia.com/mig-1g.5gb@a100"})
    CHECK_MESSAGE(!names_an_accelerator(type), type);
}

TEST_CASE("a node's accelerators add up, but those with two names count once") {
  const std::string by_class = "a.deviceclass.resource.k8s.io/devices";
  const auto count = [](const Accelerators& accelerators, const std::string& capacity, const std::string& free) {
    const Accelerators::Count found = accelerators.on(amounts(capacity), amounts(free));
    return std::pair(static_cast<int>(found.all), static_cast<int>(found.free));
  };
  const Accelerators by_name;
  CHECK(count(by_name, "gpu:4,google.com/tpu:4,memory:9", "gpu:1,google.com/tpu:4") == std::pair(8, 5));
  CHECK(count(by_name, "gpu:8," + by_class + ":8", "gpu:6," + by_class + ":5") == std::pair(8, 5));
  CHECK(count(by_name, "gpu:2", "gpu:-1") == std::pair(2, 0));
  const Accelerators listed(std::vector{intern_resource_type("fpga").value()});
  CHECK(count(listed, "gpu:4,fpga:2", "gpu:4,fpga:1") == std::pair(2, 1));
  CHECK(count(Accelerators(std::vector<ResourceType>()), "gpu:4", "gpu:4") == std::pair(0, 0));
}

}  // namespace troupe
