#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/sed/replacement_file.h"
#include "commands/yq/emit.h"
#include "commands/yq/expression.h"
#include "toolkit/choice.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using namespace yq;
using Text = std::string_view;

enum class Format : std::uint8_t { kByName, kYaml, kJson };

struct Args {
  Format output = Format::kByName;
  std::size_t indent = 2;
  bool in_place = false;
  bool null_input = false;
  bool exit_status = false;
  bool separates = true;
  bool pretty = false;
  bool unwraps = false;
  std::vector<std::string> operands;
};

// A lone operand is a file if it looks like one.
struct Operands {
  explicit Operands(std::span<const std::string> words) {
    if (!words.empty() && (words.front() == "e" || words.front() == "eval"))
      words = words.subspan(1);
    const auto names_file = [](Text word) {
      return word == "-" ||
             ((word.ends_with(".yml") || word.ends_with(".yaml") || word.ends_with(".json")) &&
              !IsPath(word) && !word.contains(' '));
    };
    const bool has_expression = !words.empty() && !names_file(words.front());
    if (has_expression && !words.front().empty()) expression = words.front();
    files.assign(words.begin() + (has_expression ? 1 : 0), words.end());
  }

  std::string expression = ".";
  std::vector<std::string> files;
};

// One input, with its lines ended by newlines alone.
struct Source {
  Source(std::string bytes, Text name)
      : text(std::move(bytes)),
        has_mark(text.starts_with("\uFEFF")),
        has_returns(text.contains("\r\n")) {
    if (has_mark) text.erase(0, 3);
    if (has_returns) std::erase(text, '\r');
    Expected<std::vector<Document>> parsed = ParseDocuments(text);
    if (!parsed) Die("{}: {}", name, parsed.error().message);
    documents = *std::move(parsed);
    if (documents.empty()) documents.push_back({std::make_shared<Node>()});
    lines = Split(text, '\n');
    if (lines.back().empty()) lines.pop_back();
  }

  std::string text;
  bool has_mark;
  bool has_returns;
  std::vector<Document> documents;
  std::vector<Text> lines;
};

// Null if there is nothing at that path.
const Node* FindAt(const Node* node, const Node& path) {
  for (const Node::Entry& step : path.entries) {
    const std::optional<std::size_t> index = step.value->kind == Node::Kind::kNumber
                                                 ? ParseInteger<std::size_t>(step.value->text)
                                                 : std::nullopt;
    const Node::Entry* const entry = !index                          ? node->Find(step.value->text)
                                     : *index < node->entries.size() ? &node->entries[*index]
                                                                     : nullptr;
    if (entry == nullptr) return nullptr;
    node = entry->value.get();
  }
  return node;
}

class Query {
 public:
  Query(Context& ctx, const Args& args, std::string expression)
      : ctx_(ctx), args_(args), expression_(std::move(expression)), is_path_(IsPath(expression_)) {}

  std::string Answer(const Source& source, Text name) {
    as_json_ = args_.output == Format::kJson ||
               (args_.output == Format::kByName && name.ends_with(".json"));
    // A part that is named by its path keeps its spelling.
    const NodePtr results =
        Evaluate(ctx_, is_path_ ? "path(" + expression_ + ")" : expression_, source.documents);
    std::string answer;
    for (std::size_t i = 0; i < source.documents.size(); ++i) {
      for (bool is_first = true; const Node::Entry& result : results->entries[i].value->entries) {
        static const Node kMissing{.text = "null"};
        const Node* const found =
            is_path_ ? FindAt(source.documents[i].root.get(), *result.value) : result.value.get();
        const bool is_deleted = !is_path_ && expression_.contains("del(") && IsEdit(expression_) &&
                                found->kind == Node::Kind::kNull &&
                                source.documents[i].root->is_collection();
        if (is_deleted) continue;
        std::string text = Show(found != nullptr ? *found : kMissing, source, i);
        const bool needs_separator = std::exchange(is_first, false) &&
                                     std::exchange(has_printed_, true) && args_.separates &&
                                     !as_json_;
        if (text.starts_with("---\n") && !needs_separator && (i > 0 || !args_.separates))
          text.erase(0, 4);
        answer += needs_separator && !text.starts_with("---") ? "---\n" + text : text;
        RequireMemory(answer.size());
      }
    }
    return answer;
  }

  bool found_true() const { return found_true_; }

 private:
  std::string Show(const Node& node, const Source& source, std::size_t index) {
    found_true_ |= node.kind != Node::Kind::kNull &&
                   (node.kind != Node::Kind::kBoolean || ToJson(node) == "true");
    if (as_json_ && !(args_.unwraps && node.kind == Node::Kind::kString))
      return ToJson(node, args_.indent) + '\n';
    if (!node.is_collection()) return node.text + '\n';
    const std::size_t indent = std::max<std::size_t>(args_.indent, 2);
    const Document& document = source.documents[index];
    const bool is_whole =
        &node == document.root.get() || (!is_path_ && (args_.in_place || IsEdit(expression_)));
    std::optional<Lines> lines;
    if (is_whole && !args_.pretty) {
      const std::size_t end = index + 1 < source.documents.size()
                                  ? source.documents[index + 1].first_line
                                  : source.lines.size();
      lines = Rewrite(node, *document.root, source.lines, document.first_line, end, indent);
      if (!lines && args_.in_place)
        Die("this change cannot keep the file's anchors and comments; -P writes the file without "
            "them");
    } else if (is_path_ && node.is_flow && !args_.pretty) {
      lines = {EmitFlow(node, &node)};
    }
    if (is_whole && lines && source.documents.size() == 1 &&
        document.root->kind == Node::Kind::kNull) {
      const auto is_comment = [](Text line) { return TrimSpace(line).starts_with('#'); };
      Lines comments;
      for (const Text line : source.lines) {
        if (is_comment(line)) comments.emplace_back(line);
      }
      lines->insert(lines->begin(), comments.begin(), comments.end());
    }
    return Join(lines ? *lines : Emit(node, indent), "\n") + '\n';
  }

  Context& ctx_;
  const Args& args_;
  const std::string expression_;
  const bool is_path_;
  bool as_json_ = false;
  bool has_printed_ = false;
  bool found_true_ = false;
};

void Replace(Context& ctx, const std::string& path, const Source& source, Text text) {
  const Expected<std::string> real = ctx.files.RealPath(path);
  const Expected<FileInfo> info = ctx.files.Stat(path);
  if (!real || !info) Die("{}: {}", path, (real ? info.error() : real.error()).Message());
  sed::ReplacementFile file(ctx.files, *real, info->mode);
  if (source.has_mark) file.out().Write("\uFEFF");
  for (const char c : text) {
    if (c == '\n' && source.has_returns) file.out().Put('\r');
    file.out().Put(c);
  }
  file.Commit("");
}

int Run(Context& ctx, const Args& args) {
  Operands operands(args.operands);
  if (operands.expression == "ea" || operands.expression == "eval-all")
    Die("eval-all is not supported");
  if (args.in_place && (operands.files.size() != 1 || operands.files.front() == "-"))
    DieWithUsage("-i takes one file");
  if (args.null_input && !operands.files.empty()) DieWithUsage("-n takes no file");
  if (operands.files.empty()) operands.files.emplace_back("-");
  Query query(ctx, args, operands.expression);
  for (const std::string& path : operands.files) {
    const Expected<StreamPtr> stream = ctx.OpenInput(path);
    if (!stream) Die("open {}: {}", path, stream.error().Message());
    const Source source(args.null_input ? "" : Reader(*stream).ReadAll(), path);
    const std::string answer = query.Answer(source, path);
    if (!args.in_place) {
      ctx.out.Write(answer);
    } else if (query.found_true() || !args.exit_status) {
      Replace(ctx, path, source, answer);
    }
  }
  if (args.exit_status && !query.found_true()) Die("no matches found");
  return 0;
}

Format ParseFormat(Text option, Text name) {
  return Choose<Format>(option, name.substr(name.starts_with('=') ? 1 : 0),
                        {{"auto", Format::kByName},
                         {"yaml", Format::kYaml},
                         {"yml", Format::kYaml},
                         {"json", Format::kJson}});
}

void SetIndent(Args& args, Text text) {
  args.indent = ParseCountOrDie(text.substr(text.starts_with('=') ? 1 : 0), "invalid indent",
                                kNoSuffixes, {.most = 16});
}

void Inspect(const Args& args, Usage& usage) {
  usage.reads = Operands(args.operands).files;
  if (args.in_place) usage.writes = usage.reads;
}

}  // namespace

Command Yq() {
  return Spec<Args>("yq", "[OPTION]... [EXPRESSION] [FILE]...",
                    "Apply EXPRESSION to each YAML document in the FILEs.")
      .TakesNoAbbreviations()
      .Flag('i', "inplace", &Args::in_place, "write the result to FILE")
      .Also("in-place")
      .Value(
          'o', "output-format", "FORMAT",
          [](Args& a, Text name) { a.output = ParseFormat("--output-format", name); },
          "print yaml or json; by default, json for a FILE named so")
      .Flag('y', "yaml-output", &Args::output, Format::kYaml, "the same as -o yaml")
      .Value(
          'p', "input-format", "FORMAT",
          [](Args&, Text name) { ParseFormat("--input-format", name); },
          "yaml or json, which are read alike")
      .Value('I', "indent", "N", SetIndent, "indent new lines by N; with 0, JSON has one line")
      .Flag('P', "prettyPrint", &Args::pretty,
            "write all anew in block style, without comments and anchors")
      .Flag('r', "unwrapScalar", &Args::unwraps, "print a string without quotes, also in JSON")
      .Also("raw-output")
      .Flag('N', "no-doc", &Args::separates, false, "put no --- between documents")
      .Flag('n', "null-input", &Args::null_input, "start from null")
      .Flag('e', "exit-status", &Args::exit_status,
            "fail unless a result is neither null nor false")
      .Implied('M', "no-colors", "print without colour, as always")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .HasNoRealTwin()
      .Details(
          "The options are those of yq 4. EXPRESSION is in jq's language, with yq's "
          ".key-with-dashes, env(NAME), strenv(NAME), "
          "tag, kind and sort_keys(..), and its meanings of type, keys, unique and group_by. yq's "
          "operators for comments, "
          "styles and anchors are missing, and == refuses a wildcard.\n\n"
          "An edit keeps the lines, comments and indentation of all that it does not change.")
      .Runs(Run);
}

}  // namespace shunt::commands
