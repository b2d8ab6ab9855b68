#include "shell/expand/loop_words.h"

#include <bit>
#include <cstring>

#include "shell/expand/expand.h"
#include "shell/expand/fields.h"
#include "shell/interpreter.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

bool IsUsualSeparator(char c) { return c == ' ' || c == '\n' || c == '\t'; }

}  // namespace

LoopWords::LoopWords(Shell& shell, syntax::Nodes<syntax::Word> words) {
  const syntax::Part* const sole =
      words.size() == 1 && words.front().parts.size() == 1 ? words.front().parts.data() : nullptr;
  if (sole != nullptr && sole->kind == syntax::PartKind::kLiteral && shell.options.braceexpand) {
    numbers_ = ParseNumberRange(sole->text);
    if (numbers_) return;
  }
  if (sole == nullptr || sole->kind != syntax::PartKind::kCommand) {
    ExpandWords(shell, words, fields_);
  } else if (std::string output = SubstituteCommand(shell, *sole);
             Separators(shell) == kUsualSeparators && !MayGlob(output)) {
    output_ = std::move(output);
  } else {
    Fields out(shell, fields_);
    out.AddUnquoted(output);
    out.EndField();
  }
  charge_ = output_.empty() ? ChargeFor(fields_) : ChargeFor({&output_, 1});
}

bool LoopWords::Next(Field& field) {
  if (numbers_) {
    field.number = numbers_->first;
    if (!numbers_->Advance()) numbers_.reset();
    return true;
  }
  if (position_ < fields_.size()) {
    field.text = fields_[position_++];
    return true;
  }
  const std::string_view text = output_;
  size_t start = position_;
  while (start < text.size() && IsUsualSeparator(text[start])) ++start;
  if (start >= text.size()) return false;
  size_t end = start;
  // Eight bytes at a time, to the first that is no greater than a space.
  for (uint64_t word = 0; end + sizeof word <= text.size(); end += sizeof word) {
    constexpr uint64_t kEach = 0x0101'0101'0101'0101;
    std::memcpy(&word, &text[end], sizeof word);
    if (const uint64_t low = (word - kEach * (' ' + 1)) & ~word & kEach * 0x80) {
      end += std::countr_zero(low) / 8;
      break;
    }
  }
  while (end < text.size() && !IsUsualSeparator(text[end])) ++end;
  position_ = end + 1;
  field.text = {&text[start], end - start};
  return true;
}

}  // namespace shunt::shell
