function fish_quoted(string) { return "'" replace(replace(string, "\\", "\\\\"), "'", "\\'") "'" }

function write_flags(p, condition,    e, n, names, rule) {
  for (e = 1; e <= entries[p]; e++) {
    rule = ""
    for (n = split(spellings[p, e], names, " "); n > 0; n--)
      rule = rule (names[n] ~ /^--/ ? " -l " substr(names[n], 3) : " -s " substr(names[n], 2))
    if (rule == "") continue
    if (value[p, e] != "") rule = rule (is_path(value[p, e]) ? " -r" : " -x")
    if (choices(value[p, e]) != "") rule = rule " -a " fish_quoted(choices(value[p, e]))
    print "complete -c toofast -n " fish_quoted(condition) rule " -d " fish_quoted(text[p, e])
  }
}

END {
  write_flags(0, "__fish_use_subcommand")
  for (p = 1; p <= last; p++) {
    print "complete -c toofast -n __fish_use_subcommand -f -a " command[p] " -d " fish_quoted(summary[p])
    write_flags(p, "__fish_seen_subcommand_from " command[p])
  }
}
