#compdef perfdig
# Zsh completion for perfdig. The program lists its own commands and options.

local program=$words[1] first=2
[[ $words[2] == --no-pager ]] && first=3
local command=$words[first]
[[ $command == stat && $words[(I)report] -gt 0 ]] && command=stat-report

if ((CURRENT <= first)) || [[ $command == help ]]; then
	compadd -- help ${(f)"$($program --list-cmds)"}
elif [[ $words[CURRENT] == -* ]]; then
	compadd -- ${=$($program $command --list-opts 2>/dev/null)}
else
	_files
fi
