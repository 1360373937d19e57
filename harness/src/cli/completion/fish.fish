# driftgate's completion for fish. It asks the program, so it fits any version of it.
function __driftgate_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct | string unescape)
    $words[1] complete driftgate $words[2..] "$current" 2>/dev/null
    or __fish_complete_path "$current"
end
complete -c driftgate -f -a '(__driftgate_candidates)'
