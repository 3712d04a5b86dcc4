package catalog

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

// Indexes stands for one database in the caches, which all databases share since memory is the whole process's.
// The zero value is ready for use.
type Indexes struct {
	once sync.Once
	// id keeps a cache from holding on to a closed source.
	id uint64
	// filling lets one call at a time read much of the database, so that the others can use what it read.
	filling *semaphore.Weighted
}

var lastIndexesID atomic.Uint64

func (x *Indexes) ready() *Indexes {
	x.once.Do(func() { x.id, x.filling = lastIndexesID.Add(1), semaphore.NewWeighted(1) })
	return x
}

// identityKey keeps apart what is remembered for each database, role and set of claims.
type identityKey struct {
	database uint64
	role     string
	claims   [sha256.Size]byte
}

func (c Catalog) identityKey() identityKey {
	key := c.roleKey()
	key.claims = sha256.Sum256([]byte(c.DB.Identity().Claims))
	return key
}

// roleKey is for names and rights, on which claims have no bearing.
func (c Catalog) roleKey() identityKey {
	return identityKey{database: c.Indexes.ready().id, role: c.DB.Identity().Role}
}

var indexes = cache[identityKey, *index]{maxBytes: 24 << 20}

// index is what one role can read of the catalog. It only nominates: what a reply shows is read live.
type index struct {
	database    *schema.Database
	graph       *joins.Graph
	search      *search.Index
	fingerprint string
	lastCheck   atomic.Pointer[indexCheck]
	// tooLarge holds the names of the schemas that do not fit in one reply.
	tooLarge sync.Map
}

// position returns where a table is in the database. A partition is nowhere.
func (x *index) position(oid uint32) (at int, found bool) {
	return slices.BinarySearchFunc(x.database.Tables, oid, func(t *schema.Table, oid uint32) int { return cmp.Compare(t.OID, oid) })
}

// table returns nil where position finds nothing.
func (x *index) table(oid uint32) *schema.Table {
	if at, found := x.position(oid); found {
		return x.database.Tables[at]
	}
	return nil
}

// remembered returns the role's index, which may be out of date, or nil.
func (c Catalog) remembered() *index { return indexes.get(c.roleKey()) }
