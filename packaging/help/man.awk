function roff(string) {
  return "\\&" replace(replace(replace(string, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
}

function write_entries(p, heading_macro,    e, filling) {
  filling = 1
  for (e = 1; e <= entries[p]; e++) {
    if (heading[p, e] == "Notes" && p == 0 || p > 0 && spellings[p, e] == "-h --help") continue
    if (heading[p, e] != shown[p]) {
      if (!filling) print ".fi"
      filling = 1
      shown[p] = heading[p, e]
      print heading_macro " " (p == 0 ? toupper(shown[p]) : shown[p])
    }
    if (filling != (term[p, e] != "")) print (filling ? ".nf" : ".fi")
    filling = term[p, e] != ""
    if (filling) print ".TP\n\\fB" roff(replace(term[p, e], ",--", ", --")) "\\fR"
    print roff(text[p, e])
  }
  if (!filling) print ".fi"
}

END {
  print ".TH TOOFAST 1 \"\" \"" version "\" \"User Commands\""
  print ".SH NAME\ntoofast \\- " tolower(substr(summary[0], 1, 1)) substr(summary[0], 2)
  print ".SH SYNOPSIS\n.nf"
  for (p = 1; p <= last; p++) print roff(usage[p])
  print ".fi"
  write_entries(0, ".SH")
  for (p = 1; p <= last; p++) {
    print ".SH TOOFAST " toupper(command[p]) "\n" roff(summary[p])
    write_entries(p, ".SS")
  }
  print ".SH SEE ALSO\nThe manual, in share/doc/toofast/ under the installation's prefix."
}
