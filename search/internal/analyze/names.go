package analyze

import (
	"strings"
)

// This file finds the names that hold more than letters and digits: 1.2.3, ORA-00942, C++, @Version and &&.

// operators are searched for like words. A longer one comes before those that it starts with.
var operators = strings.Fields("=== !== <=> &&= ||= ??= == != <= >= && || ?? ?. => -> <- :: := ++ << >> |> += -=")

// scanOperator emits the operator that starts at i, and returns its length. It passes over a longer row of symbols, such as a ruler.
func (a *analyzer) scanOperator(text string, i int) int {
	const symbols = "=!<>&|?.-:+"
	end := i
	for end < len(text) && strings.IndexByte(symbols, text[end]) >= 0 {
		end++
	}
	n := end - i
	if n == 2 || n == 3 {
		for _, operator := range operators {
			if text[i:end] == operator || text[i:end] == operator+"." {
				a.put(text, i, i+len(operator), Operator)
				break
			}
		}
	}
	return end - i
}

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func isLetter(text string, i int) bool {
	return i < len(text) && 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z'
}

func skip(text string, i int, while func(string, int) bool) int {
	for while(text, i) {
		i++
	}
	return i
}

// skipGroups returns where the groups of digits end that follow i, each after the joint.
func skipGroups(text string, i int, joint byte) int {
	for isDigit(text, i+1) && text[i] == joint {
		i = skip(text, i+1, isDigit)
	}
	return i
}

// scanName emits the name or the word at start, and returns where it ends.
func (a *analyzer) scanName(text string, start int) int {
	letters := skip(text, start, isLetter)
	digits := skip(text, letters, isDigit)
	versionEnd := skipGroups(text, digits, '.')
	if digits > letters && versionEnd > digits {
		prefix := text[start:letters]
		if prefix != "" && prefix != "v" && prefix != "V" {
			a.put(text, start, letters, Plain) // go1.22
		}
		a.putDotted(text, letters, versionEnd)
		return versionEnd
	}
	// These have a term for the whole, and then one for each of their words.
	from, end := start, start
	rest := text[digits:]
	switch {
	case letters > start && digits-letters >= 3 && !continuesWord(text, digits): // TS2345, of which only the number is a word
		a.put(text, start, digits, Compound)
		a.put(text, letters, digits, Piece)
		return digits
	case digits == start || start < a.nameEnd:
	case strings.HasPrefix(rest, "++") && !isLetter(rest, 2):
		end = digits + len("++")
	case strings.HasPrefix(rest, "#") && letters == start+1 && !continuesWord(rest, 1):
		end = digits + len("#")
	case skipGroups(text, digits, '-') > digits: // ORA-00942 and 2026-07-01, but not node-18.2
		last := skipGroups(text, digits, '-')
		if skipGroups(text, last, '.') == last {
			end = skip(text, last, isLetter)
		}
	case letters > start && hasSigil(text, start) && !continuesWord(text, digits):
		from, end = start-1, digits
	}
	if end > start {
		a.put(text, from, end, Compound)
		a.nameEnd = end
	}
	return a.scanWord(text, start)
}

// putDotted emits a version or an address, and then its first parts, so that 1.2 finds 1.2.3 and 2.3 does not.
func (a *analyzer) putDotted(text string, start, end int) {
	const maxParts = 6
	a.put(text, start, end, Compound)
	for i, parts := start, 0; i < end && parts < maxParts; i++ {
		if text[i] == '.' {
			a.put(text, start, i, Piece)
			parts++
		}
	}
}

func continuesWord(text string, i int) bool {
	if i == len(text) {
		return false
	}
	c, _ := classAt(text, i)
	return c != separator && c != unspaced
}

// hasSigil reports whether the word at start is written like .NET, @Version or $PATH.
func hasSigil(text string, start int) bool {
	return start > 0 && strings.IndexByte(".@$", text[start-1]) >= 0 && (start == 1 || strings.IndexByte(" \t\n(`\"'", text[start-2]) >= 0)
}
