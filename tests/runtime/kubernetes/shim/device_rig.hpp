#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/runtime/kubernetes/objects/sketch.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {

inline constexpr const char* gpu_type = "gpu.deviceclass.resource.k8s.io/devices";

// Two nodes without devices, and the class `gpu`. The test plays the drivers and the controller manager.
struct DeviceRig : Rig {
  DeviceRig() {
    for (const char* name : {"n1", "n2"})
      api.put_node(name, 8, expanded(fmt::format("{{'metadata':{{'labels':{{'rack':'r-{}'}}}}}}", name)));
    api.put(Kind::DeviceClass, "gpu");
  }
  DeviceRig(const DeviceRig&) = delete;
  DeviceRig& operator=(const DeviceRig&) = delete;
  ~DeviceRig() override { CHECK(fmt::to_string(fmt::join(api.faults, "; ")) == ""); }

  // With a claim of the same name.
  void create_with_claim(FakePod pod, const std::string& request = "{}") {
    api.put_resource_claim(pod.name, expanded(request));
    pod.claims.push_back(pod.name);
    api.create(std::move(pod));
  }
  void edit(Kind kind, const std::string& name, const std::string& sketch) { api.patch(kind, name, expanded(sketch)); }
  // As another scheduler would, for no pod.
  void allocate(const std::string& claim, const std::string& node, const std::string& device) {
    edit(Kind::ResourceClaim, claim,
         "{'status':{'allocation':{'devices':{'results':[{'request':'r','driver':'gpu.example.com','pool':'" + node +
             "','device':'" + device + "'}]},'nodeSelector':{'nodeSelectorTerms':[{'matchFields':[{" +
             "'key':'metadata.name','operator':'In','values':['" + node + "']}]}]}}}}");
  }
  void end(const std::string& pod) {
    finish(pod);
    api.unreserve_ended_pods();
  }
  void refuse(const std::string& part_of_path, int status) {
    intercept = [=](const Call& call) {
      return call.path.find(part_of_path) != std::string::npos ? std::optional(Answer{status}) : std::nullopt;
    };
  }
  void limit_gpus(int most, const std::string& type = gpu_type) {
    reload(fmt::format("[{{name: a, submitacl: '*', resources: {{max: {{vcore: 99, {}: {}}}}}}}]", type, most));
  }
  void guarantee_gpus() {
    reload(
        fmt::format("[{{name: a, submitacl: '*'}}, {{name: owner, submitacl: '*', "
                    "properties: {{preemption.delay: 1s}}, resources: {{guaranteed: {{{}: 2}}}}}}]",
                    gpu_type));
  }

  // All but events and conditions.
  std::string story() const {
    std::vector<std::string> writes = api.writes;
    std::erase_if(writes,
                  [](const std::string& each) { return each.starts_with("event") || each.starts_with("mark"); });
    return fmt::to_string(fmt::join(writes, ", "));
  }
  std::string message_of(const std::string& pod) const { return api.pods.at(pod).message; }
};

}  // namespace troupe::kube
