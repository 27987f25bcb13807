#pragma once

#include <vector>

#include "bench/in_process/load.hpp"
#include "messages/devices/device_inputs.hpp"

// The workload `devices`: nodes with 8 DRA devices each, and pods that select and take every one of them.
namespace troupe::bench {

// For other workloads: the class of all devices, a node's eight, and pods that each claim one A100. Every fourth node
// has that model.
DeviceClass gpu_class();
PutDevicePool pool_of(std::int64_t node);
class A100Pods {
 public:
  A100Pods(const DeviceClass& gpus, std::vector<Toleration> tolerations);
  troupe::Ask ask(const std::string& key) const;

 private:
  ConstraintsPtr needs_;
  Shape shape_;
};

TypedLoad make_device_load(const Inputs& inputs, const std::string& partition);

// Throws Failure if a device is given twice, or a pod that needs devices has others than it asked for.
void check_devices(const std::vector<Placed>& placements);

}  // namespace troupe::bench
