package viewer

import (
	"crypto/sha256"
	_ "embed" // for the page's style and icon
	"encoding/base64"
	"html/template"
	"net/http"
)

// Static files need a session, so the sign-in page carries its own.
var (
	//go:embed templates/signin.css
	signInStyle string
	//go:embed static/icon.svg
	icon string
)

type signInPage struct {
	Message, Next string
	Style         template.CSS
	Icon          template.URL
}

// SignIn writes the page for a browser without a session: a form that posts the fields token
// and next to /signin, below message if that is not "". Whoever receives next must check it.
func SignIn(w http.ResponseWriter, status int, message, next string) {
	sum := sha256.Sum256([]byte(signInStyle))
	protect(w.Header(), "style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'; img-src data:")
	p := signInPage{message, next, template.CSS(signInStyle), template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(icon)))}
	if err := render(w, status, "signin", frame{Page: p}); err != nil {
		http.Error(w, "The sign-in page could not be shown.", http.StatusInternalServerError)
	}
}
