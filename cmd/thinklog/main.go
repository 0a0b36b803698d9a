// Thinklog is a persistent reasoning journal for coding agents, served over MCP.
package main

import (
	"os"

	"github.com/thinklog/thinklog/cmd/internal/cli"
	_ "github.com/thinklog/thinklog/cmd/internal/early"
)

// version is stamped in by the release build.
var version string

func main() { os.Exit(cli.Run(version)) }
