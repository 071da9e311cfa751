// Its functions are called after start-up, and still allocate, throw and catch.

#include <stdexcept>
#include <string>

#include "skein.h"

static std::string greeting(const std::string &name) {
  if (name.empty()) throw std::invalid_argument("nobody");
  return "Hello, " + name;
}

EXPORT Variant greet(String name) {
  static thread_local int calls;
  char letters[64];
  string_read(name, letters, sizeof letters);
  std::string answer;
  try {
    answer = greeting(letters);
  } catch (const std::exception &error) {
    answer = error.what();
  }
  return from_text((answer + " (" + std::to_string(++calls) + ")").c_str());
}

int main() { stay(); }
