//go:build unix

package shard

import "syscall"

// checkWritable returns the error that creating a file in dir would give. It changes nothing.
func checkWritable(dir string) error {
	const writeAndEnter = 2 | 1
	return syscall.Access(dir, writeAndEnter)
}
