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
  if (std::string name; RE2::FullMatch(request.target, version, &name)) {
    // Without `list`, no controller or tool looks for objects here.
    return HttpResponse{
        .body = fmt::format(R"({{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"{}",)"
                            R"("resources":[{{"name":"trouperoutes","singularName":"trouperoute","kind":"TroupeRoute",)"
                            R"("namespaced":false,"verbs":["get","create"]}}]}})",
                            name)};
  }
  if (request.proxy_headers.empty()) return std::nullopt;
  // The API server does without the first two. For want of the third it would log an error, and ask again.
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/apis" || path == "/openapi/v3") return plain_response(HttpError::not_found, "");
  if (path == "/openapi/v2")
    return HttpResponse{.body = R"({"swagger":"2.0","info":{"title":"Troupe","version":"v1"},"paths":{}})"};
  return std::nullopt;
}

}  // namespace troupe
