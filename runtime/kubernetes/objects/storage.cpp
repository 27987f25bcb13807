#include <array>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/core_values.hpp"
#include "runtime/kubernetes/objects/placement.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {
namespace {

// The two old names, then their successors in the same order.
constexpr std::array<std::string_view, 4> location_labels{
    "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region"};

// A node that says nothing of its location passes, and one that lacks an old label is judged by its successor.
NodeChoice location_choice(std::size_t label, const std::vector<std::string>& places) {
  using enum Requirement::Test;
  const std::string key(location_labels.at(label));
  Selector nowhere;
  for (const std::string_view each : location_labels) nowhere.push_back({std::string(each), Absent});
  NodeChoice choice{NodeRule::Volume, {Selector{{key, In, places}}, nowhere}};
  if (label < 2) choice.any_of.push_back({{key, Absent}, {std::string(location_labels.at(label + 2)), In, places}});
  return choice;
}

void read_volume_choices(const Field& object, Volume& volume) {
  if (const Field required = object["spec"]["nodeAffinity"]["required"]) {
    volume.choices.push_back(read_node_terms(required, NodeRule::Volume));
  }
  for (std::size_t label = 0; label < location_labels.size(); ++label) {
    const std::vector<std::string> places =
        absl::StrSplit(object["metadata"]["labels"][location_labels.at(label)].string(), "__");
    // kube-scheduler too ignores a list with an empty entry.
    if (std::find(places.begin(), places.end(), "") == places.end()) {
      volume.choices.push_back(location_choice(label, places));
    }
  }
}

void read_claim_state(const Field& object, Claim& claim) {
  const Field metadata = object["metadata"];
  claim.name = metadata["name"].string();
  claim.space = metadata["namespace"].string();
  claim.terminating = static_cast<bool>(metadata["deletionTimestamp"]);
  for (const Field& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) claim.controller = owner["uid"].string();
  }
  for (const Field& mode : object["spec"]["accessModes"].items()) claim.single_pod |= mode.text() == "ReadWriteOncePod";
  const std::string_view phase = object["status"]["phase"].text();
  claim.lost = phase == "Lost";
  // A user may name a volume before the controller has agreed to it.
  if (phase == "Bound" || metadata["annotations"]["pv.kubernetes.io/bind-completed"]) {
    claim.volume = object["spec"]["volumeName"].string();
  }
}

// Completes "the claim ..."; empty if the pod can use it.
std::string claim_trouble(const Pod& pod, const ClaimUse& use, const Claim* claim, const Volume* volume) {
  if (claim == nullptr) return "does not exist";
  if (claim->terminating) return "is being deleted";
  if (use.ephemeral && claim->controller != pod.uid) return "was not created for this pod";
  if (claim->lost) return "has lost its volume";
  if (claim->volume.empty()) return "is not bound, and Troupe does not bind or provision volumes";
  if (volume == nullptr) return fmt::format("is bound to the volume {}, which does not exist", excerpt(claim->volume));
  return volume->flaw.empty() ? "" : "is bound to a malformed volume. " + volume->flaw;
}

}  // namespace

Claim read_claim(const simdjson::dom::element& object) {
  Claim claim;
  flaw_in("the claim", [&] { read_claim_state(Field("claim", object), claim); });  // If so it stays unbound.
  return claim;
}

Volume read_volume(const simdjson::dom::element& object) {
  const Field root("volume", object);
  Volume volume;
  const auto read = [&] {
    volume.name = root["metadata"]["name"].string();
    read_volume_choices(root, volume);
  };
  volume.flaw = flaw_in("its rules for nodes", read).value_or("");
  return volume;
}

Storage storage_of(const Pod& pod, const FindClaim& find_claim, const FindVolume& find_volume) {
  Storage storage;
  for (const ClaimUse& use : pod.claims) {
    const Claim* claim = find_claim(use.name);
    const Volume* volume = claim == nullptr || claim->volume.empty() ? nullptr : find_volume(claim->volume);
    if (claim != nullptr && claim->single_pod) storage.exclusive_claims.push_back(use.name);
    if (volume != nullptr)
      storage.choices.insert(storage.choices.end(), volume->choices.begin(), volume->choices.end());
    const std::string trouble = claim_trouble(pod, use, claim, volume);
    if (storage.hold.empty() && !trouble.empty()) {
      storage.hold = fmt::format("The PersistentVolumeClaim {} {}", excerpt(use.name), trouble);
    }
  }
  return storage;
}

}  // namespace troupe::kube
