// Write writes a tiny model for the tests outside package search.
//
//	write FOLDER [WORD,SYNONYM,... ...]
package main

import (
	"log"
	"os"
	"strings"

	"github.com/thinklog/thinklog/search/internal/tinymodel"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: write FOLDER [WORD,SYNONYM,... ...]")
	}
	var o tinymodel.Options
	for _, group := range os.Args[2:] {
		o.Synonyms = append(o.Synonyms, strings.Split(group, ","))
	}
	if err := tinymodel.Write(os.Args[1], o); err != nil {
		log.Fatal(err)
	}
}
