# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for macctl. It asks macctl itself for the commands, options and presets.

# Prints the name of OPTION's value in HELP, or nothing for a switch.
_macctl_value() {
	awk -v option="$1" '$1 == option && index($0, $1 " " $2) && $2 ~ /^[^a-z]+$|\|/ { print $2 }' \
		<<<"$2"
}

# Prints the words that can follow PREVIOUS, one a line. Fails where file names belong.
_macctl_words() {
	local macctl=$1 current=$2 previous=$3 help value
	if ((COMP_CWORD == 1)); then
		"$macctl" --help | awk '/^  [a-z]/ { print $1 } END { print "--help\n--version" }'
		return
	fi
	help=$("$macctl" "${COMP_WORDS[1]}" --help)
	value=$(_macctl_value "$previous" "$help")
	if [[ $previous == --preset ]]; then
		"$macctl" run --preset '?' 2>&1 | sed -n 's/.* one of //p' | tr -s ', ' '\n'
	elif [[ $value == *\|* ]]; then
		tr '|' '\n' <<<"$value"
	elif [[ $value ]]; then
		[[ $value != FILE ]]
	elif [[ $current == -* ]]; then
		awk '/^  --/ { print $1 } END { print "--help" }' <<<"$help"
	else
		_macctl_operands "$macctl" "${help%%$'\n'*}"
	fi
}

_macctl_operands() {
	case $2 in
	*\|*) grep -oE '[a-z]+(\|[a-z]+)+' <<<"$2" | tr '|' '\n' ;;
	# Not "macctl list", which needs root and tries every algorithm.
	*ALG*) awk '$1 == "name" || $1 == "driver" { names = names $3 "\n" }
		$1 == "type" && $3 ~ /hash|aead/ { printf "%s", names }
		!NF { names = "" }' /proc/crypto | grep -v '^__' | sort -u ;;
	*) return 1 ;;
	esac
	return 0
}

_macctl() {
	local current=$2 previous=$3 words word
	# bash splits --option=value into three words.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	COMPREPLY=()
	if ! words=$(_macctl_words "${1/#\~/$HOME}" "$current" "$previous" 2>/dev/null); then
		compopt -o default 2>/dev/null
		return 0
	fi
	while read -r word; do
		[[ $word && $word == "${current//\\/}"* ]] && COMPREPLY+=("$word")
	done <<<"$words"
	# Has bash quote the parentheses of hmac(sha256).
	[[ ${COMPREPLY[*]} != *\(* ]] || compopt -o filenames 2>/dev/null
	return 0
}

complete -F _macctl macctl
