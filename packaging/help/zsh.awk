function escaped(string) {
  return replace(replace(replace(replace(string, "\\", "\\\\"), "[", "\\["), "]", "\\]"), ":", "\\:")
}

function action(its_value) {
  if (choices(its_value) != "") return "(" choices(its_value) ")"
  return is_path(its_value) ? "_files" : " "
}

function write_flags(p,    e, n, names, argument) {
  for (e = 1; e <= entries[p]; e++) {
    argument = value[p, e] == "" ? "" : ":" replace(value[p, e], ":", "\\:") ":" action(value[p, e])
    for (n = split(spellings[p, e], names, " "); n > 0; n--)
      print "      " shell_quoted("*" names[n] "[" escaped(text[p, e]) "]" argument) " \\"
  }
}

END {
  print "#compdef toofast"
  print "if ((CURRENT == 2)); then\n  local -a subcommands=("
  for (p = 1; p <= last; p++) print "    " shell_quoted(command[p] ":" summary[p])
  print "  )\n  _describe command subcommands\n  return\nfi"
  print "shift words\n((CURRENT--))\ncase $words[1] in"
  for (p = 1; p <= last; p++) {
    print "  " command[p] ")\n    _arguments \\"
    write_flags(p)
    print "      '*:file:_files' ;;"
  }
  print "esac"
}
