#!/usr/bin/env bash
# A library's exported names, and the prototypes, types and constants of its headers, are exactly those of a list.
# Usage: interface.sh LIST LIBRARY [HEADER...]
set -euo pipefail
export LC_ALL=C
list=$1 library=$2
shift 2

# The headers on one line, without comments, directives and extern "C".
code_of() {
  cat /dev/null "$@" | sed -Ez 's@/\*([^*]|\*+[^*/])*\*+/@ @g' |
    sed -E 's/^(#define [A-Za-z_]+ -?[0-9]+) *$/\1;/; /^#define CL_/d; /^#.*[^;]$/d; /^extern "C" \{$/d; /^\}$/d' | tr -s '\n ' ' '
}

# A line for each declaration. A struct stays whole, as its order counts; each enumerator gets a line of its own.
declarations_of() {
  code_of "$@" | awk -v RS=';' '
    { text = text $0 }
    text ~ /\{[^}]*$/ { text = text ";"; next }
    { gsub(/^ | $/, "", text) }
    text ~ /^(typedef )?enum.*\{/ {
      count = split(text, parts, / ?[{},] ?/)
      for (i = 2; i < count; ++i) print parts[1] " { " parts[i] " }" (parts[count] == "" ? "" : " " parts[count])
      text = ""
    }
    text != "" { print text; text = "" }'
}

interface() {
  nm -D --defined-only "$library" | awk '{ print "exports " $3 }'
  declarations_of "$@"
}

if ! diff --old-line-format='removed: %L' --new-line-format='added: %L' --unchanged-line-format= \
  <(grep -v '^//' "$list" | sort) <(interface "$@" | sort); then
  echo "The interface differs from $list, whose head says what to do."
  exit 1
fi
