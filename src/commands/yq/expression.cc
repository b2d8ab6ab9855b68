#include "commands/yq/expression.h"

#include <map>

#include "base/io/memory_stream.h"
#include "base/regex/regex.h"
#include "base/tasks/task.h"
#include "base/text/text.h"
#include "commands/jq/serve.h"

namespace shunt::commands::yq {
namespace {

using Text = std::string_view;

// Where yq's functions are not jq's.
constexpr Text kPrelude = R"jq(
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
def jq_has($k): has($k);
def has($k): (jq_type == "object" and ($k | jq_type) == "string" or jq_type == "array" and ($k | jq_type) == "number") and jq_has($k);
def jq_test($re): test($re);
def test($re): . != null and (tostring | jq_test($re));
def sub(f): [f] as [$re, $new] | if $new | contains("$") then error("sub takes no groups") else gsub($re; $new) end;
def with(p; f): p |= f;
def csv_row: map(if . == null then "null" else tostring end
  | if jq_test("[\",\n]|^ ") then "\"" + gsub("\""; "\"\"") + "\"" else . end) | join(",");
def to_csv: if .[0] | jq_type == "object" then (.[0] | keys) as $k | [$k] + map([.[$k[]]]) else . end
  | if .[0] | jq_type == "array" then map(csv_row) | join("\n") else csv_row end;
def type: tag;
)jq";

// `text` starts with the opening quote.
std::size_t StringSize(Text text) {
  std::size_t size = 1;
  while (size < text.size() && text[size] != '"') size += text[size] == '\\' ? 2 : 1;
  return std::min(size + 1, text.size());
}

// A key may hold dashes, a variable is read by its bare name, and a scalar has no entries.
std::string ToJq(Text expression) {
  static const Regex kToken =
      *Regex::Compile(R"(^(\.([A-Za-z_]\w*(-\w+)+)|(str)?env\( *(\w+) *\)|@csv|\w+))");
  std::string filter;
  for (std::vector<RegexSpan> groups; !expression.empty();) {
    const bool is_token = kToken.Search(expression, 0, groups);
    const Text token = expression.substr(0, is_token                       ? groups[0].size()
                                            : expression.starts_with('"')  ? StringSize(expression)
                                            : expression.starts_with("[]") ? 2
                                                                           : 1);
    const Text before = TrimSpace(filter);
    if (token.starts_with('"') && token.contains('*') &&
        (before.ends_with("==") || before.ends_with("!=")))
      Die("== takes no wildcards here; use test(\"REGEX\")");
    if (token == "@csv") {
      filter += "to_csv";
    } else if (token == "*" && filter.ends_with('.') && !filter.ends_with("..")) {
      filter += "[]?";
    } else if (is_token && groups[2].matched()) {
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

// The numbers of the input, by how JSON writes them. A copy of 0644 or 1.10 must not lose its zero.
using Spellings = std::map<std::string, NodePtr>;

void NoteSpellings(const Node& node, Spellings& spellings) {
  CheckStack();
  for (const Node::Entry& entry : node.entries) {
    if (entry.value->kind == Node::Kind::kNumber) {
      const auto known = spellings.emplace(ToJson(*entry.value), entry.value).first;
      if (entry.value->text == known->first)
        known->second = entry.value;  // The usual spelling wins.
    } else if (!entry.is_alias && !entry.is_merged) {
      NoteSpellings(*entry.value, spellings);
    }
  }
}

NodePtr Respell(const NodePtr& node, const Spellings& spellings) {
  CheckStack();
  if (const auto known = spellings.find(node->text);
      node->kind == Node::Kind::kNumber && known != spellings.end())
    return known->second;
  if (node->entries.empty()) return node;
  const auto copy = std::make_shared<Node>(*node);
  for (Node::Entry& entry : copy->entries) entry.value = Respell(entry.value, spellings);
  return copy;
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
  if (jq::RunInWorker(inner, std::move(job)) != 0) {
    const std::string message = errors->Take();
    const Text first = Text(message).substr(0, message.find('\n'));
    const Text cause = first.substr(first.find(": ", first.find("error")) + 2);
    Die("{}", cause.substr(0, cause.find(" at <top-level>")));
  }
  ctx.WriteError(errors->Take());
  const Expected<std::vector<Document>> results = ParseDocuments(output->Take());
  if (!results || results->empty()) Die("the expression gave no result that YAML can hold");
  // Elsewhere a number may be a count or an index that only happens to be equal.
  if (!IsEdit(expression)) return results->front().root;
  Spellings spellings;
  for (const Document& document : documents) NoteSpellings(*document.root, spellings);
  std::erase_if(spellings, [&](const auto& pair) {
    return pair.second->text == pair.first || expression.contains(pair.first);
  });
  return spellings.empty() ? results->front().root : Respell(results->front().root, spellings);
}

bool IsPath(Text expression) {
  static const Regex kPath =
      *Regex::Compile(R"re(^ *(\.([-[:alnum:]_]*|"[^"\\]*")|\[([0-9]*|"[^"\\]*")\])+ *$)re");
  return TrimSpace(expression).starts_with('.') && !expression.contains("..") &&
         kPath.Contains(expression);
}

bool IsEdit(Text expression) {
  static const Regex kEdit =
      *Regex::Compile(R"([^=!<>]=[^=]|\b(del|sort_keys|with)\(|^ *select\([^|]*$|^ *\. *\*)");
  // A path at the end picks a part of what was edited.
  const std::size_t pipe = expression.rfind('|');
  return kEdit.Contains(expression) &&
         (pipe == Text::npos || !IsPath(expression.substr(pipe + 1)) ||
          TrimSpace(expression.substr(pipe + 1)) == ".");
}

}  // namespace shunt::commands::yq
