#include "vfs/s3/traits.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::s3 {
namespace {

constexpr auto kKeptHeaders = std::to_array<std::string_view>(
    {"cache-control", "content-disposition", "content-encoding", "content-language", "content-type",
     "expires", "x-amz-server-side-encryption", "x-amz-server-side-encryption-aws-kms-key-id",
     "x-amz-server-side-encryption-bucket-key-enabled", "x-amz-storage-class",
     "x-amz-website-redirect-location"});

// Each with its extensions. The host's own list is not used, so that every machine gives the same.
constexpr auto kContentTypes = std::to_array<std::pair<const char*, std::string_view>>({
    {"application/gzip", "gz tgz"},
    {"application/json", "json map"},
    {"application/pdf", "pdf"},
    {"application/vnd.apache.parquet", "parquet"},
    {"application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx"},
    {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"},
    {"application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"},
    {"application/wasm", "wasm"},
    {"application/x-ndjson", "jsonl ndjson"},
    {"application/x-sh", "sh"},
    {"application/x-tar", "tar"},
    {"application/xml", "xml"},
    {"application/yaml", "yaml yml"},
    {"application/zip", "zip"},
    {"application/zstd", "zst"},
    {"audio/mpeg", "mp3"},
    {"audio/wav", "wav"},
    {"font/ttf", "ttf"},
    {"font/woff", "woff"},
    {"font/woff2", "woff2"},
    {"image/avif", "avif"},
    {"image/gif", "gif"},
    {"image/jpeg", "jpg jpeg"},
    {"image/png", "png"},
    {"image/svg+xml", "svg"},
    {"image/vnd.microsoft.icon", "ico"},
    {"image/webp", "webp"},
    {"text/css", "css"},
    {"text/csv", "csv"},
    {"text/html", "html htm"},
    {"text/javascript", "js mjs"},
    {"text/markdown", "md"},
    {"text/plain", "txt log"},
    {"text/tab-separated-values", "tsv"},
    {"text/x-python", "py"},
    {"video/mp4", "mp4"},
    {"video/webm", "webm"},
});

Expected<std::string> ReadTags(Service& service, const std::string& key) {
  const XmlElement answer = SHUNT_TRY(service.Ask({"GET", key, {{"tagging", ""}}}, "Tagging"));
  std::vector<std::string> tags;
  for (const XmlElement& set : answer.children) {
    for (const XmlElement& tag : set.children)
      tags.push_back(http::PercentEncode(tag.Text("Key")) + '=' +
                     http::PercentEncode(tag.Text("Value")));
  }
  return Join(tags, "&");
}

}  // namespace

Expected<Headers> ReadTraits(Service& service, const std::string& key) {
  Headers traits = SHUNT_TRY(service.Call({"HEAD", key})).headers;
  const bool has_tags = traits.contains("x-amz-tagging-count");
  std::erase_if(traits, [](const auto& header) {
    return header.second.empty() || (!header.first.starts_with("x-amz-meta-") &&
                                     std::ranges::count(kKeptHeaders, header.first) == 0);
  });
  // Not every server counts tags in a HEAD, and not every one has tags at all.
  const Expected<std::string> tags = ReadTags(service, key);
  if (!tags && (has_tags || tags.error().code == EIO)) return std::unexpected(tags.error());
  if (tags && !tags->empty()) traits["x-amz-tagging"] = *tags;
  return traits;
}

Headers GuessTraits(std::string_view key) {
  const std::size_t dot = key.rfind('.');
  const std::string extension = dot == std::string_view::npos ? "" : ToLower(key.substr(dot + 1));
  for (const auto& [type, extensions] : kContentTypes) {
    if (std::ranges::count(Split(extensions, ' '), extension) > 0) return {{"content-type", type}};
  }
  return {};
}

void FitEncoding(Headers& traits, std::string_view start) {
  const auto encoding = traits.find("content-encoding");
  if (encoding != traits.end() && encoding->second == "gzip" && !start.starts_with("\x1f\x8b"))
    traits.erase(encoding);
}

}  // namespace shunt::s3
