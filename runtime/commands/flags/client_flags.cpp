#include <limits>

#include <absl/strings/numbers.h>

#include "runtime/commands/flags/flags.hpp"

namespace troupe::client {
namespace {

constexpr const char* namespace_help = "The namespace of the pod or the applications";

// Adds a flag that refuses an empty value, so that an unset variable in a script cannot pick another server or lift a
// filter.
CLI::Option* add_word(CLI::App& command, const std::string& flag, const std::string& kind, std::string& word,
                      const std::string& help) {
  const auto given = [](const std::string& value) { return std::string(value.empty() ? "must not be empty" : ""); };
  return command.add_option(flag, word, help)->type_name(kind)->check(given);
}

// `-n` is short for both --limit and --namespace. A number is the limit.
void add_limit(CLI::App& command, Options& options, const std::string& help) {
  const CLI::Range range(1, 10'000);
  command.add_option("--limit", options.limit, help)->check(range)->capture_default_str();
  command.remove_option(command.get_option("--namespace"));
  add_word(command, "--namespace", "NAME", options.cluster.space, namespace_help);
  const auto read = [&options, range](const std::vector<std::string>& words) {
    for (std::string word : words) {
      const bool is_number = word.find_first_not_of("+-0123456789") == std::string::npos;
      if (!is_number) {
        options.cluster.space = word;
      } else if (const std::string flaw = range(word); !flaw.empty() || !absl::SimpleAtoi(word, &options.limit)) {
        throw CLI::ValidationError("--limit", flaw);
      }
    }
  };
  command
      .add_option_function<std::vector<std::string>>("-n", read, "Short for --namespace, or with a number for --limit")
      ->type_name("NAME")
      ->allow_extra_args(false);
}

void add_paging(CLI::App& command, Options& options) {
  add_limit(command, options, "Show at most this many");
  command.add_option("--offset", options.offset, "Skip this many")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
}

void add_owner_filters(CLI::App& command, Options& options) {
  add_word(command, "-q,--queue", "PATH", options.queue, "Only in this queue or below it");
  add_word(command, "-u,--user", "NAME", options.user, "Only of this user");
}

void add_apps(CLI::App& app, Options& options) {
  CLI::App& apps = add_reader(app, options, Command::Apps, "apps", "List applications, the newest first",
                              "  troupe apps --waiting --queue root.ml\n"
                              "  troupe apps --state failed,rejected --user etl-bot\n"
                              "  troupe apps --state all --search spark --json");
  add_word(apps, "--state", "LIST", options.status,
           "Any of running, degraded, reserving, waiting, idle, completing, failing, resuming, completed, failed and "
           "rejected, with commas; or all. By default, those that have not ended");
  add_owner_filters(apps, options);
  add_word(apps, "--search", "TEXT", options.search, "Only with this text in the ID, queue or user");
  apps.add_flag("-w,--waiting", options.waiting, "Only with asks that wait");
  add_word(apps, "--sort", "KEY", options.sort,
           "submitted, id, queue, user, status, allocations or waiting; --sort=-KEY reverses");
  add_paging(apps, options);
}

void add_devices(CLI::App& app, Options& options) {
  CLI::App& devices = add_reader(app, options, Command::Devices, "devices", "List DRA devices, and who holds them",
                                 "  troupe devices --node gpu-7\n"
                                 "  troupe devices --app train-llm\n"
                                 "  troupe devices --state free --search h100");
  add_word(devices, "--node", "ID", options.node, "Only those that this node has or reaches");
  add_word(devices, "--app", "ID", options.object, "Only those that this application's pods hold");
  add_word(devices, "--state", "LIST", options.status,
           "Any of held, shared, unusable, tainted, blocked and free, with commas");
  add_word(devices, "--search", "TEXT", options.search, "Only with this text in the node, pool, name or description");
  add_paging(devices, options);
}

void add_history_commands(CLI::App& app, Options& options) {
  const std::string times = "a span such as 12h or 30d, a date in UTC, or an RFC 3339 time";
  CLI::App& runs = add_reader(app, options, Command::Runs, "runs", "List past and present runs, the newest first",
                              "  troupe runs --preempted --since 12h\n"
                              "  troupe runs --app nightly-etl\n"
                              "  troupe runs --outcome timed-out,rejected --queue root.ml");
  add_word(runs, "--app", "ID", options.object, "Only of this application");
  add_word(runs, "--outcome", "LIST", options.status,
           "Any of active, completed, preempted, timed-out, never-ran, cancelled, removed, interrupted, failed and "
           "rejected, with commas");
  runs.add_flag("--preempted", options.evicted, "Only those that have lost a pod to preemption");
  add_owner_filters(runs, options);
  add_word(runs, "--search", "TEXT", options.search, "Only with this text in the ID, queue or user");
  add_word(runs, "--since", "TIME", options.since, "Only those that had not ended by then: " + times);
  add_paging(runs, options);

  CLI::App& usage = add_reader(app, options, Command::Usage, "usage", "Show who has used what, in resource hours",
                               "  troupe usage --since 7d --by user\n"
                               "  troupe usage --since 2027-01-01 --until 2027-02-01 --by namespace --csv");
  add_word(usage, "--since", "TIME", options.since, "The start: " + times)->default_str("30d");
  add_word(usage, "--until", "TIME", options.until, "The end, if not now");
  usage.add_option("--by", options.by, "What each row is for")
      ->transform(CLI::IsMember({"queue", "user", "namespace"}, CLI::ignore_case))
      ->capture_default_str();
  add_owner_filters(usage, options);
  usage.add_flag("--csv", options.csv, "Print CSV")->excludes("--json");

  CLI::App& exporter =
      add_reader(app, options, Command::Export, "export", "Write the nodes and past jobs for `troupe simulate`",
                 "  troupe export last-week --since 7d\n"
                 "  troupe simulate --nodes last-week/nodes.csv --jobs last-week/jobs.csv");
  add_word(exporter, "FOLDER", "FOLDER", options.folder, "Where nodes.csv and jobs.csv go")->required();
  add_word(exporter, "--since", "TIME", options.since, "Only jobs that ended after this: " + times)->default_str("30d");
  add_word(exporter, "-q,--queue", "PATH", options.queue, "Only jobs in this queue or below it");
}

}  // namespace

void add_cluster_flags(CLI::App& command, ClusterOptions& options) {
  add_word(command, "--kubeconfig", "FILE", options.kubeconfig,
           "How to log in (default: KUBECONFIG, or ~/.kube/config)");
  add_word(command, "--context", "NAME", options.context, "The kubeconfig's context, if not the current one");
  add_word(command, "-n,--namespace", "NAME", options.space, namespace_help);
  add_word(command, "--scheduler-namespace", "NAME", options.scheduler_space,
           "Where Troupe is installed, if the cluster has several installs or lists none");
}

CLI::App& add_reader(CLI::App& app, Options& options, Command which, const std::string& name, const std::string& help,
                     const std::string& examples) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.group("Reading a running scheduler")->footer("Examples:\n" + examples);
  command.callback([&options, which] { options.command = which; });
  add_word(command, "-s,--server", "ADDRESS", options.server,
           "The scheduler's --http or --api address, as HOST:PORT or a URL (or set TROUPE_SERVER). "
           "By default, 127.0.0.1:9080 or the kubeconfig's cluster");
  add_cluster_flags(command, options.cluster);
  add_word(command, "--ca", "FILE", options.ca_file,
           "Use https, and trust the authorities in this PEM file (or set TROUPE_CA)");
  add_word(command, "--token-file", "FILE", options.token_file,
           "Present the bearer token in this file (or set TROUPE_TOKEN to the token)");
  add_word(command, "-p,--partition", "NAME", options.partition,
           which == Command::Events ? "Only this partition" : "The partition, if not `default`");
  if (which == Command::Export) return command;
  command.add_flag("--json", options.json, which == Command::Events ? "Print a JSON object a line" : "Print JSON");
  return command;
}

void add_readers(CLI::App& app, Options& options) {
  add_reader(app, options, Command::Queues, "queues", "Show the queue tree: used, guaranteed, maximum and borrowed",
             "  troupe queues\n  troupe queues --server https://troupe.example:9080 --ca ca.pem");
  add_apps(app, options);

  CLI::App& nodes = add_reader(app, options, Command::Nodes, "nodes", "List nodes, with their use and capacity",
                               "  troupe nodes\n  troupe nodes --search gpu --limit 1000");
  add_word(nodes, "--search", "TEXT", options.search, "Only with this text in the ID");
  add_paging(nodes, options);
  add_devices(app, options);

  CLI::App& why =
      add_reader(app, options, Command::Why, "why", "Say why an application waits and what would help, or how it ended",
                 "  troupe why spark-cohorts-1\n  troupe why pod/train-0 -n ml --json");
  add_word(why, "APP", "ID", options.object, "The application, as `troupe apps` lists it, or pod/NAME")->required();
  add_word(why, "--run", "RUN", options.run, "Explain this run of it, as `troupe runs` lists them");
  add_limit(why, options, "Show at most this many of a run's pods");
  add_history_commands(app, options);

  CLI::App& events = add_reader(app, options, Command::Events, "events", "Show the latest events, the oldest first",
                                "  troupe events --follow\n"
                                "  troupe events --object spark-cohorts-1\n"
                                "  troupe events --type node,queue --json");
  events.add_flag("-f,--follow", options.follow, "Go on printing new events, until Ctrl-C");
  add_word(events, "-o,--object", "ID", options.object,
           "Only of this application, node, queue, user, group or ask, or of pod/NAME");
  add_word(events, "--type", "LIST", options.type, "Any of app, request, node, queue and usergroup, with commas");
  add_limit(events, options, "Show at most this many past events");
  add_what_if(app, options);
  add_shadow(app, options);
}

}  // namespace troupe::client
