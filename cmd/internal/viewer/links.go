package viewer

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// segment makes a name one element of a path. Browsers resolve "." and ".." however they
// are escaped, and the router reads a lone "/" as the path's end, so these get a tilde in
// front. So does each name that could be taken for the result.
func segment(name string) string {
	if needsTilde(name) {
		name = "~" + name
	}
	return url.PathEscape(name)
}

// nameIn undoes segment, given the element as the router has unescaped it.
func nameIn(element string) string {
	if needsTilde(element) {
		return strings.TrimPrefix(element, "~")
	}
	return element
}

func needsTilde(name string) bool {
	return slices.Contains([]string{".", "..", "/"}, strings.TrimLeft(name, "~"))
}

func projectURL(name string) string    { return "/projects/" + segment(name) }
func sessionURL(name string) string    { return "/sessions/" + segment(name) }
func workflowURL(handle string) string { return "/workflows/" + handle }
func thoughtURL(id int64) string       { return "/thoughts/" + strconv.FormatInt(id, 10) }
func anchor(id int64) string           { return "#entry-" + strconv.FormatInt(id, 10) }

// stepURL leads to an entry on whichever page of its workflow has it.
func stepURL(handle string, id int64) string {
	return workflowURL(handle) + "?at=" + strconv.FormatInt(id, 10) + anchor(id)
}

// searchURL takes the names and values of parameters.
func searchURL(parameters ...string) string {
	q := url.Values{}
	for pair := range slices.Chunk(parameters, 2) {
		q.Set(pair[0], pair[1])
	}
	return "/search?" + q.Encode()
}
