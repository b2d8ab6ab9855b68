#include "runtime/monty/traceback.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace shunt::runtime::monty {
namespace {

std::string Summary(const Exception& exception) {
  std::string_view type = exception.type;
  if (type == "json.JSONDecodeError") type = "json.decoder.JSONDecodeError";
  if (type == "binascii.Incomplete") type = "EOFError";  // See builtins.errors.py.
  const std::string_view message = exception.message;
  // Monty leaves the quotes off a key that is a string.
  if (type == "KeyError" && !message.empty() && !ParseInteger(message) && message[0] != '(') {
    return fmt::format("KeyError: '{}'", message);
  }
  return fmt::format("{}{}{}", type, exception.message.empty() ? "" : ": ", exception.message);
}

std::string FormatFrame(const Exception::Frame& frame, std::string_view name,
                        std::span<const std::string_view> lines) {
  std::string text = fmt::format("  File \"{}\", line {}{}{}\n", name, frame.line,
                                 frame.function.empty() ? "" : ", in ", frame.function);
  const std::string_view line = frame.line - 1 < lines.size() ? lines[frame.line - 1] : "";
  const std::string_view shown = TrimSpace(line);
  if (shown.empty()) return text;
  text += fmt::format("    {}\n", shown);
  // Monty's column holds only for a line that was not rewritten.
  const std::size_t column = frame.column - 1 - (shown.data() - line.data());
  if (frame.function.empty() && shown == TrimSpace(frame.text) && column <= shown.size()) {
    text += fmt::format("    {:>{}}\n", '^', column + 1);
  }
  return text;
}

bool MayBeLack(const Exception& exception) {
  static constexpr std::array<std::string_view, 4> kTypes{"ModuleNotFoundError", "ImportError",
                                                          "NotImplementedError", "AttributeError"};
  static constexpr std::array<std::string_view, 11> kPhrases{"in monty",
                                                             "not yet supported",
                                                             "unknown encoding",
                                                             "object to bytes",
                                                             "an unexpected keyword argument",
                                                             "name 'super'",
                                                             "name 'dir'",
                                                             "name 'vars'",
                                                             "name 'globals'",
                                                             "name 'bytearray'",
                                                             "name 'issubclass'"};
  const std::string_view message = exception.message;
  if (message.starts_with("'NoneType'")) return false;
  return std::ranges::find(kTypes, exception.type) != kTypes.end() ||
         std::ranges::any_of(kPhrases, [&](auto phrase) { return message.contains(phrase); });
}

}  // namespace

std::string FormatTraceback(const Exception& exception, const Program& program) {
  constexpr std::size_t kMostRepeats = 3;
  const std::vector<std::string_view> lines = Split(program.source, '\n');
  const std::vector<Exception::Frame>& frames = exception.frames;
  const bool ran = !frames.empty() && !frames.front().function.empty();
  std::string text = ran ? "Traceback (most recent call last):\n" : "";
  for (auto run = frames.begin(); run != frames.end();) {
    const auto end = std::find_if(run, frames.end(), [&](auto& f) { return f.line != run->line; });
    const std::size_t count = end - run;
    for (const Exception::Frame& frame : std::span(run, std::min(count, kMostRepeats))) {
      text += FormatFrame(frame, program.name, lines);
    }
    if (count > kMostRepeats) {
      text += fmt::format("  [Previous line repeated {} more times]\n", count - kMostRepeats);
    }
    run = end;
  }
  return text + Summary(exception) + '\n';
}

std::string FormatBriefly(const Exception& exception, const Program& program) {
  if (exception.frames.empty()) return fmt::format("{}: {}", program.name, Summary(exception));
  return fmt::format("{}:{}: {}", program.name, exception.frames.back().line, Summary(exception));
}

std::string HintAtLack(const Exception& exception, std::span<const std::string> alternatives) {
  if (!MayBeLack(exception)) return {};
  std::string hint =
      "note: this is Monty, a subset of Python with part of the standard library and no packages";
  if (!alternatives.empty()) {
    hint += fmt::format("; the runtime '{}' could serve this line", Join(alternatives, "' or '"));
  }
  return hint + '\n';
}

}  // namespace shunt::runtime::monty
