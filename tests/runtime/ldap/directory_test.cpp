// The resolver against a real slapd.
#include "runtime/ldap/directory.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <doctest/doctest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/read_file.hpp"
#include "runtime/base/temporary_folder.hpp"
#include "runtime/commands/grpc_scheduler.hpp"
#include "runtime/grpc/shim_client.hpp"
#include "tests/support/project_files.hpp"

namespace troupe::ldap {
namespace {

class Slapd {
 public:
  // It exits if one of its ports is taken.
  Slapd() {
    REQUIRE((std::signal(SIGPIPE, SIG_IGN) != SIG_ERR));  // the commands block it
    for (int tries = 0; tries < 10 && process_ == 0; ++tries) start();
    REQUIRE_MESSAGE(process_ != 0, log_text());
  }
  Slapd(const Slapd&) = delete;
  Slapd& operator=(const Slapd&) = delete;
  ~Slapd() { stop(); }

  void stop() {
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), nullptr, 0);
  }
  void freeze() const {
    kill(process_, SIGSTOP);
    waitpid(process_, nullptr, WUNTRACED);
  }

  std::string secret_folder() const { return folder_.path() + "/secret"; }
  void put(const std::string& key, const std::string& value) const {
    std::ofstream(secret_folder() + '/' + key) << value;
  }
  void use_tls() const {
    put("SSL", "true");
    put("Port", std::to_string(port_ + 1));
  }
  void trust() const { put("ca.crt", text_of(folder_.path() + "/tls.crt")); }

  // The groups, or the cause of the failure.
  std::string answer_for(const std::string& user) const {
    try {
      return absl::StrJoin(groups_in_directory(read_secret(secret_folder()), user), "|");
    } catch (const LookupFailure& failure) {
      return std::string(failure.timed_out ? "timed out: " : "failed: ") + failure.what();
    }
  }
  void check_fails(const std::string& cause) const {
    const std::string answer = answer_for("ann");
    CHECK_MESSAGE(absl::StrContains(answer, cause), answer);
    CHECK_FALSE(absl::StrContains(answer, "sesame"));
  }

 private:
  std::string log_text() const { return read_file_text(folder_.path() + "/log", 65536).text; }

  void start() {
    std::random_device entropy;
    port_ = std::uniform_int_distribution(20000, 32000)(entropy);
    std::vector<std::string> words{"setpriv",      "--pdeathsig=KILL",    project_path("tests/runtime/ldap/slapd.sh"),
                                   folder_.path(), std::to_string(port_), std::to_string(port_ + 1)};
    std::filesystem::remove(folder_.path() + "/log");
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    REQUIRE(posix_spawnp(&process_, "setpriv", nullptr, nullptr, arguments.data(), environ) == 0);
    while (!absl::StrContains(log_text(), "slapd starting")) {
      if (waitpid(process_, nullptr, WNOHANG) != 0) {
        process_ = 0;
        return;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    // It logs that line just before it listens.
    for (int tries = 0; tries < 1000 && answer_for("bo") != "bo|ops"; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  TemporaryFolder folder_{"troupe-slapd"};
  pid_t process_ = 0;
  int port_ = 0;
};

constexpr const char* groups_of_ann = "ann|ml|Research, Europe";

TEST_CASE_FIXTURE(Slapd, "ldap: a user is in the group of their own name, and in those of memberOf") {
  CHECK(answer_for("ann") == groups_of_ann);
  CHECK(answer_for("bo") == "bo|ops");
  CHECK(answer_for("nobody") == "nobody");
  put("Filter", "(|(uid=%s)(uid=cy)(cn=%s))");
  CHECK(answer_for("ann") == groups_of_ann);
  CHECK(answer_for("bo") == "bo|ops|ml");
  put("GroupAttr", "organizationalUnitName");
  CHECK(answer_for("ann") == "ann|vision");
}

TEST_CASE_FIXTURE(Slapd, "ldap: a user's name is only text in the filter") {
  for (const std::string name : {"*", "a*", "ann)(uid=*", "\\61nn", "%s"}) CHECK(answer_for(name) == name);
  CHECK(answer_for("c*y (%s) \\") == "c*y (%s) \\|ml");
}

TEST_CASE_FIXTURE(Slapd, "ldap: TLS checks the certificate and its host, unless it is told not to") {
  use_tls();
  check_fails("certificate is not trusted");
  put("ca.crt", "no certificate");
  check_fails("failed: ");
  trust();
  CHECK(answer_for("ann") == groups_of_ann);
  put("Host", "localhost");
  check_fails("certificate is not trusted");
  put("Host", "127.0.0.1");
  put("ca.crt", "");
  put("Insecure", "true");
  CHECK(answer_for("ann") == groups_of_ann);
}

TEST_CASE_FIXTURE(Slapd, "ldap: a wrong setting is a failure with its cause, and never a user without groups") {
  const std::vector<std::array<std::string, 3>> cases{
      {"BindPassword", "guess", "Invalid credentials"}, {"BindPassword", " \n", "BindPassword is missing or empty"},
      {"BaseDN", "dc=elsewhere", "No such object"},     {"Filter", "(uid=%s", "Bad search filter"},
      {"Filter", "(uid=ann)", "Filter must have %s"},   {"Host", "ldap://127.0.0.1", "Host must be"},
      {"Host", "127.0.0.1:389", "Host must be"},        {"Port", "65536", "Port must be"},
      {"SSL", "on", "SSL must be true or false"},
  };
  for (const auto& [key, value, cause] : cases) {
    const std::string before = read_file_text(secret_folder() + '/' + key, 1000).text;
    put(key, value);
    check_fails(cause);
    put(key, "\xEF\xBB\xBF" + before + "\r\n");
    CHECK(answer_for("ann") == groups_of_ann);
    put(key, before);
  }
}

TEST_CASE_FIXTURE(Slapd, "ldap: a look-up ends although the directory is silent or gone") {
  freeze();
  check_fails("timed out: ");
  use_tls();
  trust();
  check_fails("timed out: ");
  stop();
  check_fails("failed: cannot log in to ldaps://127.0.0.1:");
}

TEST_CASE_FIXTURE(Slapd, "ldap: troupe serve admits by the directory's groups, and refuses while it has none") {
  const GrpcScheduler scheduler(
      {.grpc = {"127.0.0.1", 0}, .core = {.http = {"127.0.0.1", 0}, .ldap_secret = secret_folder()}});
  ShimClient client(scheduler.grpc_address().text(), "rm-1");
  client.register_with("partitions: [{usergroupresolver: {type: ldap}, queues: [{name: a, submitacl: ' ml'}]}]");
  client.open_streams();
  int count = 0;
  const auto refusal_of = [&](const std::string& user) {
    si::v1::ApplicationRequest request;
    request.set_rmid("rm-1");
    si::v1::AddApplicationRequest& application = *request.add_new_();
    application.set_applicationid(std::to_string(++count));
    application.set_partitionname("default");
    application.set_queuename("root.a");
    application.mutable_ugi()->set_user(user);
    client.send(request);
    while (true) {
      const auto response = std::get<si::v1::ApplicationResponse>(client.receive(std::chrono::seconds(60)).value());
      if (response.accepted_size() > 0) return std::string();
      if (response.rejected_size() > 0) return response.rejected(0).reason();
    }
  };
  CHECK(refusal_of("ann") == "");
  CHECK(refusal_of("bo") != "");
  stop();
  CHECK(refusal_of("ann") == "");
  CHECK(refusal_of("cy").starts_with("the groups of \"cy\" cannot be looked up: cannot log in to ldap://127.0.0.1:"));
}

}  // namespace
}  // namespace troupe::ldap
