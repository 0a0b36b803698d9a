//go:build !unix

package postgrestest

import "os/exec"

// On Windows, PostgreSQL's programs give up an administrator's rights themselves.

func giveAway(...string) error { return nil }

func unprivileged(*exec.Cmd) {}
