#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "runtime/kubernetes/api/call.hpp"
#include "runtime/kubernetes/shim/store.hpp"

namespace troupe::kube {

// The ID that the webhook gives a pod in `ns` that has none.
inline constexpr const char* autogen_id = "yunikorn-ns-autogen";

struct FakePod {
  std::string name;
  int cpu = 1;
  std::string application = "app";  // empty: foreign
  std::string queue = "root.a";
  std::string node;
  int gang = 0;        // the size of its one task group, whose members need one CPU
  std::string policy;  // its scheduling policy parameters
  std::string extra;   // a JSON merge patch
  bool finalizer = false;
  std::string ns = "ns";  // names must differ across namespaces too
  std::string user;
  std::vector<std::string> claims;  // ResourceClaims

  // The server's part.
  std::string uid;
  std::string manifest;  // of a placeholder, as it was posted
  std::string record;    // the annotation troupe/admission
  Time created{};
  Time scheduled{};
  Time ended{};
  int version = 0;
  std::string phase = "Pending";
  std::string reason;
  std::map<std::string, std::string> conditions;  // reasons by type
  std::string message;                            // of PodScheduled
  std::string nominated;
  std::string act;               // the annotation troupe/act
  std::string evict_at;          // the annotation
  std::string eviction;          // the condition troupe/Eviction, as JSON
  std::string eviction_message;  // of that condition
  std::string extended_status;   // its extendedResourceClaimStatus, as JSON
  bool terminating = false;
  Time grace_ends{};

  bool placeholder() const { return !manifest.empty(); }
  bool finished() const { return phase == "Succeeded" || phase == "Failed"; }
};

// As much of an API server as the shim uses, with all but pods in the namespace `ns`. It reports a bind that does harm.
class FakeApi {
 public:
  static constexpr std::size_t kinds = static_cast<std::size_t>(Kind::AvailableStorage);

  // The user's side. `patch` is merged into an object that has only its name.
  void put(Kind kind, const std::string& name, const std::string& patch = "{}");
  void patch(Kind kind, const std::string& name, const std::string& patch);
  // The text at a JSON pointer in the object; empty if there is none.
  std::string read(Kind kind, const std::string& name, const char* pointer) const;
  void put_node(const std::string& name, int cpu, const std::string& patch = "{}");
  void remove(Kind kind, const std::string& name);
  void create(FakePod pod);
  // Call it after editing one of `pods`. A terminating pod goes when it has no finalizer, and no node or has finished.
  void changed(const std::string& name);
  void delete_pod(const std::string& name);

  // A slice and pool named after the node, with the devices `d0` and so on. `patch` is merged into its spec.
  void put_devices(const std::string& node, int count, const std::string& patch = "{}");
  // With the request `r` for the class `gpu`. `request` is merged into that.
  void put_resource_claim(const std::string& name, const std::string& request = "{}");
  // A part of a ResourceClaim, with ' for a quote; empty if there is none.
  std::string claim_json(const std::string& name, const char* pointer) const;
  // Such as `n1/d0 n1/d1`.
  std::string devices_of(const std::string& claim) const;
  // As the controller manager does. It clears a claim with its last pod.
  void unreserve_ended_pods();

  Answer handle(const Call& call);

  // Starts the watches anew, from all that exists.
  void list(std::uint64_t seed);
  // Hands over the oldest event of this kind, if there is one.
  bool deliver(Kind kind, Store& store);

  Time now{};
  std::map<std::string, FakePod> pods;
  std::vector<std::string> writes;  // such as `bind p n1`, `delete p` and `event p Scheduled`, if they were done
  std::vector<std::string> faults;

 private:
  struct Change {
    std::string uid;
    std::string name;
    std::string json;  // empty: gone
  };

  void announce(Kind kind, Change change) { watches_.at(static_cast<std::size_t>(kind)).push_back(std::move(change)); }
  int bind(FakePod& pod, const std::string& node, const std::string& record);
  int patch_version(Kind kind, const std::string& name, const std::string& body);
  int handle_pod(const Call& call, FakePod& pod);
  int handle_claim(const Call& call, const std::vector<std::string>& path);
  void check_free(const std::string& claim, const std::string& patch);
  void check_unused(const std::string& claim);
  void check_claims_of(const FakePod& pod);

  std::map<ObjectKey, Change> objects_;
  std::map<std::string, int> capacities_;  // of nodes, deleted ones too
  std::array<std::deque<Change>, kinds> watches_;
  int serial_ = 0;
};

}  // namespace troupe::kube
