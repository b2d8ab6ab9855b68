#include <algorithm>

#include "base/text/text.h"
#include "commands/files/describe.h"
#include "commands/files/dialogue.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<std::uint64_t> amount;
  char operation = '=';
  std::optional<std::string> reference;
  bool in_blocks = false;
  bool no_create = false;
  std::vector<std::string> paths;
};

void SetSize(Args& args, std::string_view text) {
  text = TrimSpace(text);
  const bool relative = !text.empty() && std::string_view("+-<>/%").contains(text.front());
  args.operation = relative ? text.front() : '=';
  const std::string_view number = TrimSpace(text.substr(relative ? 1 : 0));
  if (number.starts_with('+') || number.starts_with('-')) {
    DieWithUsage("multiple relative modifiers specified");
  }
  args.amount = ParseCountOrDie(number, "Invalid number", "EgGkKmMPtTYZ", {.most = INT64_MAX});
  if (args.amount == 0U && (args.operation == '/' || args.operation == '%'))
    Die("division by zero");
}

// Both numbers are below 2^63.
std::uint64_t NewSize(char operation, std::uint64_t size, std::uint64_t amount) {
  switch (operation) {
    case '+': return size + amount;
    case '-': return size - std::min(size, amount);
    case '<': return std::min(size, amount);
    case '>': return std::max(size, amount);
    case '/': return size / amount * amount;
    case '%': return (size + amount - 1) / amount * amount;
    default: return amount;
  }
}

bool Resize(Context& ctx, const Args& args, std::string_view path,
            std::optional<std::uint64_t> reference_size) {
  const Expected<StreamPtr> file = ctx.files.Open(path, {.write = true, .create = !args.no_create});
  if (!file) {
    if (args.no_create && file.error().code == ENOENT) return true;
    ctx.Warn("cannot open {} for writing: {}", QuoteName(path), file.error().Message());
    return false;
  }
  std::uint64_t size = reference_size.value_or((*file)->Info().size);
  if (args.amount) {
    size = NewSize(args.operation, size, *args.amount * (args.in_blocks ? kIoBlockSize : 1));
  }
  Expected<void> resized = (*file)->Resize(size);
  if (resized) resized = (*file)->Commit();
  if (resized) return true;
  ctx.Warn("failed to truncate {} at {} bytes: {}", QuoteName(path), size,
           resized.error().Message());
  return false;
}

int Run(Context& ctx, const Args& args) {
  if (!args.amount && !args.reference)
    DieWithUsage("you must specify either ‘--size’ or ‘--reference’");
  if (args.amount && args.reference && args.operation == '=') {
    DieWithUsage("you must specify a relative ‘--size’ with ‘--reference’");
  }
  if (args.in_blocks && !args.amount)
    DieWithUsage("‘--io-blocks’ was specified but ‘--size’ was not");
  if (args.in_blocks && args.amount > INT64_MAX / kIoBlockSize) {
    Die("overflow in {} * {} byte blocks", *args.amount, kIoBlockSize);
  }
  if (args.paths.empty()) DieWithUsage("missing file operand");
  std::optional<std::uint64_t> reference_size;
  if (args.reference) reference_size = StatOrDie(ctx, *args.reference, "cannot stat").size;
  return ForEachOperand(
      args.paths, [&](std::string_view path) { return Resize(ctx, args, path, reference_size); });
}

}  // namespace

Command Truncate() {
  return Spec<Args>("truncate", "OPTION... FILE...", "Cut or extend each FILE to a size.")
      .Flag('c', "no-create", &Args::no_create, "pass over missing files")
      .Flag('o', "io-blocks", &Args::in_blocks, "SIZE counts blocks of 4096 bytes")
      .Value('r', "reference", "RFILE", &Args::reference, "start from the size of RFILE")
      .As(Role::kRead)
      .Value('s', "size", "SIZE", SetSize, "the new size, such as 10K")
      .Operands(&Args::paths, Role::kWrite)
      .Details(
          "Before SIZE, + adds, - subtracts, < means at most, > at least, / rounds down to a "
          "multiple and % rounds up.")
      .Runs(Run);
}

}  // namespace shunt::commands
