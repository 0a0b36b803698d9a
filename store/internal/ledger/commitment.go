package ledger

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"slices"
)

// NewSalt returns a random salt for one body.
func NewSalt() []byte {
	salt := make([]byte, 32)
	rand.Read(salt)
	return salt
}

// Commit binds an envelope to a body. Without the salt, a guess at the body cannot be tested.
func Commit(salt, body []byte) [32]byte {
	mac := hmac.New(sha256.New, salt)
	mac.Write(body)
	return [32]byte(mac.Sum(nil))
}

// Wiped reports whether b holds nothing but zeros, as an erased salt or body does.
func Wiped(b []byte) bool {
	return !slices.ContainsFunc(b, func(c byte) bool { return c != 0 })
}
