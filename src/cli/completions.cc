// The scripts read the options from --help as they complete, so they cannot go out of date.
#include "cli/completions.h"

#include <fmt/core.h>

namespace shunt::cli {
namespace {

constexpr std::string_view kBash = R"sh(
_shunt() {
  local word subcommand= current=${COMP_WORDS[COMP_CWORD]} offered=
  for word in "${COMP_WORDS[@]:1:$COMP_CWORD-1}"; do
    [[ -z $subcommand && " $_shunt_subcommands " == *" $word "* ]] && subcommand=$word
  done
  if [[ $current == -* ]]; then
    offered=$(shunt $subcommand --help | grep -E '^ +-' | cut -c 1-32 | grep -oE -- '--[a-z][a-z-]*')
  elif [[ $subcommand == completions ]]; then
    offered='bash zsh fish'
  elif [[ -z $subcommand && ${COMP_WORDS[COMP_CWORD-1]} != -* ]]; then
    offered=$_shunt_subcommands
  fi
  COMPREPLY=($(compgen -W "$offered" -- "$current"))
}
complete -o default -F _shunt shunt
)sh";

constexpr std::string_view kFish = R"sh(
function __shunt_options
    set -l subcommand (for word in (commandline -opc); contains -- $word $_shunt_subcommands; and echo $word; end)
    shunt $subcommand[1] --help | grep -E '^ +-' | cut -c 1-32 | grep -oE -- '--[a-z][a-z-]*'
end
complete -c shunt -n 'not __fish_seen_subcommand_from $_shunt_subcommands' -a '$_shunt_subcommands'
complete -c shunt -n 'string match -q -- "-*" (commandline -ct)' -a '(__shunt_options)'
complete -c shunt -n '__fish_seen_subcommand_from completions' -f -a 'bash zsh fish'
)sh";

}  // namespace

std::optional<std::string> CompletionScript(std::string_view shell, std::string_view subcommands) {
  if (shell == "fish") return fmt::format("set -g _shunt_subcommands {}{}", subcommands, kFish);
  if (shell != "bash" && shell != "zsh") return std::nullopt;
  return fmt::format("{}_shunt_subcommands='{}'{}",
                     shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "",
                     subcommands, kBash);
}

}  // namespace shunt::cli
