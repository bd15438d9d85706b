#include <tessera/io/file.hpp>
#include <tessera/quantum/qasm/limits.hpp>
#include <tessera/quantum/qasm/sources.hpp>

#include <algorithm>

namespace tessera::quantum::qasm {
namespace {

/// The most bytes that a message shows on either side of a position.
constexpr std::size_t context = 60;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
std::size_t characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return result;
}

std::string head(std::string_view text) {
  if (text.size() <= context) return printable(text);
  std::size_t size = context;
  while (size > 0 && !starts_character(text[size])) --size;
  return printable(text.substr(0, size)) + "...";
}

std::string tail(std::string_view text) {
  if (text.size() <= context) return printable(text);
  return "..." + printable({std::find_if(text.end() - context, text.end(), starts_character), text.end()});
}

}  // namespace

std::string quote(std::string_view text) { return '\'' + head(text) + '\''; }

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

// The end of each file has a position too.
Position Sources::end() const { return files_.empty() ? 0 : files_.back()->start + files_.back()->text.size() + 1; }

void Sources::check_room(const std::string& name, std::uint64_t bytes) const {
  if (end() + bytes > limits::text_bytes)
    throw InputError("{} brings the program to {} bytes, over the limit of {}", name, end() + bytes,
                     limits::text_bytes);
  if (files_.size() > limits::included_files)
    throw InputError("{} is over the limit of {} included files", name, limits::included_files);
}

const Source& Sources::add(std::string name, std::string text) {
  check_room(name, text.size());
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.find('\0') != std::string::npos)
    throw InputError("{} is binary or UTF-16; OpenQASM is text in UTF-8", name);
  return *files_.emplace_back(std::make_unique<Source>(Source{std::move(name), std::move(text), end()}));
}

const Source& Sources::read(const std::string& path) {
  const io::File file(path);
  check_room(path, file.size());
  return add(path, file.read_text(0, file.size()));
}

const Source& Sources::at(Position position) const {
  return **std::find_if(files_.rbegin(), files_.rend(), [&](const auto& file) { return file->start <= position; });
}

std::string Sources::describe(Position position, const std::string& message) const {
  const Source& file = at(position);
  const std::string_view text = file.text;
  std::string_view before = text.substr(0, position - file.start), after = text.substr(before.size());
  const auto line = 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  after = after.substr(0, after.find_first_of("\r\n"));
  return fmt::format("{}:{}:{}: {}\n  {}{}\n  {:>{}}", file.name, line, characters(before) + 1, message, tail(before),
                     head(after), '^', characters(tail(before)) + 1);
}

}  // namespace tessera::quantum::qasm
