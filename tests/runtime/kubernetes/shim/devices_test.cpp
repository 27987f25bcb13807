// Which devices pods get, and what is written about them.
#include "tests/runtime/kubernetes/shim/device_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

TEST_CASE_FIXTURE(DeviceRig, "devices: a claim gets its finalizer, then its devices, and then the pod is bound") {
  api.put_devices("n2", 2);
  create_with_claim({.name = "p"}, "{'count':2}");
  create_with_claim({.name = "q"});
  pass(3s);
  CHECK(story() == "protect p, allocate p, bind p n2");
  CHECK(api.devices_of("p") == "n2/d0 n2/d1");
  CHECK(api.claim_json("p", "/status/allocation/nodeSelector") ==
        "{'nodeSelectorTerms':[{'matchFields':[{'key':'metadata.name','operator':'In','values':['n2']}]}]}");
  CHECK(api.claim_json("p", "/status/reservedFor") ==
        "[{'name':'p','resource':'pods','uid':'" + api.pods.at("p").uid + "'}]");
  CHECK(condition_of("q") == "Unschedulable");
  finish("p");
  pass(3s);
  CHECK(node_of("q") == "");
  api.unreserve_ended_pods();
  settle();
  CHECK(node_of("q") == "n2");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a pod says which claim or class it waits for") {
  api.put_devices("n1", 1);
  const std::string spec =
      "'spec':{'resourceClaims':[{'name':'t','resourceClaimTemplateName':'one'},"
      "{'name':'none','resourceClaimTemplateName':'two'}]}";
  api.create({.name = "p", .extra = expanded("{" + spec + "}")});
  const auto waits_as = [&](const std::string& text) {
    pass(3s);
    CHECK(condition_of("p") == "SchedulingSkipped");
    check_mentions(message_of("p"), text);
  };
  waits_as("has not been created from its template yet");
  api.pods.at("p").extra = expanded(
      "{" + spec + ",'status':{'resourceClaimStatuses':[{'name':'t','resourceClaimName':'c'},{'name':'none'}]}}");
  api.changed("p");
  waits_as("does not exist");
  CHECK(count("event p FailedScheduling") == 0);
  api.put_resource_claim("c", expanded("{'deviceClassName':'later'}"));
  waits_as("was not created for this pod");
  edit(Kind::ResourceClaim, "c",
       "{'metadata':{'deletionTimestamp':'2026-01-01T00:00:00Z','ownerReferences':[{'controller':true,'uid':'" +
           api.pods.at("p").uid + "'}]}}");
  waits_as("is being deleted");
  edit(Kind::ResourceClaim, "c", "{'metadata':{'deletionTimestamp':null}}");
  waits_as("The DeviceClass");
  store->device_cache().set_readable(Kind::ResourceSlice, false);
  api.put(Kind::DeviceClass, "later");
  waits_as("may not read it");
  store->device_cache().set_readable(Kind::ResourceSlice, true);
  settle();
  CHECK(node_of("p") == "n1");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: selectors choose, and one that fails holds only its pod") {
  api.put_devices("n1", 3);
  const auto selecting = [](const std::string& test) {
    return "{'selectors':[{'cel':{'expression':'device.attributes[`gpu.example.com`]." + test + "'}}]}";
  };
  create_with_claim({.name = "flawed"}, selecting("index.unheardOf()"));
  create_with_claim({.name = "failing"}, selecting("colour == 1"));
  create_with_claim({.name = "p"}, selecting("index == 2"));
  pass(3s);
  CHECK(api.devices_of("p") == "n1/d2");
  for (const std::string pod : {"flawed", "failing"}) {
    CHECK(condition_of(pod) == "SchedulerError");
    CHECK(count("event " + pod + " FailedScheduling") == 1);
  }
  check_mentions(message_of("flawed"), "unheardOf");
  check_mentions(message_of("failing"), "colour");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: config is copied from the class and the claim, but for unchosen alternatives") {
  api.put_devices("n1", 2);
  edit(Kind::DeviceClass, "gpu", "{'spec':{'config':[{'opaque':{'n':0}}]}}");
  api.put(Kind::ResourceClaim, "c", expanded(R"({'spec':{'devices':{'requests':[
      {'name':'r','firstAvailable':[{'name':'many','deviceClassName':'gpu','count':3},{'name':'one','deviceClassName':'gpu'}]},
      {'name':'s','exactly':{'deviceClassName':'gpu'}}],
    'config':[{'opaque':{'n':1}},{'requests':['r/many'],'opaque':{'n':2}},{'requests':['r/one'],'opaque':{'n':3}},
      {'requests':['r'],'opaque':{'n':4}}]}}})"));
  api.create({.name = "p", .claims = {"c"}});
  settle();
  CHECK(api.claim_json("c", "/status/allocation/devices/config") ==
        "[{'opaque':{'n':0},'requests':['r/one','s'],'source':'FromClass'},{'opaque':{'n':1},'source':'FromClaim'},"
        "{'opaque':{'n':3},'requests':['r/one'],'source':'FromClaim'},"
        "{'opaque':{'n':4},'requests':['r'],'source':'FromClaim'}]");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: an allocation selects the nodes that reach its devices") {
  const std::string term = "{'matchExpressions':[{'key':'rack','operator':'In','values':['r-n2']}]}";
  const std::string by_rack = "'nodeSelector':{'nodeSelectorTerms':[" + term + "]}";
  const std::string by_name = "{'matchFields':[{'key':'metadata.name','operator':'In','values':['n2']}]}";
  const std::string per_device = "'perDeviceNodeSelection':true,'devices':[{'name':'a','allNodes':true},{'name':'b',";
  std::string selection = "'allNodes':true";
  std::string expected;
  SUBCASE("all nodes") {}
  SUBCASE("a selector") { std::tie(selection, expected) = std::pair(by_rack, term); }
  SUBCASE("a device's selector") { std::tie(selection, expected) = std::pair(per_device + by_rack + "}]", term); }
  SUBCASE("a device's node") { std::tie(selection, expected) = std::pair(per_device + "'nodeName':'n2'}]", by_name); }
  SUBCASE("bindsToNode") {
    std::tie(selection, expected) = std::pair(per_device + by_rack + ",'bindsToNode':true}]", by_name);
  }
  api.put_devices("shared", 2, expanded("{'nodeName':null," + selection + "}"));
  create_with_claim({.name = "p"}, "{'count':2}");
  create_with_claim({.name = "q"});
  settle();
  CHECK(count(expected.empty() ? "bind p" : "bind p n2") == 1);
  CHECK(node_of("q") == "");
  CHECK(api.claim_json("p", "/status/allocation/nodeSelector/nodeSelectorTerms/0") == expected);
}

TEST_CASE_FIXTURE(DeviceRig, "devices: only a pool's newest generation counts, if it is complete and valid") {
  const auto put_slice = [&](const std::string& name, int generation, const std::string& device) {
    api.put_devices(name, 0,
                    expanded(fmt::format("{{'nodeName':'n1','devices':[{{'name':'{}'}}],'pool':"
                                         "{{'name':'n1','generation':{},'resourceSliceCount':2}}}}",
                                         device, generation)));
  };
  put_slice("old-1", 1, "old-a");
  put_slice("old-2", 1, "old-b");
  put_slice("new-1", 2, "a");
  create_with_claim({.name = "p"});
  settle();
  CHECK(node_of("p") == "");
  SUBCASE("Kubernetes 1.34 takes from an incomplete pool") { store->device_cache().set_minor_version(34); }
  SUBCASE("no version takes from an invalid one") {
    store->device_cache().set_minor_version(34);
    put_slice("new-2", 2, "a");
    settle();
    CHECK(node_of("p") == "");
    put_slice("new-2", 2, "b");
  }
  settle();
  CHECK(api.devices_of("p") == "n1/a");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a pool may come before its node, and returns with it") {
  api.put_devices("n3", 2);
  for (const char* pod : {"p", "q"}) {
    api.remove(Kind::Node, "n3");
    create_with_claim({.name = pod});
    settle();
    api.put_node("n3", 8);
    settle();
    CHECK(node_of(pod) == "n3");
  }
}

TEST_CASE_FIXTURE(DeviceRig, "devices: partitions share counters, in either layout") {
  const std::string counters = "'sharedCounters':[{'name':'card','counters':{'memory':{'value':'8Gi'}}}]";
  const auto part = [](const std::string& name, const std::string& memory) {
    return "{'name':'" + name + "','consumesCounters':[{'counterSet':'card','counters':{'memory':{'value':'" + memory +
           "'}}}]}";
  };
  const std::string pool = "'nodeName':'n1','pool':{'name':'n1','resourceSliceCount':2},";
  const std::string first = "'devices':[" + part("half", "4Gi") + "," + part("whole", "8Gi") + "]";
  SUBCASE("in the devices' slice, where the name is its own") {
    api.put_devices("a", 0, expanded("{" + pool + counters + "," + first + "}"));
    api.put_devices("b", 0, expanded("{" + pool + counters + ",'devices':[" + part("other", "8Gi") + "]}"));
  }
  SUBCASE("in a slice of their own") {
    api.put_devices("a", 0, expanded("{" + pool + counters + "}"));
    api.put_devices("b", 0,
                    expanded("{" + pool + "'devices':[" + part("half", "4Gi") + "," + part("whole", "8Gi") + "," +
                             part("other", "4Gi") + "]}"));
  }
  for (const char* pod : {"p", "q", "r"}) create_with_claim({.name = pod});
  settle();
  CHECK(api.devices_of("p") + ' ' + api.devices_of("q") == "n1/half n1/other");
  CHECK(node_of("r") == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: shares are rounded up, written, and counted after a restart") {
  api.put_devices("n1", 0, expanded(R"({'devices':[{'name':'nic','allowMultipleAllocations':true,'capacity':{
    'memory':{'value':'10Gi','requestPolicy':{'default':'1Gi','validRange':{'min':'1Gi','step':'1Gi'}}},
    'speed':{'value':'10','requestPolicy':{'default':'500m','validValues':['500m','2']}}}}]})"));
  for (const char* pod : {"p", "q", "r"}) {
    create_with_claim({.name = pod}, "{'capacity':{'requests':{'memory':'3500Mi'}}}");
    settle();
    restart();
  }
  CHECK(api.claim_json("q", "/status/allocation/devices/results/0/consumedCapacity") ==
        "{'memory':'4194304Ki','speed':'500000000n'}");
  const char* share = "/status/allocation/devices/results/0/shareID";
  CHECK(api.claim_json("p", share) != api.claim_json("q", share));
  CHECK(count("bind") == 2);
}

TEST_CASE_FIXTURE(DeviceRig, "devices: taints from slices and from rules keep out requests that do not tolerate them") {
  api.put_devices("n1", 0, expanded(R"({'devices':[{'name':'a','taints':[{'key':'hot','effect':'NoSchedule'}]},
    {'name':'b','taints':[{'key':'note','effect':'None'}]}]})"));
  api.put(
      Kind::DeviceTaintRule, "drain",
      expanded("{'spec':{'deviceSelector':{'pool':'n1','device':'b'},'taint':{'key':'old','effect':'NoExecute'}}}"));
  api.put(Kind::DeviceTaintRule, "idle", expanded("{'spec':{'taint':{'key':'old','effect':'NoExecute'}}}"));
  create_with_claim({.name = "p"});
  create_with_claim({.name = "q"}, "{'tolerations':[{'key':'hot','operator':'Exists'}]}");
  settle();
  CHECK(story() == "protect q, allocate q, bind q n1");
  CHECK(api.claim_json("q", "/status/allocation/devices/results/0/tolerations") ==
        "[{'key':'hot','operator':'Exists'}]");
  api.remove(Kind::DeviceTaintRule, "drain");
  settle();
  CHECK(api.devices_of("p") == "n1/b");
}

TEST_CASE_FIXTURE(DeviceRig,
                  "devices: a quota counts a shared claim once, whichever pod is left, but no admin access") {
  limit_gpus(3);
  api.put_devices("n1", 8);
  api.put_resource_claim("shared", R"({"count": 2})");
  for (const char* pod : {"p", "q", "r"}) api.create({.name = pod, .claims = {"shared"}});
  settle();
  CHECK(count("bind") == 3);
  CHECK(count("allocate") == 1);
  end("p");
  settle();
  create_with_claim({.name = "large"}, "{'count':2}");
  create_with_claim({.name = "admin"}, "{'adminAccess':true,'allocationMode':'All'}");
  create_with_claim({.name = "small"});
  settle();
  restart();
  pass(3s);
  CHECK(count("bind") == 5);
  check_mentions(message_of("large"), gpu_type);
  end("q");
  end("r");
  settle();
  CHECK(node_of("large") == "n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a claim without requests gets an empty allocation") {
  api.put(Kind::ResourceClaim, "c");
  api.create({.name = "p", .claims = {"c"}});
  settle();
  CHECK(count("allocate c") == 1);
  CHECK(count("bind p") == 1);
}

}  // namespace
}  // namespace troupe::kube
