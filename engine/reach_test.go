package engine

import (
	"fmt"
	"testing"
)

func TestASquashIsFoundBehindManyOtherCommits(t *testing.T) {
	r := newRepository(t)
	r.git("switch -c feature")
	r.note("Pool the connections.", "db.py")
	r.commit("db.py", "pool = True")
	r.git("switch main")
	for i := range 10 { // more than git is asked about at first
		r.commit("other.py", fmt.Sprint("n = ", i))
	}
	r.git("merge --squash feature")
	r.git("commit -m Pool")
	r.git("branch -D feature")
	r.forget()
	r.inRange("HEAD", "1")
	r.inRange("HEAD~10", "")
}
