#include "syntax/parser.h"

#include <algorithm>
#include <array>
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

}  // namespace

Parsed<Program> Parse(std::string_view source) {
  return Catching([&] {
    Program program{.arena = std::make_shared<Arena>()};
    program.source = program.arena->Copy(source);
    Parser parser(*program.arena, program.source);
    std::vector<Statement> statements;
    while (true) {
      Statement statement{.offset = static_cast<uint32_t>(parser.position()),
                          .line = parser.Line()};
      statement.command = parser.ParseStatement();
      if (statement.command == nullptr) break;
      statements.push_back(statement);
    }
    program.statements = program.arena->CopyAll(Nodes<Statement>(statements));
    program.open_ended = parser.open_ended();
    return program;
  });
}

StatementReader::StatementReader(std::string_view source, uint32_t first_line)
    : arena_(std::make_shared<Arena>()), source_(arena_->Copy(source)), line_(first_line) {}

Parsed<const Command*> StatementReader::Next(const AliasLookup* aliases) {
  SetMemoryAside(3 * rest().size());  // It may all be one word, which is copied as it is read.
  return Catching([&] {
    Parser parser(*arena_, source_, offset_, line_, aliases);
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
