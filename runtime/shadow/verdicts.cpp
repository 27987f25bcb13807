#include "runtime/shadow/verdicts.hpp"

#include <memory>
#include <set>

#include "runtime/kubernetes/objects/field.hpp"

namespace troupe::shadow {
namespace {

using kube::Field;

// Between two looks. More are not judged.
constexpr std::size_t most_preemptions = 10'000;
constexpr std::size_t most_rejections = 200;

}  // namespace

// YuniKorn deletes a victim like any pod, and says why only in an event with the reason Informational.
void follow_verdicts(kube::Watches& watches, Verdicts& verdicts, Time since) {
  const auto take_event = [&verdicts](const simdjson::dom::element& object) {
    const Field event("event", object);
    const bool tells = event["reason"].text() == "Preempted" || event["message"].text().starts_with("Preempted by ");
    if (tells && verdicts.preemptions.size() < most_preemptions)
      verdicts.preemptions.push_back({event["involvedObject"]["uid"].string(), event["message"].string()});
  };
  const auto ignore = [](const std::string& /*uid*/, const std::string& /*space*/, const std::string& /*name*/) {};
  for (const char* reason : {"Informational", "Preempted"}) {
    watches.follow(
        "/api/v1/events?fieldSelector=" + url_escaped(std::string("involvedObject.kind=Pod,reason=") + reason),
        {take_event, ignore}, true);
  }

  const auto seen = std::make_shared<std::set<std::string>>();
  const auto take_pod = [&verdicts, seen, since](const simdjson::dom::element& object) {
    const Field pod("pod", object);
    const Field metadata = pod["metadata"];
    if (pod["status"]["reason"].text() != "ApplicationRejected") return;
    if (metadata["creationTimestamp"].time() < std::chrono::floor<std::chrono::seconds>(since)) return;
    if (seen->insert(metadata["uid"].string()).second && verdicts.rejected.size() < most_rejections)
      verdicts.rejected.push_back(pod.json());
  };
  const auto forget = [seen](const std::string& uid, const std::string& /*space*/, const std::string& /*name*/) {
    seen->erase(uid);
  };
  watches.follow("/api/v1/pods?fieldSelector=" + url_escaped("status.phase=Failed"), {take_pod, forget});
}

}  // namespace troupe::shadow
