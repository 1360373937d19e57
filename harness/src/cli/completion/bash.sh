# shellcheck shell=bash
# driftgate's completion for bash. It asks the program, so it fits any version of it.
_driftgate() {
  local line=${COMP_LINE:0:COMP_POINT} words candidate before
  # COMP_WORDS is also split at = and :, which the names of tests contain. Without -r, read
  # undoes the backslashes of an earlier completion.
  # shellcheck disable=SC2162
  read -a words <<<"${line//[\'\"]/}"
  [[ $line == *[^\\]' ' ]] && words+=('')
  # Only the text after the last such character is replaced.
  before=${words[-1]%"${2//\\/}"}
  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    candidate=${candidate#"$before"}
    [[ ${line%"$2"} == *[\'\"] ]] || printf -v candidate %q "$candidate"
    COMPREPLY+=("$candidate")
  done < <("$1" complete driftgate "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _driftgate driftgate
