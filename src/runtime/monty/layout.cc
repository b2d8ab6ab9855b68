#include "runtime/monty/layout.h"

namespace shunt::runtime::monty {

bool IsAmong(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::vector<Range> ArgumentsOf(const Tokens& tokens, std::size_t open) {
  std::vector<Range> arguments;
  const std::size_t close = tokens[open].partner;
  std::size_t first = open + 1;
  std::string_view awaited;  // The commas of `lambda a, b:` and `for a, b in` separate nothing.
  for (std::size_t i = first; i < close; i = tokens.Skip(i)) {
    if (tokens.Is(i, "lambda")) awaited = ":";
    if (tokens.Is(i, "for")) awaited = "in";
    if (tokens.Is(i, awaited)) awaited = {};
    if (!tokens.Is(i, ",") || !awaited.empty()) continue;
    arguments.push_back({first, i});
    first = i + 1;
  }
  if (first < close) arguments.push_back({first, close});
  return arguments;
}

std::size_t LookUpKeyEnd(const Tokens& tokens, std::size_t first) {
  if (!tokens.Is(first - 2, "key") || !tokens.Is(first - 1, "=") || !tokens.IsName(first)) return 0;
  std::size_t last = first;
  while (tokens.Is(last + 1, ".") && tokens.IsName(last + 2)) last += 2;
  const bool matches = last > first && IsAmong(tokens[last].text, "get count index") &&
                       IsAmong(tokens[last + 1].text, ", )");
  return matches ? last + 1 : 0;
}

Layout::Layout(const Tokens& tokens) : tokens_(tokens) {
  const std::size_t count = tokens.size();
  charge_.Add(4 * count * sizeof(std::size_t));
  brackets_.resize(count, kNone);
  headers_.resize(count, kNone);
  lines_.resize(count);
  block_ends_.resize(count, count);

  std::vector<std::size_t> open;
  std::vector<std::size_t> blocks;
  for (std::size_t i = 0; i < count; ++i) {
    CheckBudget();
    if (tokens[i].partner < i) open.pop_back();
    if (!open.empty()) brackets_[i] = open.back();
    if (tokens[i].partner > i) open.push_back(i);
    if (StartsLine(i) && tokens[i].kind != Token::Kind::kEnd) {
      while (!blocks.empty() && tokens.Indent(blocks.back()) >= tokens.Indent(i)) {
        block_ends_[blocks.back()] = i;
        blocks.pop_back();
      }
      if (!blocks.empty()) headers_[i] = blocks.back();
      blocks.push_back(i);
    }
    lines_[i] = blocks.empty() ? i : blocks.back();
  }
}

std::string_view Layout::Callee(std::size_t open) const {
  const std::string_view name = tokens_[open - 1].text;
  const bool is_call = tokens_.Is(open, "(") && tokens_.IsName(open - 1) &&
                       !IsAmong(name, "return in if elif else and or not while assert");
  return is_call ? name : std::string_view{};
}

Range Layout::Block(std::size_t index) const { return {index, block_ends_[lines_[index]]}; }

}  // namespace shunt::runtime::monty
