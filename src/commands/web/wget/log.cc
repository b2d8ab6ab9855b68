#include "commands/web/wget/log.h"

namespace shunt::commands::web {
namespace {

using Verbosity = WgetArgs::Verbosity;

constexpr std::uint64_t kDotBytes = 1024;
constexpr std::uint64_t kDotsInGroup = 10;
constexpr std::uint64_t kDotsInRow = 50;

// A number below 1024, and how many times it was divided by that.
std::pair<double, std::size_t> Scale(double number) {
  std::size_t steps = 0;
  for (; number >= 1024 && steps < 3; ++steps) number /= 1024;
  return {number, steps};
}

std::string WithShortForm(std::uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes);
  const auto [number, steps] = Scale(static_cast<double>(bytes));
  return fmt::format("{} ({:.{}f}{})", bytes, number, number < 10 ? 1 : 0, " KMG"[steps]);
}

std::string Cell(std::uint64_t index, char mark) {
  std::string text = index % kDotsInRow == 0 ? fmt::format("\n{:6}K", index) : "";
  if (index % kDotsInGroup == 0) text += ' ';
  return text + mark;
}

}  // namespace

WgetLog::WgetLog(Context& ctx, const WgetArgs& args)
    : ctx_(ctx), args_(args), zone_(ctx.env.Get("TZ")) {
  if (!args.log_file) return;
  const Expected<void> opened =
      file_.emplace(ctx, *args.log_file == "-" ? "" : *args.log_file).Open();
  if (!opened)
    throw CommandError{fmt::format("{}: {}", *args.log_file, opened.error().Message()), 1};
}

void WgetLog::Always(std::string_view text) {
  if (!file_) return ctx_.WriteError(text);
  if (const Expected<void> written = file_->Write(text); !written) ThrowWriteError(written.error());
}

void WgetLog::Close() {
  if (const Expected<void> closed = file_ ? file_->Close() : Expected<void>(); !closed)
    ThrowWriteError(closed.error());
}

void WgetLog::Full(std::string_view text) {
  if (args_.verbosity == Verbosity::kFull) Always(text);
}

void WgetLog::Brief(std::string_view text) {
  if (args_.verbosity == Verbosity::kBrief) Always(text);
}

void WgetLog::Either(std::string_view text) {
  if (args_.verbosity != Verbosity::kQuiet) Always(text);
}

void WgetLog::Dots(std::string_view text) {
  if (args_.verbosity == Verbosity::kFull || args_.shows_progress) Always(text);
}

std::string WgetLog::Now() const {
  return zone_.Format("%Y-%m-%d %H:%M:%S", FileTime::Now().seconds);
}

void WgetLog::StartBody(std::int64_t total, std::uint64_t had, std::string_view type,
                        std::string_view path) {
  start_ = Clock::now();
  total_ = total;
  size_ = had_ = had;
  std::string length = total >= 0 ? WithShortForm(total) : "unspecified";
  if (had > 0 && total >= 0) length += fmt::format(", {} remaining", WithShortForm(total - had));
  type = type.substr(0, type.find(';'));
  Full(fmt::format("Length: {}{}\n", length, type.empty() ? "" : fmt::format(" [{}]", type)));
  if (args_.is_spider) return;
  Full(fmt::format("Saving to: ‘{}’\n", path.empty() ? "STDOUT" : path));
  std::string row;
  for (dots_ = had / kDotBytes / kDotsInRow * kDotsInRow; dots_ < had / kDotBytes; ++dots_)
    row += Cell(dots_, ',');
  Dots(row);
}

std::string WgetLog::Rate(bool is_short) const {
  const std::chrono::duration<double> time = Clock::now() - start_;
  const auto [number, steps] =
      Scale(static_cast<double>(size_ - had_) / std::max(time.count(), 1e-6));
  const int decimals = number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
  if (is_short) return fmt::format("{:4.{}f}{}", number, decimals, " KMG"[steps]);
  return fmt::format("({:.{}f} {}B/s)", number, decimals, std::array{"", "K", "M", "G"}[steps]);
}

std::string WgetLog::Percent() const {
  if (total_ < 0) return "";
  return fmt::format("{:3}%",
                     total_ == 0 ? 100 : 100 * std::min(size_, dots_ * kDotBytes) / total_);
}

void WgetLog::Progress(std::size_t bytes) {
  size_ += bytes;
  if (args_.verbosity != Verbosity::kFull && !args_.shows_progress) return;
  std::string text;
  while (dots_ < size_ / kDotBytes) {
    text += Cell(dots_, '.');
    if (++dots_ % kDotsInRow == 0) text += fmt::format("{} {}", Percent(), Rate(true));
  }
  Dots(text);
}

std::string WgetLog::EndBody() {
  std::string text;
  do {
    text += Cell(dots_, ' ');
  } while (++dots_ % kDotsInRow != 0);
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  Dots(fmt::format("{}{} {}={:.2g}s", text, Percent(), Rate(true), seconds < 0.001 ? 0 : seconds));
  Full("\n\n");
  return Rate(false);
}

}  // namespace shunt::commands::web
