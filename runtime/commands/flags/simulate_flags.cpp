#include "runtime/commands/flags/flags.hpp"

namespace troupe {

void add_simulate_options(CLI::App& command, simulator::Options& options) {
  CLI::Option* swf = add_text(command, "--swf", "FILE", options.swf, "A log in the Standard Workload Format");
  CLI::Option* nodes = add_text(command, "--nodes", "FILE", options.nodes, "The cluster, as CSV")->excludes(swf);
  add_text(command, "--jobs", "FILE", options.jobs, "The jobs, as CSV")->excludes(swf)->needs(nodes);
  nodes->needs("--jobs");
  command.add_option("--config", options.configs, "Queues to try; repeat it to compare up to four side by side")
      ->type_name("FILE");
  command.add_option("--arrival-scale", options.arrival_scale, "Multiply the submit times; below 1 raises the load")
      ->type_name("X");
  command.add_flag("--backfill", options.backfill, "Place gangs whole and backfill, by the jobs' time limits");
  add_duration(command, "--fair-share", options.half_life,
               "Compare a run without fair shares to one with this half-life");
  add_duration(command, "--placeholder-timeout", options.gangs.placeholder_timeout,
               "How long a gang may hold some of its placeholders")
      ->default_str("15m");
  command.add_flag("--hard-gangs", options.gangs.hard,
                   "Make gangs Hard: evicted whole, and submitted again when their placeholders time out");
  command.add_flag("--json", options.json, "Print JSON");
  add_text(command, "--report", "FILE.html", options.report, "Also write a page with plots");
  command.footer(
      "Examples:\n  troupe simulate --swf log.swf.gz --arrival-scale 0.7 --backfill\n"
      "  troupe simulate --nodes nodes.csv --jobs jobs.csv --config now.yaml --config next.yaml");
}

}  // namespace troupe
