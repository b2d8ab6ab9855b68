#include "toolkit/inputs.h"

#include "toolkit/quote.h"
#include "vfs/operands_ahead.h"

namespace shunt {
namespace {

bool VisitInput(Context& ctx, std::string_view path, const InputVisitor& visit,
                const InputWording& wording) {
  CheckBudget();
  Expected<StreamPtr> stream = ctx.OpenOperand(path);
  if (!stream) {
    WarnOfFile(ctx, wording.open, path, stream.error());
    return false;
  }
  try {
    Reader in(std::move(*stream));
    visit(in, path);
    return true;
  } catch (const StreamError& failure) {
    if (failure.direction != StreamError::Direction::kRead) throw;
    WarnOfFile(ctx, wording.read, path, failure.error);
    return false;
  }
}

}  // namespace

int ForEachInput(Context& ctx, std::span<const std::string> paths, const InputVisitor& visit,
                 const InputWording& wording) {
  if (paths.empty()) return VisitInput(ctx, "-", visit, wording) ? 0 : 1;
  const OperandsAhead ahead(ctx.operands, paths, OperandsAhead::Need::kContent);
  int status = 0;
  for (const std::string& path : paths) {
    if (!VisitInput(ctx, path, visit, wording)) status = 1;
  }
  return status;
}

void WarnOfFile(Context& ctx, std::string_view wording, std::string_view name, const Error& error) {
  const std::string quoted = wording.starts_with("{}") ? QuoteIfNeeded(name) : QuoteName(name);
  ctx.Warn("{}: {}", fmt::format(fmt::runtime(wording), quoted), error.Message());
}

bool UsesByteLocale(const Environment& env) {
  for (const std::string_view variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string_view locale = env.Get(variable).value_or("");
    if (!locale.empty()) return locale == "C" || locale == "POSIX";
  }
  return false;
}

}  // namespace shunt
