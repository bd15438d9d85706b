#pragma once

#include <tessera/quantum/qasm/sources.hpp>

#include <string_view>

namespace tessera::quantum::qasm {

struct Token {
  enum class Kind { name, number, string, physical_qubit, symbol, end };

  Kind kind = Kind::end;
  /// As written: a number with its unit, a string with its quotes.
  std::string_view text;
  Position position = 0;

  bool operator==(std::string_view other) const { return text == other; }
};

/// The tokens of one file, with one of look-ahead.
class Lexer {
 public:
  Lexer(const Sources& sources, const Source& file);

  const Token& peek() const { return next_; }
  Token take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view text) {
    if (next_ != text) return false;
    take();
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) throw unexpected(quote(text));
  }
  Token expect(Token::Kind kind, const char* description);
  /// Drops the next token and the rest of its line.
  void skip_line();

  /// Says what should have come in place of the next token.
  InputError unexpected(const std::string& wanted) const;

 private:
  Position position(const char* byte) const { return file_->start + (byte - file_->text.data()); }
  void skip_space();
  void skip_to_line_end();
  Token::Kind scan();
  void scan_number();

  const Sources* sources_;
  const Source* file_;
  const char* cursor_;  ///< The text's closing NUL is its only one.
  Position end_of_previous_ = 0;
  Token next_;
};

}  // namespace tessera::quantum::qasm
