#include "runtime/rest/aggregated_api.hpp"

#include <string>

#include <fmt/core.h>
#include <re2/re2.h>

#include "runtime/http/router.hpp"

namespace troupe {

void unwrap_aggregated(HttpRequest& request) {
  static const RE2 wrapped(R"(/apis/[a-z0-9.-]+\.troupe/v1/trouperoutes/rest(\?.*)?)");
  static const RE2 path("/[!-~]*");
  if (!RE2::FullMatch(request.target, wrapped)) return;
  request.target = query_values(request.target)["target"];
  if (!RE2::FullMatch(request.target, path))
    throw HttpError(HttpError::bad_request, "target must be a route's path and query, percent-encoded once more");
}

std::optional<HttpResponse> discovery_answer(const HttpRequest& request) {
  static const RE2 version(R"(/apis/([a-z0-9.-]+\.troupe/v1)(?:\?.*)?)");
  static const RE2 optional_documents(R"((/apis|/openapi/v[23])(\?.*)?)");
  if (std::string name; RE2::FullMatch(request.target, version, &name)) {
    // Without `list`, no controller or tool looks for objects here.
    return HttpResponse{
        .body = fmt::format(R"({{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"{}",)"
                            R"("resources":[{{"name":"trouperoutes","singularName":"trouperoute","kind":"TroupeRoute",)"
                            R"("namespaced":false,"verbs":["get","create"]}}]}})",
                            name)};
  }
  // On a 404 the API server does without these. On a refusal it would log an error, and ask again.
  if (!request.proxy_headers.empty() && RE2::FullMatch(request.target, optional_documents))
    return plain_response(HttpError::not_found, "");
  return std::nullopt;
}

}  // namespace troupe
