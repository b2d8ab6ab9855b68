#include "commands/yq/expression.h"

#include "base/io/memory_stream.h"
#include "base/regex/regex.h"
#include "base/text/text.h"
#include "commands/jq/serve.h"

namespace shunt::commands::yq {
namespace {

using Text = std::string_view;

// Where yq's functions are not jq's.
constexpr Text kPrelude = R"(
def jq_type: type;
def tag: jq_type as $t | "!!" + if $t == "number" then (if tojson | test("^-?[0-9]+$") then "int" else "float" end)
  else {string: "str", boolean: "bool", array: "seq", object: "map"}[$t] // $t end;
def kind: {array: "seq", object: "map"}[jq_type] // "scalar";
def jq_keys: keys;
def sort_keys(f): (f | objects) |= (. as $o | reduce jq_keys[] as $k ({}; .[$k] = $o[$k]));
def keys: keys_unsorted;
def jq_group_by(f): group_by(f);
def group_by(f): to_entries | jq_group_by(.value | f) | sort_by(.[0].key) | map(map(.value));
def unique_by(f): group_by(f) | map(.[0]);
def unique: unique_by(.);
def any_c(f): any(f);
def all_c(f): all(f);
def upcase: ascii_upcase;
def downcase: ascii_downcase;
def to_string: tostring;
def to_number: tonumber;
def from_json: fromjson;
def type: tag;
)";

// `text` starts with the opening quote.
std::size_t StringSize(Text text) {
  std::size_t size = 1;
  while (size < text.size() && text[size] != '"') size += text[size] == '\\' ? 2 : 1;
  return std::min(size + 1, text.size());
}

// A key may hold dashes, a variable is read by its bare name, and a scalar has no entries.
std::string ToJq(Text expression) {
  static const Regex kToken =
      *Regex::Compile(R"(^(\.([A-Za-z_]\w*(-\w+)+)|(str)?env\( *(\w+) *\)|\w+))");
  std::string filter;
  for (std::vector<RegexSpan> groups; !expression.empty();) {
    const bool is_token = kToken.Search(expression, 0, groups);
    const Text token = expression.substr(0, is_token                       ? groups[0].size()
                                            : expression.starts_with('"')  ? StringSize(expression)
                                            : expression.starts_with("[]") ? 2
                                                                           : 1);
    if (is_token && groups[2].matched()) {
      filter += fmt::format(R"(."{}")", groups[2].In(expression));
    } else if (is_token && groups[4].matched()) {
      filter += fmt::format(R"(($ENV["{}"] // ""))", groups[5].In(expression));
    } else if (is_token && groups[5].matched()) {
      filter += fmt::format(
          R"((($ENV["{0}"] // error("variable {0} is not set")) | . as $text | try fromjson catch $text))",
          groups[5].In(expression));
    } else {
      const bool iterates = token == "[]" && !filter.empty() &&
                            (IsAlnum(filter.back()) || Text(".])\"_").contains(filter.back()));
      filter.append(token).append(iterates ? "?" : "");
    }
    expression.remove_prefix(token.size());
  }
  return filter;
}

}  // namespace

NodePtr Evaluate(Context& ctx, Text expression, std::span<const Document> documents) {
  std::string input;
  for (const Document& document : documents) input += ToJson(*document.root) + '\n';
  const auto output = std::make_shared<CaptureStream>();
  const auto errors = std::make_shared<CaptureStream>();
  Process process = ctx.Child(ctx.process.argv);
  process.fds = {MakeTextSource(std::move(input)), output, errors};
  Context inner(process, ctx.services);

  jq::Job job{.switches = {.slurp = true, .indent = jq::kNoIndent},
              .filter = fmt::format("{}map([\n{}\n])", kPrelude, ToJq(expression))};
  for (const auto& [name, value] : ctx.env.variables()) job.variables.push_back(name + '=' + value);
  if (jq::RunInWorker(inner, job) != 0) {
    const std::string message = errors->Take();
    const Text first = Text(message).substr(0, message.find('\n'));
    const Text cause = first.substr(first.find(": ", first.find("error")) + 2);
    Die("{}", cause.substr(0, cause.find(" at <top-level>")));
  }
  ctx.WriteError(errors->Take());
  const Expected<std::vector<Document>> results = ParseDocuments(output->Take());
  if (!results || results->empty()) Die("the expression gave no result that YAML can hold");
  return results->front().root;
}

bool IsPath(Text expression) {
  static const Regex kPath =
      *Regex::Compile(R"re(^ *(\.([-[:alnum:]_]*|"[^"\\]*")|\[([0-9]*|"[^"\\]*")\])+ *$)re");
  return TrimSpace(expression).starts_with('.') && !expression.contains("..") &&
         kPath.Contains(expression);
}

bool IsEdit(Text expression) {
  static const Regex kEdit =
      *Regex::Compile(R"([^=!<>]=[^=]|\b(del|sort_keys)\(|^ *select\([^|]*$|^ *\. *\*)");
  return kEdit.Contains(expression);
}

}  // namespace shunt::commands::yq
