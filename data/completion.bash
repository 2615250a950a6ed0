# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Bash completion for neural-demosaic. The build fills in the options from --help.

_neural_demosaic() {
  local word=$2 before=$3 words='' files=true
  # Bash splits --option=value at the sign.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  case $before in
    # @CASES@
    *)
      if [[ $word == -* ]]; then
        words='@NAMES@' files=false
      elif ((COMP_CWORD == 1)); then
        words='info devices profile adapt'
      fi
      ;;
  esac

  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$word"
    if $files; then compgen -f -- "$word"; fi
  )
}

complete -o filenames -F _neural_demosaic neural-demosaic
