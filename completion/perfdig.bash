# Bash completion for perfdig. The program lists its own commands and options.

_perfdig() {
	local word=${COMP_WORDS[COMP_CWORD]} first=1 command words=
	[[ ${COMP_WORDS[1]} == --no-pager ]] && first=2
	command=${COMP_WORDS[first]}
	[[ $command == stat && " ${COMP_WORDS[*]} " == *" report "* ]] && command=stat-report

	if ((COMP_CWORD <= first)) || [[ $command == help ]]; then
		words="help $("$1" --list-cmds)"
	elif [[ $word == -* ]]; then
		words=$("$1" "$command" --list-opts 2>/dev/null)
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _perfdig perfdig
