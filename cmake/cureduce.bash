# shellcheck shell=bash
# Completion for bash. It reads the subcommands and options from the program's own help.

_cureduce() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 subcommand=() subcommands help earlier
  COMPREPLY=()
  # The words after `--` are another program's arguments.
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [ "$earlier" != -- ] || return 0
  done
  subcommands=$("$program" --help | sed -nE 's/^  cureduce ([a-z]+)( .*)?$/\1/p' | sort -u)
  if [ "$COMP_CWORD" -gt 1 ] && grep -qxF -- "${COMP_WORDS[1]}" <<<"$subcommands"; then
    subcommand=("${COMP_WORDS[1]}")
  fi
  # A line for each spelling of each option, with the name of its value if it takes one.
  help=$("$program" "${subcommand[@]}" --help |
    sed -nE 's/^  (-., )?(--[a-z0-9-]+)(=[^ ]+)?.*/\1\2\3/p' | sed -E 's/^(-.), ([^=]*)(.*)/\1\3\n\2\3/')

  # Bash splits --option=value into three words.
  if [ "$previous" = = ]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  case $'\n'$help$'\n' in
  *$'\n'"$previous=DIR"$'\n'*)
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -d -- "$word")
    ;;
  *$'\n'"$previous="*) ;;
  *)
    if [[ $word == -* ]]; then
      mapfile -t COMPREPLY < <(compgen -W "$(grep -o -- '^--[^=]*' <<<"$help")" -- "$word")
    elif [ "$COMP_CWORD" = 1 ]; then
      compopt -o filenames 2>/dev/null
      mapfile -t COMPREPLY < <(compgen -W "$subcommands" -- "$word"; compgen -f -- "$word")
    fi
    ;;
  esac
}

complete -o default -F _cureduce cureduce
