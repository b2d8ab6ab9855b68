#include "shell/options.h"

#include <algorithm>

namespace shunt::shell {
namespace {

constexpr OptionName kSetOptions[] = {
    {"allexport", &Options::allexport, 'a'},
    {"braceexpand", &Options::braceexpand, 'B'},
    {"emacs", &Options::emacs},
    {"errexit", &Options::errexit, 'e'},
    {"errtrace", &Options::errtrace, 'E'},
    {"functrace", &Options::functrace, 'T'},
    {"hashall", &Options::hashall, 'h'},
    {"histexpand", &Options::histexpand, 'H'},
    {"history", &Options::history},
    {"ignoreeof", &Options::ignoreeof},
    {"interactive-comments", &Options::interactive_comments},
    {"keyword", &Options::keyword, 'k'},
    {"monitor", &Options::monitor, 'm'},
    {"noclobber", &Options::noclobber, 'C'},
    {"noexec", &Options::noexec, 'n'},
    {"noglob", &Options::noglob, 'f'},
    {"nolog", &Options::nolog},
    {"notify", &Options::notify, 'b'},
    {"nounset", &Options::nounset, 'u'},
    {"onecmd", &Options::onecmd, 't'},
    {"physical", &Options::physical, 'P'},
    {"pipefail", &Options::pipefail},
    {"posix", &Options::posix},
    {"privileged", &Options::privileged, 'p'},
    {"verbose", &Options::verbose, 'v'},
    {"vi", &Options::vi},
    {"xtrace", &Options::xtrace, 'x'},
};

constexpr OptionName kShoptOptions[] = {
    {"autocd", &Options::autocd},
    {"assoc_expand_once", &Options::assoc_expand_once},
    {"cdable_vars", &Options::cdable_vars},
    {"cdspell", &Options::cdspell},
    {"checkhash", &Options::checkhash},
    {"checkjobs", &Options::checkjobs},
    {"checkwinsize", &Options::checkwinsize},
    {"cmdhist", &Options::cmdhist},
    {"compat31", &Options::compat31},
    {"compat32", &Options::compat32},
    {"compat40", &Options::compat40},
    {"compat41", &Options::compat41},
    {"compat42", &Options::compat42},
    {"compat43", &Options::compat43},
    {"compat44", &Options::compat44},
    {"complete_fullquote", &Options::complete_fullquote},
    {"direxpand", &Options::direxpand},
    {"dirspell", &Options::dirspell},
    {"dotglob", &Options::dotglob},
    {"execfail", &Options::execfail},
    {"expand_aliases", &Options::expand_aliases},
    {"extdebug", &Options::extdebug},
    {"extglob", &Options::extglob},
    {"extquote", &Options::extquote},
    {"failglob", &Options::failglob},
    {"force_fignore", &Options::force_fignore},
    {"globasciiranges", &Options::globasciiranges},
    {"globskipdots", &Options::globskipdots},
    {"globstar", &Options::globstar},
    {"gnu_errfmt", &Options::gnu_errfmt},
    {"histappend", &Options::histappend},
    {"histreedit", &Options::histreedit},
    {"histverify", &Options::histverify},
    {"hostcomplete", &Options::hostcomplete},
    {"huponexit", &Options::huponexit},
    {"inherit_errexit", &Options::inherit_errexit},
    {"interactive_comments", &Options::interactive_comments},
    {"lastpipe", &Options::lastpipe},
    {"lithist", &Options::lithist},
    {"localvar_inherit", &Options::localvar_inherit},
    {"localvar_unset", &Options::localvar_unset},
    {"login_shell", &Options::login_shell},
    {"mailwarn", &Options::mailwarn},
    {"no_empty_cmd_completion", &Options::no_empty_cmd_completion},
    {"nocaseglob", &Options::nocaseglob},
    {"nocasematch", &Options::nocasematch},
    {"noexpand_translation", &Options::noexpand_translation},
    {"nullglob", &Options::nullglob},
    {"patsub_replacement", &Options::patsub_replacement},
    {"progcomp", &Options::progcomp},
    {"progcomp_alias", &Options::progcomp_alias},
    {"promptvars", &Options::promptvars},
    {"restricted_shell", &Options::restricted_shell},
    {"shift_verbose", &Options::shift_verbose},
    {"sourcepath", &Options::sourcepath},
    {"varredir_close", &Options::varredir_close},
    {"xpg_echo", &Options::xpg_echo},
};

}  // namespace

std::string Options::Letters() const {
  std::string letters;
  for (const char letter : std::string_view("abefhkmnptuvxBCEHPT")) {
    if (this->*FindOptionLetter(letter)->member) letters += letter;
  }
  if (input != 0) letters += input;
  return letters;
}

std::span<const OptionName> SetOptions() { return kSetOptions; }

std::span<const OptionName> ShoptOptions() { return kShoptOptions; }

const OptionName* FindOption(std::span<const OptionName> options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &OptionName::name);
  return found == options.end() ? nullptr : &*found;
}

const OptionName* FindOptionLetter(char letter) {
  const auto found = std::ranges::find(kSetOptions, letter, &OptionName::letter);
  return letter == 0 || found == std::end(kSetOptions) ? nullptr : found;
}

}  // namespace shunt::shell
