# shellcheck shell=bash
# bash completion for pipetop. It reads the commands and options from --help, so it is never behind.

# _pipetop_offer CANDIDATES: one a line; keeps those that the current word begins.
_pipetop_offer() {
    local candidate
    while IFS= read -r candidate; do
        [[ -z $candidate || $candidate != "$current"* ]] || COMPREPLY+=("$candidate")
    done <<<"$1"
}

# _pipetop_paths -f|-d
_pipetop_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$1" -- "$current")
}

# _pipetop_value ARGUMENT DESCRIPTION: as the help gives them for an option.
_pipetop_value() {
    case $1 in
    DIR) _pipetop_paths -d ;;
    FILE | CAPTURE) _pipetop_paths -f ;;
    FORMAT) local formats=${2#*one of } && _pipetop_offer "${formats//, /$'\n'}" ;;
    'PID|NAME') _pipetop_offer "$(compgen -G '/proc/[0-9]*' | cut -d/ -f3)" ;;
    *'|'*) _pipetop_offer "${1//'|'/$'\n'}" ;;
    esac
}

_pipetop() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 help line i
    local commands='' options='' command=()
    local command_line='^  ([a-z]+) ' option_line='^  ((-.),|   ) (--[a-z-]+)( ([^ ]+))? +(.*)'
    COMPREPLY=()

    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if [[ ${COMP_WORDS[1]} != capture && ${COMP_WORDS[1]} != why ]]; then
            _pipetop_paths -f
        elif declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        elif ((COMP_CWORD == i + 1)); then
            _pipetop_offer "$(compgen -c -- "$current")"
        else
            _pipetop_paths -f
        fi
        return
    done

    # bash makes three words of --option=value.
    [[ $current != = ]] || current=
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == -* ]] || command=("${COMP_WORDS[1]}")
    help=$("$program" "${command[@]}" --help 2>/dev/null) || return

    while IFS= read -r line; do
        [[ ! $line =~ $command_line ]] || commands+=${BASH_REMATCH[1]}$'\n'
        [[ $line =~ $option_line ]] || continue
        options+=${BASH_REMATCH[3]}$'\n'
        if [[ ${BASH_REMATCH[5]} && ($previous == "${BASH_REMATCH[2]}" ||
            $previous == "${BASH_REMATCH[3]}") ]]; then
            _pipetop_value "${BASH_REMATCH[5]}" "${BASH_REMATCH[6]}"
            return
        fi
    done <<<"$help"

    if ((COMP_CWORD == 1)) && [[ $current != -* ]]; then
        _pipetop_offer "$commands"
    elif [[ $current == -* || ${command[0]-capture} == capture ]]; then
        _pipetop_offer "$options"
    else
        _pipetop_paths -f
    fi
}

complete -F _pipetop pipetop
