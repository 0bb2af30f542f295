# Reads the help pages, each after a line "@@ COMMAND", for the writers beside this file.
# Page 0 is the overview. Page p has command[p], summary[p], usage[p] and entries[p] entries.
# Entry (p, e) stands under heading[p, e] and has text[p, e]. All but plain lines have a term[p, e],
# and a flag also has spellings[p, e], such as "-o --output", and value[p, e], such as "FILE".

BEGIN { last = -1 }

/^@@/ { command[++last] = $2; next }
/^ *$/ { next }
summary[last] == "" { summary[last] = $0; next }
/^Usage: / { usage[last] = substr($0, 8); next }
/^[A-Z].*:$/ { section = substr($0, 1, length($0) - 1); next }
/^[^ ]/ { section = "Notes"; add("", $0); next }
/^    / && term[last, entries[last]] != "" && heading[last, entries[last]] == section {
  sub(/^ +/, "")
  text[last, entries[last]] = text[last, entries[last]] (text[last, entries[last]] == "" ? "" : " ") $0
  next
}
{
  line = substr($0, 3)
  if (line !~ /^-[^ ]*( [^ ]+)?( \.\.\.)?( REQUIRED)?(  |$)/ && section != "Positionals" && section != "Subcommands")
    add("", line)
  else if (match(line, /  +/))
    add(substr(line, 1, RSTART - 1), substr(line, RSTART + RLENGTH))
  else
    add(line, "")
}

function add(its_term, its_text,    e, words) {
  e = ++entries[last]
  heading[last, e] = section
  term[last, e] = its_term
  text[last, e] = its_text
  if (its_term !~ /^-/) return
  split(its_term, words, " ")
  gsub(/,/, " ", words[1])
  spellings[last, e] = words[1]
  value[last, e] = words[2]
}

# The words of a value such as "text|json", or nothing.
function choices(its_value) {
  if (its_value !~ /^[a-z0-9]+(\|[a-z0-9]+)+$/) return ""
  gsub(/\|/, " ", its_value)
  return its_value
}

function is_path(its_value) { return its_value ~ /FILE|DIR/ || its_value == "..." }

# gsub() treats backslashes differently in each awk.
function replace(string, from, to,    at, result) {
  for (result = ""; (at = index(string, from)) > 0; string = substr(string, at + length(from)))
    result = result substr(string, 1, at - 1) to
  return result string
}

function shell_quoted(string) { return "'" replace(string, "'", "'\\''") "'" }
