// curl -F.
#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/web/curl/args.h"

namespace shunt::commands::web {
namespace {

// Up to the next semicolon, or what is in double quotes.
std::string TakeWord(std::string_view& text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  std::string word;
  std::size_t end = text.starts_with('"') ? 1 : text.size();
  for (; end < text.size() && text[end] != '"'; ++end) {
    if (text.substr(end).starts_with("\\\"") || text.substr(end).starts_with("\\\\")) ++end;
    word += text[end];
  }
  const bool is_quoted = end < text.size();
  end = std::min(text.find(';', is_quoted ? end : 0), text.size());
  if (!is_quoted) word = TrimSpace(text.substr(0, end));
  text.remove_prefix(end);
  return word;
}

// libcurl knows these, and leaves any other file that it does not open itself without a type.
bool HasKnownType(std::string_view name) {
  const std::string lower = ToLower(name);
  return std::ranges::any_of(
      std::array{".gif", ".jpg", ".jpeg", ".png", ".svg", ".txt", ".htm", ".html", ".pdf", ".xml"},
      [&](const char* ending) { return lower.ends_with(ending); });
}

}  // namespace

std::optional<FormField> FormField::Parse(const CurlArgs::FormPart& part) {
  const std::size_t equals = part.text.find('=');
  if (equals == std::string::npos) return std::nullopt;
  std::string_view rest = std::string_view(part.text).substr(equals + 1);
  FormField field{part.text.substr(0, equals), Kind::kText, std::string(rest)};
  if (part.is_literal) return field;
  if (rest.starts_with('@') || rest.starts_with('<')) {
    field.kind = rest.front() == '@' ? Kind::kFile : Kind::kTextOfFile;
    rest.remove_prefix(1);
  }
  field.content = TakeWord(rest);
  for (bool is_in_type = false; !rest.empty();) {
    const std::string_view written = rest.substr(0, rest.find(';', 1));
    rest = TrimSpace(rest.substr(1));
    if (constexpr std::string_view kName = "filename="; rest.starts_with(kName)) {
      field.file_name = TakeWord(rest = rest.substr(kName.size()));
      is_in_type = false;
    } else if (constexpr std::string_view kType = "type="; rest.starts_with(kType)) {
      field.type = TakeWord(rest = rest.substr(kType.size()));
      is_in_type = true;
    } else if (is_in_type) {
      *field.type += written;
      rest.remove_prefix(std::min(rest.find(';'), rest.size()));
    } else if (!TakeWord(rest).empty()) {
      return std::nullopt;
    }
  }
  return field;
}

Form SetForm(Context& ctx, const CurlArgs& args, Transfer& transfer) {
  Form form(SHUNT_CURL(curl_mime_init)(transfer.curl().get()), SHUNT_CURL(curl_mime_free));
  for (const CurlArgs::FormPart& written : args.form) {
    std::optional<FormField> field = FormField::Parse(written);
    if (!field)
      DieWithUsage("option -F: '{}' is not NAME=CONTENT[;type=TYPE][;filename=NAME]", written.text);
    curl_mimepart* const part = SHUNT_CURL(curl_mime_addpart)(form.get());
    SHUNT_CURL(curl_mime_name)(part, field->name.c_str());
    if (field->kind == FormField::Kind::kText) {
      SHUNT_CURL(curl_mime_data)(part, field->content.data(), field->content.size());
    } else {
      Expected<StreamPtr> stream = ctx.OpenInput(field->content);
      if (!stream)
        throw CommandError{"(26) Failed to open/read local data from file/application",
                           CURLE_READ_ERROR};
      transfer.SetData(part, *std::move(stream));
    }
    if (field->kind == FormField::Kind::kFile) {
      if (!field->file_name) field->file_name = BaseName(field->content);
      if (!field->type && !HasKnownType(*field->file_name) && field->content != "-")
        field->type = "application/octet-stream";
    }
    if (field->file_name) SHUNT_CURL(curl_mime_filename)(part, field->file_name->c_str());
    if (field->type) SHUNT_CURL(curl_mime_type)(part, field->type->c_str());
  }
  if (!args.form.empty()) transfer.curl().Set(CURLOPT_MIMEPOST, form.get());
  return form;
}

}  // namespace shunt::commands::web
