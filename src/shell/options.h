#pragma once

// The options of `set` and `shopt`. Each Shell owns a copy.

#include <span>
#include <string>
#include <string_view>

namespace shunt::shell {

// The switches of `set` and `shopt`, under bash's names and with its defaults.
struct Options {
  // The value of $-.
  std::string Letters() const;

  // set -o
  bool allexport = false;
  bool braceexpand = true;
  bool emacs = false;
  bool errexit = false;
  bool errtrace = false;
  bool functrace = false;
  bool hashall = true;
  bool histexpand = false;
  bool history = false;
  bool ignoreeof = false;
  bool interactive_comments = true;
  bool keyword = false;
  bool monitor = false;
  bool noclobber = false;
  bool noexec = false;
  bool noglob = false;
  bool nolog = false;
  bool notify = false;
  bool nounset = false;
  bool onecmd = false;
  bool physical = false;
  bool pipefail = false;
  bool posix = false;
  bool privileged = false;
  bool verbose = false;
  bool vi = false;
  bool xtrace = false;

  // shopt
  bool autocd = false;
  bool assoc_expand_once = false;
  bool cdable_vars = false;
  bool cdspell = false;
  bool checkhash = false;
  bool checkjobs = false;
  bool checkwinsize = true;
  bool cmdhist = true;
  bool compat31 = false;
  bool compat32 = false;
  bool compat40 = false;
  bool compat41 = false;
  bool compat42 = false;
  bool compat43 = false;
  bool compat44 = false;
  bool complete_fullquote = true;
  bool direxpand = false;
  bool dirspell = false;
  bool dotglob = false;
  bool execfail = false;
  bool expand_aliases = false;
  bool extdebug = false;
  bool extglob = false;
  bool extquote = true;
  bool failglob = false;
  bool force_fignore = true;
  bool globasciiranges = true;
  bool globskipdots = true;
  bool globstar = false;
  bool gnu_errfmt = false;
  bool histappend = false;
  bool histreedit = false;
  bool histverify = false;
  bool hostcomplete = true;
  bool huponexit = false;
  bool inherit_errexit = false;
  bool lastpipe = false;
  bool lithist = false;
  bool localvar_inherit = false;
  bool localvar_unset = false;
  bool login_shell = false;
  bool mailwarn = false;
  bool no_empty_cmd_completion = false;
  bool nocaseglob = false;
  bool nocasematch = false;
  bool noexpand_translation = false;
  bool nullglob = false;
  bool patsub_replacement = true;
  bool progcomp = true;
  bool progcomp_alias = false;
  bool promptvars = true;
  bool restricted_shell = false;
  bool shift_verbose = false;
  bool sourcepath = true;
  bool varredir_close = false;
  bool xpg_echo = false;

  char input = 'c';  // How the shell got its commands, for $-: 'c', 's' or none.
};

struct OptionName {
  std::string_view name;
  bool Options::* member;
  char letter = 0;
};

// In the order in which bash lists them.
std::span<const OptionName> SetOptions();
std::span<const OptionName> ShoptOptions();

// These return null if there is no such option.
const OptionName* FindOption(std::span<const OptionName> options, std::string_view name);
const OptionName* FindOptionLetter(char letter);

}  // namespace shunt::shell
