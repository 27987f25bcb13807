// Shell completion. The shells' scripts only ask the program, which reads the command line's own definition.
#include <algorithm>
#include <map>
#include <ostream>

#include <absl/strings/str_split.h>

#include "runtime/commands/flags/flags.hpp"

namespace troupe {
namespace {

const std::map<std::string, std::string>& completion_scripts() {
  static const std::map<std::string, std::string> scripts{{"bash", R"(_troupe() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :0) compopt -o default 2>/dev/null ;;
      :*) ;;
      *) COMPREPLY+=("${line%%$'\t'*}") ;;
    esac
  done < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -F _troupe troupe
)"},
                                                          {"fish", R"(function __troupe_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  for line in (command $words[1] __complete $words[2..-1] "$current")
    switch $line
      case :0
        __fish_complete_path "$current"
      case ':*'
      case '*'
        printf '%s\n' $line
    end
  end
end
complete --command troupe --no-files --arguments '(__troupe_complete)'
)"},
                                                          {"zsh", R"zsh(#compdef troupe
_troupe() {
  local -a lines=("${(@f)$("$words[1]" __complete "${(@)words[2,CURRENT]}")}")
  if [[ $lines[-1] == :0 ]]; then
    _files
  else
    lines=("${(@)${(@)lines[1,-2]}/$'\t'/:}")
    _describe troupe lines
  fi
}
if [[ $funcstack[1] == _troupe ]]; then _troupe; else compdef _troupe troupe; fi
)zsh"}};
  return scripts;
}

// What may stand at one place of a command line.
struct Completions {
  std::map<std::string, std::string> words;  // with their descriptions
  bool wants_files = false;
};

Completions values_of(const CLI::Option& option) {
  const std::string kind = option.get_type_name();
  const std::size_t open = kind.find('{');
  if (open == std::string::npos) {
    const auto is_in_kind = [&](const char* word) { return kind.find(word) != std::string::npos; };
    return {.wants_files = is_in_kind("FILE") || is_in_kind("FOLDER") || is_in_kind("MANIFEST")};
  }
  Completions choices;
  for (const absl::string_view word :
       absl::StrSplit(absl::string_view(kind).substr(open + 1, kind.find('}') - open - 1), ','))
    choices.words[std::string(word)];
  return choices;
}

Completions flags_of(const CLI::App& command) {
  Completions flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.words["--" + name] = option->get_description();
  }
  return flags;
}

const CLI::App* subcommand_named(const CLI::App& app, const std::string& name) {
  const auto found = app.get_subcommands([&](const CLI::App* each) { return each->get_name() == name; });
  return found.empty() ? nullptr : found.front();
}

Completions completions_after(const CLI::App& app, std::vector<std::string> before, bool is_flag) {
  const CLI::App* command = before.empty() ? &app : subcommand_named(app, before.front());
  if (command == nullptr) return {};
  // Bash splits `--flag=value` into three words.
  if (!before.empty() && before.back() == "=") before.pop_back();
  const bool follows_flag = !before.empty() && before.back().starts_with('-');
  const CLI::Option* option = follows_flag ? command->get_option_no_throw(before.back()) : nullptr;
  if (option != nullptr && option->get_items_expected_max() > 0) return values_of(*option);
  if (is_flag) return flags_of(*command);
  const auto positionals = command->get_options([](const CLI::Option* each) { return each->get_positional(); });
  if (!positionals.empty()) return values_of(*positionals.front());
  Completions commands;
  for (const CLI::App* each : command->get_subcommands(nullptr))
    commands.words[each->get_name()] = each->get_description();
  return commands.words.empty() ? flags_of(*command) : commands;
}

}  // namespace

CLI::App& add_completion_command(CLI::App& app, std::string& script) {
  CLI::App& command = *app.add_subcommand("completion", "Print the script that completes these commands in a shell");
  command.footer("Example:\n  source <(troupe completion bash)");
  command
      .add_option_function<std::string>(
          "SHELL", [&script](const std::string& shell) { script = completion_scripts().at(shell); }, "The shell")
      ->required()
      ->check(CLI::IsMember({"bash", "fish", "zsh"}));
  return command;
}

void print_completions(const CLI::App& app, std::vector<std::string> words, std::ostream& out) {
  const std::string typed = words.empty() ? "" : words.back();
  if (!words.empty()) words.pop_back();
  const Completions found = completions_after(app, std::move(words), typed.starts_with('-'));
  for (const auto& [word, description] : found.words) {
    if (word.starts_with(typed)) out << word << (description.empty() ? "" : "\t") << description << '\n';
  }
  out << (found.wants_files ? ":0" : ":4") << '\n';
}

}  // namespace troupe
