package dashboard

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// guard passes on only the requests of those who have the token. A program sends it as a bearer token.
// A browser brings it once, in a link or from the sign-in form, and gets a cookie for it.
type guard struct {
	site  site
	token string
	// session is that cookie. Its value is derived from the token, so it does not give the token away.
	session http.Cookie
	next    http.Handler
}

func newGuard(s site, token string, next http.Handler) guard {
	session := http.Cookie{
		// Cookies take no notice of ports, so two dashboards on one host need two names.
		Name:     "pawl-" + hash("name " + token)[:8],
		Value:    hash("session " + token),
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	}
	return guard{site: s, token: token, session: session, next: next}
}

type signInPage struct {
	// Next is the path to go on to, and Wrong says that some other token was offered.
	Next  string
	Wrong bool
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	offered := r.URL.Query().Get("token")
	if isSignInForm(r) {
		offered = r.PostFormValue("token")
	}
	switch {
	case sameSecret(strings.TrimSpace(offered), g.token):
		g.signIn(w, r)
	case g.hasSession(r) || g.hasBearerToken(r):
		g.next.ServeHTTP(w, r)
	default:
		w.Header().Set("WWW-Authenticate", "Bearer")
		// If this page fails, there is nobody else to tell.
		_ = g.site.render(w, http.StatusUnauthorized, "sign-in", signInPage{Next: wantedPath(r), Wrong: offered != ""})
	}
}

func (g guard) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(g.session.Name)
	return err == nil && sameSecret(cookie.Value, g.session.Value)
}

func (g guard) hasBearerToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && sameSecret(token, g.token)
}

// goalPath matches the pages that signing in may lead to, beside the list. No link can send a person elsewhere.
var goalPath = regexp.MustCompile(`^/goals/[\w-]+(/checks/\d+|/attempts/\d+|/turns)?$`)

// signIn sets the cookie, and sends the browser on to an address that no longer has the token in it.
func (g guard) signIn(w http.ResponseWriter, r *http.Request) {
	cookie := g.session
	cookie.Secure = r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(w, &cookie)

	target := url.URL{Path: "/"}
	if wanted := wantedPath(r); goalPath.MatchString(wanted) {
		target.Path = wanted
	}
	if !isSignInForm(r) {
		query := r.URL.Query()
		query.Del("token")
		target.RawQuery = query.Encode()
	}
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
}

func isSignInForm(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Path == "/sign-in"
}

// wantedPath returns the path that the person was on their way to.
func wantedPath(r *http.Request) string { return cmp.Or(r.PostFormValue("next"), r.URL.Path) }

// sameSecret compares hashes, so that the time it takes tells nothing of a secret, not even its length.
func sameSecret(a, b string) bool {
	return subtle.ConstantTimeCompare([]byte(hash(a)), []byte(hash(b))) == 1
}

func hash(text string) string { return contracts.DigestOf([]byte(text)).Hex() }
