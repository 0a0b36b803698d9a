//go:build !unix

package shard

import (
	"errors"
	"os"

	"github.com/thinklog/thinklog/search/internal/filelock"
)

// checkWritable returns the error that creating a file in dir gives.
func checkWritable(dir string) error {
	f, err := os.CreateTemp(dir, "*"+filelock.Suffix) // Purge passes over lock files
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}
