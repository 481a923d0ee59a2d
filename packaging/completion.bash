# shellcheck shell=bash
# Completion of PROGRAM for bash. The build fills in the tables from its --help.

# _PROGRAM_describe COMMAND FLAG: sets `words` to the flags or commands, and `kinds` to what an
# operand may be. If FLAG takes a value, `kinds` and `choices` describe that, and `words` is empty.
_PROGRAM_describe() {
    words='' kinds='' choices=''
    # TABLES
}

_PROGRAM_revisions() {
    local name
    # Not through compgen -W, which would expand a name such as $(command).
    while read -r name; do
        [[ $name != "$1"* ]] || COMPREPLY+=("$(printf %q "$name")")
    done < <(git for-each-ref --format='%(refname:short)' 2>/dev/null && echo HEAD)
}

# _PROGRAM_offer COMPGEN-ARGUMENT...
_PROGRAM_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_PROGRAM() {
    local current=$2 previous=$3 command='' index words kinds choices kind
    COMPREPLY=()
    # Readline splits --flag=value into three words.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        current=''
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    for ((index = 1; index < COMP_CWORD; index++)); do
        case ${COMP_WORDS[index]} in
        --)
            compopt -o default 2>/dev/null
            [[ $previous != -- || $current == */* ]] || _PROGRAM_offer -c -- "$current"
            return 0
            ;;
        -C | --store) ((index++)) ;;
        -* | help) ;;
        *) command=${command:-${COMP_WORDS[index]}} ;;
        esac
    done

    _PROGRAM_describe "$command" "$previous"
    if [[ $words && ($current == -* || ! $kinds) ]]; then
        _PROGRAM_offer -W "$words" -- "$current"
        return 0
    fi
    for kind in $kinds; do
        case $kind in
        choice) _PROGRAM_offer -W "$choices" -- "$current" ;;
        choices) _PROGRAM_offer -W "$choices" -P "${current%"${current##*,}"}" -- "${current##*,}" ;;
        revision) _PROGRAM_revisions "$current" ;;
        file | directory)
            compopt -o filenames 2>/dev/null
            _PROGRAM_offer -A "$kind" -- "$current"
            ;;
        esac
    done
}

complete -F _PROGRAM PROGRAM
