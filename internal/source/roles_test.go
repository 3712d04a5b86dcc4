package source

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

func TestTheRoleClaimMayBeNestedOrHoldDots(t *testing.T) {
	var caller auth.Caller
	if err := json.Unmarshal([]byte(`{"app": {"db": {"roles": ["inner"]}, "none": null}, "https://x.example/role": "whole", "groups": ["a", "b"]}`), &caller.Bearer); err != nil {
		t.Fatal(err)
	}
	for claim, want := range map[string]string{
		"app.db.roles": "inner", "https://x.example/role": "whole",
		"app.role": "has no claim", "app.none.role": "has no claim", "groups.0": "has no claim", "groups": "exactly one", "app": "exactly one",
	} {
		identity, err := Roles{Claim: claim}.identityOf(caller, "login")
		if identity.Role != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got role %q and error %v, want %s", claim, identity.Role, err, want)
		}
	}
}
