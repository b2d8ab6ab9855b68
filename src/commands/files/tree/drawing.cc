#include "commands/files/tree/drawing.h"

#include <array>

#include "base/text/json_string.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/files/describe.h"
#include "commands/files/quoting_style.h"

namespace shunt::commands::tree {
namespace {

struct Lines {
  std::string_view branch;
  std::string_view last_branch;
  std::string_view trunk;
};

constexpr Lines kUnicodeLines{"├── ", "└── ", "│\u00a0\u00a0 "};
constexpr Lines kAsciiLines{"|-- ", "`-- ", "|   "};

std::string_view JsonType(FileType type) {
  // In the order of FileType.
  constexpr std::array<std::string_view, 7> kNames{"file",  "directory", "link",  "char",
                                                   "block", "fifo",      "socket"};
  return kNames[static_cast<std::size_t>(type)];
}

}  // namespace

Drawing::Drawing(Output& out, const Args& args, const Environment& env)
    : out_(out), args_(args), zone_(env.Get("TZ")) {
  if (args.color && Colors::AreAvailable(env)) colors_.emplace(env);
}

void Drawing::Add(const Node& root) {
  if (args_.json) {
    out_.Put(roots_ == 0 ? '[' : ',');
    WriteJson(root, 1);
  } else {
    Draw(root, "", true);
  }
  ++roots_;
  bytes_ += root.info.size;
  Count(root);
  // The original leaves a root out of the count if nothing is listed below it.
  if (root.is_directory() && root.children.empty() && root.remark.empty()) --directories_;
}

void Drawing::Count(const Node& node) {
  CheckStack();
  failed_ |= node.failed;
  if (node.exists) ++(node.is_directory() ? directories_ : files_);
  for (const Node& child : node.children) Count(child);
}

void Drawing::Finish() {
  if (args_.json) {
    JsonBreak(0);
    if (!args_.no_report) {
      out_.Put(',');
      JsonBreak(1);
      out_.Print(R"({{"type":"report"{},"directories":{}{}}})",
                 args_.sum_sizes ? fmt::format(R"(,"size":{})", bytes_) : "", directories_,
                 args_.directories_only ? "" : fmt::format(R"(,"files":{})", files_));
    }
    JsonBreak(0);
    return out_.Write("]\n");
  }
  if (args_.no_report) return;
  out_.Put('\n');
  if (args_.sum_sizes)
    out_.Print(" {}{} used in ", Size(bytes_), args_.size_base == 0 ? " bytes" : "");
  out_.Print("{} director{}", directories_, directories_ == 1 ? "y" : "ies");
  if (!args_.directories_only) out_.Print(", {} file{}", files_, files_ == 1 ? "" : "s");
  out_.Put('\n');
}

std::string_view Drawing::NameOf(const Node& node, bool is_root) const {
  if (args_.full_paths) return WithoutTrailingSlashes(node.path);
  return is_root ? std::string_view(node.path) : BaseName(node.path);
}

// Unlike GNU's tools, tree rounds to the nearest.
std::string Drawing::Size(std::uint64_t bytes) const {
  const std::uint64_t base = args_.size_base;
  if (base == 0) return fmt::format("{:11}", bytes);
  if (bytes < base) return fmt::format("{:4}", bytes);
  std::string_view letters = base == 1000 ? "kMGTPE" : "KMGTPE";
  for (; bytes >= base * base; bytes /= base) letters.remove_prefix(1);
  return fmt::format("{:3.{}f}{}", static_cast<float>(bytes) / static_cast<float>(base),
                     bytes / base >= 10 ? 0 : 1, letters.front());
}

std::string Drawing::Time(const FileInfo& info) const {
  const FileTime time = args_.order == Order::kChanged ? info.changed : info.modified;
  const std::string_view usual = IsRecent(time, FileTime::Now()) ? kRecentTime : kDistantTime;
  return zone_.Format(args_.time_format ? *args_.time_format : usual, time.seconds);
}

std::string Drawing::Fields(const FileInfo& info) const {
  std::string fields;
  if (args_.inodes) fields += fmt::format(" {:7}", info.inode);
  if (args_.mode) fields += ' ' + ModeString(info);
  if (args_.user) fields += fmt::format(" {:8}", kUserName);
  if (args_.group) fields += fmt::format(" {:8}", kUserName);
  if (args_.size) fields += ' ' + Size(info.size);
  if (args_.time) fields += ' ' + Time(info);
  return fields.empty() ? "" : fmt::format("[{}]  ", fields.substr(1));
}

std::string Drawing::Label(std::string_view name, const FileInfo& info) const {
  std::string label = args_.names == Names::kRaw       ? std::string(name)
                      : args_.names == Names::kEscaped ? EscapeControls(name)
                                                       : HideControls(name);
  if (args_.quote) label = '"' + label + '"';
  const std::string_view color = colors_ ? colors_->For(name, info, false) : "";
  if (!color.empty()) label = fmt::format("\033[{}m{}\033[0m", color, label);
  const bool marked = args_.classify && !info.is_symlink() && !args_.directories_only;
  return marked ? label.append(TypeIndicator(info)) : label;
}

void Drawing::Draw(const Node& node, const std::string& indent, bool is_root) {
  CheckBudget();
  CheckStack();
  if (node.exists) out_.Write(Fields(node.info));
  out_.Write(Label(NameOf(node, is_root), node.info));
  if (node.info.is_symlink() && !is_root) out_.Print(" -> {}", Label(node.link_text, node.target));
  if (!node.remark.empty()) out_.Print("  [{}]", node.remark);
  out_.Put('\n');
  const Lines& lines = args_.ascii ? kAsciiLines : kUnicodeLines;
  for (const Node& child : node.children) {
    const bool last = &child == &node.children.back();
    if (!args_.no_indent) out_.Print("{}{}", indent, last ? lines.last_branch : lines.branch);
    Draw(child, fmt::format("{}{}", indent, last ? "    " : lines.trunk), false);
  }
}

std::string Drawing::JsonFields(const FileInfo& info) const {
  std::string fields;
  if (args_.inodes) fields += fmt::format(R"(,"inode":{})", info.inode);
  if (args_.mode)
    fields += fmt::format(R"(,"mode":"{:04o}","prot":"{}")", info.mode, ModeString(info));
  if (args_.user) fields += fmt::format(R"(,"user":"{}")", kUserName);
  if (args_.group) fields += fmt::format(R"(,"group":"{}")", kUserName);
  if (args_.size) {
    const std::string size(TrimSpace(Size(info.size)));
    fields += R"(,"size":)" + (args_.size_base == 0 ? size : JsonString(size));
  }
  if (args_.time) fields += R"(,"time":)" + JsonString(Time(info));
  return fields;
}

void Drawing::JsonBreak(std::size_t depth) {
  if (args_.no_indent) return;
  out_.Put('\n');
  out_.Repeat(' ', 2 * depth);
}

void Drawing::WriteJson(const Node& node, std::size_t depth) {
  CheckBudget();
  CheckStack();
  JsonBreak(depth);
  out_.Print(R"({{"type":"{}","name":{})", JsonType(node.info.type),
             JsonString(NameOf(node, depth == 1)));
  if (node.info.is_symlink()) out_.Print(R"(,"target":{})", JsonString(node.link_text));
  out_.Write(JsonFields(node.info));
  if (!node.remark.empty()) out_.Print(R"(,"contents":[{{"error": "{}"}}])", node.remark);
  for (const Node& child : node.children) {
    out_.Write(&child == &node.children.front() ? R"(,"contents":[)" : ",");
    WriteJson(child, depth + 1);
  }
  if (!node.children.empty()) {
    JsonBreak(depth);
    out_.Put(']');
  }
  out_.Put('}');
}

}  // namespace shunt::commands::tree
