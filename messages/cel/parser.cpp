#include "messages/cel/parser.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include <absl/strings/charconv.h>

#include "messages/cel/lexer.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

using Form = Syntax::Form;

bool is_among(Text word, std::initializer_list<Text> words) { return std::ranges::find(words, word) != words.end(); }
bool is_keyword(Text word) { return is_among(word, {"true", "false", "null", "in"}); }
bool is_reserved(Text word) {
  return is_among(word, {"as", "break", "const", "continue", "else", "for", "function", "if", "import", "let", "loop",
                         "package", "namespace", "return", "var", "void", "while"});
}

constexpr int tightest_binary = 5;

// 0 for what is no binary operator.
int precedence_of(const Token& token) {
  if (token.kind != Token::Kind::Symbol) return token.kind == Token::Kind::Word && token.text == "in" ? 3 : 0;
  if (token.text == "||") return 1;
  if (token.text == "&&") return 2;
  if (is_among(token.text, {"==", "!=", "<", "<=", ">", ">="})) return 3;
  if (is_among(token.text, {"+", "-"})) return 4;
  return is_among(token.text, {"*", "/", "%"}) ? tightest_binary : 0;
}

Value number_of(const Token& token, bool minus) {
  Text digits = token.text;
  const bool hexadecimal = digits.starts_with("0x");
  if (!hexadecimal && digits.find_first_of(".eE") != Text::npos) {
    double number = 0;
    if (absl::from_chars(digits.begin(), digits.end(), number).ec == std::errc() || number == 0) {
      return minus ? -number : number;
    }
  } else if (Uint number = 0;
             std::from_chars(digits.begin() + (hexadecimal ? 2 : 0), digits.end(), number, hexadecimal ? 16 : 10).ec ==
             std::errc()) {
    const bool is_unsigned = digits.ends_with('u') || digits.ends_with('U');
    if (is_unsigned && !minus) return number;
    if (!is_unsigned && number <= Uint{std::numeric_limits<Int>::max()} + (minus ? 1 : 0)) {
      return static_cast<Int>(minus ? -number : number);
    }
  }
  refuse_at(token.at, "a number is out of range");
}

void attach(Syntax& whole, Syntax part) {
  int depth = part.depth;
  const Nesting one_more(depth);
  whole.depth = std::max(whole.depth, depth);
  whole.parts.push_back(std::move(part));
}

Syntax around(Syntax part, Form form, Text name, std::size_t at) {
  Syntax whole{.form = form, .name = name, .at = at};
  attach(whole, std::move(part));
  return whole;
}

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Syntax whole() {
    Syntax syntax = expression();
    if (peek().kind != Token::Kind::End) unexpected("an operator");
    return syntax;
  }

 private:
  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  bool sees(Text symbol) const { return peek().kind == Token::Kind::Symbol && peek().text == symbol; }
  bool sees_negative_number() const { return sees("-") && peek(1).kind == Token::Kind::Number; }

  bool take(Text symbol) {
    if (!sees(symbol)) return false;
    ++next_;
    return true;
  }

  void expect(Text symbol) {
    if (!take(symbol)) unexpected(excerpt(symbol));
  }

  [[noreturn]] void unexpected(Text wanted) const {
    const std::string found = peek().kind == Token::Kind::End ? "the end" : excerpt(peek().text);
    refuse_at(peek().at, fmt::format("expected {} but found {}", wanted, found));
  }

  Syntax expression() {
    const Nesting nesting(depth_);
    Syntax condition = binary(1);
    const std::size_t at = peek().at;
    if (!take("?")) return condition;
    Syntax choice = around(std::move(condition), Form::Call, "?:", at);
    attach(choice, binary(1));
    expect(":");
    attach(choice, expression());
    return choice;
  }

  // A run of `&&` or of `||` is one call, so that its length adds no depth.
  Syntax binary(int loosest) {
    Syntax left = unary();
    while (precedence_of(peek()) >= loosest) {
      const Token& symbol = tokens_[next_++];
      const int precedence = precedence_of(symbol);
      if (precedence > 2 || left.form != Form::Call || left.name != symbol.text) {
        left = around(std::move(left), Form::Call, symbol.text, symbol.at);
      }
      attach(left, binary(precedence + 1));
    }
    return left;
  }

  Syntax unary() {
    const Token& symbol = peek();
    if (!(sees("!") || sees("-")) || sees_negative_number()) return member();
    bool odd = false;
    while (take(symbol.text)) odd = !odd;
    return odd ? around(member(), Form::Call, symbol.text, symbol.at) : member();
  }

  Syntax member() {
    Syntax syntax = primary();
    while (true) {
      const std::size_t at = peek().at;
      if (take("[")) {
        syntax = around(std::move(syntax), Form::Call, take("?") ? "[?]" : "[]", at);
        attach(syntax, expression());
        expect("]");
      } else if (take(".")) {
        syntax = selection(std::move(syntax));
      } else {
        return syntax;
      }
    }
  }

  Syntax selection(Syntax operand) {
    const bool optional = take("?");
    const Token& word = peek();
    if (word.kind != Token::Kind::QuotedWord && (word.kind != Token::Kind::Word || is_keyword(word.text))) {
      unexpected("a name");
    }
    ++next_;
    if (optional) {
      Syntax index = around(std::move(operand), Form::Call, "[?]", word.at);
      attach(index, {.literal = word.text, .at = word.at});
      return index;
    }
    const bool is_method = word.kind == Token::Kind::Word && take("(");
    Syntax syntax = around(std::move(operand), is_method ? Form::Method : Form::Field, word.text, word.at);
    if (is_method) arguments(syntax);
    return syntax;
  }

  void arguments(Syntax& call) {
    if (take(")")) return;
    attach(call, expression());
    while (take(",")) attach(call, expression());
    expect(")");
  }

  Syntax primary() {
    const Token& token = peek();
    if (take("(")) {
      Syntax inner = expression();
      expect(")");
      return inner;
    }
    if (take("[")) return collection(Form::List, "]", token.at);
    if (take("{")) return collection(Form::Map, "}", token.at);
    const bool minus = sees_negative_number() && take("-");
    if (peek().kind == Token::Kind::Number) return {.literal = number_of(tokens_[next_++], minus), .at = token.at};
    if (token.kind == Token::Kind::String) return {.literal = tokens_[next_++].value, .at = token.at};
    if (token.kind == Token::Kind::Word && is_among(token.text, {"true", "false", "null"})) {
      ++next_;
      return {.literal = token.text == "null" ? Value() : Value(token.text == "true"), .at = token.at};
    }
    return name_or_call();
  }

  Syntax name_or_call() {
    const bool from_root = take(".");
    const Token& word = peek();
    if (word.kind != Token::Kind::Word || is_keyword(word.text) || is_reserved(word.text)) unexpected("a value");
    ++next_;
    Syntax syntax{.form = from_root ? Form::RootName : Form::Name, .name = word.text, .at = word.at};
    if (take("(")) {
      syntax.form = Form::Call;
      arguments(syntax);
    }
    return syntax;
  }

  Syntax collection(Form form, Text closer, std::size_t at) {
    Syntax syntax{.form = form, .at = at};
    const bool only_a_comma = take(",");
    while (!only_a_comma && !sees(closer)) {
      const bool if_present = take("?");
      attach(syntax, expression());
      if (form == Form::Map) {
        expect(":");
        attach(syntax, expression());
      }
      syntax.parts.back().if_present = if_present;
      if (!take(",")) break;
    }
    expect(closer);
    return syntax;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

Syntax parse(Text source, Context& literals) { return Parser(tokenize(source, literals)).whole(); }

}  // namespace troupe::cel
