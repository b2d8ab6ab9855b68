#include "shell/expand/simple_words.h"

#include "shell/expand/arithmetic.h"
#include "shell/expand/expander.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"

namespace shunt::shell {
namespace {

using syntax::PartKind;

bool AreSimple(const Shell& shell, syntax::Nodes<syntax::Part> parts) {
  for (const syntax::Part& part : parts) {
    if (part.kind == PartKind::kLiteral || part.kind == PartKind::kQuoted ||
        part.kind == PartKind::kArithmetic) {
      continue;
    }
    const bool is_simple = part.kind == PartKind::kDoubleQuoted
                               ? AreSimple(shell, part.parts)
                               : FindShortText(shell, VariableOf(part)) != nullptr;
    if (!is_simple) return false;
  }
  return true;
}

// A few bytes are quicker one by one than through a call, above all if they were just written.
[[gnu::always_inline]] inline void AppendFew(std::string& out, std::string_view text) {
  if (text.size() > 4) return void(out += text);
  for (const char byte : text) out.push_back(byte);
}

void AppendSimple(Shell& shell, syntax::Nodes<syntax::Part> parts, std::string& out) {
  for (const syntax::Part& part : parts) {
    if (part.kind == PartKind::kDoubleQuoted) {
      AppendSimple(shell, part.parts, out);
    } else if (part.kind == PartKind::kArithmetic) {
      CheckStack();
      AppendFew(out, Decimal(Evaluate(shell, *part.arithmetic)).view());
    } else if (part.kind != PartKind::kParameter) {
      AppendFew(out, part.text);
    } else if (const Text* const text = FindShortText(shell, VariableOf(part))) {
      out += text->view();
    } else {
      out += ExpandParameterToString(shell, *part.parameter);  // The arithmetic has changed it.
    }
  }
}

}  // namespace

bool IsSimple(const Shell& shell, const syntax::Word& word) {
  constexpr size_t kLongest = 1 << 10;
  return !word.has_tilde && word.text.size() <= kLongest && AreSimple(shell, word.parts);
}

std::string JoinSimple(Shell& shell, const syntax::Word& word) {
  std::string text;
  AppendSimple(shell, word.parts, text);
  return text;
}

}  // namespace shunt::shell
