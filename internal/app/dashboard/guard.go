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

// guard takes the token as a bearer's, or from a link or the sign-in form, which it trades for a cookie.
func (s site) guard(token string, next http.Handler) http.Handler {
	hash := func(purpose, text string) string { return contracts.DigestOf([]byte(purpose + text)).Hex() }
	same := func(a, b string) bool {
		return subtle.ConstantTimeCompare([]byte(hash("", a)), []byte(hash("", b))) == 1
	}
	// Cookies take no notice of ports, so two dashboards on one host need two names.
	session := http.Cookie{Name: "pawl-" + hash("name ", token)[:8], Value: hash("session ", token), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		offered := r.URL.Query().Get("token")
		query := r.URL.Query()
		if r.Method == http.MethodPost && r.URL.Path == "/sign-in" {
			offered = r.PostFormValue("token")
			query = nil
		}
		scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch cookie, err := r.Cookie(session.Name); {
		case same(strings.TrimSpace(offered), token):
			fresh := session
			fresh.Secure = r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
			http.SetCookie(w, &fresh)
			query.Del("token")
			target := url.URL{Path: "/", RawQuery: query.Encode()}
			if wanted := cmp.Or(r.PostFormValue("next"), r.URL.Path); goalPath.MatchString(wanted) {
				target.Path = wanted
			}
			http.Redirect(w, r, target.String(), http.StatusSeeOther)
		case (err == nil && same(cookie.Value, session.Value)) || (strings.EqualFold(scheme, "Bearer") && same(bearer, token)):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			_ = s.render(w, http.StatusUnauthorized, "sign-in", struct {
				Next  string
				Wrong bool
			}{cmp.Or(r.PostFormValue("next"), r.URL.Path), offered != ""}) // there is nobody else to tell
		}
	})
}

var goalPath = regexp.MustCompile(`^/goals/[\w-]+(/checks/\d+)?$`)
