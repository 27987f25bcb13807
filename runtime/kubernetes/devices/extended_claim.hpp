#pragma once

#include <string>
#include <vector>

#include "runtime/kubernetes/devices/class_cache.hpp"
#include "runtime/kubernetes/objects/pod.hpp"

// The claim that a scheduler creates for a pod whose containers ask for extended resources that a DeviceClass backs.
namespace troupe::kube {

// It is the same in every attempt, so that neither a repeated call nor a new process creates a second claim.
std::string extended_claim_name(const Pod& pod);

// The request of that claim from which a container gets a resource.
struct RequestMapping {
  std::string container;
  std::string resource;
  std::string request;
};

struct ExtendedPlan {
  ClaimSpec spec;  // without requests if no class backs any of the pod's resources
  std::vector<RequestMapping> mappings;
};

ExtendedPlan plan_extended_claim(const DeviceUses& uses, const ClassCache& classes);

}  // namespace troupe::kube
