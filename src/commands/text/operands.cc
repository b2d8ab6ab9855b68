#include "commands/text/operands.h"

#include "toolkit/quote.h"

namespace shunt::commands {

StreamPtr OpenOrDie(Context& ctx, std::string_view path) {
  Expected<StreamPtr> stream = ctx.OpenInput(path);
  if (!stream) DieOfFile(path, stream.error());
  return std::move(*stream);
}

void DieOfFile(std::string_view path, const Error& error) {
  Die("{}: {}", QuoteIfNeeded(path), error.Message());
}

void RequireOperands(std::span<const std::string> operands, std::size_t least, std::size_t most) {
  if (operands.size() > most) DieWithUsage("extra operand {}", QuoteValue(operands[most]));
  if (operands.size() >= least) return;
  if (operands.empty()) DieWithUsage("missing operand");
  DieWithUsage("missing operand after {}", QuoteValue(operands.back()));
}

}  // namespace shunt::commands
