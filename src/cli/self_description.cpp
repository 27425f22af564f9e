#include "cli/self_description.hpp"

#include <clstream/clstream.h>
#include <fmt/ranges.h>

namespace clstream::cli {
namespace {

using CLI::detail::find_and_replace;

// Hidden ones have no group.
std::vector<const CLI::App*> verbs_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* verb) { return !verb->get_group().empty(); });
}

std::vector<std::string> names_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

std::vector<std::string> flags_of(const CLI::App& app) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) std::ranges::copy(names_of(*option), std::back_inserter(flags));
  return flags;
}

std::string as_roff(const std::string& text) {
  return "\\&" + find_and_replace(find_and_replace(find_and_replace(text, "\\", "\\e"), "-", "\\-"), "\n", "\n\\&");
}

std::string entry_of(const CLI::Option& option) {
  const std::string head =
      option.nonpositional() ? fmt::to_string(fmt::join(names_of(option), ", ")) : option.get_name();
  const bool takes_value = option.nonpositional() && option.get_items_expected_max() > 0;
  const std::string usual = option.get_default_str().empty() ? "" : ". The default is " + option.get_default_str();
  return fmt::format(".TP\n.B {}{}\n{}\n", as_roff(head), takes_value ? " VALUE" : "",
                     as_roff(option.get_description() + (takes_value ? usual : "")));
}

}  // namespace

std::string manual_page(const CLI::App& app) {
  std::string page = fmt::format(
      ".TH CLSTREAM 1 \"\" \"clstream {}\"\n.SH NAME\nclstream \\- put a program's heavy calls on an OpenCL device\n"
      ".SH SYNOPSIS\n.B clstream\nVERB [FLAGS]\n.SH DESCRIPTION\n{}\n.SH VERBS\n",
      clstream_version(), as_roff(app.get_description()));
  for (const CLI::App* verb : verbs_of(app)) {
    page += fmt::format(".SS {}\n{}.\n", verb->get_name(), as_roff(verb->get_description()));
    for (const CLI::Option* option : verb->get_options())
      page += option != verb->get_help_ptr() ? entry_of(*option) : "";
    page += fmt::format(".PP\n.nf\n{}\n.fi\n", as_roff(verb->get_footer()));
  }
  return page;
}

// Where no word of ours fits, the shell offers files. Behind the flags of `run`, it offers commands.
std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> first_words = flags_of(app);
  std::string cases;
  for (const CLI::App* verb : verbs_of(app)) {
    first_words.push_back(verb->get_name());
    cases += fmt::format("    {}) words='{}' ;;\n", verb->get_name(), fmt::join(flags_of(*verb), " "));
  }
  return fmt::format(R"(_clstream() {{
  local words='{}' typed=$2 before=$3
  ((COMP_CWORD == 1)) || case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)) || [[ $typed == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
  elif [[ ${{COMP_WORDS[1]}} == run && $before != --report && ($COMP_CWORD == 2 || $before == -*) ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$typed")
  fi
}}
complete -o default -F _clstream clstream
)",
                     fmt::join(first_words, " "), cases);
}

}  // namespace clstream::cli
