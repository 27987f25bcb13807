#include "runtime/rest/sites.hpp"

#include <doctest/doctest.h>

#include "runtime/web/web_routes.hpp"
#include "tests/support/case_player.hpp"

namespace troupe {
namespace {

constexpr const char* cluster_with_secrets = R"(
register
  partitions: [{queues: [{name: a, submitacl: "*"}]}]
node hidden-node memory:4
app hidden-app queue=root.a user=hidden-user
ask hidden-app hidden-ask memory:9
)";

struct Sites {
  // The refusal, or else the answer.
  static HttpResponse ask(const Site& site, const HttpRequest& request) {
    std::optional<HttpResponse> refusal;
    site.admit(request, [&](SiteVerdict given) { refusal = std::move(given.refusal); });
    return refusal ? *refusal : site.answer(request);
  }

  static HttpRequest with_token(const std::string& method, const std::string& target) {
    return {.method = method, .target = target, .authorization = "bearer secret"};
  }

  VirtualScheduler scheduler;
  RestApi api{scheduler.gateway(),
              scheduler.health(),
              {yunikorn_routes(), troupe_routes(), event_routes(), metric_routes(scheduler.history()), web_routes()},
              {"https://ui.example"}};
  AccessDecision::Outcome outcome = AccessDecision::Outcome::Forbidden;
  std::vector<AccessRequest> asked;
  Site guarded = guarded_site(api, [this](AccessRequest request, const OnAccessDecision& decide) {
    asked.push_back(std::move(request));
    decide({outcome, "as the test says"});
  });
  Site probes = probe_site(api, "ask elsewhere");
};

}  // namespace

TEST_CASE_FIXTURE(Sites, "the public routes need no token, and name no user or application") {
  REQUIRE(CasePlayer(scheduler).play(cluster_with_secrets) == "");
  REQUIRE(api.handle({"GET", "/debug/fullstatedump"}).body.find("hidden-user") != std::string::npos);
  for (const Site& site : {guarded, probes}) {
    for (const char* path : {"/healthz", "/readyz?verbose", "/leaderz", "/ws/v1/metrics"}) {
      const HttpResponse answer = ask(site, {"GET", path});
      CHECK(answer.status == 200);
      CHECK(answer.body.find("hidden-") == std::string::npos);
    }
    CHECK(ask(site, {"GET", "/"}).body == api.handle({"GET", "/"}).body);
  }
  CHECK(asked.empty());
}

TEST_CASE_FIXTURE(Sites, "every other path is guarded, however it is spelled") {
  for (const char* path :
       {"/ws/v1/partitions", "/ws/v1/config", "/ws/v1/scheduler/healthcheck", "/ws/v1/events/stream",
        "/ws/v1/validate-conf", "/troupe/v1/events", "/debug/fullstatedump", "/nothing", "/healthz/", "//healthz",
        "/healthz/../ws/v1/config", "/ws/v1/config?/healthz", "/ws/v1/config#/healthz", "/ws/v1/metrics/../config",
        "/ws/v1/metrics%2F..%2Fconfig", "http://localhost/ws/v1/config", "*"}) {
    CAPTURE(path);
    HttpResponse answer = ask(guarded, {"GET", path});
    CHECK(answer.status == 401);
    CHECK(answer.headers["WWW-Authenticate"].starts_with("Bearer"));
    CHECK(ask(guarded, with_token("GET", path)).status == 403);
    answer = ask(probes, with_token("GET", path));
    CHECK(answer.status == 403);
    CHECK(answer.body.find("ask elsewhere") != std::string::npos);
  }
}

TEST_CASE_FIXTURE(Sites, "the authorizer is asked about the path that is served") {
  const auto question = [&](const char* method, const char* target) {
    ask(guarded, with_token(method, target));
    return asked.back().token + " " + asked.back().verb + " " + asked.back().path;
  };
  CHECK(question("HEAD", "/ws/v1/partitions?a=/b") == "secret get /ws/v1/partitions");
  CHECK(question("POST", "/ws/v1/validate-conf") == "secret post /ws/v1/validate-conf");
  CHECK(question("GET", "/ws/v1/partition/%64efault/node/a:b") == "secret get /ws/v1/partition/default/node/a%3Ab");
  // Resolved, this would be /version, which every user may get.
  CHECK(question("GET", "/ws/v1/partition/../node/..%2f..%2f..%2f..%2fversion") ==
        "secret get /ws/v1/partition/%2E%2E/node/..%2F..%2F..%2F..%2Fversion");

  outcome = AccessDecision::Outcome::Unavailable;
  CHECK(ask(guarded, with_token("GET", "/ws/v1/partitions")).status == 503);
  outcome = AccessDecision::Outcome::Allowed;
  CHECK(ask(guarded, with_token("GET", "/ws/v1/partitions")).status == 200);
  CHECK(ask(guarded, {.method = "GET", .target = "/ws/v1/partitions", .authorization = "Basic abc"}).status == 401);
}

TEST_CASE_FIXTURE(Sites, "a page from an allowed origin can present a token") {
  HttpRequest request{.method = "OPTIONS", .target = "/ws/v1/partitions", .origin = "https://ui.example"};
  CHECK(ask(guarded, request).headers["Access-Control-Allow-Headers"].ends_with(",Authorization"));
  request.method = "GET";
  CHECK(ask(guarded, request).status == 401);
  CHECK(ask(guarded, request).headers["Access-Control-Allow-Origin"] == request.origin);
  CHECK(ask(guarded, {.method = "OPTIONS", .target = request.target, .origin = "https://other.example"}).status == 401);
}

TEST_CASE_FIXTURE(Sites, "a local site does not answer to a stranger's name") {
  const auto status = [&](const char* host) {
    return ask(local_site(api), {.method = "GET", .target = "/ws/v1/partitions", .host = host}).status;
  };
  for (const char* host : {"127.0.0.1:9080", "[::1]:1", "LocalHost:8000", "ui.example", ""}) CHECK(status(host) == 200);
  for (const char* host : {"other.example:9080", "localhost.example", "127.0.0.1.example"}) CHECK(status(host) == 403);
}

TEST_CASE_FIXTURE(Sites, "only a peer with our key can vouch for a caller") {
  HttpRequest request{.method = "GET", .target = "/ws/v1/partitions", .client = "peer", .forwarded = "far operator"};
  guarded.unwrap(request);
  CHECK(request.client == "peer");
  CHECK(ask(guarded, request).status == 401);
  request.peer_has_our_key = true;
  guarded.unwrap(request);
  CHECK(request.client == "far");
  CHECK(ask(guarded, request).status == 200);
  request.forwarded = "far somebody";
  CHECK(ask(guarded, request).status == 403);
  CHECK(asked.back().identity == "somebody");
}

TEST_CASE_FIXTURE(Sites, "a standby passes a request on once, and keeps its probes and metrics") {
  const Site site = relaying_site(open_site(api), api, nullptr);
  const auto is_passed_on = [&](const char* target, const char* forwarded = "") {
    return site.upstream({.method = "GET", .target = target, .forwarded = forwarded}).has_value();
  };
  CHECK_FALSE(is_passed_on("/ws/v1/partitions"));
  api.set_standby(Standby{"a standby", "leader", Address{"127.0.0.1", 1}});
  for (const char* target : {"/ws/v1/partitions", "/troupe/v1/health"}) CHECK(is_passed_on(target));
  for (const char* target : {"/healthz", "/leaderz", "/ws/v1/metrics", "/", "/nothing"})
    CHECK_FALSE(is_passed_on(target));
  CHECK_FALSE(is_passed_on("/ws/v1/partitions", "far operator"));
}

TEST_CASE_FIXTURE(Sites, "a request through the API server is guarded as its target") {
  const auto unwrapped = [&](const std::string& target) {
    HttpRequest request{"GET", "/apis/a.b.scheduler.troupe/v1/trouperoutes/rest?target=" + target};
    guarded.unwrap(request);
    return request;
  };
  CHECK(unwrapped("%2Fws%2Fv1%2Fa%252Fb%3Fc%3Dd").target == "/ws/v1/a%2Fb?c=d");
  CHECK(ask(guarded, unwrapped("%2Fws%2Fv1%2Fpartitions")).status == 401);
  for (const char* target : {"", "ws", "%2Fa%0D%0AHost:+b"}) CHECK_THROWS_AS(unwrapped(target), HttpError);
  CHECK(ask(guarded, {"GET", "/apis/a.b.scheduler.troupe/v1"}).status == 200);
}

}  // namespace troupe
