#include "runtime/kubernetes/api/api_client.hpp"

#include <atomic>
#include <future>
#include <thread>

#include <doctest/doctest.h>
#include <httplib.h>

#include "runtime/kubernetes/api/watch.hpp"
#include "tests/support/test_folder.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// Answers every request on loopback with one handler.
class StubServer {
 public:
  explicit StubServer(const httplib::Server::Handler& handler) : port_(server_.bind_to_any_port("127.0.0.1")) {
    server_.Get(".*", handler).Post(".*", handler).Put(".*", handler).Patch(".*", handler).Delete(".*", handler);
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  StubServer(const StubServer&) = delete;
  StubServer& operator=(const StubServer&) = delete;
  ~StubServer() { server_.stop(); }

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

 private:
  httplib::Server server_;
  int port_;
  std::jthread thread_;
};

Answer answer_to(ApiClient& client, Call call) {
  Answer result;
  client.send(std::move(call), [&](Answer answer) {
    result = std::move(answer);
    client.stop();
  });
  client.run();
  return result;
}

TEST_CASE("a call arrives as it was written, and nothing of it stays with the next") {
  const StubServer server([](const httplib::Request& request, httplib::Response& response) {
    response.body =
        request.method + " " + request.target + " " + request.get_header_value("Content-Type") + request.body;
    response.status = request.method == "PATCH" ? 429 : 200;
    if (response.status == 429) response.set_header("Retry-After", "3");
  });
  ApiClient client({.server = {server.url() + "/base"}});
  const Answer refused = answer_to(client, {Method::Patch, "/" + url_escaped("a/b c?"), "type", "{}"});
  CHECK(describe(refused) == "HTTP 429: PATCH /base/a%2Fb%20c%3F type{}");
  CHECK(refused.retry_after == 3s);
  const Answer read = answer_to(client, {.path = "/x?y"});
  CHECK(read.body == "GET /base/x?y ");
  CHECK_FALSE(read.retry_after.has_value());
  CHECK(answer_to(client, {.method = Method::Delete, .path = "/x", .body = "1"}).body ==
        "DELETE /base/x application/json1");
}

TEST_CASE("a 401 is repeated once, with the token that is in the file by then") {
  std::atomic<int> calls = 0;
  const StubServer server([&](const httplib::Request& request, httplib::Response& response) {
    ++calls;
    response.status = request.get_header_value("Authorization") == "Bearer good" ? 200 : 401;
  });
  const TestFolder folder;
  for (const auto& [token, outcome] :
       {std::pair{"good", "HTTP 200"}, {"bad", "HTTP 401"}, {"", "HTTP 401; the token file"}}) {
    ApiClient client({.server = {server.url()}, .token_file = folder.write("token", "old")});
    folder.write("token", token);
    calls = 0;
    CHECK(describe(answer_to(client, {.path = "/"})).starts_with(outcome));
    CHECK(calls == 2);
  }
}

TEST_CASE("an answer that is cut short counts only if it is a refusal") {
  const StubServer server([](const httplib::Request& request, httplib::Response& response) {
    response.status = std::stoi(request.path.substr(1));
    response.set_content_provider(10, "text/plain", [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
  });
  ApiClient client({.server = {server.url()}});
  CHECK(answer_to(client, {.path = "/429"}).status == 429);
  CHECK(answer_to(client, {.path = "/200"}).status == 0);
}

TEST_CASE("a call past its deadline is not sent, and one without an answer ends") {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::atomic<int> writes = 0;
  const StubServer server([&](const httplib::Request& request, httplib::Response&) {
    writes += static_cast<int>(request.method == "POST");
    if (request.path == "/slow") released.wait();
  });
  ApiClient client({.server = {server.url()}});
  CHECK(answer_to(client, {.method = Method::Post, .path = "/", .deadline = 0ms}).status == 0);
  CHECK(
      answer_to(client, {.method = Method::Post, .path = "/", .not_after = std::chrono::steady_clock::now()}).status ==
      0);
  CHECK(describe(answer_to(client, {.path = "/slow", .deadline = 20ms})) == "no answer within 20 ms");
  release.set_value();
  CHECK(answer_to(client, {.path = "/"}).ok());
  CHECK(writes == 0);
}

TEST_CASE("a watch goes from the list to its events, and an error's body is not taken for data") {
  std::atomic<int> calls = 0;
  const StubServer server([&](const httplib::Request& request, httplib::Response& response) {
    const std::string node = R"({"metadata":{"name":"n","uid":"u"}})";
    response.status = ++calls == 1 ? 500 : 200;
    response.body = request.has_param("watch") ? R"({"type":"DELETED","object":)" + node + "}\n"
                                               : R"({"metadata":{"resourceVersion":"1"},"items":[)" + node + "]}";
  });
  ApiClient client({.server = {server.url()}});
  std::string heard;
  const auto gone = [&](const std::string& uid, const std::string& space, const std::string& name) {
    heard += uid + ":" + space + "/" + name;
    client.stop();
  };
  watch(client, "/nodes?labelSelector=a",
        {[&](const auto&) { heard += "changed "; }, gone, [&] { heard += "synced "; },
         [&](auto&) { heard += "trouble "; }});
  client.run();
  CHECK(heard == "trouble changed synced u:/n");
}

TEST_CASE("after a relist, only a list that was begun later counts") {
  std::promise<void> arrival;
  std::promise<void> release;
  std::atomic<int> lists = 0;
  const StubServer server([&](const httplib::Request& request, httplib::Response& response) {
    if (request.has_param("watch")) return;
    const int number = ++lists;
    if (number == 1) {
      arrival.set_value();
      release.get_future().wait();
    }
    response.body = R"({"metadata":{"resourceVersion":"1"},"items":[{"metadata":{"uid":"u","name":"n)" +
                    std::to_string(number) + R"("}}]})";
  });
  ApiClient client({.server = {server.url()}});
  std::string heard;
  const auto synced = [&] {
    heard += "synced";
    client.stop();
  };
  const Relist relist = watch(client, "/pods",
                              {[&](const auto&) { heard += "changed "; }, [&](auto&...) { heard += "gone "; }, synced,
                               [&](auto&) { heard += "trouble "; }});
  const std::jthread other([&] {
    arrival.get_future().wait();
    client.post([&] {
      relist();
      release.set_value();
    });
  });
  client.run();
  CHECK(heard == "changed synced");
  CHECK(lists == 2);
}

TEST_CASE("tasks from other threads wake the loop, in order") {
  ApiClient client({.server = {"https://127.0.0.1:1"}});
  std::string order;
  std::jthread other;
  client.after(1h, [&] { order += "late"; });
  client.after(0s, [&] {
    other = std::jthread([&] {
      for (const char letter : {'a', 'b', 'c'}) client.post([&order, letter] { order += letter; });
      client.post([&] { client.stop(); });
    });
  });
  client.run();
  CHECK(order == "abc");
}

TEST_CASE("an answer is described in one short line") {
  CHECK(describe({409, R"({"kind":"Status","message":"pod \"a\"\nis bound"})"}) == R"(HTTP 409: pod "a" is bound)");
  CHECK(describe({429, "Too many\x1b \xFF\n"}) == "HTTP 429: Too many  \uFFFD");
  CHECK(describe({502, std::string(9000, 'x')}) == "HTTP 502: " + std::string(500, 'x') + "...");
}

}  // namespace
}  // namespace troupe::kube
