#include "potential.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

namespace eam {
namespace {

std::optional<double> to_number(std::string word) {
  const auto is_fortran_exponent = [](char letter) { return letter == 'D' || letter == 'd'; };
  std::ranges::replace_if(word, is_fortran_exponent, 'e');
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  if (word.empty() || end != word.c_str() + word.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

// Keeps a binary file's bytes out of the message.
std::string excerpt(std::string word) {
  const auto is_unprintable = [](char letter) { return letter < ' ' || letter > '~'; };
  std::ranges::replace_if(word, is_unprintable, '?');
  return word.substr(0, 40);
}

// The words after the title, however they are spread over lines. A '#' starts a comment.
class Words {
public:
  explicit Words(std::istream& text) : text_(text) {
    std::string title;
    std::getline(text_, title);
    if (title.find_first_not_of(" \t\r") != std::string::npos) return;
    // Either the title is blank, and a number comes next, or blank lines precede the title.
    if (to_number(next().value_or(""))) {
      line_.seekg(0);
    } else {
      skip_rest_of_line();
    }
  }

  std::optional<std::string> next() {
    std::string word;
    while (!(line_ >> word)) {
      std::string line;
      if (!std::getline(text_, line)) return std::nullopt;
      ++line_number_;
      line_ = std::istringstream(line.substr(0, line.find('#')));
    }
    return word;
  }

  void skip_rest_of_line() { line_.str(""); }

  double number(const std::string& name) {
    const std::optional<std::string> word = next();
    if (!word) throw error("the file ends before " + name);
    const std::optional<double> number = to_number(*word);
    if (!number) throw error(name + " is '" + excerpt(*word) + "', which is not a finite number");
    return *number;
  }

  [[nodiscard]] std::runtime_error error(const std::string& cause) const {
    return std::runtime_error("line " + std::to_string(line_number_) + ": " + cause);
  }

private:
  std::istream& text_;
  std::istringstream line_;
  int line_number_ = 1;
};

double read_positive(Words& words, const std::string& name) {
  const double number = words.number(name);
  if (number <= 0) throw words.error(name + " must be positive");
  return number;
}

int read_table_size(Words& words, const std::string& name) {
  const double size = words.number(name);
  if (size != std::floor(size) || size < 5 || size > 1e8) throw words.error(name + " must be a whole number, 5 to 1e8");
  return static_cast<int>(size);
}

std::vector<double> read_table(Words& words, int size, const std::string& name) {
  const std::string of_table = " of " + std::to_string(size) + " of the " + name;
  std::vector<double> table;
  while (std::ssize(table) < size)
    table.push_back(words.number("value " + std::to_string(table.size() + 1) + of_table));
  return table;
}

}  // namespace

Potential parse_potential(std::istream& text) {
  Words words(text);
  Potential potential;
  words.number("the atomic number");
  potential.mass = read_positive(words, "the mass");
  potential.lattice_constant = read_positive(words, "the lattice constant");
  words.skip_rest_of_line();  // the lattice's name
  const int densities = read_table_size(words, "the number of densities");
  potential.density_step = read_positive(words, "the density step");
  const int distances = read_table_size(words, "the number of distances");
  potential.distance_step = read_positive(words, "the distance step");
  potential.cutoff = read_positive(words, "the cutoff");
  potential.embedding_energy = read_table(words, densities, "embedding energy");
  potential.effective_charge = read_table(words, distances, "effective charge");
  potential.density = read_table(words, distances, "density");
  if (words.next()) throw words.error("there are more values than the header announces");
  return potential;
}

Potential read_potential(const std::filesystem::path& path) try {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::strerror(errno));
  if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
  return parse_potential(file);
} catch (const std::runtime_error& error) {
  throw std::runtime_error("cannot read the funcfl potential " + path.string() + ": " + error.what());
}

std::filesystem::path benchmark_potential_path() {
  const char* folder = std::getenv("LAMMPS_POTENTIALS");
  return std::filesystem::path(folder && *folder ? folder : "/usr/share/lammps/potentials") / "Cu_u3.eam";
}

}  // namespace eam
