//go:build unix

package postgrestest

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// nobody runs the server in place of root, which PostgreSQL refuses.
const nobody = 65534

func giveAway(paths ...string) (err error) {
	for _, path := range paths {
		if os.Geteuid() == 0 {
			err = errors.Join(err, os.Chown(path, nobody, nobody))
		}
	}
	return err
}

func unprivileged(cmd *exec.Cmd) {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}
