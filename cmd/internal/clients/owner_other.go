//go:build !unix

package clients

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file inherits access from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
