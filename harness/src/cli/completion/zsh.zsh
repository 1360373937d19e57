#compdef driftgate
# driftgate's completion for zsh. It asks the program, so it fits any version of it.
_driftgate() {
  local line
  local -a candidates
  for line in ${(f)"$(${(Q)words[1]} complete driftgate "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    candidates+=("${${line//:/\\:}/$'\t'/:}")
  done
  if (( $#candidates )); then
    _describe driftgate candidates
  else
    _files
  fi
}
if [[ $funcstack[1] == _driftgate ]]; then
  _driftgate "$@"
else
  compdef _driftgate driftgate
fi
