function write_cases(p,    e, flags, pattern) {
  for (e = 1; e <= entries[p]; e++) {
    if (spellings[p, e] == "") continue
    flags = flags " " spellings[p, e]
    if (value[p, e] == "") continue
    pattern = command[p] ":" replace(spellings[p, e], " ", " | " command[p] ":")
    if (is_path(value[p, e])) print "    " pattern ") ;;"
    else print "    " pattern ") words='" choices(value[p, e]) "'; compopt +o default 2>/dev/null ;;"
  }
  if (p == 0) for (e = 1; e <= last; e++) flags = flags " " command[e]
  print "    " command[p] ":*) " (p == 0 ? "" : "[[ $2 == -* ]] && ") "words='" substr(flags, 2) "' ;;"
}

END {
  print "# shellcheck shell=bash"
  print "_toofast() {"
  print "  local command='' words=''"
  print "  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}"
  print "  case $command:$3 in"
  for (p = 0; p <= last; p++) write_cases(p)
  print "  esac"
  print "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")"
  print "}"
  print "complete -o default -F _toofast toofast"
}
