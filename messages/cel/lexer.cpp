#include "messages/cel/lexer.hpp"

#include <charconv>

#include <absl/strings/ascii.h>

#include "messages/cel/unicode.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

bool is_word_byte(unsigned char byte) { return absl::ascii_isalnum(byte) || byte == '_'; }
bool is_one_of(char byte, Text set) { return set.find(byte) != Text::npos; }

class Lexer {
 public:
  Lexer(Text source, Context& literals) : source_(source), literals_(literals) {}

  Token next() {
    skip_blanks();
    Token token{.at = at_};
    if (at_ == source_.size()) return token;
    token.kind = read(token.value);
    token.text = source_.substr(token.at, at_ - token.at);
    if (token.kind == Token::Kind::QuotedWord) token.text = token.text.substr(1, token.text.size() - 2);
    return token;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }

  bool take(Text text) {
    if (!source_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  void skip(bool (*belongs)(unsigned char)) {
    while (belongs(peek())) ++at_;
  }

  void skip_blanks() {
    while (true) {
      while (is_one_of(peek(), " \t\n\f\r")) ++at_;
      if (!take("//")) return;
      at_ = std::min(source_.find('\n', at_), source_.size());
    }
  }

  Token::Kind read(Value& value) {
    const bool bytes = is_one_of(peek(), "bB");
    const bool raw = is_one_of(peek(bytes ? 1 : 0), "rR");
    if (const int prefix = int{bytes} + int{raw}; is_one_of(peek(prefix), "'\"")) {
      at_ += prefix;
      const Text text = literals_.keep(read_string(bytes, raw));
      value = bytes ? Value(Bytes{text}) : Value(text);
      return Token::Kind::String;
    }
    if (absl::ascii_isdigit(peek(peek() == '.' ? 1 : 0))) {
      skip_number();
      return Token::Kind::Number;
    }
    if (is_word_byte(peek())) {
      skip(is_word_byte);
      return Token::Kind::Word;
    }
    if (take("`")) {
      skip([](unsigned char byte) { return is_word_byte(byte) || is_one_of(static_cast<char>(byte), "./- "); });
      if (!take("`")) refuse_at(at_, "a quoted name is not closed");
      return Token::Kind::QuotedWord;
    }
    if (take("&&") || take("||") || take("==") || take("!=") || take("<=") || take(">=")) return Token::Kind::Symbol;
    if (!is_one_of(peek(), "()[]{}.,:?!<>+-*/%")) refuse_at(at_, "unexpected " + excerpt(source_.substr(at_, 1)));
    ++at_;
    return Token::Kind::Symbol;
  }

  void skip_number() {
    const bool hexadecimal = absl::ascii_isxdigit(peek(2)) && take("0x");
    skip(hexadecimal ? absl::ascii_isxdigit : absl::ascii_isdigit);
    if (take("u") || take("U") || hexadecimal) return;
    if (absl::ascii_isdigit(peek(1)) && take(".")) skip(absl::ascii_isdigit);
    if (const int digit = is_one_of(peek(1), "+-") ? 2 : 1;
        is_one_of(peek(), "eE") && absl::ascii_isdigit(peek(digit))) {
      at_ += digit;
      skip(absl::ascii_isdigit);
    }
  }

  std::string read_string(bool bytes, bool raw) {
    const std::size_t start = at_;
    const bool triple = peek(1) == peek() && peek(2) == peek();
    const Text quote = source_.substr(at_, triple ? 3 : 1);
    at_ += quote.size();
    std::string text;
    while (!take(quote)) {
      if (at_ == source_.size() || (!triple && is_one_of(peek(), "\r\n"))) refuse_at(start, "a string is not closed");
      if (take("\r\n") || take("\r")) {
        text += '\n';
      } else if (!raw && take("\\")) {
        read_escape(text, bytes);
      } else {
        text += source_[at_++];
      }
    }
    return text;
  }

  void read_escape(std::string& text, bool bytes) {
    constexpr Text letters = "abfnrtv\\?\"'`";
    constexpr Text meanings = "\a\b\f\n\r\t\v\\?\"'`";
    const std::size_t start = at_ - 1;
    if (const std::size_t simple = letters.find(peek()); simple != Text::npos) {
      text += meanings[simple];
      ++at_;
      return;
    }
    std::size_t length = 0;
    int base = 16;
    if (is_one_of(peek(), "0123")) {
      length = 3;
      base = 8;
    } else if (take("x") || take("X")) {
      length = 2;
    } else if (!bytes && take("u")) {
      length = 4;
    } else if (!bytes && take("U")) {
      length = 8;
    }
    const Text digits = source_.substr(at_, length);
    std::uint32_t code = 0;
    const auto read = std::from_chars(digits.begin(), digits.end(), code, base);
    at_ += digits.size();
    if (bytes) text += static_cast<char>(code);
    if (read.ec != std::errc() || read.ptr != digits.end() || digits.size() != length ||
        (!bytes && !append_character(text, code))) {
      refuse_at(start, "a string has a bad escape");
    }
  }

  Text source_;
  Context& literals_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(Text source, Context& literals) {
  if (source.size() > max_expression_bytes)
    throw Refusal(fmt::format("it is longer than {} bytes", max_expression_bytes));
  if (!is_utf8(source)) throw Refusal("it is not UTF-8");
  Lexer lexer(source, literals);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::End) tokens.push_back(lexer.next());
  return tokens;
}

void refuse_at(std::size_t at, Text problem) { throw Refusal(fmt::format("{} at position {}", problem, at + 1)); }

}  // namespace troupe::cel
