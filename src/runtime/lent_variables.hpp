// Drivers and their loader take settings only from the environment, which is the host's.
#pragma once

#include <string>
#include <vector>

namespace clstream::core {

// Sets variables for as long as it lives.
class LentVariables {
public:
  LentVariables() = default;
  ~LentVariables();
  LentVariables(const LentVariables&) = delete;
  LentVariables& operator=(const LentVariables&) = delete;

  void set(const char* name, const std::string& value);
  void set_unless_given(const char* name, const std::string& value);

private:
  struct Loan {
    const char* name;
    char* hosts_entry;  // NAME=value, or null
  };
  std::vector<Loan> loans_;
};

}  // namespace clstream::core
