#include "runtime/http/rest_api.hpp"

#include <absl/strings/str_split.h>
#include <httplib.h>

#include "runtime/http/routes.hpp"

namespace troupe {
namespace {

using Words = std::vector<std::string>;

std::string decoded(const std::string& text) { return httplib::detail::decode_url(text, false); }

std::optional<std::map<std::string, std::string>> match(std::string_view pattern, const Words& path) {
  const Words words = absl::StrSplit(std::string(pattern), '/');
  if (words.size() != path.size()) return std::nullopt;
  std::map<std::string, std::string> values;
  for (std::size_t place = 0; place < words.size(); ++place) {
    const std::string& word = words[place];
    if (word.starts_with('{') && !path[place].empty()) {
      // Clients of YuniKorn encode these names twice.
      const bool twice = word == "{queue}" || word == "{user}" || word == "{group}";
      values[word.substr(1, word.size() - 2)] = decoded(twice ? decoded(path[place]) : path[place]);
    } else if (word != path[place]) {
      return std::nullopt;
    }
  }
  return values;
}

HttpResponse plain(int status, std::string text) { return {status, std::move(text), "text/plain; charset=utf-8"}; }

}  // namespace

HttpResponse RestApi::handle(const HttpRequest& request) const {
  const std::pair<std::string, std::string> target = absl::StrSplit(request.target, absl::MaxSplits('?', 1));
  const Words path = absl::StrSplit(target.first, '/');
  for (const Route& route : routes()) {
    auto values = match(route.pattern, path);
    if (!values) continue;
    if (request.method != route.method) {
      HttpResponse response = request.method == "OPTIONS" ? plain(200, "") : plain(405, "Method Not Allowed\n");
      response.headers["Allow"] = std::string(route.method) + ", OPTIONS";
      return response;
    }
    httplib::Params query;
    httplib::detail::parse_query_text(target.second, query);
    try {
      return route.handler({request, gateway_, health_, started_, std::move(*values), {query.begin(), query.end()}});
    } catch (const HttpError& error) {
      return error_response(error);
    }
  }
  return plain(404, "There is no such route. /ws/v1/partitions is a place to start.\n");
}

}  // namespace troupe
