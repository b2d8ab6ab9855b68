#include "commands/grep/rg/types.h"

#include "base/text/text.h"
#include "toolkit/context.h"

namespace shunt::commands::rg {
namespace {

// Each has the names of a type and then its globs. A bare word is an extension.
constexpr std::string_view kBuiltIn[] = {
    "asm S asm s",
    "awk awk",
    "c *.[chH] *.[chH].in cats",
    "clojure clj cljc cljs cljx",
    "cmake cmake CMakeLists.txt",
    "config cfg conf config ini",
    "cpp *.[ChH] *.[ch]pp *.[ch]xx cc hh inl *.{[ChH],[ch]pp,[ch]xx,cc,hh}.in",
    "cs,csharp cs",
    "css css scss",
    "csv csv",
    "cuda cu cuh",
    "dart dart",
    "diff diff patch",
    "docker *Dockerfile*",
    "elixir eex ex exs",
    "erlang erl hrl",
    "go go",
    "gradle gradle",
    "graphql graphql graphqls",
    "h h hpp",
    "haskell c2hs cpphs hs hsc lhs",
    "html ejs htm html",
    "java java jsp jspx properties",
    "js cjs js jsx mjs vue",
    "json json composer.lock",
    "jsonl jsonl",
    "julia jl",
    "jupyter ipynb jpynb",
    "kotlin kt kts",
    "less less",
    "lock lock package-lock.json",
    "log log",
    "lua lua",
    "make mak mk {[Gg][Nn][Uu]m,[Mm]}akefile{,.am,.in}",
    "markdown,md markdown md mdown mdx mkdn",
    "nix nix",
    "objc h m",
    "ocaml ml mli mll mly",
    "perl PL perl pl plh plx pm t",
    "php php php3 php4 php5 phtml",
    "protobuf proto",
    "ps cdxml ps1 ps1xml psd1 psm1",
    "py,python py pyi",
    "r R Rmd Rnw r",
    "readme *README README*",
    "rst rst",
    "ruby gemspec rb rbw .irbrc {Gem,Rake}file config.ru",
    "rust rs",
    "sass sass scss",
    "scala sbt scala",
    "sh bash csh ksh sh tcsh zsh *.{ba,c,k,z}shrc .bash_{login,logout,profile} .profile",
    "sql psql sql",
    "svelte svelte",
    "svg svg",
    "swift swift",
    "tex bib cls dtx ins ltx sty tex",
    "tf tf",
    "toml toml Cargo.lock",
    "ts,typescript cts mts ts tsx",
    "txt txt",
    "vim vim",
    "vue vue",
    "xml dtd rng sch xhtml xjb xml *.xml.dist xsd xsl xslt",
    "yaml yaml yml",
    "zig zig",
};

void AddDefinition(Types& types, std::string_view definition) {
  if (definition.starts_with(kClearsType))
    return void(types.erase(std::string(definition.substr(1))));
  const std::vector<std::string_view> parts = Split(definition, ':');
  const bool includes = parts.size() == 3 && parts[1] == "include";
  if ((parts.size() != 2 && !includes) || parts.front().empty() || parts.back().empty()) {
    Die("invalid definition (format is type:glob, e.g., html:*.html)");
  }
  std::set<std::string>& globs = types[std::string(parts.front())];
  if (!includes) globs.emplace(parts.back());
  for (const std::string_view name : includes ? Split(parts.back(), ',') : decltype(parts){}) {
    const auto other = types.find(std::string(name));
    if (other == types.end()) Die("unrecognized file type: {}", name);
    globs.merge(std::set(other->second));
  }
}

}  // namespace

Types MakeTypes(std::span<const std::string> additions) {
  Types types;
  for (const std::string_view entry : kBuiltIn) {
    const std::vector<std::string_view> words = Split(entry, ' ');
    for (const std::string_view name : Split(words.front(), ',')) {
      for (const std::string_view word : std::span(words).subspan(1)) {
        const bool bare = word.find_first_of("*.[{") == std::string_view::npos;
        types[std::string(name)].insert((bare ? "*." : "") + std::string(word));
      }
    }
  }
  for (const std::string& definition : additions) AddDefinition(types, definition);
  return types;
}

}  // namespace shunt::commands::rg
