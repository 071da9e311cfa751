// Leans on the C++ library: streams, containers, virtual calls, and exceptions that unwind.

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

struct Shape {
  virtual ~Shape() { std::cout << "gone\n"; }
  virtual double area() const = 0;
};
struct Disc : Shape {
  double area() const override { return 3.14159 * 2.5 * 2.5; }
};
struct Blot : Shape {
  double area() const override { throw std::domain_error("no area"); }
};

static const std::string greeting = std::string("made ") + "before main";

int main() {
  std::cout << greeting << '\n';
  std::map<std::string, int> counts;
  for (int number = 0; number < 3000; number++) {
    std::ostringstream key;
    key << std::hex << number * number % 97;
    counts[key.str()]++;
  }
  for (const auto &[key, count] : counts) std::cout << key << '=' << count << ' ';
  try {
    std::vector<std::unique_ptr<Shape>> shapes;
    shapes.push_back(std::make_unique<Disc>());
    shapes.push_back(std::make_unique<Blot>());
    for (const auto &shape : shapes) std::cout << shape->area() << '\n';
  } catch (const std::exception &error) {
    std::cout << "caught " << error.what() << std::endl;
  }
}
