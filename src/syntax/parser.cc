#include "syntax/parser.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "base/tasks/budget.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

template <typename Function>
auto Catching(Function parse) -> Parsed<decltype(parse())> {
  try {
    return parse();
  } catch (SyntaxError& error) {
    return std::unexpected(std::move(error));
  }
}

using Definitions = std::map<std::string_view, std::string_view>;

void NoteAliases(const Command& command, Definitions& definitions) {
  if (command.kind == CommandKind::kList) {
    for (const Command* each : command.As<List>().commands) NoteAliases(*each, definitions);
  } else if (command.kind == CommandKind::kAndOr) {
    for (const AndOr::Link& link : command.As<AndOr>().links)
      NoteAliases(*link.command, definitions);
  } else if (command.kind == CommandKind::kSimple) {
    const Nodes<Word> words = command.As<SimpleCommand>().words;
    if (words.empty() || words.front().value != "alias") return;
    for (const Word& word : words) {
      if (const size_t equals = word.value.find('='); equals != std::string_view::npos)
        definitions[word.value.substr(0, equals)] = word.value.substr(equals + 1);
    }
  }
}

Parsed<Program> ParseWith(std::string_view source, bool extglob, const AliasLookup* aliases,
                          bool& mattered, Definitions* definitions = nullptr) {
  Program program{.arena = std::make_shared<Arena>()};
  program.source = program.arena->Copy(source);
  Parser parser(*program.arena, program.source, 0, 1, aliases, extglob);
  Parsed<Program> parsed = Catching([&] {
    std::pmr::vector<Statement> statements(parser.scratch());
    while (true) {
      Statement statement{.offset = static_cast<uint32_t>(parser.position()),
                          .line = parser.Line()};
      const size_t before = parser.extglob_places();
      statement.command = parser.ParseStatement();
      if (statement.command == nullptr) break;
      if (parser.extglob_places() != before) statement.extglob = extglob;
      statements.push_back(statement);
      if (definitions != nullptr) NoteAliases(*statement.command, *definitions);
    }
    program.statements = program.arena->CopyAll(Nodes<Statement>(statements));
    program.open_ended = parser.open_ended();
    return std::move(program);
  });
  mattered = parser.extglob_places() != 0;
  return parsed;
}

}  // namespace

Parsed<Program> Parse(std::string_view source, bool extglob, const AliasLookup* aliases) {
  bool mattered = false;
  Parsed<Program> program = ParseWith(source, extglob, aliases, mattered);
  if (program || !mattered) return program;
  Parsed<Program> other = ParseWith(source, !extglob, aliases, mattered);
  return other || other.error().incomplete ? std::move(other) : std::move(program);
}

Parsed<Program> ParseWithOwnAliases(std::string_view source, bool extglob,
                                    const AliasLookup& earlier) {
  Definitions own;
  const AliasLookup aliases = [&](std::string_view name) -> std::optional<std::string_view> {
    if (const auto found = own.find(name); found != own.end()) return found->second;
    return earlier ? earlier(name) : std::nullopt;
  };
  bool mattered = false;
  Parsed<Program> program = ParseWith(source, extglob, &aliases, mattered, &own);
  if (program) program->is_forecast = true;
  return program;
}

StatementReader::StatementReader(std::string_view source, uint32_t first_line)
    : arena_(std::make_shared<Arena>()), source_(arena_->Copy(source)), line_(first_line) {}

Parsed<const Command*> StatementReader::Next(bool extglob, const AliasLookup* aliases) {
  SetMemoryAside(3 * rest().size());  // It may all be one word, which is copied as it is read.
  return Catching([&] {
    Parser parser(*arena_, source_, offset_, line_, aliases, extglob);
    const Command* command = parser.ParseStatement();
    offset_ = parser.position();
    line_ = parser.Line();
    open_ended_ = parser.open_ended();
    return command;
  });
}

Parsed<const Word*> ParseWord(Arena& arena, std::string_view text) {
  return Catching(
      [&]() -> const Word* { return arena.New(Parser(arena, arena.Copy(text)).ParseWholeWord()); });
}

const Word* ParseHereText(Arena& arena, std::string_view text) {
  return arena.New(Parser(arena, arena.Copy(text)).ParseHereText());
}

Parsed<const Subscript*> ParseSubscript(Arena& arena, std::string_view text) {
  return Catching([&] { return Parser(arena, arena.Copy(text)).ParseWholeSubscript(); });
}

const Parameter* ParseReference(Arena& arena, std::string_view text) {
  return Catching([&] { return Parser(arena, arena.Copy(text)).ParseWholeReference(); })
      .value_or(nullptr);
}

Parsed<Nodes<ArrayElement>> ParseArrayLiteral(Arena& arena, std::string_view text) {
  return Catching([&] { return Parser(arena, arena.Copy(text)).ParseWholeArrayLiteral(); });
}

bool IsName(std::string_view text) {
  return !text.empty() && IsNameStart(text.front()) && std::ranges::all_of(text, IsNameCharacter);
}

bool IsReservedWord(std::string_view text) {
  static constexpr std::array<std::string_view, 22> kWords = {
      "if", "then", "else", "elif",     "fi",   "case", "esac", "for", "select", "while", "until",
      "do", "done", "in",   "function", "time", "{",    "}",    "!",   "[[",     "]]",    "coproc"};
  return std::ranges::find(kWords, text) != kWords.end();
}

}  // namespace shunt::syntax
