#include <tessera/quantum/qasm/lexer.hpp>

#include <cstring>

namespace tessera::quantum::qasm {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Letters of any script, but not Unicode's spaces, dashes, quotes and minus, which come with pasted text.
bool is_letter(const char* text) {
  const char c = text[0];
  if ((c & 0x80) == 0) return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  return !(c == '\xc2' && text[1] == '\xa0') && !(c == '\xe2' && (text[1] == '\x80' || text[1] == '\x88'));
}

const char* end_of_word(const char* text) {
  while (is_letter(text) || is_digit(*text)) ++text;
  return text;
}

/// 0 if the text starts with no symbol.
int symbol_length(const char* text) {
  switch (text[0]) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case ';':
    case ':':
    case '@':
    case '#':
      return 1;
    case '*':
    case '<':
    case '>':
      if (text[1] == text[0]) return text[2] == '=' ? 3 : 2;
      break;
    case '+':
    case '&':
    case '|':
      if (text[1] == text[0]) return 2;
      break;
    case '-':
      if (text[1] == '>') return 2;
      break;
    case '/':
    case '%':
    case '^':
    case '~':
    case '!':
    case '=':
      break;
    default:
      return 0;
  }
  return text[1] == '=' ? 2 : 1;
}

}  // namespace

Lexer::Lexer(const Sources& sources, const Source& file)
    : sources_(&sources), file_(&file), cursor_(file.text.c_str()) {
  take();
}

Token Lexer::take() {
  const Token token = next_;
  end_of_previous_ = position(cursor_);
  skip_space();
  const char* start = cursor_;
  next_.kind = scan();
  next_.text = {start, cursor_};
  next_.position = position(start);
  return token;
}

Token Lexer::expect(Token::Kind kind, const char* description) {
  if (next_.kind != kind) throw unexpected(description);
  return take();
}

void Lexer::skip_line() {
  skip_to_line_end();
  take();
}

InputError Lexer::unexpected(const std::string& wanted) const {
  const bool ended = next_.kind == Token::Kind::end;
  // A semicolon is missed where its statement ends, which is often a line earlier.
  return sources_->error(
      ended || wanted == "';'" ? end_of_previous_ : next_.position,
      fmt::format("expected {}, but found {}", wanted, ended ? "the end of the file" : quote(next_.text)));
}

void Lexer::skip_to_line_end() { cursor_ += std::strcspn(cursor_, "\r\n"); }

void Lexer::skip_space() {
  while (true) {
    if (*cursor_ == ' ' || (*cursor_ >= '\t' && *cursor_ <= '\r')) {
      ++cursor_;
    } else if (cursor_[0] == '/' && cursor_[1] == '/') {
      skip_to_line_end();
    } else if (cursor_[0] == '/' && cursor_[1] == '*') {
      const char* end = std::strstr(cursor_ + 2, "*/");
      if (end == nullptr) throw sources_->error(position(cursor_), "this comment is never closed by */");
      cursor_ = end + 2;
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan() {
  const char first = *cursor_;
  if (first == '\0') return Token::Kind::end;
  if (const int length = symbol_length(cursor_); length > 0) {
    cursor_ += length;
    return Token::Kind::symbol;
  }
  if (is_letter(cursor_) || first == '$') {
    cursor_ = end_of_word(cursor_ + 1);
    return first == '$' ? Token::Kind::physical_qubit : Token::Kind::name;
  }
  if (is_digit(first) || (first == '.' && is_digit(cursor_[1]))) {
    scan_number();
    return Token::Kind::number;
  }
  if (first == '"' || first == '\'') {
    const char* end = cursor_ + 1 + std::strcspn(cursor_ + 1, first == '"' ? "\"\r\n" : "'\r\n");
    if (*end != first) throw sources_->error(position(cursor_), "this string is not closed on its line");
    cursor_ = end + 1;
    return Token::Kind::string;
  }
  throw sources_->error(position(cursor_),
                        (first & 0x80) != 0 ? "OpenQASM has no typographic spaces, dashes or quotes; use those of ASCII"
                                            : fmt::format("OpenQASM has no character {:#04x} here", int{first}));
}

void Lexer::scan_number() {
  const bool hexadecimal = cursor_[0] == '0' && (cursor_[1] == 'x' || cursor_[1] == 'X');
  cursor_ = end_of_word(cursor_);
  if (*cursor_ == '.') cursor_ = end_of_word(cursor_ + 1);
  if (!hexadecimal && (cursor_[-1] == 'e' || cursor_[-1] == 'E') && (*cursor_ == '+' || *cursor_ == '-'))
    cursor_ = end_of_word(cursor_ + 1);
}

}  // namespace tessera::quantum::qasm
