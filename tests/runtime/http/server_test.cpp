#include <atomic>
#include <deque>
#include <fstream>
#include <future>
#include <utility>

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <net/if.h>
#include <netdb.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runtime/client/http_fetch.hpp"
#include "runtime/http/http_server.hpp"
#include "tests/support/test_folder.hpp"

namespace troupe {
namespace {

// A client that sends any bytes.
class RawClient {
 public:
  RawClient(int port, const std::string& text, const char* host = "127.0.0.1") {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    REQUIRE(getaddrinfo(host, std::to_string(port).c_str(), &hints, &found) == 0);
    socket_ = socket(found->ai_family, SOCK_STREAM, 0);
    const timeval patience{.tv_sec = 20};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    std::ignore = connect(socket_, found->ai_addr, found->ai_addrlen);  // a failure shows when it reads
    freeaddrinfo(found);
    write(text);
  }
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient() { close(socket_); }

  void write(const std::string& text) const { send(socket_, text.data(), text.size(), MSG_NOSIGNAL); }

  // Reads until the text has come. False if the connection ends first.
  bool sees(const std::string& text) {
    while (received.find(text) == std::string::npos) {
      if (read_some() <= 0) return false;
    }
    received.erase(0, received.find(text) + text.size());
    return true;
  }

  bool is_closed() {
    ssize_t size = 0;
    while ((size = read_some()) > 0) {
    }
    return size == 0 || errno == ECONNRESET;
  }

  std::string received;

 private:
  ssize_t read_some() {
    std::string block(65536, '\0');
    const ssize_t size = recv(socket_, block.data(), block.size(), 0);
    received.append(block, 0, std::max<ssize_t>(size, 0));
    return size;
  }

  int socket_ = -1;
};

std::string get_text(const std::string& path) { return "GET " + path + " HTTP/1.1\r\n\r\n"; }
std::string post_text(const std::string& headers) { return "POST /upload HTTP/1.1\r\n" + headers + "\r\n\r\n"; }
std::string announcement(std::size_t size) {
  return post_text(fmt::format("Expect: 100-continue\r\nContent-Length: {}", size));
}

struct Transport {
  static constexpr std::size_t large_answer = 8U << 20U;

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport() { release_handlers.set_value(); }

  static RouteKind kind_of(const HttpRequest& request) {
    if (request.target == "/probe") return RouteKind::Probe;
    if (request.target == "/blocked") return RouteKind::Listing;
    if (request.target == "/validate") return RouteKind::Validation;
    return request.method == "POST" ? RouteKind::Upload : RouteKind::Query;
  }

  HttpResponse answer(const HttpRequest& request) {
    const bool slow_to_parse = request.body.starts_with('b');
    if (slow_to_parse) large_body_began.set_value();
    if (slow_to_parse || request.target == "/blocked") released.wait();
    if (request.target == "/fault") throw std::logic_error("a fault that the test provokes");
    if (request.target == "/large") return {.body = std::string(large_answer, 'x')};
    if (request.target == "/redirect") return {.status = 302, .headers = {{"Location", "/token"}}};
    if (request.target == "/token") return {.body = request.authorization};
    if (request.target != "/stream") return {.body = fmt::format("<{}|{}>", request.client, request.body)};
    return {.stream = [line = std::string("first")](std::string& next) mutable {
      next = std::exchange(line, {});
      return true;
    }};
  }

  Site site() {
    return {kind_of, [this](const HttpRequest& request) { return answer(request); },
            [this](const HttpRequest&, const Site::OnAdmission& decide) {
              decide({allowed ? std::nullopt : std::optional(plain_response(403, "no rights"))});
            }};
  }

  void start(const HttpLimits& limits = {}) {
    port = server.emplace(std::vector{Endpoint{{"127.0.0.1", 0}, site()}}, limits).address().port;
  }

  bool answers(const std::string& request, const std::string& text) const {
    return RawClient(port, request).sees(text);
  }

  std::promise<void> large_body_began;
  std::promise<void> release_handlers;
  std::shared_future<void> released = release_handlers.get_future();
  std::atomic<bool> allowed = true;
  std::optional<HttpServer> server;
  int port = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Transport, "one connection serves many requests with bodies, whole or chunked") {
  start();
  RawClient client(port, "");
  for (int count = 0; count < 150; ++count) {
    client.write(post_text("Content-Length: 2") + "ab" + post_text("Transfer-Encoding: chunked") +
                 "1\r\nc\r\n2\r\nde\r\n0\r\n\r\n");
    REQUIRE(client.sees("|ab>"));
    REQUIRE(client.sees("|cde>"));
  }
  const std::string longer(100'000, 'x');
  client.write(post_text("Transfer-Encoding: chunked") + "1\r\ny\r\n186a0\r\n" + longer + "\r\n0\r\n\r\n");
  CHECK(client.sees("|y" + longer + ">"));
  CHECK(HttpLimits().idle_timeout > std::chrono::seconds(90));
}

TEST_CASE_FIXTURE(Transport, "a bad request is refused with its cause, and ends its connection") {
  start();
  const std::string chunked = post_text("Transfer-Encoding: chunked");
  for (const auto& [request, status] : std::vector<std::pair<std::string, std::string>>{
           {"nonsense\r\n\r\n", "400"},
           {post_text("Transfer-Encoding: gzip"), "400"},
           {post_text("Transfer-Encoding: chunked\r\nContent-Length: 1"), "400"},
           {announcement(HttpLimits::body_bytes + 1), "413"},
           {chunked + "ffffffffffffffff\r\n", "413"},
           {get_text("/" + std::string(9000, 'x')), "414"},
           {post_text("Content-Type: multipart/form-data\r\nContent-Length: 1"), "415"},
           {"GET / HTTP/1.1\r\nFiller: " + std::string(70'000, 'x'), "431"},
           {chunked + "1;" + std::string(70'000, 'x'), "431"},
           {get_text("/fault"), "500"}}) {
    CAPTURE(request.substr(0, 80));
    RawClient client(port, request);
    CHECK(client.is_closed());
    CHECK(client.received.substr(0, 12) == "HTTP/1.1 " + status);
  }
}

TEST_CASE_FIXTURE(Transport, "an unread body is never taken for a request") {
  start();
  const std::string inner = get_text("/probe");
  RawClient client(port, fmt::format("HEAD / HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", inner.size(), inner));
  CHECK(client.sees("\r\n\r\n"));
  CHECK(client.is_closed());
  CHECK(client.received.empty());
}

TEST_CASE_FIXTURE(Transport, "a caller without rights is refused before its body is asked for") {
  start();
  allowed = false;
  RawClient client(port, announcement(10));
  CHECK(client.is_closed());
  CHECK(client.received.starts_with("HTTP/1.1 403"));
}

TEST_CASE_FIXTURE(Transport, "heads, bodies and idle connections have deadlines") {
  constexpr std::chrono::milliseconds soon(200);
  start({.idle_timeout = soon, .head_timeout = soon, .body_timeout = soon});
  RawClient silent(port, "");
  RawClient idle(port, get_text("/probe"));
  RawClient head(port, "GET / HTTP/1.1\r\n");
  RawClient body(port, post_text("Content-Length: 2") + "a");
  CHECK(head.sees("HTTP/1.1 408"));
  CHECK(body.sees("HTTP/1.1 408"));
  CHECK(silent.is_closed());
  CHECK(idle.is_closed());
}

TEST_CASE_FIXTURE(Transport, "stalled uploads that fill the budget give way to a small one") {
  start({.body_budget = 4000, .body_grace = std::chrono::hours(1)});
  RawClient first(port, announcement(2000));
  REQUIRE(first.sees("100 Continue"));
  RawClient second(port, announcement(2000));
  REQUIRE(second.sees("100 Continue"));
  CHECK(answers(post_text("Content-Length: 2") + "ok", "|ok>"));
  CHECK(first.sees("HTTP/1.1 503"));
  second.write(std::string(2000, 'x'));
  CHECK(second.sees("HTTP/1.1 200"));
}

TEST_CASE_FIXTURE(Transport, "a stalled reader gives way to another") {
  const std::chrono::hours never(1);
  SUBCASE("by its deadline") {
    start({.answer_budget = 2 * large_answer, .answer_grace = never, .stall_timeout = std::chrono::seconds(1)});
  }
  SUBCASE("by its grace") { start({.answer_budget = 2 * large_answer, .answer_grace = {}, .stall_timeout = never}); }
  RawClient stalled(port, get_text("/large"));
  REQUIRE(stalled.sees("HTTP/1.1 200"));
  RawClient reader(port, "GET /large HTTP/1.0\r\n\r\n");
  CHECK(reader.is_closed());
  CHECK(reader.received.size() > large_answer);
  CHECK(stalled.is_closed());
  CHECK(stalled.received.size() < large_answer);
}

TEST_CASE_FIXTURE(Transport, "a probe passes blocked listings and more connections than the server keeps") {
  start({.connections = 32});
  std::deque<RawClient> crowd;
  for (int count = 0; count < 50; ++count) {
    for (const std::string& text : {get_text("/blocked"), announcement(1000), std::string("GET /"), std::string()}) {
      crowd.emplace_back(port, text);
    }
  }
  CHECK(answers(get_text("/probe"), "HTTP/1.1 200"));
  CHECK(answers(get_text("/query"), "HTTP/1.1 200"));
  CHECK(crowd[3].is_closed());
}

TEST_CASE_FIXTURE(Transport, "small bodies do not wait for a large one to be parsed") {
  start();
  const std::size_t size = HttpLimits::small_body_bytes + 1;
  const RawClient large(port, post_text(fmt::format("Content-Length: {}", size)) + std::string(size, 'b'));
  large_body_began.get_future().wait();
  CHECK(answers(post_text("Content-Length: 2") + "ok", "|ok>"));
  CHECK(answers("POST /validate HTTP/1.1\r\nContent-Length: 2\r\n\r\nok", "|ok>"));
}

TEST_CASE_FIXTURE(Transport, "streams are limited in number, and end with their rights") {
  start({.streams = 1, .recheck_interval = {}});
  RawClient stream(port, get_text("/stream"));
  REQUIRE(stream.sees("5\r\nfirst\r\n"));
  CHECK(answers(get_text("/stream"), "HTTP/1.1 503"));
  allowed = false;
  CHECK(stream.sees("no rights\n\r\n0\r\n\r\n"));
  CHECK(stream.is_closed());
}

// all_addresses_test.sh runs this in a network of its own, so that nobody else can reach the server.
TEST_CASE_FIXTURE(Transport, "an empty host is all addresses, and shares its port with loopback" * doctest::skip()) {
  ifreq loopback{};
  std::string_view("lo").copy(loopback.ifr_name, IFNAMSIZ);
  loopback.ifr_flags = IFF_UP;
  const int control = socket(AF_INET, SOCK_DGRAM, 0);
  REQUIRE(ioctl(control, SIOCSIFFLAGS, &loopback) == 0);
  close(control);

  port = 9080;
  const Site other{kind_of, [](const HttpRequest& request) { return HttpResponse{.body = "all " + request.client}; }};
  server.emplace(std::vector{Endpoint{{"127.0.0.1", port}, site()}, Endpoint{{"", port}, other}});
  CHECK(answers(get_text("/probe"), "<127.0.0.1|>"));
  CHECK(RawClient(port, get_text("/probe"), "127.0.0.2").sees("all 127.0.0."));
  RawClient over_ipv6(port, get_text("/probe"), "::1");
  const bool has_ipv6 = std::ifstream("/proc/net/if_inet6").peek() != EOF;
  CHECK(over_ipv6.sees("all ::1") == has_ipv6);
}

TEST_CASE_FIXTURE(Transport, "a command presents its token, but not in the clear or after a redirect") {
  start();
  const std::string address = server->address().text();
  CHECK(client::http_fetch({.server = address})("/token", {}).body == "");
  CHECK(client::http_fetch({.server = address, .token = "a.b"})("/token", {}).body == "Bearer a.b");
  CHECK(client::http_fetch({.server = address, .token = "a.b"})("/redirect", {}).status == 302);
  CHECK_THROWS_AS(client::http_fetch({.server = "troupe.invalid:9080", .token = "a.b"}), client::Failure);
  CHECK_THROWS_AS(client::http_fetch({.server = address, .token = "a\r\nHost: b"}), client::Failure);

  const TestFolder folder;
  const std::string file = folder.write("token",
                                        "\xEF\xBB\xBF"
                                        "first\r\n");
  const client::Fetch fetch = client::http_fetch({.server = address, .token_file = file, .token = "a.b"});
  CHECK(fetch("/token", {}).body == "Bearer first");
  std::ofstream(file) << "renewed";
  CHECK(fetch("/token", {}).body == "Bearer renewed");
}

TEST_CASE_FIXTURE(Transport, "a relaying site passes on bodies, large answers and streams, but no token or redirect") {
  start();
  Site relaying = site();
  relaying.answer = [](const HttpRequest&) { return plain_response(503, "its own answer"); };
  relaying.upstream = [this](const HttpRequest&) { return Upstream{{"127.0.0.1", port}, nullptr, "far operator"}; };
  const HttpServer standby({Endpoint{{"127.0.0.1", 0}, relaying}});
  const client::Fetch fetch = client::http_fetch({.server = standby.address().text(), .token = "a.b"});
  const std::string upload(3U << 20U, 'u');
  CHECK((fetch("/upload", upload).body == "<127.0.0.1|" + upload + ">"));
  CHECK(fetch("/large", {}).body.size() == large_answer);
  CHECK(fetch("/token", {}).body == "");
  RawClient redirected(standby.address().port, get_text("/redirect") + "GET /a HTTP/1.1\r\nConnection: close\r\n\r\n");
  CHECK(redirected.is_closed());
  CHECK(redirected.received.find("Location") == std::string::npos);
  CHECK(redirected.received.ends_with("<127.0.0.1|>"));

  RawClient stream(standby.address().port, get_text("/stream"));
  CHECK(stream.sees("first"));
  server.reset();
  CHECK(stream.is_closed());
  CHECK(fetch("/a", {}).body == "its own answer");
  CHECK(fetch("/upload", "text").status == 503);
}

}  // namespace troupe
