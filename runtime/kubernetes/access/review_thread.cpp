#include "runtime/kubernetes/access/review_thread.hpp"

#include <string>

#include <simdjson.h>

#include "runtime/kubernetes/api/watch.hpp"

namespace troupe::kube {

void ReviewThread::run() {
  TeamReviewer& teams = reviewer_.teams();
  watch(client_, "/api/v1/namespaces",
        {.changed =
             [&teams](const simdjson::dom::element& object) {
               teams.add_space(std::string(object["metadata"]["name"].get_string().value()));
             },
         .gone = [&teams](const auto& /*uid*/, const auto& /*space*/,
                          const std::string& name) { teams.remove_space(name); },
         .synced = [&teams] { teams.all_spaces_added(); },
         // The shim watches the same collection, and logs the same problems.
         .warn = [](const std::string& /*text*/) {}});
  client_.run();
}

}  // namespace troupe::kube
