// Package problem makes the errors that a caller can mend. A model reads them, so each says what to do next.
package problem

import (
	"errors"
	"fmt"
)

// Each error of this package matches one of these.
var (
	ErrInvalid  = errors.New("invalid input")
	ErrNotFound = errors.New("not found")
	ErrDenied   = errors.New("not allowed")
)

type callerError struct {
	kind    error
	message string
}

func (e callerError) Error() string { return e.message }
func (e callerError) Unwrap() error { return e.kind }

// Invalid is for input that is wrong whatever the journal holds.
func Invalid(format string, args ...any) error {
	return callerError{ErrInvalid, fmt.Sprintf(format, args...)}
}

// NotFound is for what does not exist, and for what the caller may not see.
func NotFound(format string, args ...any) error {
	return callerError{ErrNotFound, fmt.Sprintf(format, args...)}
}

// Denied is for what the caller may not do.
func Denied(format string, args ...any) error {
	return callerError{ErrDenied, fmt.Sprintf(format, args...)}
}
