package clients

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// DefaultHome is the home of a user who names none.
const DefaultHome = "~/.thinklog"

// variable matches what a shell or a client would have expanded. Clients pass arguments without a shell, so it may arrive as it is.
var variable = lazy.Regexp(`^~(?:/|$)|\$\{[^}]*\}|^\$[A-Za-z_]\w*|^%\w+%`)

// Expand fills in the variables in a path. unset names one that has no value, or is "".
func (e Env) Expand(path string) (expanded, unset string) {
	expanded = variable().ReplaceAllStringFunc(path, func(written string) string {
		name := strings.TrimPrefix(strings.Trim(written, "${}%/"), "env:")
		value := e.get(name)
		if slices.Contains([]string{"~", "HOME", "USERPROFILE", "userHome"}, name) {
			value = e.UserHome
		}
		switch {
		case value == "":
			unset = name
			return written
		case name == "~":
			return value + "/"
		}
		return value
	})
	return expanded, unset
}
