#include "commands/files/ls/printer.h"

#include <algorithm>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/choice.h"
#include "toolkit/quote.h"

namespace shunt::commands::ls {
namespace {

std::string NumberField(const Entry& entry, std::uint64_t number) {
  return entry.examined ? std::to_string(number) : "?";
}

void Widen(std::size_t& width, std::string_view field) { width = std::max(width, field.size()); }

}  // namespace

Printer::Printer(Context& ctx, const Args& args)
    : out_(ctx.out), args_(args), page_{80, args.tab_size, args.line_end} {
  const Environment& env = ctx.env;
  page_.width = args.width.value_or(
      ParseInteger<std::uint64_t>(env.Get("COLUMNS").value_or("")).value_or(page_.width));
  quoting_ = args.quoting ? *args.quoting
                          : ParseQuotingStyle(env.Get("QUOTING_STYLE").value_or("literal"));
  const std::optional<SizeFormat> sizes =
      args.sizes ? args.sizes : SizeFormat::FromEnvironment(env, "LS_BLOCK_SIZE");
  file_sizes_ = sizes.value_or(SizeFormat());
  block_sizes_ = args.kibibytes && !args.sizes ? SizeFormat{.unit = 1024}
                                               : sizes.value_or(SizeFormat::Blocks(env));
  if (args.format == Format::kLong) {
    zone_ = TimeZone(env.Get("TZ"));
    SetTimeStyle(args.time_style ? *args.time_style : env.Get("TIME_STYLE").value_or("locale"));
  }
  if (args.color && Colors::AreAvailable(env)) {
    colors_.emplace(env);
    page_.tab_size = 0;
  }
}

void Printer::SetTimeStyle(std::string_view style) {
  if (style.starts_with('+')) {
    const std::vector<std::string_view> formats = Split(style.substr(1), '\n');
    if (formats.size() > 2) Die("invalid time style format {}", QuoteValue(style.substr(1)));
    distant_time_ = formats.front();
    recent_time_ = formats.back();
    return;
  }
  if (style.starts_with("posix-")) style.remove_prefix(std::string_view("posix-").size());
  enum class Style { kFullIso, kLongIso, kIso, kLocale };
  using enum Style;
  switch (Choose<Style>(
      "time style", style,
      {{"full-iso", kFullIso}, {"long-iso", kLongIso}, {"iso", kIso}, {"locale", kLocale}})) {
    case kFullIso: recent_time_ = distant_time_ = kFullIsoTime; break;
    case kLongIso: recent_time_ = distant_time_ = kLongIsoTime; break;
    case kIso:
      recent_time_ = "%m-%d %H:%M";
      distant_time_ = "%Y-%m-%d ";
      break;
    case kLocale: break;
  }
}

void Printer::PrintHeading(std::string_view directory) {
  if (std::exchange(printed_heading_, true)) out_.Put('\n');
  // Unlike a name in a list, a heading has its spaces left alone.
  std::string heading = Quote(directory);
  for (std::size_t at = 0; quoting_ == QuotingStyle::kEscape && at < heading.size(); ++at) {
    if (heading[at] == '\\' && heading[at + 1] == ' ') heading.erase(at, 1);
    if (heading[at] == '\\') ++at;
  }
  out_.Print("{}:\n", heading);
}

void Printer::PrintTotal(std::span<const Entry> entries) {
  if (args_.format != Format::kLong && !args_.blocks) return;
  std::uint64_t blocks = 0;
  for (const Entry& entry : entries) blocks += entry.info.blocks;
  out_.Print("total {}{}", block_sizes_.Format(blocks * 512), page_.line_end);
}

void Printer::Measure(std::span<const Entry> entries) {
  using enum QuotingStyle;
  widths_ = {};
  if (args_.format == Format::kCommas) return;
  const bool lines_up = args_.format != Format::kLines &&
                        (quoting_ == kShell || quoting_ == kShellEscape || quoting_ == kCMaybe);
  for (const Entry& entry : entries) {
    if (args_.inodes) Widen(widths_.inode, NumberField(entry, entry.info.inode));
    if (args_.blocks) Widen(widths_.blocks, BlocksField(entry));
    if (lines_up) widths_.some_quoted |= QuoteInStyle(entry.name, quoting_) != entry.name;
    if (args_.format != Format::kLong) continue;
    Widen(widths_.links, NumberField(entry, entry.info.links));
    Widen(widths_.size, SizeField(entry));
  }
}

void Printer::Print(std::span<const Entry> entries) {
  if (entries.empty()) return;
  const bool one_per_line = args_.format == Format::kLines || args_.format == Format::kLong;
  const bool is_bare = args_.format == Format::kLines && quoting_ == QuotingStyle::kLiteral &&
                       args_.indicators == Indicators::kNone && !args_.hide_controls &&
                       !args_.inodes && !args_.blocks && !colors_;
  std::vector<Cell> cells;
  for (const Entry& entry : entries) {
    CheckBudget();
    if (is_bare) {
      out_.WriteLine(entry.name, page_.line_end);
    } else if (one_per_line) {
      out_.WriteLine(MakeCell(entry).text, page_.line_end);
    } else {
      cells.push_back(MakeCell(entry));
    }
  }
  if (one_per_line) return;
  if (args_.format == Format::kCommas) return PrintFlowing(out_, cells, page_, ',');
  PrintColumns(out_, cells, page_, args_.format == Format::kAcross);
}

std::string Printer::Quote(std::string_view name) const {
  std::string quoted = QuoteInStyle(name, quoting_);
  return args_.hide_controls ? HideControls(quoted) : quoted;
}

std::string Printer::Paint(std::string text, std::string_view color) {
  constexpr std::string_view kReset = "\033[0m";
  if (color.empty()) return text;
  return fmt::format("{}\033[{}m{}{}", std::exchange(printed_color_, true) ? "" : kReset, color,
                     text, kReset);
}

std::string_view Printer::Indicator(const FileInfo& info) const {
  const std::string_view indicator = TypeIndicator(info);
  const Indicators needed = indicator == "/"   ? Indicators::kSlash
                            : indicator == "*" ? Indicators::kClassify
                                               : Indicators::kFileType;
  return args_.indicators >= needed ? indicator : "";
}

std::string Printer::SizeField(const Entry& entry) const {
  return entry.examined ? file_sizes_.Format(entry.info.size) : "?";
}

std::string Printer::BlocksField(const Entry& entry) const {
  return entry.examined ? block_sizes_.Format(entry.info.blocks * 512) : "?";
}

std::string Printer::Prefix(const Entry& entry) const {
  std::string prefix;
  if (args_.inodes) {
    prefix += fmt::format("{:>{}} ", NumberField(entry, entry.info.inode), widths_.inode);
  }
  if (args_.blocks) prefix += fmt::format("{:>{}} ", BlocksField(entry), widths_.blocks);
  if (args_.format == Format::kLong) prefix += LongFields(entry);
  return prefix;
}

std::string Printer::LongFields(const Entry& entry) const {
  std::string fields = ModeString(entry.info);
  std::string user = args_.numeric_ids ? std::to_string(kUserId) : std::string(kUserName);
  const FileTime time = TimeOf(entry.info, args_.time);
  std::string when =
      FormatFileTime(zone_, IsRecent(time, FileTime::Now()) ? recent_time_ : distant_time_, time);
  if (!entry.examined) {
    std::fill(fields.begin() + 1, fields.end(), '?');
    user = fmt::format("{:<{}}", '?', user.size());
    when = fmt::format("{:>{}}", '?', when.size());
  }
  fields += fmt::format(" {:>{}} ", NumberField(entry, entry.info.links), widths_.links);
  for (const bool shown : {args_.owner, args_.group, args_.author}) {
    if (shown) fields += user + ' ';
  }
  return fields + fmt::format("{:>{}} {} ", SizeField(entry), widths_.size, when);
}

std::string Printer::LinkSuffix(const Entry& entry) {
  if (!entry.examined) return {};
  const std::optional<FileInfo>& target = entry.link_target;
  std::string_view color;
  // GNU's ls looks at the target only if a broken link would look different, or -F needs it.
  const bool looks = args_.indicators >= Indicators::kFileType;
  if (colors_ && (looks || !colors_->ForMissing().empty())) {
    color = target ? colors_->For(entry.link_text, *target, false) : colors_->ForMissing();
  }
  return fmt::format(" -> {}{}", Paint(Quote(entry.link_text), color),
                     target && looks ? Indicator(*target) : "");
}

Cell Printer::MakeCell(const Entry& entry) {
  Cell cell{Prefix(entry)};
  std::string name = Quote(entry.name);
  if (widths_.some_quoted && name == entry.name) cell.text += ' ';
  const bool shows_target = args_.format == Format::kLong && entry.info.is_symlink();
  const std::string_view indicator = shows_target ? "" : Indicator(entry.info);
  cell.width = cell.text.size() + DisplayWidth(name) + indicator.size();
  cell.text += Paint(std::move(name),
                     colors_ ? colors_->For(entry.name, entry.info, !entry.link_target) : "");
  cell.text += shows_target ? LinkSuffix(entry) : indicator;
  return cell;
}

}  // namespace shunt::commands::ls
