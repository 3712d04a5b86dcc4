package authconfig

import (
	"strings"
	"testing"
)

func TestCheckBlamesTheFieldAtFault(t *testing.T) {
	earlier := []Service{{Name: "staff", RequiresAuth: true}}
	for _, test := range []struct {
		edit    func(*Service)
		earlier []Service
		field   Field
		reason  string
	}{
		{func(*Service) {}, nil, "", ""},
		{func(s *Service) { s.Name = "any name" }, nil, "", ""},
		{func(s *Service) { s.Issuer = "http://[::1]:8080/realm/" }, nil, "", ""},
		{func(s *Service) { s.Scopes = []string{"api://app/db.read", "a:b"} }, nil, "", ""},
		{func(s *Service) { s.RequiresAuth = false }, earlier, "", ""},
		{func(s *Service) { s.Name = "" }, nil, Name, "empty"},
		{func(s *Service) { s.Name, s.RequiresAuth = "my auth", false }, nil, Name, "NAME_token"},
		{func(s *Service) { s.Name = "STAFF" }, earlier, Name, "same name"},
		{func(*Service) {}, earlier, RequiresAuth, "keep one"},
		{func(s *Service) { s.Audience = " " }, nil, Audience, "empty"},
		{func(s *Service) { s.Scopes, s.RequiresAuth = []string{"a"}, false }, nil, Scopes, "mcpEnabled"},
		{func(s *Service) { s.Scopes = []string{"a b"} }, nil, Scopes, "one scope"},
		{func(s *Service) { s.Scopes = []string{`a"`} }, nil, Scopes, "one scope"},
		{func(s *Service) { s.Scopes = []string{`a\`} }, nil, Scopes, "one scope"},
		{func(s *Service) { s.Scopes = []string{""} }, nil, Scopes, "one scope"},
		{func(s *Service) { s.Issuer = "issuer.invalid" }, nil, Issuer, "full URL"},
		{func(s *Service) { s.Issuer = "http://127.0.0.1.invalid" }, nil, Issuer, "must use https"},
		{func(s *Service) { s.Issuer = "https://me:hunter2@issuer.invalid" }, nil, Issuer, "no user"},
	} {
		service := Service{Name: "sso", Issuer: "https://issuer.invalid", Audience: "db", RequiresAuth: true}
		test.edit(&service)
		field, err := service.Check(test.earlier)
		if field != test.field || (err == nil) != (field == "") ||
			err != nil && (!strings.Contains(err.Error(), test.reason) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%+v: got %q, %v; want %q, %q", service, field, err, test.field, test.reason)
		}
	}
}
