// The relay's readers and its scrubber, on generated input.
#include <gmock/gmock.h>

#include <random>

#include "net/relay_driver.h"

namespace shunt::net {
namespace {

TEST(Scrubber, GivesTheSameHoweverTheTextIsSplit) {
  std::mt19937 random(1);
  const auto text_of = [&](std::size_t size) {
    std::string text;
    while (text.size() < size) text += "ab"[random() % 2];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string value = text_of(1 + random() % 6);
    const std::string text = text_of(random() % 40);
    std::string expected = text;
    for (std::size_t at = 0; (at = expected.find(value, at)) != std::string::npos;)
      expected.replace(at, value.size(), "_");

    Scrubber scrubber;
    scrubber.Add(value, "_");
    std::string joined;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size)
      joined += scrubber.Next(std::string_view(text).substr(at, size = 1 + random() % 5));
    joined += scrubber.Next({});
    ASSERT_EQ(joined, expected) << value << " in " << text;
  }
}

TEST(Scrubber, FindsAnyMixOfEscapesHoweverItIsSplit) {
  for (const std::string text :
       {R"(\u002Ba%2fb&amp;c\\=)", R"(+a\/b%2526c&#61;)", R"(%2ba/b\x26c\\u003d)"}) {
    for (std::size_t cut = 1; cut < text.size(); ++cut) {
      Scrubber scrubber;
      scrubber.Add("+a/b&c=", "_");
      std::string seen(scrubber.Next(text.substr(0, cut)));
      seen += scrubber.Next(text.substr(cut));
      EXPECT_EQ(seen + std::string(scrubber.Next({})), "_") << text << " cut at " << cut;
    }
  }
}

TEST(Relay, NoDamageToAResponseShowsTheValue) {
  const std::array<std::string, 3> responses{
      "HTTP/1.1 200 %\r\nA: %\r\nContent-Length: 13\r\n\r\nx%",
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nQz7#k\r\n7\r\nW9~xJ2^\r\n0\r\nB: "
      "%\r\n\r\n",
      "HTTP/1.0 200 OK\r\nContent-Encoding: identity\r\n\r\n%%"};
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = responses[round % responses.size()];
    for (int change = round % 4; change > 0; --change)
      bytes[random() % bytes.size()] = "%\r\n :0c\x16"[random() % 8];
    ASSERT_TRUE(RelayKeepsSecret(bytes)) << bytes;
  }
}

TEST(ClientHello, TheNameIsFoundInRecordsOfOneByte) {
  using std::string_literals::operator""s;
  const std::string hello =
      "\1\0\0\x36"s + std::string(38, '\0') + "\0\x0e\0\0\0\x0a\0\x08\0\0\5A.org"s;
  std::string records;
  for (const char byte : hello) records += "\x16\3\1\0\1"s + byte;
  Channel client(Saying(records));

  EXPECT_EQ(PeekServerName(client).value().value_or(Host()).name, "a.org");
  EXPECT_EQ(client.buffered(), records);
}

}  // namespace
}  // namespace shunt::net
