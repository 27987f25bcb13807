#pragma once

#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "runtime/kubernetes/admission/review.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"

// The webhook without its server, and the requests that tests send it.
namespace troupe::kube::admission {

using Entries = std::map<std::string, std::string>;

inline constexpr const char* controller = "system:serviceaccount:kube-system:job-controller";

// The annotation that names a user in the group `ml`, as a member of a sketch.
inline std::string as(const std::string& user) { return "'Y/user.info':'{`groups`:[`ml`],`user`:`" + user + "`}'"; }

inline std::string pod_with(const std::string& annotations, const std::string& labels = "",
                            const std::string& spec = "") {
  return "{'metadata':{'annotations':{" + annotations + "},'labels':{" + labels + "}},'spec':{" + spec + "}}";
}

inline std::string labelled(const std::string& user) { return "'Y/username':'" + user + "'"; }

inline constexpr const char* ours = "'schedulerName':'yunikorn'";

inline std::string holding(const std::string& pod) { return "{'spec':{'template':" + pod + "}}"; }

struct Asked {
  std::string object;
  std::string old_object = "null";
  std::string kind = "/Pod";
  std::string user = "ann";
  std::string space = "ns";

  std::string review() const {
    const std::size_t slash = kind.find('/');
    return expanded(
        fmt::format("{{'apiVersion':'admission.k8s.io/"
                    "v1','request':{{'uid':'r1','kind':{{'group':'{}','kind':'{}'}},'namespace':'{}',"
                    "'operation':'{}','userInfo':{{'username':'{}','groups':['ml']}},'object':{},'oldObject':{}}}}}",
                    kind.substr(0, slash), kind.substr(slash + 1), space, old_object == "null" ? "CREATE" : "UPDATE",
                    user, object, old_object));
  }
};

struct Hook {
  // The keys are without `admissionController.`.
  std::vector<std::string> configure(const Entries& settings) {
    ConfigMap map{.name = "yunikorn-configs"};
    for (const auto& [key, value] : settings) map.data["admissionController." + key] = value;
    MapPair maps;
    maps.put(map);
    return context.set_maps(maps);
  }

  // The object as the API server would store it.
  Json admitted(const Asked& asked) const {
    const Verdict verdict = rules(context, asked.review());
    REQUIRE(verdict.denial == "");
    return Json::parse(expanded(asked.object)).patch(Json::parse(verdict.patch.empty() ? "[]" : verdict.patch));
  }

  // "denied", or the user in the pod or template at `pointer`.
  std::string outcome(const Asked& asked, const std::string& pointer = "") const {
    if (!rules(context, asked.review()).denial.empty()) return "denied";
    const Json::json_pointer stamp(pointer + "/metadata/annotations/yunikorn.apache.org~1user.info");
    return Json::parse(admitted(asked).value(stamp, R"({"user":""})")).at("user");
  }

  Verdict (*rules)(const ReviewContext&, const std::string&) = mutate;
  ReviewContext context{{.space = "troupe", .account = "scheduler"}};
  Sketches sketches;
};

inline Json json_of(const std::string& sketch) { return Json::parse(expanded(sketch)); }

}  // namespace troupe::kube::admission
