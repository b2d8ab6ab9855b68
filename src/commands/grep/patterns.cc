#include "commands/grep/patterns.h"

#include "base/text/text.h"

namespace shunt::commands {

std::span<const std::string> PatternWords::paths() const {
  return std::span(operands).subspan(texts.empty() && files.empty() && !operands.empty() ? 1 : 0);
}

std::vector<std::string> ReadPatterns(Context& ctx, const PatternWords& words, MemoryCharge& charge,
                                      bool drops_returns) {
  std::vector<std::string> patterns;
  const auto add = [&](std::string_view pattern) {
    charge.Add(pattern.size() + sizeof(std::string));
    patterns.emplace_back(pattern);
  };
  const bool is_operand = words.paths().size() < words.operands.size();
  for (const std::string& text : is_operand ? std::span(words.operands).first(1) : words.texts) {
    for (const std::string_view line : Split(text, '\n')) add(line);
  }
  for (const std::string& file : words.files) {
    const Expected<StreamPtr> stream = ctx.OpenInput(file);
    if (!stream) Die("{}: {}", file, stream.error().Message());
    if ((*stream)->Info().is_directory()) Die("{}: {}", file, ErrorText(EISDIR));
    Reader in(*stream);
    while (std::optional<std::string_view> line = in.NextLine()) {
      if (drops_returns && line->ends_with('\r') && !in.missing_delimiter()) line->remove_suffix(1);
      add(*line);
    }
  }
  return patterns;
}

}  // namespace shunt::commands
